"""An engine job's steps as rows, so that a crash repeats only those that were under way."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F
from pydantic import TypeAdapter

from research import engine_settings
from research.engine.steps import R, Step, StepKind
from research.models import Job, State
from research.models import Step as Row
from research.worker import claims
from research.worker.computing import turns
from research.worker.streams import MAX_THOUGHTS
from research.worker.sweep import DATABASE_DOWN
from vault import consents, keyring

logger = logging.getLogger(__name__)

SIDE_BY_SIDE = 10
OUTAGE_SECONDS = 600  # for which an answer is kept while the database is down
BROKE = "Nightbrief met an internal error here."

_adapter: Callable[..., TypeAdapter[Any]] = cache(TypeAdapter)


class Interrupted(Exception):
    """This run of the job must stop. Its row says whether anyone goes on with it."""


@contextmanager
def holding(leased: Job) -> Iterator[Job]:
    """The job's row, locked, as long as it runs under this lease."""
    with transaction.atomic():
        mine = Job.objects.filter(pk=leased.pk, state=State.RUNNING, claim_id=leased.claim_id)
        if (job := mine.select_for_update(no_key=True).first()) is None:
            raise Interrupted
        yield job


class Journal:
    """The job's own thread does all database work, and other threads only the steps' HTTP."""

    def __init__(self, job: Job, stop: threading.Event) -> None:
        self.job, self.stop = job, stop
        self.seconds = 0.0

    def say(self, heading: str, text: str) -> None:
        thought = f"**{heading}**\n{text[:1000]}"
        with holding(self.job) as job:
            if thought not in job.thoughts:
                job.thoughts = (*job.thoughts, thought)[:MAX_THOUGHTS]
                job.save(update_fields=["sealed_thoughts"])

    def run(self, steps: Sequence[Step[R]]) -> list[R]:
        secret = keyring.user_key(self.job.owner_id)
        keys = [keyring.fingerprint(secret, "step", str(step.kind), step.key) for step in steps]
        stored = Row.objects.filter(job=self.job, key__in=keys).exclude(sealed_result=b"")
        rows = {row.key: row for row in stored}
        if new := {key: step for key, step in zip(keys, steps, strict=True) if key not in rows}:
            slot = self._model_slot() if steps[0].kind == StepKind.MODEL else nullcontext()
            with turns.lent():
                if self.stop.wait(max(step.pause for step in new.values())):
                    raise Interrupted
                with slot:
                    rows |= self._take(new)
        self.seconds += max((row.seconds for row in rows.values()), default=0)
        pairs = zip(keys, steps, strict=True)
        return [_adapter(step.result).validate_json(rows[key].result) for key, step in pairs]

    def _take(self, steps: dict[str, Step[R]]) -> dict[str, Row]:
        rows, started = self._begin(steps), time.monotonic()
        threads = ThreadPoolExecutor(SIDE_BY_SIDE)
        flying = {threads.submit(self._work, step): key for key, step in steps.items()}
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

    def _begin(self, steps: dict[str, Step[R]]) -> dict[str, Row]:
        """A try is counted before it leaves, since its answer may be lost."""
        with holding(self.job) as job:
            if not Job.objects.filter(claims.not_stopped(), pk=job.pk).exists():
                raise Interrupted
            if job.is_private:
                consents.require(job.consent, recipient=engine_settings.recipient().id)
            for step in steps.values():
                if step.before:
                    step.before()
            new = (
                Row(owner_id=job.owner_id, job=job, kind=s.kind, key=k) for k, s in steps.items()
            )
            Row.objects.bulk_create(new, ignore_conflicts=True)
            rows = Row.objects.filter(job=job, key__in=steps)
            rows.update(tries=F("tries") + 1)
            return {row.key: row for row in rows}

    def _work(self, step: Step[R]) -> R:
        try:
            return step.work(self.stop)
        except Exception:
            logger.exception("a %s step of job %s broke", step.kind, self.job.pk)
            return step.result(BROKE)

    def _keep(self, step: Step[R], row: Row, result: R, started: float) -> None:
        row.result, row.seconds = (
            _adapter(type(result)).dump_json(result),
            time.monotonic() - started,
        )
        row.input_tokens = getattr(result, "input_tokens", 0)
        row.output_tokens = getattr(result, "output_tokens", 0)
        for _ in range(OUTAGE_SECONDS):
            try:
                with holding(self.job) as job:
                    row.save()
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
        slots = _slots(settings.LLM_CONCURRENCY)
        while not slots.acquire(timeout=0.2):
            if self.stop.is_set():
                raise Interrupted
        try:
            yield
        finally:
            slots.release()


@cache
def _slots(count: int) -> threading.Semaphore:
    return threading.Semaphore(max(count, 1))
