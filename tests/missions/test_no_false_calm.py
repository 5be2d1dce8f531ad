"""Promise 16: "No change" is said only of what was read, and news is neither hidden nor made up."""

import json
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import Site
from missions import morning
from missions.models import Mission, Run
from notices import channels
from notices.models import Notice
from research.models import Job
from simulator import Fault
from tests.environment import NOWHERE
from tests.feed_server import FeedServer

DAILY = {"repeat": "daily", "at": "13:00"}
SOURCES = "\n\n**Sources:**\n1. [a.example](https://a.example/)"
FACTS = (
    "The Danish pool holds 400 million kroner [cite: 1]. Installers report long waiting lists "
    "[cite: 1]. Oil boilers remain legal [cite: 1]."
)
CALM = "Nothing has happened since the last report."


@pytest.fixture(autouse=True)
def channel(ada, settings):
    settings.ALLOW_PRIVATE_URLS = True
    return channels.add_channel(ada.user, NOWHERE.replace("http", "json"), daily=True)


@pytest.fixture
def again(ada, sim, work):
    """Runs the one mission by hand, with these answers from the provider."""

    def run(*answers):
        for answer in answers:
            sim.say(answer)
        work.wait(minutes=1)
        ada.submit(f"/missions/{Mission.objects.get().pk}/run/")
        work.until_idle(timedelta(minutes=30))
        return Run.objects.latest("created_at")

    return run


@pytest.fixture(autouse=True)
def no_deliveries(monkeypatch):
    monkeypatch.setattr("notices.tasks.deliver", lambda: None)


def yearly(ada, **fields):
    return ada.start_mission(repeat="cron", cron="0 6 1 1 *", **{"review": "never"} | fields)


def told():
    return Notice.objects.latest("created_at").text


def mark_all(ada, page):
    form = page.partition('action="/seen/"')[2].partition("</form>")[0]
    fields = {}
    for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', form):
        fields.setdefault(name, []).append(value)
    ada.submit("/seen/", **fields)


@pytest.mark.slow
def test_quiet_runs_do_not_bury_an_unread_change(ada, feed, again):
    yearly(ada, provider="feeds")
    feed.publish("Heat pump grants doubled")
    for _ in range(42):
        again()

    page = ada.read("/")

    assert ("Heat pump grants doubled" in page, "Nothing new since" in page) == (True, False)
    assert "and 40 times before" in page
    mark_all(ada, page)
    assert not Run.objects.filter(seen_at=None).exists()


def test_marking_all_as_read_clears_only_what_was_shown_even_twice(ada, feed, again, monkeypatch):
    monkeypatch.setattr(morning, "SHOWN", 1)
    yearly(ada, provider="feeds")
    for town in ("Aarhus", "Odense", "Esbjerg"):
        feed.publish(f"Grants for {town}")
        again()
    page = ada.read("/")
    assert "2 more are unread" in page

    mark_all(ada, page)
    mark_all(ada, page)

    assert (Run.objects.filter(seen_at=None).count(), "Odense" in ada.read("/")) == (2, True)


@pytest.mark.parametrize("calm", [CALM, "Seit dem letzten Bericht hat sich nichts geändert."])
def test_a_providers_word_that_nothing_happened_is_not_no_change(ada, sim, again, calm):
    yearly(ada)
    again(FACTS + SOURCES)

    assert [again(calm).verdict for _ in range(2)] == ["doubtful"] * 2
    assert ("no change" in told(), "No change" in ada.read("/")) == (False, False)
    assert (again(FACTS + SOURCES).is_unchanged, "400 million" in sim.runs[3].text) == (True, True)


@pytest.mark.parametrize(
    "news",
    [
        CALM,
        f"{FACTS} I cannot confirm that the pool is still open.",
        "There is no new money for landlords.",
        "Nothing has changed, except that the pool closed.",
        "No change since the pool rose to 650.",
        "There are no heat pump grants in Denmark.",
    ],
)
def test_a_denial_is_shown_like_any_new_sentence(ada, again, news):
    yearly(ada)
    again(FACTS + SOURCES)

    found = again(news + SOURCES).findings

    assert [point.text for point in found.new] == [news.removeprefix(f"{FACTS} ")]


def test_memory_accumulates_and_forgets_a_deleted_report(ada, sim, again):
    yearly(ada)
    again(FACTS + SOURCES)
    second = again(f"Austria copied the scheme [cite: 1].{SOURCES}")
    assert (len(second.findings.new), second.findings.dropped) == (1, ())
    again(f"Sweden raised its tax [cite: 1].{SOURCES}")
    assert ("400 million" in sim.runs[2].text, "Austria" in sim.runs[2].text) == (True, True)

    ada.submit(f"/research/{second.report_job_id}/delete/")
    again()

    assert [word in sim.runs[3].text for word in ("400 million", "Austria", "Sweden")] == [
        True,
        False,
        True,
    ]


def test_a_figure_that_returns_to_an_old_value_has_changed(ada, again):
    yearly(ada)
    for amount in (400, 650, 400):
        run = again(f"The Danish pool holds {amount} million kroner [cite: 1].{SOURCES}")

    assert [point.text for point in run.findings.changed] == [
        "The Danish pool holds 400 million kroner."
    ]


def test_a_review_sees_all_that_is_remembered_and_cannot_end_it_without_a_source(ada, sim, again):
    def review(**points):
        return json.dumps({"summary": "So.", "new": [], "changed": [], "dropped": []} | points)

    yearly(ada, review="always")
    again(FACTS + SOURCES, review())
    assert len(again(CALM).jobs()) == 1  # there is nothing to pay a reviewer for
    again(f"Austria copied it [cite: 1].{SOURCES}", review(new=[{"text": "Austria copied it."}]))
    ended = [{"text": "The pool", "sources": []}, {"text": "Oil boilers", "sources": [1]}]

    run = again(f"Oil boilers are banned [cite: 1].{SOURCES}", review(dropped=ended))

    previous = sim.runs[-1].text.partition("</previous>")[0]
    assert ("400 million" in previous, "Austria" in previous) == (True, True)
    assert [point.text for point in run.findings.dropped] == ["Oil boilers"]


def test_a_new_objective_starts_without_the_old_memory(ada, again):
    mission = yearly(ada)
    ada.submit(f"/runs/{again(FACTS + SOURCES).pk}/feedback/", feedback="Leave out Austria")

    preview = ada.mission_form("Ferries", f"/missions/{mission.pk}/preview/").text
    ada.api("PATCH", f"/missions/{mission.pk}", {"objective": "Ferries"})
    run = again()

    assert (run.report_job.order.brief, run.findings.is_first) == ("Ferries", True)
    assert "400 million" not in preview
    pages = [ada.read(each.get_absolute_url()) for each in Run.objects.order_by("created_at")]
    assert ["Save feedback" in page for page in pages] == [False, True]


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("answer", ["I cannot answer that question.", "Je ne peux pas répondre."])
def test_an_answer_without_a_source_is_not_called_a_report(ada, again, answer, is_first):
    yearly(ada)
    if not is_first:
        ada.read(again(FACTS + SOURCES).get_absolute_url())

    again(answer)

    page = ada.read("/")
    assert ("report is ready" in told(), "no change" in told()) == (False, False)
    assert page.index("Needs a look") < page.index("cites no source")
    assert "Since you last looked" not in page


def test_nor_is_it_for_a_job_without_a_mission(ada, sim, work):
    sim.say("I cannot answer that question.")
    ada.ask()
    work.until_idle()

    assert told() == "An answer came, but it cites no source."


def test_dead_feeds_are_said_where_the_news_would_have_been(ada, feed, channel, again):
    type(channel).objects.update(only_changes=True)
    mission = yearly(ada, provider="feeds", feeds="\n".join(f"{NOWHERE}/{n}" for n in "abc"))

    run = again()

    assert [each.url for each in run.findings.unread] == [f"{NOWHERE}/{n}" for n in "abc"]
    assert ("3 sources could not be read" in told(), NOWHERE[7:] in told()) == (True, False)
    for path in ("/", f"/missions/{mission.pk}/runs/", mission.get_absolute_url()):
        page = ada.read(path)
        assert ("No change" in page, "3 sources could not be read" in page) == (False, True)

    feed.publish("Heat pump grants doubled")
    again()
    assert told() == "A report is ready. 3 sources could not be read."
    assert "3 sources could not be read" in ada.read("/").partition("Read the report")[0]


def test_unrelated_and_old_items_are_listed_but_are_no_news(ada, feed, clock, again):
    with FeedServer() as own:
        now = timezone.now()
        clock.shift(timedelta(days=-365))
        own.publish("Heat pump grants begin")
        clock.move_to(now)
        own.publish("Ferry timetable changes")
        yearly(ada, provider="feeds", feeds=own.url)

        run = again()
        own.shutdown()

    assert (run.findings.new, told()) == ((), "A run found no change.")
    assert "2 retold, older or unrelated items" in ada.read("/")
    page = ada.read(run.get_absolute_url())
    assert ("Ferry timetable" in page, "grants begin" in page) == (True, True)


def test_a_rare_scan_still_gets_all_the_news_since_the_last(ada, feed, clock, again):
    yearly(ada, provider="feeds")
    again()
    feed.publish("Heat pump grants doubled")
    clock.shift(timedelta(days=90))
    ada.sign_in()

    assert len(again().findings.new) == 1


def test_the_items_of_a_deleted_digest_are_not_announced_again(ada, feed, again):
    mission = yearly(ada, provider="feeds")
    feed.publish("Heat pump grants doubled")
    ada.submit(f"/research/{again().report_job_id}/delete/")
    feed.publish("Heat pump prices fall")

    assert [point.text for point in again().findings.new] == ["Heat pump prices fall"]

    ada.api("PATCH", f"/missions/{mission.pk}", {"objective": "Heat pumps"})
    assert len(again().findings.new) == 2


@pytest.mark.parametrize(
    ("objective", "language", "edition"),
    [
        ("Heat pump grants", "", "en-US"),
        ("Was ist mit der Förderung für Wärmepumpen?", "", "de-DE"),
        ("Heat pump grants", "Swedish", "sv-SE"),
    ],
)
def test_the_news_search_asks_for_recent_items_in_the_missions_language(
    ada, web, settings, again, objective, language, edition
):
    settings.DEFAULT_FEEDS = [web.url + "/news?days={days}&in={language}-{country}"]
    yearly(ada, objective=objective, provider="feeds", language=language)

    again()

    assert web.fetched == [f"{web.url}/news?days=30&in={edition}"]


@pytest.fixture
def watched(ada, web, again):
    """An engine mission has read two pages. Returns the one that it names and one that it found."""
    text = "Heat pump grants in Denmark {} this year, the energy agency said on Monday in a note."
    named = web.publish("Grants", text.format("pay 27,000 kroner"), listed=False)
    found = web.publish("Pool", text.format("draw on a large pool"), host=1)
    yearly(ada, provider="engine-quick", urls=named)
    assert again().findings.is_first
    return named, found


def test_an_engine_run_that_read_everything_may_say_no_change(watched, again):
    assert (again().is_unchanged, told()) == (True, "A run found no change.")


@pytest.mark.parametrize("lost", ["the search", "the named page", "a page that it had cited"])
def test_an_engine_run_that_missed_a_source_does_not(ada, web, watched, again, lost):
    if lost == "the search":
        web.search_status, missing = 403, "SearXNG"
    else:
        del web.pages[url := watched[lost != "the named page"]]
        missing = url.removeprefix("http://")

    run = again()

    page = ada.read("/")
    assert (run.is_unchanged, run.findings.new, run.findings.dropped) == (False, (), ())
    assert ("No change" in page, missing in page.partition("Needs a look")[2]) == (False, True)
    assert "1 source could not be read" in told()


def test_a_stray_dead_search_result_is_mentioned_without_alarm(ada, web, watched, again):
    web.list(f"{web.url}/gone", "Heat pump grants in Denmark", "Heat pump grants in Denmark")

    assert again().is_unchanged
    assert "1 source could not be read" in ada.read("/").partition("No change")[2]
    assert told() == "A run found no change in what it read. 1 source could not be read."


@pytest.mark.parametrize("scheduled", [False, True])
def test_a_recovered_report_becomes_its_runs_report(ada, operator, sim, work, feed, scheduled):
    sim.fail(Fault.CREATE_500)
    mission = ada.start_mission(**DAILY if scheduled else {})
    work.wait(hours=1)
    work.until_idle()
    stale = ada.read("/")
    lost = Job.objects.get(state="lost")

    operator.submit("/admin/attention/", remedy="attach", target=lost.pk, text=sim.runs[0].id)
    work.until_idle()
    mark_all(ada, stale)

    run = Run.objects.get()
    assert (run.status, run.report_job, run.fell_back) == ("completed", lost, False)
    home, page = ada.read("/"), ada.read(mission.get_absolute_url())
    assert ("Read the report" in home, "The options compared" in page) == (True, True)
    assert [w for w in ("Failed", "start it anew", "stands in") if w in home + page] == []
    assert (ada.credits()[2], Notice.objects.filter(owner=ada.user).count()) == (0, 2)


def test_a_skipped_slot_does_not_hide_the_newest_report(ada, sim, work):
    sim.hold()
    mission = ada.start_mission(repeat="daily", at="12:10", run_now="on", review="never")
    work.once()
    work.wait(minutes=15)
    sim.finish()
    work.until_idle()
    assert Run.objects.latest("created_at").status == "skipped"

    assert "The options compared" in ada.read(mission.get_absolute_url())
    assert "Skipped" not in ada.read("/missions/")


def test_a_slot_skipped_since_is_said_above_the_newest_report(ada, operator, work):
    mission = ada.start_mission(run_now="on", review="never", **DAILY)
    work.until_idle(timedelta(minutes=30))
    Site.objects.update(paused=True)
    work.wait(hours=2)

    page = ada.read(mission.get_absolute_url())

    assert page.index("An operator has paused this site") < page.index("The options compared")


def test_research_that_never_started_is_not_said_to_have_failed(ada, work):
    mission = ada.start_mission(monthly_budget=400, **DAILY)
    for _ in range(5):
        work.wait(days=1)
        work.until_idle()

    page = ada.read("/")

    assert ada.api("GET", f"/missions/{mission.pk}").json()["state"] == "active"
    assert ["monthly budget" in page, "failed 3" in page, "stands in" in page] == [
        True,
        False,
        False,
    ]


UNMOVED = "The passages have no bearing on this question."
AUSTRIA = f"Austria copied the scheme [cite: 1].{SOURCES}"


def test_a_pass_over_notes_that_stays_the_same_hides_no_news_from_the_web(ada, again):
    ada.note("Heat pump", "Ours is loud.")
    yearly(ada, **ada.sharing())
    again(FACTS + SOURCES, UNMOVED)
    assert again(FACTS + SOURCES, UNMOVED).is_unchanged

    run = again(AUSTRIA, UNMOVED)

    assert [(each.text, each.sources) for each in run.findings.new] == [
        ("Austria copied the scheme.", ())
    ]
    assert told() == "A report is ready."


def test_the_review_of_a_pass_over_notes_sees_the_web_research_too(ada, sim, again):
    ada.note("Heat pump", "Ours is loud.")
    yearly(ada, review="always", **ada.sharing())
    again(FACTS + SOURCES, UNMOVED)

    again(AUSTRIA, UNMOVED)

    assert ("Austria" in sim.runs[-1].text, "Oil boilers" in sim.runs[-1].text) == (True, True)


def test_a_run_that_left_out_the_shared_notes_does_not_say_no_change(ada, again):
    ada.note("Heat pump", "Ours is loud.")
    yearly(ada, **ada.sharing())
    again(FACTS + SOURCES, UNMOVED)
    Site.objects.update(context_access_enabled=False)

    run = again(FACTS + SOURCES)

    assert run.verdict == "partial"
    assert told() == "A run may have missed a change. 1 source could not be read."


@pytest.mark.parametrize("indent", [None, 2])
def test_a_change_inside_a_code_block_is_news(ada, again, indent):
    def figures(pool):
        towns = {f"town {number}": "open" for number in range(40)}
        data = json.dumps(towns | {"pool": pool}, indent=indent)
        return f"The figures follow below [cite: 1].\n\n```json\n{data}\n```{SOURCES}"

    yearly(ada)
    again(figures(400))
    assert again(figures(400)).is_unchanged

    found = again(figures(650)).findings

    assert [point.text for point in (*found.new, *found.changed)] == ['"pool": 650']
