import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import environment

LIGHTEST = "chromium-headless-shell"  # the same engine, with no window to draw around a page
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--js-flags=--no-opt --no-maglev",  # no page lives long enough to repay optimising
]
# Nothing but loopback resolves, so that no test can leave this machine.
OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
DROPPED = ("htmx:sendAbort", "htmx:sendError", "htmx:afterRequest")


@pytest.fixture
def page(request):
    """The system's Chromium. Any console error, such as a CSP violation, fails the test."""
    if "new_site" in request.fixturenames:
        request.getfixturevalue("new_site")  # first, so that it outlasts a page that still polls
    names = (os.environ.get("CHROMIUM", LIGHTEST), "chromium", "chromium-browser", "google-chrome")
    path = environment.require(next(filter(None, map(shutil.which, names)), None), "Chromium")
    expect.set_options(timeout=60_000)
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*QUIET, OFFLINE])
        page = browser.new_page(
            viewport={"width": 1280, "height": 900}, timezone_id="Europe/Berlin"
        )
        page.set_default_timeout(60_000)
        page.on(
            "console",
            lambda message: message.type == "error" and errors.append(f"{message.text} {page.url}"),
        )
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())
        page.errors = errors
        yield page
        browser.close()
    # htmx reports a request that was dropped because its page was left.
    errors = [each for each in errors if not each.startswith(DROPPED)]
    assert not errors, "\n".join(errors)
