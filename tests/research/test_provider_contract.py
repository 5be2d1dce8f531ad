"""Promises 2 to 5, as every background provider must keep them."""

import pytest

from research.jobs import catalogue
from research.models import Job
from research.worker import sweep
from simulator import Fault
from tests.environment import NOWHERE

ONE_FOR_EACH_CLIENT = ["gemini-deep-research", "openai-deep-research"]


@pytest.fixture(params=ONE_FOR_EACH_CLIENT)
def provider(request, all_vendors):
    return request.param


@pytest.fixture
def price(provider, db):
    return catalogue.price(catalogue.named(provider))


def cancel(person, job):
    return person.api("POST", f"/research/async/{job}/cancel").json()


def test_the_contract_covers_every_background_provider(all_vendors):
    background = [p for p in catalogue.configured() if p.is_background and not p.runs_here]
    assert {p.id for p in background} == {*ONE_FOR_EACH_CLIENT, "gemini-deep-research-max"}
    assert {(p.vendor, p.connect) for p in background} == {
        (p.vendor, p.connect) for p in map(catalogue.named, ONE_FOR_EACH_CLIENT)
    }


@pytest.mark.parametrize(
    "provider", [*ONE_FOR_EACH_CLIENT, "gemini-deep-research-max"], indirect=True
)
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
    assert Job.objects.get().pending_call == ""


def test_a_cancel_during_the_submit_is_honoured_once_the_outcome_is_known(
    ada, sim, work, provider, price
):
    sim.hold()
    job = ada.ask(provider=provider)
    with sweep.Sweep() as in_flight:
        in_flight.launch()
        assert cancel(ada, job)["status"] == "queued"
        in_flight.land(None)
    work.until_idle()

    assert (ada.status(job), sim.runs[0].cancelled, ada.credits()[2]) == ("cancelled", True, price)


def test_a_cancel_during_a_submit_that_never_started_is_free(ada, sim, work, provider):
    sim.fail(Fault.RATE_LIMITED)
    job = ada.ask(provider=provider)
    with sweep.Sweep() as in_flight:
        in_flight.launch()
        cancel(ada, job)
        in_flight.land(None)
    work.until_idle()

    assert (ada.status(job), sim.billed_runs, ada.credits()) == ("cancelled", 0, (5000, 0, 0))


def test_cancelling_a_finished_job_changes_nothing(ada, work, provider, price):
    job = ada.ask(provider=provider)
    work.until_idle()

    assert (cancel(ada, job)["status"], ada.credits()) == ("completed", (5000 - price, 0, price))
