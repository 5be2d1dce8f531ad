"""The transaction of a run's step, ahead of which the reports that it needs are parsed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from django.db import connection, transaction

from missions.changes import memory, reading_ahead, reviews
from missions.models import Mission, Run
from missions.tracking import news
from plumbing.errors import Refusal
from research.models import RESEARCH_KINDS, Kind, State
from vault import consents


@contextmanager
def step(mission_id: UUID, run_id: UUID | None = None) -> Iterator[None]:
    """Without a run, the step is the start of one."""
    with reading_ahead.remembering():
        if not connection.in_atomic_block:
            with suppress(Refusal, Mission.DoesNotExist, Run.DoesNotExist):
                _read_ahead(mission_id, run_id)
        with transaction.atomic():
            yield


def _read_ahead(mission_id: UUID, run_id: UUID | None) -> None:
    """It saves nothing, and the step decides afresh."""
    mission = Mission.objects.get(pk=mission_id)
    run = mission.runs.get(pk=run_id) if run_id else None
    jobs = run.jobs() if run else []
    may_recollect = not any(job.is_private for job in jobs)  # no brief follows the notes' own
    if may_recollect and mission.runs.filter(status=Run.Status.COMPLETED).exists():
        for consent in {None, consents.current(mission_id)}:
            if consent or not run:
                memory.recollect(mission, consent)
    if run:
        news.seen_by(run)
        made = [job for job in jobs if job.state == State.COMPLETED]
        if reports := [job for job in made if job.kind in RESEARCH_KINDS]:
            reviews.conclude(run, reports[-1], made[-1] if made[-1].kind == Kind.REVIEW else None)
            if made[-1] == reports[-1]:
                reviews.draft(run, reports[-1])
