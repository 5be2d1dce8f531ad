"""The sweep: it leases what is due, calls providers from threads, and saves what they say.

Threads do HTTP and nothing else. Every database write happens in the sweep's own thread.
"""

import logging
import time
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Self, cast
from uuid import UUID, uuid4

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone, translation

from language.translation import in_this_language
from plumbing.outages import DATABASE_DOWN
from research.jobs import catalogue, lifecycle
from research.models import ON_THE_ENGINE, Job, State
from research.providers.contract import (
    BackgroundClient,
    CreateError,
    MaybeStarted,
    Outcome,
    Refused,
    Status,
    Unavailable,
)
from research.worker import claims, pending_calls, submission
from vault import keyring

logger = logging.getLogger(__name__)

CREATE_THREADS = 32
# A crash loses the creates in flight. A deep one is answered in a moment and costs dollars.
DEEP_CREATES = 3
LAUNCH_SECONDS = 0.2  # of claiming, before polls have their turn
CALL_THREADS = 96
SAVED_AT_ONCE = 32  # fewer than are called, so that the next polls travel while reports are saved
CALL_LEASE = timedelta(seconds=45)
KEYLESS_WAIT = timedelta(minutes=1)
MAX_WAIT = timedelta(days=1)
ALL_JOBS = Q()


@dataclass(frozen=True)
class Flight:
    job: Job  # as it was when the call left
    answer: Future[Any]
    left_at: datetime = field(default_factory=timezone.now)

    @property
    def is_create(self) -> bool:
        return self.job.state == State.SUBMITTING


class Sweep:
    def __init__(self, among: Q = ALL_JOBS) -> None:
        self.among = among
        self.threads = ThreadPoolExecutor(CREATE_THREADS + CALL_THREADS)
        self.flights: dict[UUID, Flight] = {}
        self.claimed: list[Job] = []
        self.claim_in_doubt: UUID | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.threads.shutdown(wait=False, cancel_futures=True)

    @property
    def is_idle(self) -> bool:
        return not (self.flights or self.claimed or self.claim_in_doubt)

    @property
    def creates(self) -> list[Flight]:
        return [flight for flight in self.flights.values() if flight.is_create]

    def launch(self) -> None:
        self.submit_claimed()  # whatever an outage has left over
        ends = time.monotonic() + LAUNCH_SECONDS
        while self.submit_next() and time.monotonic() < ends:
            pass
        for job in self._lease(CALL_THREADS - (len(self.flights) - len(self.creates))):
            self._fly(job, self._call)

    def submit_next(self) -> bool:
        """One job at a time, so that none is claimed long before it is sent.

        An answer that is waiting to be saved comes first, since preparing the next can be slow.
        """
        creates = self.creates
        if len(creates) >= CREATE_THREADS or any(each.answer.done() for each in creates):
            return False
        has_room = sum(each.job.is_deep for each in creates) < DEEP_CREATES
        among = self._mine() if has_room else self._mine() & Q(is_deep=False)
        self.claim_in_doubt = uuid4()
        self.claimed = claims.claim(self.claim_in_doubt, 1, among & ~Q(pk__in=list(self.flights)))
        self.claim_in_doubt = None
        found_one = bool(self.claimed)
        self.submit_claimed()
        return found_one

    def submit_claimed(self) -> None:
        if self.claim_in_doubt:
            self.claimed, self.claim_in_doubt = claims.look_up(self.claim_in_doubt), None
        while self.claimed:
            if self.claimed[0].due_at <= timezone.now():  # type: ignore[operator]
                self.claimed.pop(0)  # its lease ran out, so it may have been refunded as lost
                continue
            self._fly(self.claimed[0], self._create)
            self.claimed.pop(0)  # only now, so that it is kept if the database is down

    def land(self, seconds: float | None) -> None:
        """Save the answers that arrive in this time. While the database is down, they are kept.

        A create's answer ends the wait, since it may hold the only id of a paid run.
        """
        answers = [flight.answer for flight in self.flights.values()]
        if seconds is None or sum(answer.done() for answer in answers) < SAVED_AT_ONCE:
            if seconds is not None and self.creates:
                wait([flight.answer for flight in self.creates], seconds, FIRST_COMPLETED)
            else:
                wait(answers, seconds)
        landed = [flight for flight in self.flights.values() if flight.answer.done()]
        if creates := [flight for flight in landed if flight.is_create]:
            self._save(creates)  # a paid run's id does not wait for any report
        if calls := [flight for flight in landed if not flight.is_create]:
            self._save(calls if seconds is None else calls[:SAVED_AT_ONCE])

    def _save(self, landed: list[Flight]) -> None:
        # SQLite has one write lock, which a busy site makes slow to get, so a round takes it once.
        # On PostgreSQL the same would hold many row locks, and could deadlock.
        if connection.vendor == "sqlite":
            with transaction.atomic(), keyring.read_once():
                _save_all(landed)
        else:
            _save_all(landed)
        for flight in landed:  # saving one again after a failure does no harm
            del self.flights[flight.job.pk]

    def _mine(self) -> Q:
        """Without a job's key, leave it to others. If none takes it, it still has to end."""
        is_neglected = Q(due_at__lte=timezone.now() - KEYLESS_WAIT)
        return (
            self.among & ~ON_THE_ENGINE & (Q(provider_id__in=catalogue.reachable()) | is_neglected)
        )

    def _lease(self, limit: int) -> list[Job]:
        now = timezone.now()
        due = Job.objects.filter(Q(state=State.RUNNING) | ~Q(pending_call=""), due_at__lte=now)
        due = due.filter(self._mine()).exclude(pk__in=list(self.flights)).order_by("due_at")
        if limit <= 0 or not due.exists():
            return []
        with transaction.atomic():
            slim = due.defer("sealed_order", "sealed_thoughts", "usage")
            jobs = list(slim.select_for_update(skip_locked=True, no_key=True)[:limit])
            Job.objects.filter(pk__in=[job.pk for job in jobs]).update(due_at=now + CALL_LEASE)
        return jobs

    def _fly(self, job: Job, send: Callable[[Job], Future[Any]]) -> None:
        try:
            with translation.override(job.reading_language):
                answer = send(job)
        except DATABASE_DOWN:
            raise
        except Exception as error:
            answer = Future()
            if not isinstance(error, Refused | Unavailable):
                logger.exception("job %s could not be prepared", job.pk)
                error = Refused("internal")
            answer.set_exception(error)
        self.flights[job.pk] = Flight(job, answer)

    def _create(self, job: Job) -> Future[Any]:
        client, request = catalogue.client(job.provider), submission.prepare(job)
        return self.threads.submit(in_this_language(client.create), request)

    def _call(self, job: Job) -> Future[Any]:
        if not catalogue.has_key(job.provider):
            raise Unavailable("not_configured")
        client = cast(BackgroundClient, catalogue.client(job.provider))
        if job.pending_call:
            return self.threads.submit(pending_calls.run, client, job.pending_call, job.upstream_id)
        return self.threads.submit(in_this_language(client.poll), job.upstream_id)


def run_once(among: Q = ALL_JOBS) -> bool:
    """One round, to its end. Returns whether anything was due."""
    end_overdue()
    with Sweep(among) as sweep:
        sweep.launch()
        was_due = not sweep.is_idle
        sweep.land(None)
        while sweep.submit_next():
            sweep.land(None)
    return was_due


def overdue() -> Q:
    now = timezone.now()
    interrupted = Q(state=State.SUBMITTING, due_at__lte=now)
    return interrupted | Q(state=State.QUEUED, created_at__lte=now - MAX_WAIT)


def end_overdue(in_hand: Collection[UUID] = ()) -> None:
    """Deal with interrupted submits, and jobs that have waited for a day.

    The caller has the calls for the jobs `in_hand`. After a freeze they are late, but not lost.
    """
    late = Job.objects.filter(overdue()).exclude(pk__in=list(in_hand))
    for job_id in list(late.values_list("pk", flat=True)):
        with lifecycle.locked(job_id) as job, translation.override(job.reading_language):
            if not Job.objects.filter(overdue(), pk=job_id).exists():
                continue
            if job.state == State.SUBMITTING:
                submission.interrupted(job)
            else:
                lifecycle.end(job, State.TIMED_OUT, "waited_too_long")


def _save_all(landed: list[Flight]) -> None:
    still_working = {flight.job.pk for flight in landed if _changes_nothing(flight)}
    asked_at = max(flight.left_at for flight in landed)  # or each call would stretch the interval
    Job.objects.filter(pk__in=still_working, state=State.RUNNING).update(
        polled_at=timezone.now(), due_at=asked_at + timedelta(seconds=settings.POLL_SECONDS)
    )
    for flight in landed:
        try:
            if flight.job.pk not in still_working:
                with translation.override(flight.job.reading_language):
                    _save(flight)
        except DATABASE_DOWN:
            raise
        except Exception:  # its lease runs out, and the others are saved
            logger.exception("job %s could not be saved", flight.job.pk)


def _changes_nothing(flight: Flight) -> bool:
    """Most polls only find the run still working, and those are saved in one statement."""
    job = flight.job
    if job.state != State.RUNNING or job.error_code or flight.answer.exception():
        return False
    next_poll = timezone.now() + timedelta(seconds=settings.POLL_SECONDS)
    return flight.answer.result().status == Status.WORKING and next_poll < lifecycle.deadline(job)


def _save(flight: Flight) -> None:
    """One job's trouble, in its reply or in saving it, never stops the others."""
    job = flight.job
    try:
        outcome = flight.answer.result()
        outcome = outcome and outcome.within_limits()
        if flight.is_create:
            submission.created(job, outcome)
        else:
            _save_call(job, outcome)
    except DATABASE_DOWN:
        raise
    except Exception as error:
        if not isinstance(error, CreateError | Unavailable):
            logger.exception("the reply for job %s could not be handled", job.pk)
        if flight.is_create:
            known = error if isinstance(error, CreateError) else MaybeStarted("unreadable")
            submission.create_failed(job, known)
        else:
            _save_call(job, error if isinstance(error, Unavailable) else Unavailable("unreadable"))


def _save_call(leased: Job, answer: Outcome | Unavailable | None) -> None:
    with lifecycle.locked(leased.pk) as job, keyring.read_once():
        if (job.state, job.pending_call) != (leased.state, leased.pending_call):
            return  # it was cancelled, or another sweep was faster
        if isinstance(answer, Unavailable):
            (pending_calls.failed if job.pending_call else lifecycle.poll_failed)(job, answer)
        elif job.pending_call:
            pending_calls.succeeded(job, answer)
        elif answer:
            lifecycle.observe(job, answer)
