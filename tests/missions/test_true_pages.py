"""Each form asks only what its task needs, and what a page or a mail says is so."""

from datetime import timedelta

import pytest
from lxml import html

from accounts.models import Site
from missions.models import Mission, Run
from notices.models import Notice
from tests import world
from tests.forms import OpenForm
from tests.missions.pressing import button, reprice, words_of

DAILY = {"repeat": "daily", "at": "06:00"}
WATCH = "/missions/new/page/"
OF_RESEARCH = ("how deep", "gemini", "engine", "credit", "feed scan", "notes access")


def main(page):
    return " ".join(html.fromstring(page).find(".//main").text_content().split())


def tick(person, action, *missions):
    response = person.submit("/missions/change/", action=action, chosen=[m.pk for m in missions])
    return response.redirect_chain[-1][0]


@pytest.fixture
def url(web):
    web.publish("Fjord Lamp", "The lamp costs 89 EUR.")
    return next(iter(web.pages))


@pytest.fixture
def told(ada, settings):
    settings.ALLOW_PRIVATE_URLS = True
    hook = {"address": "json://127.0.0.1:9/hook", "with_findings": "on", "daily": "on"}
    ada.submit("/accounts/notifications/", **hook)
    return lambda: Notice.objects.filter(key__startswith="run:").latest("created_at")


def test_a_page_is_watched_and_edited_without_a_depth_a_vendor_or_a_price(ada, work, url):
    assert f'href="{WATCH}"' in ada.read("/")
    form = OpenForm(ada, WATCH, "pages")
    form.send(pages=url), form.send(pages=url)
    work.until_idle()
    path = Mission.objects.get().get_absolute_url()

    for page in (WATCH, f"{path}edit/", f"{path}runs/"):
        assert [each for each in OF_RESEARCH if each in main(ada.read(page)).lower()] == []
    assert (Mission.objects.get().cron, Run.objects.get().status) == ("0 6 * * *", "completed")
    OpenForm(ada, f"{path}edit/", "pages").send(repeat="hours", every_hours=3)
    assert (Mission.objects.get().every_hours, Mission.objects.get().title) == (3, "Fjord Lamp")


def test_a_watch_can_gain_research_which_its_short_form_then_cannot_schedule(ada, url):
    OpenForm(ada, WATCH, "pages").send(pages=url)
    edit = f"{Mission.objects.get().get_absolute_url()}edit/"
    short = OpenForm(ada, edit, "pages")

    whole = OpenForm(ada, edit, "objective", ada.browser.get(f"{edit}?more"))
    whole.send(objective="Lamps", provider="gemini-deep-research", shown_price=310)

    assert "now costs 310 credits" in short.send(repeat="hours", every_hours=1).text
    assert (Mission.objects.get().depth, Mission.objects.get().every_hours) == ("standard", None)


def test_the_preview_of_a_watch_describes_no_feed_scan(ada, url):
    def preview(**fields):
        return words_of(ada.mission_form(path="/missions/new/preview/", **fields).text)

    watch, scan = preview(provider="feeds", pages=url), preview(provider="feeds", feeds=url)

    assert ("its last copy" in watch, "feed" in watch.lower()) == (True, False)
    assert ("its last copy" in scan, "feed" in scan.lower()) == (False, True)


def test_the_choices_are_folded_for_a_first_question_only(ada):
    assert 'id="choices"' in ada.read("/missions/new/")
    assert 'id="choices"' not in ada.submit("/missions/new/more/", objective="Tides").text
    ada.start_mission()
    assert 'id="choices"' not in ada.read("/missions/new/")


def test_an_edit_does_not_offer_a_run_that_it_would_not_start(ada):
    page = ada.read(f"/missions/{ada.start_mission(**DAILY).pk}/edit/")

    assert ("Once, now" in page, "Only when I run it" in page) == (False, True)
    assert "Once, now" in ada.read("/missions/new/")


def test_home_and_a_mission_say_that_the_site_is_paused(ada, operator):
    pages = ["/", ada.start_mission(**DAILY).get_absolute_url()]
    assert not any("paused this site" in ada.read(page) for page in pages)

    Site.objects.update(paused=True)

    assert all("paused this site" in ada.read(page) for page in pages)
    assert ["site switches" in each.read("/") for each in (ada, operator)] == [False, True]


def test_several_are_resumed_at_the_prices_shown_and_only_ones_own(ada, ben):
    dear, free = ada.start_mission(**DAILY), ada.start_mission("Tides", provider="engine", **DAILY)
    other = ben.start_mission(**DAILY)
    tick(ada, "pause", dear, free), tick(ben, "pause", other)
    page = tick(ada, "resume", dear, free, other)
    assert words_of(ada.read(page)).count("310 credits a run") == 1
    resume = button(ada, page, "Resume")
    reprice(price=400)

    said = resume(**{f"price_{other.pk}": 9999}).text

    assert ("1 mission was resumed" in said, "now costs 410" in said) == (True, True)
    assert Mission.objects.get(state="active") == free
    button(ada, page, "Resume")()
    assert Mission.objects.get(state="paused") == other


def test_several_are_deleted_after_a_question_and_only_ones_own(ada, ben, work):
    missions = [ada.start_mission("Tides"), ada.start_mission("Waves"), ben.start_mission("Wind")]
    work.until_idle()
    page = tick(ada, "delete", *missions)
    asked = words_of(ada.read(page))
    assert ("Delete 2 missions?" in asked, "(2 so far)" in asked) == (True, True)
    assert ("Wind" in asked, Mission.objects.count()) == (False, 3)

    delete = button(ada, page, "Delete for good")

    assert "2 missions were deleted" in delete().text
    assert "no longer there" in delete().text
    assert Mission.objects.get() == missions[2]


def test_a_search_and_an_empty_list_point_to_the_archive(ada):
    tick(ada, "archive", ada.start_mission("Tidal power", **DAILY))

    found = html.fromstring(ada.read("/missions/", q="tidal"))
    [link] = found.xpath("//a[.='1 archived mission matches']/@href")

    assert "Tidal power" in ada.read(f"/missions/{link}")
    assert "archived mission match" not in ada.read("/missions/", q="solar")
    assert "All your missions are archived" in ada.read("/missions/")


def test_the_timeline_is_in_the_zone_of_the_schedule_above_it(ada):
    mission = ada.start_mission(time_zone="Asia/Tokyo", run_now="on", **DAILY)

    assert "Wed 10 Mar 2027, 21:00 JST" in ada.read(f"{mission.get_absolute_url()}runs/")


def test_home_says_which_version_of_a_report_is_which(ada, work, web, model):
    web.publish("Heat pumps", world.QUOTE)
    first = ada.ask("What does a heat pump cost?", provider="engine")
    work.until_idle()
    assert "version" not in main(ada.read("/"))

    asked = {"section": 0, "instruction": "Shorter"}
    second = ada.api("POST", f"/research/async/{first}/revise", asked).json()["taskId"]
    work.until_idle()

    page = html.fromstring(ada.read("/"))
    for job, label in ((first, "Earlier version"), (second, "New version")):
        assert label in page.xpath("//li[a[contains(@href, $job)]]", job=job)[0].text_content()


@pytest.mark.parametrize("feeds", ["", "http://127.0.0.1:9/dead.xml"])
def test_a_run_over_its_budget_is_mailed_as_that(ada, work, clock, told, settings, feeds):
    settings.SEARCH_SOURCES, settings.DEFAULT_FEEDS = [], []
    ada.start_mission(feeds=feeds, **DAILY)
    Mission.objects.update(monthly_budget=10)

    clock.shift(timedelta(days=1))
    work.until_idle()

    assert ("monthly budget leaves 10" in told().text, "run failed" in told().text) == (True, False)


def test_first_values_are_not_mailed_as_a_change(ada, work, web, feed, clock, url, told):
    feed.publish("Lamps are cheaper")
    table = "Name, Price (EUR)\nFjord Lamp"
    mission = ada.start_mission("Lamps", provider="feeds", pages=url, feeds=feed.url, table=table)
    work.until_idle()
    assert ("changed" in told().text, told().news.changed) == (False, False)

    web.publish("Fjord Lamp", "The lamp costs 79 EUR.")
    clock.shift(timedelta(hours=1))
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()

    assert ("has changed" in told().text, told().news.changed) == (True, True)
