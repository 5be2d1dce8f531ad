"""Checking the ledger against the jobs."""

from collections import defaultdict
from collections.abc import Iterator
from uuid import UUID

from django.db.models import Exists, OuterRef

from credits import ledger
from credits.models import Entry, EntryKind
from plumbing.transactions import snapshot
from research.models import Job, Report, State


def differences() -> list[str]:
    with snapshot():
        return [*ledger.differences(), *_job_differences()]


def _job_differences() -> Iterator[str]:
    entries: defaultdict[UUID | None, list[tuple[str, int, int]]] = defaultdict(list)
    moves = Entry.objects.exclude(job_id=None).order_by("id")
    for job_id, kind, amount, account in moves.values_list("job_id", "kind", "amount", "account"):
        entries[job_id].append((kind, amount, account))
    jobs = Job.objects.only(
        "owner", "state", "price", "cancelled_by", "submitted_at", "recovered", "erased_at"
    ).annotate(has_report=Exists(Report.objects.filter(job=OuterRef("pk"))))
    for job in jobs.iterator():
        settlement = (
            [] if job.is_live else [EntryKind.CAPTURE if job.is_charged else EntryKind.RELEASE]
        )
        kinds = [EntryKind.HOLD, *settlement] if job.price else []
        expected = [(kind.value, job.price, job.owner_id) for kind in kinds]
        if (found := entries.pop(job.pk, [])) != expected:
            yield f"job {job.pk} is {job.state}: expected {expected}, found {found}"
        if job.state == State.COMPLETED and not (job.has_report or job.erased_at):
            yield f"job {job.pk} is completed, but has no report"
    for job_id in entries:
        yield f"the ledger names job {job_id}, which does not exist"
