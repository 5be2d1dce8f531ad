"""What operators see, and the remedies at their hand."""

from dataclasses import replace

import pytest
from django.contrib.admin.models import LogEntry
from django.core.management import CommandError, call_command
from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from operations import tasks
from research.models import Job, ProviderSettings, Reply
from research.providers import gemini_replies
from research.providers.contract import Status
from simulator import Fault

ATTENTION = "/admin/attention/"


@pytest.fixture
def remedy(operator):
    return lambda name, target="", **more: (
        operator.submit(ATTENTION, remedy=name, target=target, **more).text
    )


def test_a_lost_job_gets_its_report_for_free_once_its_id_is_attached(
    ada, ben, operator, sim, work, remedy
):
    ben.ask("Heat pump grants in Denmark, for Ben alone")
    work.until_idle()
    sim.fail(Fault.CREATE_500)
    job = ada.ask()
    work.until_idle()
    assert job in operator.read(ATTENTION)

    assert "belongs to another job" in remedy("attach", job, text=sim.runs[0].id)
    assert "A worker is asking the provider" in remedy("attach", job, text="v1_mistyped")
    work.until_idle()
    assert (ada.status(job), "has no such run" in operator.read(ATTENTION)) == ("lost", True)
    remedy("attach", job, text=f" {sim.runs[1].id} ")
    work.until_idle()

    assert (ada.status(job), ada.credits(), sim.billed_runs) == ("completed", (5000, 0, 0), 2)
    assert (job in operator.read(ATTENTION), job in ada.read("/")) == (False, True)
    assert LogEntry.objects.filter(object_id=job, user=operator.user).count() == 2


def test_a_stored_reply_is_parsed_again_once_the_parser_is_mended(ada, work, remedy, monkeypatch):
    parse = gemini_replies.parse

    def faulty(raw):
        outcome = parse(raw)
        return (
            replace(outcome, status=Status.UNREADABLE, content=None) if outcome.content else outcome
        )

    monkeypatch.setattr(gemini_replies, "parse", faulty)
    job = ada.ask()
    work.until_idle()
    assert "still gives no whole report" in remedy("parse_again", job)

    monkeypatch.undo()
    remedy("parse_again", job)

    answer = ada.job(job)["result"]["answer"]
    assert (ada.status(job), len(answer["visualizations"]), ada.credits()) == (
        "completed",
        1,
        (5000, 0, 0),
    )


def test_an_unconfirmed_cancel_is_listed_until_the_provider_stops(ada, operator, sim, work, remedy):
    sim.hold()
    job = ada.ask()
    work.once()
    sim.fail(Fault.CANCEL_IGNORED, times=None)
    operator.submit("/admin/research/job/", action="cancel", _selected_action=job)
    work.until_idle()
    assert ("Unconfirmed cancels" in operator.read(ATTENTION), ada.credits()) == (
        True,
        (5000, 0, 0),
    )

    sim.heal()
    remedy("try_now", job)
    work.once()

    assert ("Unconfirmed cancels" in operator.read(ATTENTION), sim.runs[0].cancelled) == (
        False,
        True,
    )


def test_late_jobs_and_silent_workers_are_listed_and_fail_the_health_check(ada, operator, work):
    job = ada.ask()
    tasks.pulse()
    assert (
        "Nothing needs attention" in operator.read(ATTENTION),
        Client().get("/healthz").status_code,
    ) == (True, 200)

    work.clock.shift(600)

    page = operator.read(ATTENTION)
    assert ("No worker answers" in page, job in page, Client().get("/healthz").status_code) == (
        True,
        True,
        503,
    )


def test_a_paused_provider_is_resumed_by_its_button(ada, sim, work, remedy):
    sim.fail(Fault.CREATE_500, times=5)
    for n in range(5):
        ada.ask(f"try {n}")
    work.once()

    remedy("resume_provider", "gemini-deep-research")

    assert ada.ask()


def test_the_emergency_stop_cancels_everything_at_the_provider_and_refunds_it(
    ada, sim, work, remedy, feed
):
    sim.hold()
    ada.ask("running")
    ada.start_mission(repeat="daily", at="06:00", run_now="on")
    work.once()
    ada.ask("queued")

    assert "cancelled and refunded: 3" in remedy("emergency_stop")
    work.until_idle()

    assert ([run.cancelled for run in sim.runs], ada.credits(), feed.hits) == (
        [True, True],
        (5000, 0, 0),
        0,
    )
    assert ada.api("POST", "/research/async", {"query": "More"}).status_code == 503


def test_the_money_page_sets_charges_beside_estimated_cost_and_the_forecast(
    ada, operator, sim, work, settings
):
    usage = {
        "total_input_tokens": 500_000,
        "total_output_tokens": 40_000,
        "total_thought_tokens": 10_000,
    }
    usage["grounding_tool_count"] = [{"type": "google_search", "count": 100}]
    sim.replay(
        {"status": "completed", "outputs": [{"type": "text", "text": "Done."}], "usage": usage}
    )
    ada.ask()
    work.until_idle()
    ProviderSettings.objects.update(input_rate=100, output_rate=1000, search_rate=500)
    ada.start_mission(repeat="daily", at="06:00")
    ada.start_mission(repeat="daily", at="06:00", monthly_budget=700)
    settings.DAILY_SPEND_CAP = 375

    page = operator.read("/admin/money/")

    assert "<td>1</td><td>300</td><td>150</td><td>0</td>" in page
    assert ("10,000 credits in the next 30 days" in page, "80% or more" in page) == (True, True)


def test_metrics_need_the_service_key_and_survive_deletion(ada, sim, work, settings):
    assert Client().get("/metrics").status_code == 404
    settings.SERVICE_KEY = "key"
    assert Client().get("/metrics", headers={"Authorization": "Bearer wrong"}).status_code == 401
    sim.fail(Fault.RUN_FAILS)
    jobs = [ada.ask("one"), ada.ask("two")]
    work.until_idle()
    for job in jobs:
        ada.submit(f"/research/{job}/delete/")
    sim.hold()
    ada.start_mission(repeat="cron", cron="* * * * *")
    work.wait(minutes=1)
    work.wait(minutes=1)
    tasks.pulse()

    text = Client().get("/metrics", headers={"Authorization": "Bearer key"}).text

    samples = [
        sample for family in text_string_to_metric_families(text) for sample in family.samples
    ]
    values = {
        (each.name.removeprefix("nightbrief_"), *each.labels.values()): each.value
        for each in samples
    }
    counted = [
        values[f"research_jobs_{name}_total", "gemini-deep-research"]
        for name in ("submitted", "completed", "failed")
    ]
    assert counted == [3, 1, 1]
    assert (
        values["research_jobs_pending_skips_total",],
        values["credits_held",],
        values["research_jobs_live", "running"],
    ) == (1, 300, 1)


def test_cleanup_gives_an_overdue_job_its_last_poll(ada, sim, work):
    sim.fail(Fault.NEVER_FINISHES)
    stuck = ada.ask("stuck")
    work.once()
    done = ada.ask("done")
    work.once()
    work.clock.shift(6000)

    call_command("cleanup", "--dry-run")
    assert ada.status(stuck) == "running"
    call_command("cleanup")

    assert (ada.status(stuck), ada.status(done)) == ("timed_out", "completed")


def test_retention_removes_replies_and_reports_only_as_set(ada, work, settings):
    job = ada.ask()
    work.until_idle()
    work.wait(days=89)
    call_command("cleanup")
    assert Reply.objects.count() == 1

    work.wait(days=2)
    call_command("cleanup")
    assert (Reply.objects.count(), bool(ada.job(job)["result"])) == (0, True)

    settings.KEEP_REPORTS_DAYS = 90
    call_command("cleanup")
    assert (ada.job(job)["error"]["code"], ada.credits()[2]) == ("not_found", 300)


def test_jobs_lists_age_last_poll_and_last_error(ada, sim, work, capsys):
    job = ada.ask()
    work.once()
    sim.fail(Fault.POLL_500)
    work.wait(seconds=70)

    call_command("jobs")

    [row] = [line.split() for line in capsys.readouterr().out.splitlines() if job in line]
    assert (row[3], row[4][:4], row[-2:]) == ("running", "0:01", ["ago", "http_500"])


def test_doctor_spends_nothing_unless_asked_and_never_starts_a_deep_run(
    ada, sim, all_vendors, settings, capsys
):
    call_command("doctor")
    assert sim.creates == []

    settings.VENDOR_KEYS = settings.VENDOR_KEYS | {"openai": "bad-key"}
    with pytest.raises(CommandError, match="failed: 2"):
        call_command("doctor", "--live")

    said = capsys.readouterr().out
    assert ("correct OPENAI_API_KEY" in said, "claude-sonnet-5-6 answered with" in said) == (
        True,
        True,
    )
    assert (sim.billed_runs, any(run.background for run in sim.runs), Job.objects.count()) == (
        5,
        False,
        0,
    )
