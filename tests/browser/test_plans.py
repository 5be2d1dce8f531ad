"""A plan's pages with a stale tab and risen prices, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from simulator import Fault
from tests.browser.test_journeys import press, set_up, wait_for_the_plan, write_brief

pytestmark = pytest.mark.processes


def reprice(site, price):
    script = f"ProviderSettings.objects.filter(pk='gemini-deep-research').update(price={price})"
    site.run("shell", "-c", script)


def test_a_plan_through_a_failed_refine_an_edit_and_risen_prices(page, site, sim):
    set_up(page, site)
    write_brief(page, "Heat pump grants in Denmark")
    page.locator("summary", has_text="Who does it").click()
    page.get_by_label("Review the plan first").check()
    press(page, "Start · 325 credits")
    wait_for_the_plan(page)
    changes = page.get_by_label("Or say what to change")
    changes.fill("Add Austria")
    mission = page.url
    sim.fail(Fault.RUN_FAILS)
    press(page, "Refine the plan")
    expect(page.get_by_text("Your changes were not made.")).to_be_visible()
    wait_for_the_plan(page)
    expect(changes).to_have_value("Add Austria")

    script = "from missions import editing; from missions.briefs import Brief; "
    script += "mission = Mission.objects.get(); mission.brief = Brief('Tides in Wales'); "
    site.run("shell", "-c", script + "editing.save(mission)")
    press(page, "Approve and research · 300 credits")
    expect(page.get_by_role("alert")).to_contain_text("brief has changed")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    page.goto(f"{site.url}/missions/")
    expect(page.get_by_text("Plan out of date")).to_be_visible()
    page.goto(mission)

    reprice(site, 400)
    press(page, "Run the new brief · 325 credits")
    press(page, "Agree and go on · 425 credits")
    expect(page.get_by_role("button", name="Approve and research · 400")).to_be_visible()
    wait_for_the_plan(page)

    reprice(site, 500)
    press(page, "Approve and research · 400 credits")
    sim.hold()
    press(page, "Agree and go on · 500 credits")
    expect(page.locator("#status")).to_have_attribute("hx-get", re.compile(r"\.running&"))
    press(page, "Cancel (500 credits are still charged)")
    expect(page.get_by_text("You cancelled this job.")).to_be_visible()
    wait_for_the_plan(page)
    expect(page.get_by_role("button", name="Approve and research · 500")).to_be_visible()
    page.get_by_role("link", name="Delete this plan").click()
    press(page, "Delete for good")
    page.goto(mission)
    expect(page.get_by_text("You discarded the plan.")).to_be_visible()
    assert sim.billed_runs == 4
    assert ["409 (Conflict)" in each for each in page.errors] == [True] * 3
    page.errors.clear()
