"""Leasing engine jobs, and running each in a thread of its own."""

import threading
import time
import uuid
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from django.db import connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone, translation

from research import engine_settings
from research.models import ON_THE_ENGINE, Job, State
from research.worker import claims, engine_jobs
from research.worker.computing import turns

MAX_JOBS = 12  # in one process, apart from the spare places that `claims` gives to newcomers
LEASE = timedelta(seconds=20)
RENEW_SECONDS = 4
ALL_JOBS = Q()


@dataclass(frozen=True)
class Held:
    job: Job
    thread: threading.Thread
    stop: threading.Event


class Runner:
    """Its jobs share one reader, and so one pace for each host."""

    def __init__(self, among: Q = ALL_JOBS) -> None:
        self.among = among
        self.reader = engine_settings.reader()
        self.held: list[Held] = []
        self.renew_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """Hands back the leases, so that the next worker need not wait for them to run out."""
        for each in self.held:
            each.stop.set()
        try:
            _leased(self.held).filter(tries__gt=0).update(tries=F("tries") - 1)
            _leased(self.held).update(due_at=timezone.now(), claim_id=None)
        finally:
            self.reader.close()

    @property
    def is_idle(self) -> bool:
        return not self.held

    def turn(self) -> None:
        """Stop what was cancelled, renew the other leases, and take up what is due."""
        ended = [each for each in self.held if not each.thread.is_alive()]
        self.held = [each for each in self.held if each not in ended]
        if ended:  # one that was interrupted comes due again
            _leased(ended).update(due_at=timezone.now() + timedelta(seconds=1), claim_id=None)
        wanted = set(_leased(self.held).values_list("pk", flat=True)) if self.held else set()
        for each in self.held:
            if each.job.pk not in wanted:
                each.stop.set()
        if wanted and time.monotonic() > self.renew_at:
            now = timezone.now()
            _leased(self.held).update(due_at=now + LEASE, polled_at=now)
            self.renew_at = time.monotonic() + RENEW_SECONDS
        others = ~Q(pk__in=[each.job.pk for each in self.held])
        for job in lease(self.among & others, MAX_JOBS - len(self.held), claims.SPARE_PLACES):
            stop = threading.Event()
            thread = threading.Thread(target=self._carry_out, args=[job, stop], daemon=True)
            self.held.append(Held(job, thread, stop))
            thread.start()

    def _carry_out(self, job: Job, stop: threading.Event) -> None:
        try:
            with translation.override(job.reading_language), turns.taken(job.owner_id):
                engine_jobs.carry_out(job, self.reader, stop)
        finally:
            stop.set()  # for its steps that are still under way
            connection.close()


def lease(among: Q, limit: int, spare: int = 0) -> list[Job]:
    """Jobs that were interrupted come first, and then those that wait.

    `limit` is the number of free places. It is below zero while spare ones are in use.
    """
    running = Job.objects.filter(ON_THE_ENGINE & among & claims.not_stopped(), state=State.RUNNING)
    room = limit - running.filter(due_at__lte=timezone.now()).count()
    claims.start_on_the_engine(room, among, spare)
    now, most = timezone.now(), limit + spare
    due = running.filter(due_at__lte=now).order_by("submitted_at")
    if most <= 0 or not due.exists():
        return []
    with transaction.atomic():
        locked = due.select_for_update(skip_locked=True, no_key=True)
        jobs = Job.objects.filter(pk__in=list(locked.values_list("pk", flat=True)[:most]))
        jobs.update(claim_id=uuid.uuid4(), due_at=now + LEASE, polled_at=now, tries=F("tries") + 1)
        return list(jobs)


def _leased(held: list[Held]) -> QuerySet[Job]:
    ids, leases = [each.job.pk for each in held], [each.job.claim_id for each in held]
    return Job.objects.filter(state=State.RUNNING, pk__in=ids, claim_id__in=leases)
