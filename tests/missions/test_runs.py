"""A run from its first job to its findings: depth, fallback, memory and review."""

import json
import re

import pytest

from accounts.models import Site
from missions.changes import comparing, findings, review_answers
from missions.models import Mission, Run
from missions.running import runs
from missions.running.tick import tick
from research.jobs.prompts import CHARTS
from research.models import Job
from research.reports.content import Content, Source
from research.worker import sweep
from simulator import Fault
from tests.missions.pressing import button
from tests.support import Person

DAILY = {"repeat": "daily", "at": "13:00"}


@pytest.fixture
def next_night(work):
    def live_through():
        work.wait(days=1)
        run = Run.objects.latest("created_at")
        work.until_idle()
        return Run.objects.get(pk=run.pk)

    return live_through


def review(**changes):
    empty = {"summary": "Quiet.", "new": [], "changed": [], "dropped": [], "next_steps": []}
    return json.dumps(empty | changes)


@pytest.mark.parametrize(
    ("objective", "provider"),
    [
        ("A DEEP Research on pumps", "gemini-deep-research-max"),
        ("Do a deep\ndive.", "gemini-deep-research-max"),
        ("Bitte eine tiefe Recherche", "gemini-deep-research-max"),
        ("Umfassende Recherche: Pumpen", "gemini-deep-research-max"),
        ("(Hintergrundrecherche)", "gemini-deep-research-max"),
        ("Track deep researchers", "feeds"),
        ("Knee-deep divers and Hintergrundrecherchen", "feeds"),
    ],
)
def test_auto_goes_by_whole_words_and_the_form_says_so_first(ada, feed, objective, provider):
    preview = ada.mission_form(objective, "/missions/new/preview/", provider="auto").text
    ada.start_mission(objective, provider="auto")

    job = Job.objects.get()
    assert job.provider_id == provider
    assert f'Auto comes to: {job.provider.label}</td><td class="number">{job.price:,}<' in preview


def test_auto_is_a_feed_scan_while_deep_research_is_off(ada, feed, settings):
    settings.DEEP_RESEARCH_ENABLED = False
    ada.start_mission("A deep dive", provider="auto")

    assert (Job.objects.get().provider_id, "switched off" in Run.objects.get().remark) == (
        "feeds",
        True,
    )


def test_auto_never_costs_more_than_the_page_showed(ada):
    page = ada.mission_form("A deep dive", provider="auto", shown_price=0).text
    assert ('name="shown_price" value="1500"' in page, Job.objects.count()) == (True, 0)

    assert ada.start_mission("A deep dive", provider="auto", shown_price=1500)


def test_an_auto_routed_run_is_priced_at_its_dearest_provider(ada, all_vendors):
    assert "This needs 200 credits" in ada.mission_form(provider="quick", monthly_budget=50).text


def test_a_plan_cannot_be_approved_once_its_run_has_ended(ada, sim, work):
    mission = ada.start_mission(plan_first="on", review="always")
    work.until_idle()
    assert "later steps cost 10 more" in ada.read(mission.get_absolute_url())
    approve = f"/research/{Run.objects.get().waiting_plan_id}/approve/"
    ada.submit(approve)
    work.until_idle()
    ada.submit(f"/research/{Run.objects.get().report_job_id}/delete/")

    assert (ada.submit(approve).status_code, "Plans waiting" in ada.read("/")) == (409, False)


@pytest.mark.parametrize(
    ("trouble", "reason"),
    [
        (lambda sim: Site.objects.update(deep_research_enabled=False), "switched off"),
        (lambda sim: Mission.objects.update(monthly_budget=100), "monthly budget leaves 100"),
        (lambda sim: sim.fail(Fault.RUN_FAILS), "research failed"),
        (lambda sim: sim.fail(Fault.CREATE_500), "not sent again"),
        (lambda sim: sim.fail(Fault.NEVER_FINISHES), "did not finish in time"),
    ],
)
def test_a_scheduled_run_falls_back_to_the_feeds_and_says_why(
    ada, sim, feed, next_night, trouble, reason
):
    ada.start_mission(**DAILY)
    feed.publish("Heat pump grants doubled")
    trouble(sim)

    run = next_night()

    assert (run.status, run.report_job.provider_id, ada.credits()) == (
        "completed",
        "feeds",
        (5000, 0, 0),
    )
    page = ada.read("/")
    assert all(
        words in page for words in ("A feed scan stands in", reason, "Heat pump grants doubled")
    )


def test_an_empty_scan_in_place_of_the_research_is_not_called_no_change(ada, sim, feed, next_night):
    mission = ada.start_mission(**DAILY)
    sim.fail(Fault.RUN_FAILS)

    next_night()

    home, timeline = ada.read("/"), ada.read(f"/missions/{mission.pk}/runs/")
    assert home.index("Needs a look") < home.index("Feeds only") < home.index("scan stands in")
    assert "Feeds only" in timeline
    assert "No change" not in home + timeline
    assert "Read the report" not in home


def test_an_unaffordable_scheduled_run_falls_back(work, feed, next_night):
    Person("poor", credits=10).start_mission(**DAILY)

    assert "10 are available" in next_night().remark


def test_a_run_started_by_hand_fails_without_a_fallback(ada, sim, work, feed):
    sim.fail(Fault.RUN_FAILS)
    mission = ada.start_mission()
    work.until_idle()

    assert (Run.objects.get().status, feed.hits) == ("failed", 0)
    assert "300 credits were refunded" in ada.read(mission.get_absolute_url())


def test_a_paused_site_skips_the_slot(ada, next_night):
    ada.start_mission(**DAILY)
    Site.objects.update(paused=True)

    assert (next_night().status, Job.objects.count()) == ("skipped", 0)


def test_three_failures_in_a_row_pause_the_mission(ada, sim, feed, next_night):
    mission = ada.start_mission(**DAILY)
    states = []
    for fails in (True, True, False, True, True, True):
        if fails:
            sim.fail(Fault.RUN_FAILS)
        next_night()
        states.append(ada.api("GET", f"/missions/{mission.pk}").json()["state"])

    assert states == ["active"] * 5 + ["paused"]
    assert "failed 3 times in a row" in ada.read("/")


def test_a_budget_counts_the_months_charges(ada, feed, next_night):
    ada.start_mission(monthly_budget=700, **DAILY)

    assert [next_night().fell_back for _ in range(3)] == [False, False, True]
    assert ada.credits()[2] == 620


def test_a_feed_mission_reports_each_item_once_and_tells_no_change_from_failure(
    ada, feed, next_night, settings
):
    ada.start_mission(provider="feeds", **DAILY)
    feed.publish("Heat pump grants doubled")
    first = next_night()
    feed.publish("Denmark ends its boiler ban")
    second, third = next_night(), next_night()
    settings.ALLOW_PRIVATE_URLS = False
    fourth = next_night()

    assert [[point.text for point in run.findings.new] for run in (first, second, third)] == [
        ["Heat pump grants doubled"],
        ["Denmark ends its boiler ban"],
        [],
    ]
    assert (third.findings.nothing_changed, fourth.status, ada.credits()[2]) == (True, "failed", 0)
    page = ada.read("/")
    assert (
        page.index("Since you last looked") < page.index("Needs a look") < page.index("No change")
    )


def test_a_feed_scan_is_reviewed_only_when_the_mission_asks(ada, feed, next_night):
    ada.start_mission(provider="feeds", review="always", **DAILY)
    feed.publish("Heat pump grants doubled")

    assert [(job.kind, job.provider.vendor.id) for job in next_night().jobs()] == [
        ("research", "feeds"),
        ("review", "gemini"),
    ]
    assert (len(next_night().jobs()), ada.credits()[2]) == (1, 10)


@pytest.mark.parametrize("demo", [False, True])
def test_with_no_model_a_real_scan_is_never_put_to_the_demo(ada, work, feed, settings, demo):
    settings.VENDOR_KEYS, settings.DEMO = dict.fromkeys(settings.VENDOR_KEYS, ""), demo
    feed.publish("Heat pump grants doubled")
    ada.start_mission(provider="feeds", review="always")
    work.until_idle()
    scan = Job.objects.get()

    button(ada, scan.get_absolute_url(), "Ask about this report")(text="Which grants doubled?")
    work.until_idle()

    answer = Job.objects.get(kind="question")
    assert (answer.provider_id, answer.price) == ("engine-quick", 0)
    assert "grants doubled" in answer.report.content.text


def test_the_next_brief_carries_the_window_the_findings_and_the_feedback(ada, sim, next_night):
    ada.start_mission(review="never", **DAILY)
    sim.say("# Grants\n\nThe Danish pool holds 400 million kroner.")
    ada.submit(f"/runs/{next_night().pk}/feedback/", feedback="Leave out Austria")

    next_night()

    assert sim.runs[0].text == f"Heat pump grants in Denmark\n\n{CHARTS}"
    for words in (
        "last researched on 2027-03-11, and today is 2027-03-12",
        "400 million",
        "Leave out Austria",
    ):
        assert words in sim.runs[1].text


def test_a_first_one_off_run_is_not_reviewed_but_a_second_is_exactly_once(ada, sim, work):
    mission = ada.start_mission()
    work.until_idle()
    assert ada.credits()[2] == 300

    ada.submit(f"/missions/{mission.pk}/run/")
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()
    runs.advance(Run.objects.latest("created_at"))

    assert (ada.credits()[2], sim.billed_runs, sim.runs[2].web_enabled) == (610, 3, False)
    assert sim.runs[2].text.count("The options compared") == 2


def test_a_review_is_validated_and_its_next_steps_start_once_at_the_shown_price(
    ada, sim, work, next_night
):
    mission = ada.start_mission(**DAILY)
    steps = [{"title": f"Step {n}", "brief": f"Look into {n}"} for n in range(5)]
    sim.say("It rose [cite: 1].\n\n**Sources:**\n1. [a.example](https://a.example/)")
    answer = review(new=[{"text": "<b>Rose</b>", "sources": [1, 99]}], next_steps=steps)
    sim.say(f"```json\n{answer}\n```")
    run = next_night()
    assert (run.findings.new[0].sources, len(run.findings.next_steps)) == ((1,), 3)
    page = ada.read(mission.get_absolute_url())
    assert (page.count("Research this · 300 credits"), "<b>Rose" in page) == (3, False)

    for action in ("1/take", "1/take", "2/dismiss"):
        ada.submit(f"/runs/{run.pk}/steps/{action}/")
    work.until_idle()

    assert (sim.runs[-1].text, ada.credits()[2]) == (f"Look into 1\n\n{CHARTS}", 610)
    assert ada.read(mission.get_absolute_url()).count("Research this") == 1


@pytest.mark.parametrize(
    "answer", ["I cannot do that.", review(new="all of it"), '{"summary": "x"}', None]
)
def test_a_review_that_fails_gives_way_to_a_plain_comparison(ada, sim, work, answer):
    mission = ada.start_mission(review="always")
    work.once()
    sim.say(answer) if answer else sim.fail(Fault.CREATE_500)
    work.until_idle()

    run = Run.objects.get()
    assert (run.status, run.findings.by_model) == ("completed", False)
    page = ada.read(mission.get_absolute_url())
    assert ("plain comparison stands in" in page, "The options compared" in page) == (True, True)


@pytest.mark.parametrize("is_first", [True, False])
def test_nothing_has_changed_or_gone_in_a_first_report(is_first):
    answer = review(changed=[{"text": "It rose."}], dropped=[{"text": "It fell."}])

    found = review_answers.from_review(answer, Content("A report."), is_first=is_first)

    assert len(found.changed + found.dropped) == (0 if is_first else 2)


def test_the_plain_comparison_tells_new_changed_and_gone():
    same = "Installers report long waiting lists [cite: 1]."
    earlier = Content(f"{same} The pool holds 400 million kroner this year. Oil boilers remain.")
    later = Content(
        f"The pool holds 650 million kroner this year [cite: 2]. {same} Austria copied it.",
        (Source(2, "https://ens.example/a", "Agency"),),
    )

    found = comparing.compare(earlier, later)

    assert found.new == (findings.Point("Austria copied it."),)
    assert found.changed == (findings.Point("The pool holds 650 million kroner this year.", (2,)),)
    assert found.dropped == (findings.Point("Oil boilers remain."),)
    assert "Newly cited: ens.example" in found.summary
    assert comparing.compare(later, later).nothing_changed


def test_the_timeline_shows_costs_and_any_two_runs_side_by_side(ada, sim, next_night):
    mission = ada.start_mission(review="never", **DAILY)
    made = []
    for amount in (400, 500, 650):
        sim.say(f"The Danish pool holds {amount} million kroner.")
        made.append(next_night())

    assert ada.read(f"/missions/{mission.pk}/runs/").count("<span>Cost: 300</span>") == 3
    page = ada.read(f"/missions/{mission.pk}/compare/", run=[made[2].pk, made[0].pk])
    assert ("400 million" in page, "500 million" in page, "1 changed" in page) == (
        True,
        False,
        True,
    )
    assert "exactly two" in ada.read(f"/missions/{mission.pk}/compare/", run=[made[0].pk])


def test_a_plan_waits_without_holding_credits_and_can_be_discarded(ada, work):
    mission = ada.start_mission(plan_first="on")
    work.until_idle()
    work.wait(days=3)
    run = Run.objects.get()
    assert (run.status, ada.credits()) == ("running", (4975, 0, 25))
    assert "Approve and research · 300 credits" in ada.read(mission.get_absolute_url())

    ada.submit(f"/research/{run.waiting_plan_id}/discard/")
    work.once()

    assert Run.objects.get().status == "cancelled"


def test_cancelling_a_run_starts_no_fallback(ada, sim, work, feed):
    sim.hold()
    ada.start_mission(**DAILY)
    work.wait(hours=1)

    ada.submit(f"/runs/{Run.objects.get().pk}/cancel/")
    work.until_idle()

    assert (Run.objects.get().status, feed.hits, sim.runs[0].cancelled) == ("cancelled", 0, True)


def test_one_broken_mission_never_stops_the_others(ada, work):
    broken, sound = (ada.start_mission(name, **DAILY) for name in ("Broken", "Sound"))
    Mission.objects.filter(pk=broken.pk).update(sealed_brief=b"\x01 not what was sealed")

    work.wait(hours=1)
    tick()

    assert [run.mission for run in Run.objects.all()] == [sound]
    assert "internal error" in ada.read("/")


def test_a_page_that_waits_is_loaded_anew_once_when_a_job_ends(ada, work, sim, clock):
    sim.hold()
    mission = ada.start_mission()
    work.once()
    poll = re.search(r'hx-get="([^"]*/progress/[^"&]*)', ada.read(mission.get_absolute_url()))[1]

    sim.finish()
    clock.shift(600)
    while sweep.run_once():
        pass
    assert Job.objects.get().state == "completed"
    assert "HX-Refresh" not in ada.browser.get(poll)

    tick()
    assert "HX-Refresh" in ada.browser.get(poll)
