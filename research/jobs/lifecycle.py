"""Following a started job to its end, under the job's row lock. See docs/architecture.md."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.functional import lazy
from django.utils.translation import gettext as _

from accounts.models import Counter
from credits import ledger
from mcp_tokens import tokens
from notices import outbox
from research import leases
from research.jobs import health, ownership, storage
from research.models import ENDED_BADLY, Job, Kind, Order, State
from research.providers.contract import TOO_LARGE, Outcome, Status, Unavailable
from vault import consents

logger = logging.getLogger(__name__)

EMPTY_POLLS = 4
MAX_POLL_GAP = 60
PRIVATE_RETENTION = timedelta(hours=24)
USAGE_DELAY = timedelta(seconds=10)


@contextmanager
def locked(job_id: UUID) -> Iterator[Job]:
    """The job as it is now. What the block changes is saved in the same transaction."""
    with transaction.atomic():
        job = Job.objects.select_for_update(no_key=True).get(pk=job_id)
        before = vars(job).copy()
        yield job
        columns = (field.attname for field in Job._meta.concrete_fields)
        job.save(update_fields=[name for name in columns if getattr(job, name) != before[name]])


def deadline(job: Job) -> datetime:
    return (job.submitted_at or job.created_at) + timedelta(seconds=settings.JOB_DEADLINE_SECONDS)


def start(job: Job, outcome: Outcome) -> None:
    """The provider has answered the create."""
    job.upstream_id = outcome.id
    ownership.record(job)
    job.state, job.tries, job.error_code = State.RUNNING, 0, ""
    Counter.add_one("jobs_submitted", job.provider_id)
    if job.cancelled_by:
        if outcome.content and not job.is_private:
            storage.store(job, outcome)
        cancel(job, by=job.cancelled_by)
    elif outcome.status == Status.WORKING:
        _poll_again(job, settings.POLL_SECONDS)
        logger.info("job %s is running", job.pk)
    else:
        observe(job, outcome)


def observe(job: Job, outcome: Outcome) -> None:
    """Act on what the provider says about a running job."""
    job.polled_at = timezone.now()
    status = outcome.status
    if status == Status.WAITING and job.kind == Kind.PLAN and outcome.content:
        status = Status.FINISHED
    can_poll = job.is_deep and bool(job.sealed_upstream_id)

    if status in (Status.WORKING, Status.WAITING) and can_poll:
        job.tries, job.error_code = 0, "requires_action" if status == Status.WAITING else ""
        _poll_again_or_time_out(job, settings.POLL_SECONDS)
        return
    if status == Status.FINISHED and not outcome.content and can_poll:
        # A report can trail its status by a few seconds.
        job.tries = job.tries + 1 if job.error_code == "empty" else 1
        job.error_code = "empty"
        if job.tries < EMPTY_POLLS:
            job.due_at = timezone.now() + timedelta(seconds=settings.POLL_SECONDS)
            return

    is_whole = status == Status.FINISHED and outcome.content is not None
    storage.store(job, outcome, cut_short=not is_whole)
    if is_whole:
        end(job, State.COMPLETED)
        if can_poll and not outcome.usage:
            job.pending_call, job.due_at = Job.PendingCall.USAGE, timezone.now() + USAGE_DELAY
    elif status == Status.CANCELLED:
        job.cancelled_by = Job.Canceller.PROVIDER
        end(job, State.CANCELLED)
    else:
        failed = "feeds_failed" if job.provider.scans_feeds else "run_failed"
        codes = {Status.FINISHED: "empty", Status.FAILED: failed, Status.UNREADABLE: "unreadable"}
        end(job, State.FAILED, outcome.code or codes.get(status, "cut_short"), outcome.detail)


def poll_failed(job: Job, error: Unavailable) -> None:
    """A failed poll says nothing about the run, so only the deadline ends it.

    A reply that is too large is the exception, since each later poll would fetch it again.
    """
    if error.code == TOO_LARGE:
        end(job, State.FAILED, TOO_LARGE)
        return
    job.polled_at, job.error_code = timezone.now(), error.code
    job.tries += 1
    if job.tries >= 3:
        health.alert_if_needed(job)
    back_off = min(settings.POLL_SECONDS * 2 ** min(job.tries - 1, 10), MAX_POLL_GAP)
    wait = max(back_off, settings.POLL_SECONDS, min(error.retry_after or 0, 300))
    _poll_again_or_time_out(job, wait)


def cancel(job: Job, *, by: str) -> None:
    if not job.is_live:
        return
    if job.cancelled_by != Job.Canceller.OPERATOR:
        job.cancelled_by = by
    if job.state == State.SUBMITTING:
        tokens.end_access(job.pk)  # the rest has to wait until we know whether it started
        return
    was_running = job.state == State.RUNNING
    end(job, State.CANCELLED)
    if was_running and job.is_deep and job.sealed_upstream_id:
        set_pending_call(job, Job.PendingCall.CANCEL)


def cancel_job(job: Job, *, by: str) -> Job:
    with locked(job.pk) as current:
        cancel(current, by=by)
    return current


def end(job: Job, state: State, code: str = "", detail: str = "") -> None:
    """The one exit from a live state: it settles the hold and ends access to notes."""
    if code == "no_notes" and job.consent and not consents.shared_records(job.consent).exists():
        code = "nothing_shared"
    job.state, job.finished_at = state, timezone.now()
    job.error_code, job.tries = code, 0
    job.error_detail = "" if job.erased_at else detail
    job.needs_attention = state == State.LOST or code in ("unreadable", "empty")
    if job.is_private and job.delete_upstream_at is None:
        job.delete_upstream_at = job.finished_at + PRIVATE_RETENTION
    if job.kind == Kind.REVIEW:
        # Its brief quotes two reports, which must go when they are deleted.
        job.order = Order(draws_on=job.order.draws_on)
    if library := job.order.library:  # likewise, but the answer keeps the passages that it cites
        bare = tuple(replace(each, text="") for each in library.excerpts)
        job.order = replace(job.order, library=replace(library, excerpts=bare))
    if job.provider.runs_here:
        storage.close_steps(job)
    finish_pending_call(job)
    ledger.settle(job.pk, capture=job.is_charged)
    if job.is_private:
        tokens.end_access(job.pk)
    health.note_ending(job)
    Counter.add_one(f"jobs_{'failed' if state in ENDED_BADLY else state}", job.provider_id)
    if job.run_id is None and job.is_deep and state != State.CANCELLED:
        announce(job)
    logger.info("job %s ended: %s %s", job.pk, state, code)


def announce(job: Job) -> None:
    """Tell the owner. The job of a run is announced by its mission instead."""
    outbox.notify(
        job.owner,
        key=f"job:{job.pk}:{job.state}",
        text=lazy(_announcement, str)(job),
        path=job.get_absolute_url(),
    )


def _announcement(job: Job) -> str:
    ready = _("A plan is waiting for you.") if job.kind == Kind.PLAN else _("A report is ready.")
    if (report := storage.report_of(job)) and storage.lacks_sources(job, report.content):
        ready = _("An answer came, but it cites no source.")
    text = ready if job.state == State.COMPLETED else _("A job ended without a report.")
    return text + (" " + _("(Simulated.)") if job.is_simulated else "")


def set_pending_call(job: Job, pending_call: str) -> None:
    job.pending_call, job.due_at, job.tries = pending_call, timezone.now(), 0
    leases.wake("sweep")


def finish_pending_call(job: Job) -> None:
    """Deleting comes last, because a delete does not cancel, and leaves nothing to recover."""
    job.pending_call, job.due_at, job.tries = "", None, 0
    if job.delete_upstream_at and job.sealed_upstream_id:
        job.pending_call, job.due_at = Job.PendingCall.DELETE, job.delete_upstream_at


def delete_upstream_soon(job: Job) -> None:
    job.delete_upstream_at = timezone.now()
    if not job.is_live and job.pending_call in ("", Job.PendingCall.DELETE, Job.PendingCall.USAGE):
        finish_pending_call(job)


def _poll_again(job: Job, seconds: float) -> None:
    job.due_at = min(timezone.now() + timedelta(seconds=seconds), deadline(job))


def _poll_again_or_time_out(job: Job, seconds: float) -> None:
    if timezone.now() < deadline(job):
        _poll_again(job, seconds)
    else:
        end(job, State.TIMED_OUT, "deadline")
        set_pending_call(job, Job.PendingCall.CANCEL)
