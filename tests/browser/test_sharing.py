"""From the Share button to a visitor's page, in a real browser."""

import os

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.test_every_page import AXE_OPTIONS, SERIOUS
from tests.sharing.test_nothing_of_the_brief import BRIEF, FACT, ask  # noqa: F401

pytestmark = pytest.mark.slow


@pytest.fixture
def report(ada, ask, server, settings):  # noqa: F811
    settings.PUBLIC_URL = server
    job = ask(f"{BRIEF} Is a compressor noisy?")
    return f"{server}/research/{job}/", ada.browser.cookies["sessionid"].value


@pytest.fixture
def sharing(report, server, page):
    url, session = report
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": server}])
    page.goto(url)
    page.get_by_role("link", name="Share", exact=True).click()
    return page


def look(page, name):
    page.evaluate(Axe().axe_script)
    assert page.evaluate(SERIOUS, AXE_OPTIONS) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png", full_page=True)


def test_a_visitor_gets_the_page_of_the_preview(sharing):
    page, preview = sharing, sharing.locator("#preview")
    expect(preview).to_contain_text(FACT)
    expect(preview).not_to_contain_text("Zebrafinch")

    page.get_by_label("Title", exact=True).fill("How heat pumps work")
    page.get_by_label("made from your brief Is a compressor noisy?").check()
    expect(preview.get_by_role("heading", name="How heat pumps work")).to_be_visible()
    expect(preview.get_by_role("heading", name="Is a compressor noisy?")).to_be_visible()
    look(page, "share")
    preview.locator(".cite a").first.click()
    expect(page.locator("#panel")).to_contain_text(FACT)
    page.keyboard.press("Escape")
    seen = preview.locator(".report").inner_text()
    page.get_by_label("Anyone who has the link").check()
    page.get_by_role("button", name="Make a link").click()
    page.context.grant_permissions(["clipboard-read"])
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    url = page.evaluate("navigator.clipboard.readText()")
    page.set_viewport_size({"width": 375, "height": 740})
    look(page, "share-made-narrow")

    page.context.clear_cookies()
    page.goto(url)

    expect(page).to_have_title("How heat pumps work · Nightbrief")
    assert page.locator(".report").inner_text() == seen
    assert "Zebrafinch" not in page.content()
    look(page, "shared-narrow")


def test_back_after_revoking_shows_the_page_without_the_link(sharing):
    page = sharing
    page.get_by_role("button", name="Tick all").click()
    expect(page.locator("#preview article")).to_contain_text("Zebrafinch")
    page.get_by_role("button", name="Make a link").click()
    expect(page.locator("#secret")).to_be_visible()
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("The link is revoked.")).to_be_visible()

    page.go_back()

    expect(page.get_by_role("heading", name="Share this report")).to_be_visible()
    expect(page.locator("#secret")).to_have_count(0)
