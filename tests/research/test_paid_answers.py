"""Few paid requests are in flight at once, and a job that cannot have been billed is never lost."""

import threading
from datetime import timedelta
from uuid import uuid4

import httpx
import pytest
from django.core.management import call_command
from django.db import OperationalError
from django.db.models import Q

from research.jobs import catalogue, provenance
from research.models import Job
from research.providers import http
from research.providers.contract import MaybeStarted, Refused
from research.worker import claims, preparing, submission, sweep
from tests.missions.markers import OBJECTIVE
from vault.models import AuditRow


@pytest.fixture
def unanswered(monkeypatch):
    """No create is answered until this is set."""
    answer, buy = threading.Event(), http.Api.buy
    monkeypatch.setattr(http.Api, "buy", lambda *sent: answer.wait() and buy(*sent))
    yield answer
    answer.set()


def states():
    return sorted(Job.objects.values_list("state", flat=True))


def test_few_deep_creates_are_in_flight_and_a_quick_one_passes_them(ada, work, unanswered):
    for number in range(8):
        ada.ask(f"Question {number}")
    quick = ada.ask(provider="gemini-grounding")

    with sweep.Sweep() as worker:
        for _ in range(9):
            worker.launch()
        assert Job.objects.filter(state="submitting", is_deep=True).count() == 3
        assert Job.objects.get(pk=quick).state == "submitting"
        unanswered.set()
        worker.land(None)
    work.until_idle()

    assert states() == ["completed"] * 9


def test_an_answer_is_saved_before_the_next_job_is_claimed(ada, work):
    ada.ask("One")
    with sweep.Sweep() as worker:
        worker.launch()
        worker.creates[0].answer.result()
        ada.ask("Two")

        worker.launch()

        assert states() == ["queued", "submitting"]
        worker.land(0)
        assert states() == ["queued", "running"]


def test_a_worker_that_was_frozen_does_not_give_up_its_own_answers(ada, work, clock):
    job = ada.ask()
    with sweep.Sweep() as worker:
        worker.launch()
        clock.shift(timedelta(minutes=3))

        sweep.end_overdue(worker.flights)
        worker.land(None)

    assert ada.status(job) == "running"


def test_a_reply_that_had_arrived_during_a_freeze_is_kept(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(http, "time", type("Clock", (), {"monotonic": lambda: now[0]}))

    def reply(seconds_for_each_part):
        def parts():
            now[0] += 180
            for part in (b'{"id"', b": ", b'"paid"}'):
                yield part
                now[0] += seconds_for_each_part

        transport = httpx.MockTransport(lambda request: httpx.Response(200, content=parts()))
        return http._send(httpx.Client(transport=transport), "POST", "http://x/", {}, 120)[1]

    assert reply(0) == {"id": "paid"}
    with pytest.raises(httpx.ReadError):
        reply(4)


def test_a_job_whose_worker_died_over_its_notes_is_sent_once_by_another(ada, sim, work):
    ada.note("Heat pump", "Our heat pump is old.")
    ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    [stalled] = claims.claim(uuid4(), 1, Q())

    work.wait(minutes=3)
    work.until_idle()

    assert (states(), sim.billed_runs) == (["completed"], 1)
    with pytest.raises(Exception, match="interrupted"):
        submission.prepare(stalled)


def test_once_its_request_is_ready_such_a_job_is_never_sent_again(ada, sim, work):
    ada.note("Heat pump", "Our heat pump is old.")
    ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    submission.prepare(*claims.claim(uuid4(), 1, Q()))

    work.wait(minutes=3)

    assert (states(), sim.billed_runs) == (["lost"], 0)


@pytest.mark.parametrize("trouble", ["crash", "no answer"])
def test_a_free_job_is_tried_again_but_not_for_ever(ada, work, feed, clock, trouble):
    def interrupt():
        [job] = claims.claim(uuid4(), 1, Q())
        if trouble == "crash":
            clock.shift(timedelta(minutes=3))
            sweep.end_overdue()
        else:
            submission.create_failed(job, MaybeStarted("unreadable"))

    lucky = ada.ask(provider="feeds")
    interrupt()
    work.until_idle()
    unlucky = ada.ask(provider="feeds")
    for _ in range(4):
        interrupt()

    assert (ada.status(lucky), ada.status(unlucky)) == ("completed", "failed")


@pytest.mark.parametrize("stalls_in", [(catalogue, "has_key"), (preparing, "_files")])
def test_a_stalled_worker_takes_back_its_own_receipts_and_no_others(
    ada, sim, work, monkeypatch, stalls_in
):
    """A receipt that is wrongly called undelivered would hide the note behind the report."""
    note = ada.note("Heat pump", "Our heat pump is old.")
    ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    [stalled] = claims.claim(uuid4(), 1, Q())
    step = getattr(*stalls_in)

    def overtaken(*given):
        monkeypatch.setattr(*stalls_in, step)
        work.wait(minutes=3)
        work.until_idle()
        return step(*given)

    monkeypatch.setattr(*stalls_in, overtaken)
    with pytest.raises(Refused, match="interrupted"):
        submission.prepare(stalled)

    assert (states(), sim.billed_runs) == (["completed"], 1)
    assert provenance.records_behind([stalled]) == {note.pk}
    assert AuditRow.objects.filter(outcome="ok").count() == 1


def test_ask_keeps_a_paid_answer_while_the_database_is_away(db, sim, settings, monkeypatch):
    settings.POLL_SECONDS = 0
    created = submission.created

    def locked_once(*given):
        monkeypatch.setattr(submission, "created", created)
        raise OperationalError("database is locked")

    monkeypatch.setattr(submission, "created", locked_once)

    call_command("ask", "Heat pump grants")

    assert (states(), sim.billed_runs) == (["completed"], 1)
