import pytest
from playwright.sync_api import expect

from tests.browser.test_journeys import press, set_up, write_brief

pytestmark = pytest.mark.processes


def test_what_is_being_typed_survives_the_end_of_a_follow_up(page, site, sim):
    set_up(page, site)
    write_brief(page, "Heat pump grants in Denmark")
    press(page, "Start")
    expect(page.get_by_role("button", name="Run now")).to_be_visible()
    box = page.get_by_label("A question, or what to research next")
    sim.hold()
    box.fill("And in Austria?")
    press(page, "Research further")
    expect(page.locator(".turn[hx-get]")).to_be_visible()

    box.fill("Half a thought")
    sim.finish()

    expect(page.locator(".turn:not([hx-get])")).to_be_visible()
    expect(box).to_have_value("Half a thought")
    expect(box).to_be_focused()
    assert "thought" not in page.evaluate("JSON.stringify(sessionStorage)")
