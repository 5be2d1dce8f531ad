"""What is left to do at the provider after a job has ended: cancel, recover, delete."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from research.jobs import lifecycle, ownership, recovery, storage
from research.models import Job
from research.providers.contract import (
    TOO_LARGE,
    BackgroundClient,
    Outcome,
    RecallingClient,
    Status,
    Unavailable,
)

# With the back-off below, a cancel or a recovery outlasts about three days of outage.
MAX_TRIES: dict[str, int] = {
    Job.PendingCall.CANCEL: 300,
    Job.PendingCall.RECOVER: 300,
    Job.PendingCall.IDENTIFY: 300,
    Job.PendingCall.DELETE: 12,
    Job.PendingCall.USAGE: 1,
}
MAX_GAP_SECONDS = 900
UNCONFIRMED_AFTER = 5
GONE = "http_404"


def run(client: BackgroundClient, pending_call: str, upstream_id: str) -> Outcome | None:
    """HTTP only, so that it can run in a thread."""
    if pending_call == Job.PendingCall.DELETE:
        client.delete(upstream_id)
        return None
    if pending_call == Job.PendingCall.CANCEL:
        with suppress(Unavailable):  # a cancel that worked has answered 500, so the poll decides
            client.cancel(upstream_id)
    outcome = client.poll(upstream_id)
    if pending_call == Job.PendingCall.IDENTIFY and isinstance(client, RecallingClient):
        return replace(outcome, echo=client.recall(upstream_id))
    return outcome


def succeeded(job: Job, outcome: Outcome | None) -> None:
    if outcome is None:
        _forget_upstream(job)
    elif outcome.status in (Status.WORKING, Status.WAITING) or (
        outcome.status == Status.FINISHED and not outcome.content and job.tries < 3
    ):
        _try_again(job)
    elif job.pending_call == Job.PendingCall.IDENTIFY and (doubt := ownership.doubt(job, outcome)):
        job.error_code = doubt
        _forget_upstream(job)
    else:
        ownership.record(job, is_proven=True)
        storage.store_usage(job, outcome)
        if job.pending_call == Job.PendingCall.CANCEL:
            job.needs_attention = False
        if job.pending_call != Job.PendingCall.USAGE:
            recovery.deliver(job, outcome)
        lifecycle.finish_pending_call(job)


def failed(job: Job, error: Unavailable) -> None:
    if error.code == GONE or (
        job.pending_call == Job.PendingCall.DELETE and error.code == "http_501"
    ):
        if job.pending_call == Job.PendingCall.IDENTIFY:
            job.error_code = "wrong_id"
        _forget_upstream(job)
    elif error.code == TOO_LARGE and job.pending_call == Job.PendingCall.IDENTIFY:
        _forget_upstream(job)
    elif error.code == TOO_LARGE and job.pending_call != Job.PendingCall.DELETE:
        lifecycle.finish_pending_call(job)
    else:
        _try_again(job)


def _try_again(job: Job) -> None:
    job.tries += 1
    if job.pending_call == Job.PendingCall.CANCEL and job.tries == UNCONFIRMED_AFTER:
        job.needs_attention = True
    if job.tries < MAX_TRIES[job.pending_call]:
        gap = min(settings.POLL_SECONDS * 2 ** min(job.tries - 1, 20), MAX_GAP_SECONDS)
        job.due_at = timezone.now() + timedelta(seconds=gap)
    elif job.pending_call in (Job.PendingCall.DELETE, Job.PendingCall.IDENTIFY):
        _forget_upstream(job)
    else:
        lifecycle.finish_pending_call(job)


def _forget_upstream(job: Job) -> None:
    ownership.record(job)
    job.upstream_id = ""
    lifecycle.finish_pending_call(job)
