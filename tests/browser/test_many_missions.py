"""Watching pages and tidying the list, on a phone and by keyboard."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_journeys import press, set_up
from tests.small_web import SmallWeb

pytestmark = pytest.mark.processes


def test_pages_are_watched_paused_resumed_and_deleted_by_keyboard(page, site):
    def enter(role, name):
        page.get_by_role(role, name=name, exact=True).press("Enter")

    def with_all(action):
        page.get_by_label("Choose all on this page").press("Space")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        enter("button", action)

    page.set_viewport_size({"width": 375, "height": 667})
    with SmallWeb(hosts=1) as web:
        set_up(page, site, ALLOW_PRIVATE_URLS="true")
        for name in ("Lamps", "Chairs"):
            web.publish(name, f"Our {name} are made of oak.")
            page.goto(site.url)
            enter("link", "Watch a page")
            expect(page.get_by_label("The page's address")).to_be_focused()
            page.keyboard.type(list(web.pages)[-1])
            enter("button", "Watch it")
            expect(page.locator(".mission-head h1")).to_have_text(name)

    enter("link", "Missions")
    with_all("Pause")
    expect(page.get_by_role("status")).to_have_text("2 missions were paused.")
    with_all("Resume")
    expect(page.get_by_role("heading", name="Resume these missions?")).to_be_visible()
    enter("button", "Resume")
    expect(page.get_by_role("status")).to_have_text("2 missions were resumed.")
    with_all("Delete")
    press(page, "Delete for good")
    expect(page.get_by_role("status")).to_have_text("2 missions were deleted.")
