"""An engine job's steps as rows, so that a crash repeats only those that were under way."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Any, cast

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import TypeAdapter

from accounts.models import Site
from language.translation import in_this_language
from plumbing.models import only_row
from plumbing.outages import DATABASE_DOWN
from research import engine_settings
from research.engine.steps import R, Result, Standing, Step, StepKind
from research.jobs import daily_limits, steering
from research.models import Job, State, Usage
from research.models import Step as Row
from research.worker import claims
from research.worker.computing import FairQueue, Ticket, turns
from research.worker.streams import MAX_THOUGHTS
from vault import consents, keyring

logger = logging.getLogger(__name__)

SIDE_BY_SIDE = 10
OUTAGE_SECONDS = 600  # for which an answer is kept while the database is down
BROKE = gettext_noop("Nightbrief met an internal error here.")
OVER_THE_LIMIT: dict[str, str] = {
    StepKind.MODEL: gettext_noop(
        "The daily limit on the model was reached, so it was not asked any more."
    ),
    StepKind.SEARCH: gettext_noop(
        "The daily limit on paid search was reached, so some searches were left out."
    ),
}

_adapter: Callable[..., TypeAdapter[Any]] = cache(TypeAdapter)


class Interrupted(Exception):
    """This run of the job must stop. Its row says whether anyone goes on with it."""


@contextmanager
def holding(leased: Job) -> Iterator[Job]:
    """The job's row, locked, as long as it runs under this lease."""
    with transaction.atomic():
        mine = Job.objects.filter(pk=leased.pk, state=State.RUNNING, claim_id=leased.claim_id)
        if (job := only_row(mine.select_for_update(no_key=True))) is None:
            raise Interrupted
        yield job


def put_aside(job: Job, until: datetime) -> None:
    """Call while `holding` it, and raise `Interrupted` once that has committed."""
    Job.objects.filter(pk=job.pk).update(due_at=until, claim_id=None, tries=0)


class Journal:
    """The job's own thread does all database work, and other threads only the steps' HTTP."""

    def __init__(self, job: Job, stop: threading.Event) -> None:
        self.job, self.stop = job, stop
        self.seconds = 0.0
        self.limits_reached: list[str] = []  # as sentences for the reader
        self._counted: dict[str, Usage] = {}  # by the key of the step

    def say(self, heading: str, text: str) -> None:
        thought = f"**{heading}**\n{text[:1000]}"
        with holding(self.job) as job:
            if thought not in job.thoughts:
                job.thoughts = (*job.thoughts, thought)[:MAX_THOUGHTS]
                job.save(update_fields=["sealed_thoughts"])

    def confer(self, number: int, standing: Standing) -> Standing:
        """Under the job's lock, so a message is either heard or refused as too late."""
        secret, kind = keyring.user_key(self.job.owner_id), StepKind.CONFER
        key = keyring.fingerprint(secret, "step", str(kind), str(number))
        with holding(self.job) as job:
            row = Row.objects.filter(job=job, key=key).first()
            if row and not (stored := _adapter(Standing).validate_json(row.result)).asks:
                return cast(Standing, stored)
            until = (row.created_at if row else timezone.now()) + steering.WAIT_FOR_ANSWERS
            order = job.order
            waits = order.may_ask and not order.steering and timezone.now() < until
            standing = replace(
                standing,
                asks=standing.asks if waits else (),
                is_writing=standing.is_writing and order.steering == standing.said,
                said=order.steering,
                write_now=order.write_now,
            )
            row = row or Row(owner_id=job.owner_id, job=job, kind=kind, key=key, number=number)
            _set_result(row, standing)
            row.save()
            if not standing.asks:
                return standing
            put_aside(job, until)
        raise Interrupted

    def run(self, steps: Sequence[Step[R]]) -> list[R]:
        secret = keyring.user_key(self.job.owner_id)
        keys = [keyring.fingerprint(secret, "step", str(step.kind), step.key) for step in steps]
        stored = Row.objects.filter(job=self.job, key__in=keys).exclude(sealed_result=b"")
        rows = {row.key: row for row in stored}
        if new := {key: step for key, step in zip(keys, steps, strict=True) if key not in rows}:
            slot = self._model_slot() if steps[0].kind == StepKind.MODEL else nullcontext()
            with turns.given_up():
                if self.stop.wait(max(step.pause for step in new.values())):
                    raise Interrupted
                with slot:
                    rows |= self._take(new)
        self.seconds += max((row.seconds for row in rows.values()), default=0)
        pairs = zip(keys, steps, strict=True)
        results = [_adapter(step.result).validate_json(rows[key].result) for key, step in pairs]
        for cause in map(_, OVER_THE_LIMIT.values()):
            if cause not in self.limits_reached and any(each.failure == cause for each in results):
                self.limits_reached.append(cause)
        return results

    def _take(self, steps: dict[str, Step[R]]) -> dict[str, Row]:
        rows, started = self._begin(steps), time.monotonic()
        threads = ThreadPoolExecutor(SIDE_BY_SIDE)
        allowed = (key for key in steps if not rows[key].sealed_result)
        flying = {threads.submit(in_this_language(self._work), steps[key]): key for key in allowed}
        try:
            while flying:
                landed = wait(flying, 0.2, FIRST_COMPLETED).done
                if self.stop.is_set():  # what stopping has cut off is no result
                    raise Interrupted
                for answer in landed:
                    key = flying.pop(answer)
                    self._keep(steps[key], rows[key], answer.result(), started)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        return rows

    @transaction.atomic
    def _begin(self, steps: dict[str, Step[R]]) -> dict[str, Row]:
        """A try is counted before it leaves, since its answer may be lost.

        A step beyond a daily limit gets its result here, so a resumed job takes the same course.
        """
        costs = {key: cost for key, step in steps.items() if (cost := daily_limits.cost_of(step))}
        if costs:
            Site.lock()
        with holding(self.job) as job:
            if not Job.objects.filter(claims.not_stopped(), pk=job.pk).exists():
                raise Interrupted
            if job.is_private:
                consents.require(job.consent, recipient=engine_settings.recipient().id)
            new = (
                Row(owner_id=job.owner_id, job=job, kind=s.kind, key=k) for k, s in steps.items()
            )
            Row.objects.bulk_create(new, ignore_conflicts=True)
            rows = Row.objects.filter(job=job, key__in=steps)
            for key, step in steps.items():
                if key in costs and not self._count(key, *costs[key]):
                    _set_result(row := rows.get(key=key), step.result(_(OVER_THE_LIMIT[step.kind])))
                    row.save()
                elif step.before:
                    step.before()
            rows.filter(sealed_result=b"").update(tries=F("tries") + 1)
            return {row.key: row for row in rows}

    def _count(self, key: str, meter: Usage.Meter, amount: int) -> bool:
        if usage := daily_limits.take(self.job.owner_id, meter, amount):
            self._counted[key] = usage
        return usage is not None

    def _work(self, step: Step[R]) -> R:
        try:
            return step.work(self.stop)
        except Exception:
            logger.exception("a %s step of job %s broke", step.kind, self.job.pk)
            return step.result(_(BROKE))

    def _keep(self, step: Step[R], row: Row, result: R, started: float) -> None:
        _set_result(row, result)
        row.seconds = time.monotonic() - started
        usage, billed = self._counted.pop(row.key, None), getattr(result, "billed_tokens", None)
        for __ in range(OUTAGE_SECONDS):
            try:
                with holding(self.job) as job:
                    row.save()
                    if usage and billed is not None:
                        daily_limits.correct(usage, billed)
                    if step.after:
                        step.after(result)
                    Job.objects.filter(pk=job.pk, tries__gt=0).update(tries=0)
                return
            except DATABASE_DOWN:
                connection.close()
                if self.stop.wait(1):
                    break
        raise Interrupted

    @contextmanager
    def _model_slot(self) -> Iterator[None]:
        """Jobs wait here rather than at the server, where waiting would count as a slow answer."""
        slots, ticket = _slots(settings.LLM_CONCURRENCY), Ticket(self.job.owner_id)
        if not slots.take(ticket, self.stop):
            raise Interrupted
        try:
            yield
        finally:
            slots.give_back(ticket)


def _set_result(row: Row, result: Result) -> None:
    row.result = _adapter(type(result)).dump_json(result)
    row.input_tokens = getattr(result, "input_tokens", 0)
    row.output_tokens = getattr(result, "output_tokens", 0)


@cache
def _slots(count: int) -> FairQueue:
    return FairQueue(max(count, 1))
