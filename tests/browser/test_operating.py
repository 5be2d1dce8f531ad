"""The Set-up and Credits pages on a phone."""

import pytest
from playwright.sync_api import expect

from tests.operations.test_setup import start  # noqa: F401

pytestmark = pytest.mark.processes


@pytest.fixture
def cookie(operator, server, start):  # noqa: F811
    """Made before the browser starts, because Django refuses to query inside its event loop."""
    start("ollama", "small")
    operator.ask("Wärmepumpenförderungsrichtlinienänderungsverordnung")
    return {
        "name": "sessionid",
        "value": operator.browser.cookies["sessionid"].value,
        "url": server,
    }


def test_set_up_finds_a_server_unasked_and_no_amount_is_cut_off(cookie, page, server):
    page.context.add_cookies([cookie])
    page.set_viewport_size({"width": 375, "height": 700})

    page.goto(f"{server}/first-run/")
    expect(page.locator("#found")).to_contain_text("with 1 model: small.")
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    page.goto(f"{server}/credits/")
    table = page.get_by_role("group", name="Entries")
    expect(table).to_contain_text("Wärmepumpen")
    assert table.evaluate("box => box.scrollWidth - box.clientWidth") == 0
