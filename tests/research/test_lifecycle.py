"""Promises 2 to 5 through races, crashes and odd replies."""

import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial
from uuid import uuid4

import pytest
from django.db.models import Q
from django_q.models import OrmQ

from accounts.models import Site
from research.jobs import catalogue
from research.models import Job, Reply
from research.providers import gemini, gemini_replies
from research.providers.contract import Request, Task
from research.worker import claims, submission, sweep
from simulator import Fault


def test_a_worker_that_dies_after_its_claim_leaves_a_lost_job_within_three_minutes(ada, sim, work):
    job = ada.ask()
    assert len(claims.claim(uuid4(), 5, Q())) == 1
    assert claims.claim(uuid4(), 5, Q()) == []

    work.wait(seconds=140)
    assert ada.status(job) == "queued"
    work.wait(seconds=30)

    assert (ada.status(job), sim.creates, ada.credits()) == ("lost", [], (5000, 0, 0))


def test_an_answer_that_outlasts_the_lease_still_brings_the_report(ada, sim, work):
    job = ada.ask()
    [claimed] = claims.claim(uuid4(), 1, Q())
    outcome = catalogue.client(claimed.provider).create(submission.prepare(claimed))
    work.wait(minutes=5)
    assert ada.status(job) == "lost"

    submission.created(claimed, outcome)
    work.until_idle()

    assert (ada.status(job), sim.billed_runs, ada.credits()) == ("completed", 1, (5000, 0, 0))


@pytest.mark.slow
def test_creates_that_leave_together_never_cut_each_other_off(sim, request):
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1e-5)  # with a shared pool, about one in 500 was then lost
    client = catalogue.client(gemini.DEEP_RESEARCH)
    requests = [Request(Task.RESEARCH, gemini.DEEP_RESEARCH.model, f"{n}?") for n in range(2000)]

    with ThreadPoolExecutor(sweep.CREATE_THREADS) as threads:
        ids = {outcome.id for outcome in threads.map(client.create, requests)}

    assert len(ids) == sim.billed_runs == len(requests)


def test_polling_resumes_within_a_minute_of_a_crash(ada, work):
    job = ada.ask()
    work.once()
    work.clock.shift(timedelta(seconds=11))
    with sweep.Sweep() as crashed:
        crashed.launch()
    work.once()
    assert ada.status(job) == "running"

    work.wait(seconds=50)

    assert ada.status(job) == "completed"


def test_two_sweeps_that_both_see_the_report_charge_once(ada, work):
    job = ada.ask()
    work.once()
    with sweep.Sweep() as slow, sweep.Sweep() as fast:
        for each in (slow, fast):
            work.clock.shift(timedelta(minutes=1))
            each.launch()
        assert len(slow.flights) == len(fast.flights) == 1
        fast.land(None)
        slow.land(None)

    assert (ada.status(job), ada.credits()) == ("completed", (4700, 0, 300))


def test_a_worker_without_the_key_leaves_jobs_to_one_that_has_it(ada, sim, work, settings):
    with_key, without = settings.VENDOR_KEYS, dict.fromkeys(settings.VENDOR_KEYS, "")
    job, seen = ada.ask(), []

    for settings.VENDOR_KEYS in (without, with_key, without, with_key):
        work.wait(seconds=11)
        seen.append(ada.status(job))

    assert (seen, sim.runs[0].polls) == (["queued", "running", "running", "completed"], 1)


def test_jobs_end_unsent_and_refunded_once_nobody_has_their_key(ada, sim, work, settings):
    running = ada.ask()
    work.once()
    queued = ada.ask("Tidal power")
    settings.VENDOR_KEYS = dict.fromkeys(settings.VENDOR_KEYS, "")

    work.wait(minutes=2)
    assert (ada.job(queued)["error"]["code"], ada.status(running)) == ("not_configured", "running")

    work.wait(hours=2)
    assert (ada.status(running), sim.runs[0].polls) == ("timed_out", 0)
    assert (len(sim.creates), ada.credits()) == (1, (5000, 0, 0))


def test_wiping_the_queue_loses_nothing(ada, work):
    job = ada.ask()
    assert OrmQ.objects.all().delete()[0] == 1

    work.until_idle()

    assert ada.status(job) == "completed"


def test_a_job_that_cannot_start_for_a_day_is_refunded(ada, sim, work):
    job = ada.ask()
    Site.objects.update(paused=True)

    work.wait(hours=23)
    assert ada.status(job) == "queued"
    work.wait(hours=2)

    assert (ada.status(job), sim.creates, ada.credits()) == ("timed_out", [], (5000, 0, 0))


def test_a_reply_that_breaks_the_parser_stalls_no_other_job(ada, sim, work, monkeypatch):
    sim.say("poison")
    bad = ada.ask("one")
    work.once()
    good = ada.ask("two")
    parse = gemini_replies.parse
    monkeypatch.setattr(
        gemini_replies, "parse", lambda raw: 1 / 0 if "poison" in str(raw) else parse(raw)
    )

    work.once()
    work.wait(seconds=11)
    assert (ada.status(bad), ada.status(good)) == ("running", "completed")

    monkeypatch.undo()
    work.until_idle()
    assert ada.status(bad) == "completed"


def test_an_unknown_shape_fails_loudly_and_its_reply_is_kept(ada, sim, work):
    sim.fail(Fault.UNKNOWN_SHAPE)
    job = ada.ask()

    work.until_idle()

    assert (ada.job(job)["error"]["code"], ada.credits()) == ("unreadable", (5000, 0, 0))
    assert "Heat pump grants" in str(Reply.objects.get().body)
    assert Job.objects.get().needs_attention


@pytest.mark.parametrize("fault", [Fault.INCOMPLETE, Fault.BUDGET_EXCEEDED])
def test_partial_text_is_kept_and_marked(ada, sim, work, fault):
    sim.fail(fault)
    job = ada.ask()

    work.until_idle()

    assert "Heat pump grants" in ada.job(job)["result"]["answer"]["answer"]
    assert "This report was cut short" in ada.read(f"/research/{job}/")


def test_a_failure_told_only_in_a_step_is_passed_on(ada, sim, work):
    sim.fail(Fault.RUN_FAILS_IN_STEP)
    job = ada.ask()

    work.until_idle()

    assert "The provider said: " in ada.job(job)["error"]["message"]


def test_a_run_that_waits_for_the_client_says_so(ada, sim, work):
    sim.fail(Fault.REQUIRES_ACTION)
    job = ada.ask()

    work.once()
    work.wait(seconds=11)

    assert "The provider is waiting for an answer" in ada.read(f"/research/{job}/")


def test_late_usage_is_fetched_once_more(ada, sim, work):
    sim.fail(Fault.LATE_USAGE)
    job = ada.ask()

    work.until_idle()

    assert ada.job(job)["result"]["usage"]["total_tokens"] > 0
    assert (sim.runs[0].polls, Job.objects.get().input_tokens > 0) == (2, True)


def test_a_bad_key_tells_the_operator_which_setting_to_change(ada, work, settings):
    settings.VENDOR_KEYS = settings.VENDOR_KEYS | {"gemini": "bad-key"}
    job = ada.ask()

    work.until_idle()

    message = ada.job(job)["error"]["message"]
    assert "correct GEMINI_API_KEY" in message
    assert "300 credits were refunded" in message


def test_a_retired_agent_tells_the_operator_where_to_change_it(ada, work):
    stored = catalogue.ProviderSettings.of(gemini.DEEP_RESEARCH)
    stored.model = "deep-research-pro-preview-12-2025"
    stored.save()
    job = ada.ask()

    work.until_idle()

    assert (
        "change the agent or model id of gemini-deep-research in admin"
        in ada.job(job)["error"]["message"]
    )
