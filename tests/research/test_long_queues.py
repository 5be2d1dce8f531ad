"""What the sweep does for one job does not depend on how many others wait."""

from concurrent.futures import wait
from datetime import timedelta
from uuid import uuid4

from django.db import connection
from django.db.models import Q

from research.models import Job
from research.worker import claims, sweep


def rows_of_one_claim():
    """How many rows each of its queries reads."""
    rows = []

    def count(execute, sql, parameters, many, context):
        if sql.startswith("SELECT"):
            execute(sql, parameters, many, context)
            rows.append(len(context["cursor"].fetchall()))
        return execute(sql, parameters, many, context)

    with connection.execute_wrapper(count):
        [job] = claims.claim(uuid4(), 1, Q())
    Job.objects.filter(pk=job.pk).update(state="queued", due_at=job.created_at)
    return rows


def test_a_claim_reads_no_more_of_a_long_queue_than_of_a_short_one(ada, ben):
    ada.ask()
    ben.ask()
    of_a_short_one = rows_of_one_claim()
    for number in range(6):
        ada.ask(f"Question {number}")
        ben.ask(f"Question {number}")

    assert rows_of_one_claim() == of_a_short_one


def test_a_job_within_the_cap_passes_older_ones_that_are_not(ada, settings):
    ada.ask("Dear")
    cheap = ada.ask("Cheap")
    Job.objects.filter(pk=cheap).update(price=100)
    settings.DAILY_SPEND_CAP = 200

    claimed = claims.claim(uuid4(), 1, Q())

    Job.objects.filter(pk=cheap).update(price=300)  # as the ledger has it
    assert [str(job.pk) for job in claimed] == [cheap]


def test_more_polls_leave_before_all_the_reports_in_hand_are_saved(
    ada, sim, work, clock, monkeypatch
):
    jobs = [ada.ask(f"Question {number}") for number in range(3)]
    work.once()
    sim.finish()
    clock.shift(timedelta(seconds=11))
    monkeypatch.setattr(sweep, "CALL_THREADS", 2)
    monkeypatch.setattr(sweep, "SAVED_AT_ONCE", 1)
    with sweep.Sweep() as worker:
        worker.launch()
        wait([flight.answer for flight in worker.flights.values()])

        worker.land(0)
        worker.launch()

        assert (Job.objects.filter(state="completed").count(), len(worker.flights)) == (1, 2)
        worker.land(None)
    assert [ada.status(job) for job in jobs] == ["completed"] * 3


def test_a_slow_answer_does_not_put_off_the_next_poll(ada, sim, work, clock):
    sim.hold()
    job = ada.ask()
    work.once()
    clock.shift(timedelta(seconds=11))
    with sweep.Sweep() as worker:
        worker.launch()
        wait([flight.answer for flight in worker.flights.values()])
        clock.shift(timedelta(seconds=6))
        worker.land(None)
    sim.finish()

    work.wait(seconds=5)

    assert ada.status(job) == "completed"
