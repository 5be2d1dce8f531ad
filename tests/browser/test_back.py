"""Back brings a form with a new key and its old text, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_journeys import press, set_up, write_brief

pytestmark = pytest.mark.processes

BRIEF = "Heat pump grants in Denmark"


def back_to(page, field, text):
    """The text is the browser's own doing, where it restores it."""
    page.go_back()
    if field.input_value() != text:
        field.fill(text)


def test_back_and_send_again_pays_and_grants_once(page, site, sim):
    set_up(page, site)
    asks = page.get_by_role("heading", name="Do it again?")
    brief = page.get_by_label("What do you want to find out?")

    write_brief(page, BRIEF)
    press(page, "Start · 300 credits")
    expect(page.locator("article")).to_be_visible()
    back_to(page, brief, BRIEF)
    press(page, "Start · 300 credits")
    expect(asks).to_be_visible()
    expect(page.get_by_role("button", name="Start it again · 300 credits")).to_be_visible()
    page.get_by_role("link", name="Go to the result").click()
    expect(page.locator("article")).to_be_visible()
    assert sim.billed_runs == 1

    page.goto(f"{site.url}/admin/accounts/user/")
    page.locator("#result_list").get_by_role("link", name="ada").click()
    amount, save = page.get_by_label("Add credits"), page.locator("[name=_save]")
    amount.fill("77")
    save.click()
    expect(page.locator(".messagelist")).to_contain_text("added 77")
    back_to(page, amount, "77")
    save.click()
    expect(asks).to_be_visible()
    page.goto(f"{site.url}/credits/")
    expect(page.get_by_text("By an operator")).to_have_count(1)

    page.goto(f"{site.url}/compare/")
    for box in page.locator("[name=providers]").all()[:2]:
        box.check()
    page.locator("[name=text]").fill("Boilers")
    expect(page.locator("#total")).to_contain_text("credits")
    press(page, "Start")
    page.wait_for_url(f"{site.url}/compare/*/")
    back_to(page, page.locator("[name=text]"), "Boilers")
    expect(page.locator("#total")).to_contain_text("credits")
    press(page, "Start")
    expect(asks).to_be_visible()
