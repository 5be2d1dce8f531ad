"""What people do, in a real browser, against a real `nightbrief serve`."""

import re

import pytest
from playwright.sync_api import expect

from tests.feed_server import FeedServer
from tests.real_site import PASSWORD, eventually
from tests.small_web import SmallWeb

pytestmark = pytest.mark.processes

BRING_THE_NIGHT_FORWARD = "Mission.objects.update(next_run_at=Mission.objects.get().created_at)"


def set_up(page, site, **variables):
    site.serve(**variables)
    page.goto(re.search(r"http\S+/setup/\S+", site.output())[0])
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    press(page, "Make my account")
    expect(page.get_by_role("link", name="Account")).to_be_visible()


def press(page, name):
    page.get_by_role("button", name=name).click()


def wait_for_the_plan(page):
    """Until the run has handled all of its jobs, the page may still load itself anew."""
    all_handled = re.compile(r"stage=running\.(\d+)\.\1\.")
    expect(page.locator("[hx-trigger^=every]")).to_have_attribute("hx-get", all_handled)


def write_brief(page, objective):
    page.get_by_role("link", name="New research").click()
    page.get_by_label("What do you want to find out?").fill(objective)
    for folded in page.locator("#choices > summary").all():  # as it is for a first question
        folded.click()


@pytest.mark.quick
def test_from_set_up_through_a_plan_and_live_thoughts_to_a_question_and_an_export(page, site, sim):
    set_up(page, site)
    write_brief(page, "Heat pump grants in Denmark")
    page.locator("summary", has_text="Aim it").click()
    page.get_by_label("Sources to avoid").fill("example.com")
    page.locator("summary", has_text="Who does it").click()
    page.get_by_label("Review the plan first").check()
    expect(page.locator("#preview")).to_contain_text("Do not use these sources: example.com")
    press(page, "Start · 325 credits")

    wait_for_the_plan(page)
    page.get_by_label("Or say what to change").fill("Add Austria")
    press(page, "Refine the plan · 25 credits")
    expect(page.locator("article")).to_contain_text("Take in your change")
    wait_for_the_plan(page)
    sim.hold()
    press(page, "Approve and research · 300 credits")
    expect(page.locator("#thoughts li")).to_have_count(6)
    expect(page.locator("#status")).to_contain_text("elapsed")
    sim.finish()

    report = page.locator("article")
    expect(report).to_contain_text("The options compared")
    expect(report.get_by_role("img")).to_have_js_property("complete", True)
    expect(page.get_by_role("button", name="Run now")).to_be_visible()
    citation = report.locator(".cite a").first
    citation.focus()
    assert "Source 1" in citation.evaluate("link => getComputedStyle(link, '::after').content")
    page.locator("#evidence summary").click()
    expect(page.locator("#evidence")).to_contain_text("falls under “example.com”")

    sim.say("Option III scores best.")
    page.get_by_label("A question, or what to research next").fill("Which is best?")
    press(page, "Ask about this report · 10 credits")
    expect(page.locator("#follow-up")).to_contain_text("Option III scores best.")
    with page.expect_download() as download:
        page.get_by_role("link", name="PDF").first.click()
    assert download.value.path().read_bytes().startswith(b"%PDF")
    page.emulate_media(media="print")
    expect(report).to_be_visible()
    expect(page.get_by_role("button").or_(page.get_by_role("navigation"))).to_have_count(0)
    source = report.locator(".sources a").first
    assert "https://" in source.evaluate("link => getComputedStyle(link, '::after').content")
    assert (sim.billed_runs, sim.runs[1].text) == (4, "Add Austria")


def test_with_no_key_from_a_question_to_an_evidence_brief_and_a_saved_copy(page, site):
    fact = "The Borealis heat pump costs 9,400 EUR with installation."
    with SmallWeb() as web:
        web.publish("Borealis heat pump", fact)
        search = {"SEARXNG_URL": web.url, "SEARCH_SOURCES": "searxng"}
        set_up(page, site, GEMINI_API_KEY="", ALLOW_PRIVATE_URLS="true", **search)
        write_brief(page, "How much does the Borealis heat pump cost?")
        press(page, "Start")
        expect(page.get_by_role("button", name="Run now")).to_be_visible()
        expect(page.locator("article")).to_contain_text(fact)

    page.get_by_role("link", name="saved copy").first.click()
    expect(page.locator("mark")).to_have_text(fact)
    page.go_back()
    expect(page.locator("article")).to_contain_text(fact)


def test_in_the_demo_from_import_through_consent_to_the_receipt_and_revocation(
    page, site, tmp_path
):
    (tmp_path / "Our heat pump.md").write_text("The installer quoted 9,000 euros.")
    (tmp_path / "Garden.md").write_text("Tomatoes need sun.")
    set_up(page, site, GEMINI_API_KEY="")
    page.get_by_role("link", name="Notes", exact=True).click()
    page.get_by_role("link", name="Import notes").click()
    page.get_by_label("Files").set_input_files(list(tmp_path.glob("*.md")))
    press(page, "Import")
    expect(page.get_by_role("heading", name="Imported")).to_be_visible()

    write_brief(page, "Is our heat pump quote fair?")
    page.locator("summary", has_text="Who does it").click()
    page.get_by_role("radio", name="Demo").check()
    expect(page.get_by_label("Share my context for this research")).not_to_be_checked()
    page.get_by_label("Share my context for this research").check()
    page.get_by_role("checkbox", name="Notes", exact=True).check()
    expect(page.locator("#start")).to_contain_text("600 credits")
    page.get_by_label("Only my notes").check()
    press(page, "Start · 300 credits")

    expect(page.locator("article")).to_contain_text("read 1 of 2 notes")
    expect(page.locator("article")).to_contain_text("This report is simulated")
    expect(page.get_by_role("button", name="Run now")).to_be_visible()
    page.get_by_role("link", name="See the receipt").click()
    expect(page.locator("main")).to_contain_text("The installer quoted 9,000 euros.")
    expect(page.locator("main")).not_to_contain_text("Tomatoes")
    press(page, "Revoke consent")
    expect(page.get_by_role("status")).to_contain_text("cannot be recalled")


def test_from_a_schedule_to_the_morning_page(page, site):
    with FeedServer() as feed:
        feed.publish("Heat pump grants doubled")
        set_up(page, site, ALLOW_PRIVATE_URLS="true")
        write_brief(page, "Heat pump grants")
        page.get_by_label("How often?").select_option("daily")
        page.get_by_label("Time of day").fill("06:30")
        expect(page.locator("#preview")).to_contain_text(re.compile(r"(06:30 CES?T.*){3}"))
        expect(page.locator("#preview")).to_contain_text(re.compile(r"\d,\d{3} a month"))
        page.get_by_role("radio", name="Watch").check()
        page.locator("summary", has_text="feeds").click()
        feeds = page.get_by_label("Feeds", exact=True)
        feeds.fill("no address")
        press(page, "Save the schedule")
        expect(feeds).to_have_attribute("aria-invalid", "true")
        expect(feeds).to_be_focused()
        feeds.fill(feed.url)
        press(page, "Save the schedule")
        expect(page.locator(".mission-head")).to_contain_text("Daily at 06:30 (Europe/Berlin)")
        page.locator("summary", has_text="More").press("Enter")
        expect(page.get_by_role("button", name="Archive")).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.get_by_role("button", name="Archive")).to_be_hidden()

        page.get_by_role("link", name="Nightbrief").click()
        site.run("shell", "-c", BRING_THE_NIGHT_FORWARD)
        eventually(lambda: feed.hits)
        page.reload()
        expect(page.locator(".card")).to_contain_text("Heat pump grants doubled")
        feed.shutdown()
    press(page, "Mark all as read")
    expect(page.locator("main")).to_contain_text("Nothing new since you last looked")


def test_a_late_preview_does_not_undo_what_was_ticked_meanwhile(page, site):
    set_up(page, site, MCP_PUBLIC_URL=site.url)
    page.goto(f"{site.url}/notes/new/")
    page.get_by_label("Title").fill("A note")
    press(page, "Save")
    held = []
    page.route("**/preview/", lambda route: held.append(route))
    page.get_by_role("link", name="New research").click()
    page.locator("#choices > summary").click()
    with page.expect_request("**/preview/"):
        page.get_by_label("Share my context for this research").check()

    page.locator("summary", has_text="Who does it").click()
    page.get_by_label("Review the plan first").check()
    page.get_by_label("Only my notes").check()
    held[0].continue_()

    expect(page.locator("#start")).to_contain_text("600 credits")
    expect(page.get_by_label("Review the plan first")).to_be_checked()
    expect(page.get_by_label("Only my notes")).to_be_checked()


def test_the_home_page_keeps_the_keyboards_place_as_it_refreshes(page, site, sim):
    sim.hold()
    set_up(page, site)
    write_brief(page, "Heat pump grants in Denmark")
    press(page, "Start · 300 credits")
    page.goto(site.url)
    link = page.get_by_role("link", name="All missions")
    link.focus()
    before = link.element_handle()

    eventually(lambda: not before.evaluate("link => link.isConnected"))

    expect(link).to_be_focused()
