"""The mission's forms where only a browser shows the fault: Back, and fields out of sight."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_journeys import press, set_up, write_brief

pytestmark = pytest.mark.processes


def test_after_back_the_button_shows_the_price_of_the_restored_choice(page, site):
    set_up(page, site)
    write_brief(page, "Heat pump grants in Denmark")
    page.get_by_label("Deep Research Max").check()
    expect(page.locator("#start")).to_have_text("Start · 1,500 credits")

    page.get_by_role("link", name="Library").click()
    expect(page).to_have_title("Library · Nightbrief")
    page.go_back()

    expect(page.get_by_label("Deep Research Max")).to_be_checked()
    expect(page.locator("#start")).to_have_text("Start · 1,500 credits", timeout=15_000)
    page.locator("#start").dblclick()
    expect(page.get_by_role("link", name="3,500 credits")).to_be_visible()


def test_an_invalid_field_out_of_sight_is_shown_or_ignored(page, site):
    set_up(page, site)
    write_brief(page, "Heat pump grants in Denmark")
    schedule = page.locator("summary", has_text="Schedule")
    schedule.click()
    page.get_by_label("Repeat").select_option("hours")
    page.get_by_label("Hours between runs").fill("0")
    page.get_by_label("Repeat").select_option("daily")
    page.get_by_label("Monthly budget").fill("-5")
    schedule.click()

    press(page, "Save the schedule · 310 credits a run")

    expect(page.get_by_label("Monthly budget")).to_be_focused(timeout=15_000)
    page.get_by_label("Monthly budget").fill("5000")
    press(page, "Save the schedule · 310 credits a run")
    expect(page.get_by_text("The first run is due")).to_be_visible()
