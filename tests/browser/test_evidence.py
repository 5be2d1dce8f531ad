import os

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.test_every_page import AXE_OPTIONS, SERIOUS
from tests.research.checks.conftest import PRICE, plans, report  # noqa: F401

pytestmark = pytest.mark.slow

SELECT = """words => {
    const report = document.querySelector(".report");
    const walker = document.createTreeWalker(report, NodeFilter.SHOW_TEXT);
    while (!walker.nextNode().data.includes(words));
    const node = walker.currentNode, at = node.data.indexOf(words);
    getSelection().setBaseAndExtent(node, at, node, at + words.length);
}"""


@pytest.fixture
def checked(ada, work, report):  # noqa: F811
    ada.submit(f"/research/{report.pk}/check/")
    work.until_idle()
    return report.get_absolute_url(), ada.browser.cookies["sessionid"].value


@pytest.fixture
def reading(checked, server, page):
    path, session = checked
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": server}])
    page.goto(server + path)
    return page


@pytest.mark.parametrize("width", [1280, 375])
def test_the_490_is_shown_with_the_49_beside_it(reading, width):
    page, panel = reading, reading.locator("#panel")
    page.set_viewport_size({"width": width, "height": 740})

    page.locator(".cite a").first.focus()
    page.keyboard.press("Enter")

    expect(panel.locator("mark.other")).to_have_text("49 EUR a month")
    expect(panel.locator("mark.other")).to_be_in_viewport()
    wrong, box = page.locator("mark.differs").last.bounding_box(), panel.bounding_box()
    assert wrong["x"] + wrong["width"] <= box["x"] or 0 < wrong["y"] < box["y"] - wrong["height"]
    page.evaluate(Axe().axe_script)
    assert page.evaluate(SERIOUS, AXE_OPTIONS) == []
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/evidence-{width}.png")
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()
    expect(page.locator(".cite a").first).to_be_focused()


def test_the_doubts_are_stepped_through_and_lead_to_the_saved_copy(reading):
    page, panel = reading, reading.locator("#panel")

    page.get_by_role("button", name="Step through the doubts").click()
    expect(panel).to_contain_text("1 of 3")
    page.get_by_role("button", name="Next doubt").click()
    expect(panel).to_contain_text("will grow 31%")
    page.get_by_role("button", name="Next doubt").click()
    expect(panel).to_contain_text("Support answers at night")
    page.get_by_role("button", name="Next doubt").click()
    page.get_by_role("link", name="See it in the saved copy").click()

    expect(page.locator("#place")).to_have_text(PRICE)


def test_selected_words_are_corrected_highlighted_and_asked_about(reading):
    page, offers = reading, reading.locator("#selection")

    page.evaluate(SELECT, "490")
    offers.get_by_role("button", name="Correct").click()
    offers.get_by_label("What it should say").fill("49")
    offers.get_by_role("button", name="Save").click()
    expect(page.locator(".report .added")).to_have_text("[the reader's correction: 49]")

    page.locator(".report p").first.select_text()  # with citations, flags and the correction
    offers.get_by_role("button", name="Highlight").click()
    expect(page.locator(".marks li")).to_have_count(2)
    expect(page.locator(".report mark.highlight").last).to_contain_text("next year.")

    page.evaluate(SELECT, "at night")
    offers.get_by_role("button", name="Ask about this").click()
    expect(page.locator("#follow-up-text")).to_have_value("About “at night”: ")
    expect(page.locator("#follow-up-text")).to_be_focused()


def test_the_report_is_copied_and_a_pasted_page_keeps_its_links(reading, server):
    page = reading
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert "costs 490 EUR a month[^1]" in page.evaluate("navigator.clipboard.readText()")

    page.locator(".sources li").first.select_text()
    page.keyboard.press("Control+C")
    page.goto(f"{server}/check/")
    page.get_by_label("Text").press("Control+V")
    assert "[Acme prices](http://127.0.0.1:" in page.get_by_label("Text").input_value()
