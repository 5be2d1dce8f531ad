"""The further research that a review suggests, which the person takes or dismisses."""

from dataclasses import replace

from django.db import transaction

from missions.changes.findings import NextStep
from missions.models import Run
from plumbing.errors import NotFound
from research.jobs import follow_ups, intake
from research.jobs.intake import Intent
from research.models import Job, Kind


def open_steps(run: Run) -> list[tuple[int, NextStep]]:
    steps = found.next_steps if (found := run.findings) else ()
    return [(index, step) for index, step in enumerate(steps) if index not in run.closed_steps]


@transaction.atomic
def take_step(run: Run, index: int, *, at_most: int | None = None) -> Job:
    step = close_step(run, index)
    assert run.report_job
    further = follow_ups.further(run.report_job, intake.clean_brief(step.brief))
    # The review wrote this brief, from all that it was shown.
    reviews = tuple(job.pk for job in run.jobs() if job.kind == Kind.REVIEW and job.is_private)
    order = replace(further.order, draws_on=reviews)
    draft = replace(further, order=order, title=step.title, at_most=at_most)
    return intake.accept(run.owner, draft, Intent(f"step:{run.pk}:{index}"))


@transaction.atomic
def close_step(run: Run, index: int) -> NextStep:
    run = Run.objects.select_for_update().get(pk=run.pk)
    if run.findings is None or index >= len(run.findings.next_steps):
        raise NotFound
    run.closed_steps = sorted({*run.closed_steps, index})
    run.save(update_fields=["closed_steps"])
    return run.findings.next_steps[index]
