"""A site has no default feed unless its operator names one, and no mission just fails for that."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import Site
from missions.models import Mission, Run
from research.models import Job
from simulator import Fault
from tests.missions.markers import SECRET
from tests.missions.pressing import button, words_of
from tests.missions.test_runs import DAILY, next_night  # noqa: F401

pytestmark = pytest.mark.usefixtures("ada")


@pytest.fixture
def night(next_night):  # noqa: F811
    return next_night


@pytest.fixture
def news(web):
    web.publish("Grants", "Heat pump grants in Denmark have doubled to 54,000 kroner this year.")
    return web


@pytest.mark.parametrize(
    "trouble",
    [
        lambda sim: Site.objects.update(deep_research_enabled=False),
        lambda sim: Mission.objects.update(monthly_budget=100),
        lambda sim: sim.fail(Fault.RUN_FAILS),
    ],
)
def test_a_quick_search_stands_in_for_research_that_cannot_be_had(ada, sim, news, night, trouble):
    ada.start_mission(**DAILY)
    trouble(sim)

    run = night()

    assert (run.status, run.report_job.provider_id) == ("completed", "engine-quick")
    assert ada.credits() == (5000, 0, 0)
    assert "54,000" in run.report_job.report.content.text
    home = words_of(ada.read("/"))
    assert ("A quick search stands in" in home, "feed" in home.lower()) == (True, False)


def test_the_stand_in_reads_no_note_and_takes_no_attachment(ada, sim, news, model, night):
    ada.note("Heat pump grants", f"Our heat pump grant is {SECRET}.")
    file = SimpleUploadedFile("offer.pdf", b"%PDF-1.4 an offer")
    ada.start_mission(attachments=file, **DAILY, **ada.sharing())
    sim.fail(Fault.RUN_FAILS)

    run = night()

    assert [(job.kind, job.state) for job in run.jobs()] == [
        ("research", "failed"),
        ("research", "completed"),
    ]
    assert ("54,000" in model.received, SECRET in model.received) == (True, False)


def test_the_next_research_still_covers_the_time_of_a_stand_in(ada, sim, news, night):
    ada.start_mission(**DAILY)
    night()
    Site.objects.update(deep_research_enabled=False)
    assert night().fell_back
    Site.objects.update(deep_research_enabled=True)

    assert "last researched on 2027-03-11, and today is 2027-03-13" in night().jobs()[0].order.brief


@pytest.mark.parametrize(("provider", "jobs"), [("engine-quick", 1), ("auto", 1), ("engine", 2)])
def test_a_quick_search_that_finds_nothing_is_not_made_again(ada, web, night, provider, jobs):
    ada.start_mission(provider=provider, **DAILY)

    run = night()

    assert (run.status, len(run.jobs()), "stands in" in run.remark) == ("failed", jobs, False)


def test_with_nowhere_to_look_a_refused_run_is_skipped_with_its_own_reason(ada, night):
    ada.start_mission(monthly_budget=1000, **DAILY)
    Mission.objects.update(monthly_budget=100)

    run = night()

    assert (run.status, run.jobs(), "monthly budget" in run.remark) == ("skipped", [], True)


def test_auto_is_a_quick_search_until_the_mission_has_a_feed(ada, work, news):
    preview = ada.mission_form(path="/missions/new/preview/", provider="auto").text
    ada.start_mission(provider="auto", plan_first="on")
    work.until_idle()
    ada.start_mission(provider="auto", feeds=f"{news.url}/feed.xml")

    assert "Auto comes to: Nightbrief Quick" in preview
    quick, scan = Job.objects.order_by("created_at")
    assert (quick.provider_id, quick.kind, quick.state) == ("engine-quick", "research", "completed")
    assert scan.provider_id == "feeds"


@pytest.mark.parametrize(
    ("depth", "reason"), [("feeds", "nothing to watch"), ("auto", "no feed to scan")]
)
def test_a_mission_that_could_only_fail_is_refused(ada, depth, reason):
    assert reason in ada.mission_form(path="/missions/new/preview/", provider=depth).text
    assert reason in ada.mission_form(provider=depth).text
    assert reason in ada.api("POST", "/missions", {"objective": "Pumps", "depth": depth}).text
    assert not Mission.objects.exists()


def test_the_form_that_watches_a_page_asks_for_the_page(ada, news):
    for typed in ("", ","):
        assert (
            "Paste the address" in button(ada, "/missions/new/page/", "Watch it")(pages=typed).text
        )
    assert (Mission.objects.count(), news.queries) == (0, [])


def test_a_watch_cannot_lose_its_last_page(ada, news):
    mission = ada.start_mission(provider="feeds", pages=f"{news.url}/Grants")

    assert "nothing to watch" in ada.api("PATCH", f"/missions/{mission.pk}", {"pages": []}).text


def test_a_schedule_that_relied_on_a_default_feed_goes_on_and_says_how(
    ada, feed, news, night, settings
):
    mission = ada.start_mission(provider="feeds", **DAILY)
    assert night().report_job.provider_id == "feeds"
    settings.DEFAULT_FEEDS = []

    run = night()

    assert (run.status, run.report_job.provider_id) == ("completed", "engine-quick")
    assert "has no feed, so a quick search" in ada.read(run.get_absolute_url())
    assert button(ada, f"/missions/{mission.pk}/edit/", "Save")(title="Pumps").redirect_chain
    assert (Mission.objects.get().depth, Mission.objects.get().title) == ("feeds", "Pumps")
    assert ada.api("PATCH", f"/missions/{mission.pk}", {"feeds": [feed.url]}).status_code == 200
    assert (night().report_job.provider_id, Run.objects.count()) == ("feeds", 3)


def test_a_program_cannot_ask_for_a_scan_of_no_feeds(ada):
    answer = ada.api("POST", "/research/async", {"query": "Pumps", "provider": "feeds"})

    assert (answer.status_code, "DEFAULT_FEEDS" in answer.text) == (422, True)
    assert not Job.objects.exists()
