"""Removing what has expired, and applying the retention settings."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django_q.models import Task

from assistants import connections
from mcp_tokens.models import Token
from missions import editing
from missions.models import Run
from notices.models import Notice
from operations import invitations
from operations.models import Invitation
from plumbing import repeats
from plumbing.models import Submission
from research.jobs import daily_limits
from research.models import ON_THE_ENGINE, Job, Lease, Reply, State, Step
from research.providers import builtin
from research.worker import sweep
from sharing.models import Link
from vault import passage_erasure, undoing
from vault.models import Grant, Import, ImportPart, Receipt, UserKey

Rows = QuerySet[Any]

SHRINK_PAGES = 1000


def clean(*, dry_run: bool = False) -> dict[str, int]:
    """How many of each kind were, or would be, dealt with."""
    counts = {}
    for name, (rows, action) in _chores().items():
        counts[name] = rows.count()
        if counts[name] and not dry_run:
            action(rows)
    if not dry_run:
        passage_erasure.erase_leftovers()
    if not dry_run and connection.vendor == "sqlite":
        _shrink_the_file()
    return counts


def _shrink_the_file() -> None:
    """A little at a time, since it holds the write lock. See `installation.prepare`."""
    with connection.cursor() as cursor:
        free_pages = cursor.execute("PRAGMA freelist_count").fetchone()[0]
        for _ in range(free_pages // SHRINK_PAGES):
            cursor.executescript(f"PRAGMA incremental_vacuum({SHRINK_PAGES})")


def _chores() -> dict[str, tuple[Rows, Callable[[Rows], object]]]:
    now = timezone.now()
    deadline = timedelta(seconds=settings.JOB_DEADLINE_SECONDS)
    live_runs = Run.objects.filter(status=Run.Status.RUNNING).values("pk")
    reports = Job.objects.filter(erased_at=None, finished_at__isnull=False).exclude(
        run_id__in=live_runs
    )
    still_needed = Job.objects.filter(owner=OuterRef("user"), due_at__isnull=False)
    deletions: dict[str, Rows] = {
        "ended mission tokens": Token.objects.filter(
            Q(expires_at__lte=now) | Q(consumed_at__isnull=False)
        ),
        "expired grants": Grant.objects.filter(expires_at__lte=now),
        # A feed scan's reply is how later scans know what it reported.
        "old provider replies": _older(Reply.objects.all(), settings.KEEP_REPLIES_DAYS).exclude(
            Q(job__provider_id=builtin.FEEDS.id) | Q(job__needs_attention=True)
        ),
        "old receipts": _older(Receipt.objects.all(), settings.KEEP_RECEIPTS_DAYS).exclude(
            pk__in=Grant.objects.values("receipt")
        ),
        "old notices": _older(Notice.objects.all(), settings.KEEP_NOTICES_DAYS),
        "old imports": _older(Import.objects.all(), undoing.DAYS),
        "uploads of ended imports": ImportPart.objects.filter(
            job__state__in=[Import.State.DONE, Import.State.REFUSED]
        ),
        "expired invitations": _older(Invitation.objects.all(), invitations.LIFETIME.days),
        "ended links": Link.objects.filter(
            Q(expires_at__lt=_ago(30)) | Q(job__erased_at__isnull=False)
        ),
        "ended assistants' tokens": connections.ended(),
        "old marks of sent forms": _older(Submission.objects.all(), repeats.MEMORY.days),
        "usage older than a day": daily_limits.expired(),
        "expired sessions": Session.objects.filter(expire_date__lte=now),
        "old task failures": Task.objects.filter(stopped__lt=_ago(1)),
        "leases of past workers": Lease.objects.filter(renewed_at__lt=_ago(1)),
        "last keys of deleted accounts": UserKey.objects.filter(
            ~Exists(still_needed), user__erased_at__isnull=False
        ),
    }
    return {
        "interrupted or stale jobs": (
            Job.objects.filter(sweep.overdue()),
            lambda _: sweep.end_overdue(),
        ),
        "jobs past their deadline": (
            Job.objects.filter(
                ~ON_THE_ENGINE, state=State.RUNNING, submitted_at__lte=now - deadline
            ),
            _poll_one_last_time,
        ),
        "old reports": (_older(reports, settings.KEEP_REPORTS_DAYS), _erase),
        # Steps go with their job's end, so these are of a job that no worker has finished.
        "old steps of unfinished jobs": (
            _older(Step.objects.exclude(sealed_result=b""), settings.KEEP_REPORTS_DAYS),
            lambda steps: steps.update(sealed_result=b""),  # the row counts what was spent
        ),
        **{name: (rows, _delete) for name, rows in deletions.items()},
    }


def _ago(days: int) -> datetime:
    return timezone.now() - timedelta(days=days)


def _older(rows: Rows, days: int) -> Rows:
    return rows.filter(created_at__lt=_ago(days)) if days else rows.none()


def _delete(rows: Rows) -> None:
    rows.only("pk").delete()


def _erase(jobs: Rows) -> None:
    for job_id in list(jobs.values_list("pk", flat=True)):
        editing.erase_reports([job_id])


def _poll_one_last_time(jobs: Rows) -> None:
    """A sweep delivers the report if there is one, and times the job out if there is not."""
    job_ids = list(jobs.values_list("pk", flat=True))
    for at in range(0, len(job_ids), sweep.CALL_THREADS):
        batch = job_ids[at : at + sweep.CALL_THREADS]
        Job.objects.filter(pk__in=batch, state=State.RUNNING).update(due_at=timezone.now())
        sweep.run_once(Q(pk__in=batch))
