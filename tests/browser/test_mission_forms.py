"""The mission's forms where only a browser shows the fault: Back, and fields out of sight."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_journeys import press, set_up, write_brief

pytestmark = pytest.mark.processes


def test_after_back_the_button_shows_the_price_of_the_restored_choice(page, site):
    set_up(page, site)
    write_brief(page, "Heat pump grants in Denmark")
    page.get_by_role("radio", name="Deepest").check()
    expect(page.locator("#start")).to_have_text("Start · 1,500 credits")

    page.get_by_role("link", name="Library").click()
    expect(page).to_have_title("Library · Nightbrief")
    page.go_back()

    expect(page.get_by_role("radio", name="Deepest", include_hidden=True)).to_be_checked()
    expect(page.locator("#start")).to_have_text("Start · 1,500 credits", timeout=15_000)
    page.locator("#start").dblclick()
    expect(page.locator(".mission-head")).to_be_visible()
    page.goto(f"{site.url}/credits/")
    expect(page.locator(".figures dd").first).to_have_text("3,500")


def test_an_invalid_field_out_of_sight_is_shown_or_ignored(page, site):
    set_up(page, site)
    write_brief(page, "Heat pump grants in Denmark")
    schedule = page.locator("summary", has_text="Repeats")
    schedule.click()
    page.get_by_label("How often?").select_option("hours")
    page.get_by_label("Hours between runs").fill("0")
    page.get_by_label("How often?").select_option("daily")
    page.get_by_label("Monthly budget").fill("-5")
    schedule.click()

    press(page, "Save the schedule · 310 credits a run")

    expect(page.get_by_label("Monthly budget")).to_be_focused(timeout=15_000)
    page.get_by_label("Monthly budget").fill("5000")
    press(page, "Save the schedule · 310 credits a run")
    expect(page.get_by_text("The first run is due")).to_be_visible()


def test_on_a_phone_all_that_starts_research_is_on_the_first_screen(page, site):
    set_up(page, site)
    page.set_viewport_size({"width": 375, "height": 667})
    page.get_by_role("link", name="New research").click()
    expect(page.locator("main :is(input, select, textarea):visible")).to_have_count(1)
    page.goto(f"{site.url}/missions/new/?starter=")  # unfolded, as after the first question

    start = page.locator("#start").bounding_box()
    assert start["y"] + start["height"] <= 667
    for label in ("What do you want to find out?", "Standard", "How often?", "Share my context"):
        box = page.get_by_label(label).bounding_box()
        assert 0 < box["y"] + box["height"] <= start["y"], label
