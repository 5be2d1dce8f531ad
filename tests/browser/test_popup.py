"""An assistant's page signs in through a pop-up, in a real browser."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

from tests.assistants.test_oauth import assistant  # noqa: F401
from tests.support import PASSWORD

pytestmark = pytest.mark.slow

PAGE = b"""<!doctype html><link rel="icon" href="data:,"><output></output><script>
if (location.search) opener?.postMessage(location.search.slice(1), location.origin);
addEventListener("message", ({ data }) => (document.querySelector("output").textContent = data));
</script>"""


class AssistantsPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(PAGE)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def its_site():
    with ThreadingHTTPServer(("127.0.0.1", 0), AssistantsPage) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_pop_up_keeps_its_opener_through_sign_in_and_consent(assistant, its_site, page):  # noqa: F811
    back = f"{its_site}/callback"
    page.goto(its_site)
    with page.expect_popup() as opened:
        page.evaluate("url => void open(url)", str(assistant.authorize(redirect_uri=back).url))
    popup = opened.value

    for password in ("mistyped", PASSWORD):
        popup.get_by_label("Username").fill("ada")
        popup.get_by_label("Password").fill(password)
        with popup.expect_navigation():
            popup.get_by_role("button", name="Sign in").click()
    popup.get_by_role("button", name="Allow").click()
    popup.wait_for_url(f"{back}*")

    assert popup.evaluate("opener !== null")
    expect(page.locator("output")).to_contain_text("code=")
    [code] = parse_qs(page.locator("output").inner_text())["code"]
    assert assistant.opens(assistant.redeem(code, redirect_uri=back))
