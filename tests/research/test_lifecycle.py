"""Promises 1 to 5: paid once, settled once, and never lost."""

from datetime import timedelta

import pytest
from django.db.models import Q
from django_q.models import OrmQ

from accounts.models import Site
from research import claims, offers, submission, sweep
from research.models import Job, Reply
from research.providers import gemini
from simulator import Fault
from tests.environment import NOWHERE


@pytest.fixture(params=["gemini-deep-research", "gemini-deep-research-max", "openai-deep-research"])
def provider(request, all_vendors):
    """Tests that take this are the contract that every background provider must meet."""
    return request.param


@pytest.fixture
def price(provider, db):
    return offers.price(offers.named(provider))


def cancel(person, job):
    return person.api("POST", f"/research/async/{job}/cancel").json()


def test_the_contract_covers_every_background_provider(all_vendors):
    background = {each.id for each in offers.configured() if each.is_background}
    assert background == {
        "gemini-deep-research",
        "gemini-deep-research-max",
        "openai-deep-research",
    }


def test_a_job_is_held_then_run_once_then_charged(ada, sim, work, provider, price):
    sim.hold()
    job = ada.ask(provider=provider)
    assert (ada.status(job), ada.credits()) == ("queued", (5000 - price, price, 0))

    work.once()
    assert (ada.status(job), ada.job(job)["result"]) == ("running", None)

    sim.finish()
    work.until_idle()
    done = ada.job(job)
    assert (done["status"], done["error"], done["costCredits"]) == ("completed", None, price)
    assert "Heat pump grants in Denmark" in done["result"]["answer"]["answer"]
    assert done["result"]["answer"]["citations"][0]["number"] == 1
    assert done["result"]["usage"]["total_tokens"] > 0
    assert (sim.billed_runs, ada.credits()) == (1, (5000 - price, 0, price))


@pytest.mark.parametrize(
    "fault",
    [
        Fault.CREATE_HANGS,
        Fault.CREATE_RESETS,
        Fault.CREATE_500,
        Fault.CREATE_NO_ID,
        Fault.CREATE_GARBAGE,
    ],
)
def test_a_create_without_a_usable_answer_is_lost_refunded_and_never_resent(
    ada, sim, work, provider, settings, fault
):
    settings.CREATE_TIMEOUT_SECONDS = 1 if fault == Fault.CREATE_HANGS else 60
    sim.fail(fault)
    job = ada.ask(provider=provider)

    work.until_idle()
    work.wait(days=2)

    assert ada.status(job) == "lost"
    assert "not sent again" in ada.job(job)["error"]["message"]
    assert (len(sim.creates), sim.billed_runs, ada.credits()) == (1, 1, (5000, 0, 0))


def test_a_rate_limited_create_waits_as_told_and_is_bought_once(ada, sim, work, provider):
    sim.refuse(429, headers={"Retry-After": "120"})
    job = ada.ask(provider=provider)

    work.once()
    work.wait(seconds=100)
    assert (ada.status(job), len(sim.creates)) == ("queued", 1)

    work.until_idle()
    assert (ada.status(job), sim.billed_runs) == ("completed", 1)


def test_an_unreachable_provider_is_tried_a_bounded_number_of_times(ada, work, provider, settings):
    settings.VENDOR_URLS = dict.fromkeys(settings.VENDOR_URLS, NOWHERE)
    job = ada.ask(provider=provider)

    work.once()
    assert ada.status(job) == "queued"

    work.until_idle()
    assert (ada.job(job)["error"]["code"], ada.credits()) == ("unreachable", (5000, 0, 0))


@pytest.mark.parametrize("status", [400, 401, 402, 403, 404])
def test_a_refused_create_fails_and_is_refunded(ada, sim, work, provider, status):
    sim.refuse(status)
    job = ada.ask(provider=provider)

    work.until_idle()

    assert (ada.status(job), len(sim.creates), ada.credits()) == ("failed", 1, (5000, 0, 0))


@pytest.mark.parametrize(
    "fault", [Fault.POLL_500, Fault.POLL_403, Fault.POLL_429, Fault.POLL_GARBAGE]
)
def test_failed_polls_say_nothing_about_the_run(ada, sim, work, provider, fault):
    sim.fail(fault, times=6)
    job = ada.ask(provider=provider)

    work.until_idle()

    assert (ada.status(job), sim.billed_runs) == ("completed", 1)


@pytest.mark.parametrize("fault", [Fault.UNKNOWN_STATUS, Fault.EMPTY_AT_FIRST])
def test_an_odd_poll_is_followed_by_another(ada, sim, work, provider, fault):
    sim.fail(fault)
    job = ada.ask(provider=provider)

    work.until_idle()

    assert ada.status(job) == "completed"
    assert sim.runs[0].polls >= 2


@pytest.mark.parametrize(
    ("fault", "status", "code"),
    [
        (Fault.RUN_FAILS, "failed", "run_failed"),
        (Fault.EMPTY_FOREVER, "failed", "empty"),
        (Fault.INCOMPLETE, "failed", "cut_short"),
        (Fault.CANCELLED_BY_PROVIDER, "cancelled", None),
    ],
)
def test_a_run_without_a_whole_report_is_refunded(ada, sim, work, provider, fault, status, code):
    sim.fail(fault)
    job = ada.ask(provider=provider)

    work.until_idle()

    assert (ada.status(job), (ada.job(job)["error"] or {}).get("code")) == (status, code)
    assert (sim.billed_runs, ada.credits()) == (1, (5000, 0, 0))


def test_a_run_that_never_ends_times_out_and_is_cancelled_upstream(ada, sim, work, provider):
    sim.fail(Fault.NEVER_FINISHES)
    job = ada.ask(provider=provider)
    work.once()
    work.wait(seconds=5300)
    assert ada.status(job) == "running"

    work.until_idle()

    assert (ada.status(job), ada.credits()) == ("timed_out", (5000, 0, 0))
    assert (sim.billed_runs, sim.runs[0].cancelled) == (1, True)


def test_a_report_finished_while_we_were_down_is_delivered(ada, work, provider, price):
    job = ada.ask(provider=provider)
    work.once()

    work.wait(days=2)

    assert (ada.status(job), ada.credits()[2]) == ("completed", price)


def test_a_report_finished_while_the_provider_was_down_is_delivered_free(ada, sim, work, provider):
    sim.fail(Fault.POLL_500, times=None)
    job = ada.ask(provider=provider)
    work.once()
    work.wait(hours=2)
    assert ada.status(job) == "timed_out"

    sim.heal()
    work.until_idle()

    assert (ada.status(job), ada.credits()) == ("completed", (5000, 0, 0))
    assert ada.job(job)["result"]["answer"]["citations"]


def test_cancelling_a_queued_job_is_free(ada, sim, work, provider):
    job = ada.ask(provider=provider)

    assert cancel(ada, job)["status"] == "cancelled"
    work.until_idle()

    assert (sim.creates, ada.credits()) == ([], (5000, 0, 0))


@pytest.mark.parametrize("fault", [None, Fault.CANCEL_500, Fault.CANCEL_IGNORED])
def test_cancelling_a_running_job_is_charged_once_and_confirmed(
    ada, sim, work, provider, price, fault
):
    sim.hold()
    job = ada.ask(provider=provider)
    work.once()
    if fault:
        sim.fail(fault)

    assert cancel(ada, job)["status"] == cancel(ada, job)["status"] == "cancelled"
    work.until_idle()

    assert (sim.runs[0].cancelled, ada.credits()) == (True, (5000 - price, 0, price))
    assert Job.objects.get().errand == ""


def test_a_cancel_during_the_submit_is_honoured_once_the_outcome_is_known(ada, sim, work):
    sim.hold()
    job = ada.ask()
    with sweep.Sweep() as in_flight:
        in_flight.launch()
        assert cancel(ada, job)["status"] == "queued"
        in_flight.land(None)
    work.until_idle()

    assert (ada.status(job), sim.runs[0].cancelled, ada.credits()[2]) == ("cancelled", True, 300)


def test_a_cancel_during_a_submit_that_never_started_is_free(ada, sim, work):
    sim.fail(Fault.RATE_LIMITED)
    job = ada.ask()
    with sweep.Sweep() as in_flight:
        in_flight.launch()
        cancel(ada, job)
        in_flight.land(None)
    work.until_idle()

    assert (ada.status(job), sim.billed_runs, ada.credits()) == ("cancelled", 0, (5000, 0, 0))


def test_cancelling_a_finished_job_changes_nothing(ada, work):
    job = ada.ask()
    work.until_idle()

    assert (cancel(ada, job)["status"], ada.credits()) == ("completed", (4700, 0, 300))


def test_a_worker_that_dies_after_its_claim_leaves_a_lost_job_within_three_minutes(ada, sim, work):
    job = ada.ask()
    assert len(claims.claim(5, Q())) == 1
    assert claims.claim(5, Q()) == []

    work.wait(seconds=140)
    assert ada.status(job) == "queued"
    work.wait(seconds=30)

    assert (ada.status(job), sim.creates, ada.credits()) == ("lost", [], (5000, 0, 0))


def test_an_answer_that_outlasts_the_lease_still_brings_the_report(ada, sim, work):
    job = ada.ask()
    [claimed] = claims.claim(1, Q())
    outcome = offers.client(claimed.provider).create(submission.prepare(claimed))
    work.wait(minutes=5)
    assert ada.status(job) == "lost"

    submission.created(claimed.pk, outcome)
    work.until_idle()

    assert (ada.status(job), sim.billed_runs, ada.credits()) == ("completed", 1, (5000, 0, 0))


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
    bad, good = ada.ask("one"), None
    work.once()
    good = ada.ask("two")
    parse = gemini.gemini_replies.parse
    monkeypatch.setattr(
        gemini.gemini_replies, "parse", lambda raw: 1 / 0 if "poison" in str(raw) else parse(raw)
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
    stored = offers.ProviderSettings.of(gemini.DEEP_RESEARCH)
    stored.model = "deep-research-pro-preview-12-2025"
    stored.save()
    job = ada.ask()

    work.until_idle()

    assert (
        "change the agent or model id of gemini-deep-research in admin"
        in ada.job(job)["error"]["message"]
    )
