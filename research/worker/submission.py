"""Acting on how a claimed job's one POST went."""

import logging
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from accounts.models import Site
from mcp_tokens import tokens
from plumbing.errors import Refusal
from research.jobs import catalogue, intake, lifecycle, ownership, recovery
from research.models import Job, State
from research.providers.contract import (
    TOO_LARGE,
    CreateError,
    MaybeStarted,
    NotStarted,
    Outcome,
    Status,
)
from research.worker.preparing import chained_id, mark_undelivered
from research.worker.preparing import prepare as prepare

logger = logging.getLogger(__name__)

MAX_TRIES = {True: 10, False: 4}  # by whether the job is deep; somebody is waiting for the others
NEVER_LEFT = ("unreachable", "internal", "no_tools")


@transaction.atomic
def created(claimed: Job, outcome: Outcome) -> None:
    if claimed.auto_routed:
        Site.lock()  # as in `create_failed`
    with lifecycle.locked(claimed.pk) as job:
        if (job.state, job.claim_id) == (State.SUBMITTING, claimed.claim_id):
            lifecycle.start(job, outcome)
            if job.auto_routed and job.state == State.FAILED:
                _hand_over(job)
        elif job.state == State.LOST:  # the answer outlasted the lease
            job.upstream_id = outcome.id
            ownership.record(job)
            if outcome.status != Status.WORKING:
                recovery.deliver(job, outcome)
            elif outcome.id:
                lifecycle.set_pending_call(
                    job, Job.PendingCall.CANCEL if job.cancelled_by else Job.PendingCall.RECOVER
                )


@transaction.atomic
def create_failed(claimed: Job, error: CreateError) -> None:
    Site.lock()  # handing over accepts a job, and this lock always comes before a job's
    with lifecycle.locked(claimed.pk) as job:
        # An outage has this saved twice, and by then another worker may be submitting the job.
        if (job.state, job.claim_id) != (State.SUBMITTING, claimed.claim_id):
            return
        if isinstance(error, MaybeStarted):
            if error.code == TOO_LARGE:
                lifecycle.end(job, State.FAILED, TOO_LARGE)
            elif job.provider.may_bill:
                lifecycle.end(job, State.LOST, error.code, error.detail)
            else:
                _try_again(job, error)
            return
        if job.is_preparing or error.code in NEVER_LEFT:
            mark_undelivered(job)
        job.submitted_at = None
        if job.cancelled_by:
            lifecycle.end(job, State.CANCELLED)
        elif error.code in ("not_found", "refused") and chained_id(job):
            job.parent_forgotten = True
            _queue_again(job, error, seconds=0)
        elif job.auto_routed and catalogue.healthy_quick(after=job.provider):
            lifecycle.end(job, State.FAILED, error.code, error.detail)
            _hand_over(job)
        elif isinstance(error, NotStarted) and job.tries + 1 < MAX_TRIES[job.is_deep]:
            back_off = min(settings.POLL_SECONDS, 5) * 2**job.tries
            _queue_again(job, error, min(max(back_off, error.retry_after or 0), 900))
        else:
            lifecycle.end(job, State.FAILED, error.code, error.detail)


def interrupted(job: Job) -> None:
    """Its worker has died or stalled. Call with the job locked."""
    if job.provider.may_bill and not job.is_preparing:
        lifecycle.end(job, State.LOST, "interrupted")
        return
    if job.is_preparing:
        mark_undelivered(job)
    _try_again(job, NotStarted("interrupted"))


def _try_again(job: Job, error: CreateError) -> None:
    """For a request that cannot have been billed."""
    job.submitted_at = None
    if job.cancelled_by:
        lifecycle.end(job, State.CANCELLED)
    elif job.tries + 1 < MAX_TRIES[job.is_deep]:
        _queue_again(job, error, seconds=0)
    else:
        lifecycle.end(job, State.FAILED, "kept_breaking")


def _queue_again(job: Job, error: CreateError, seconds: float) -> None:
    job.state, job.error_code = State.QUEUED, error.code
    job.tries += 1
    job.due_at = timezone.now() + timedelta(seconds=seconds)
    tokens.end_access(job.pk)
    logger.info("job %s did not start (%s) and waits", job.pk, error.code)


def _hand_over(job: Job) -> None:
    """The next quick provider gets a job of its own, at its own price.

    Only after a failure that is certain and refunded. A lost job may yet have been answered.
    """
    for provider in catalogue.healthy_quick(after=job.provider):
        draft = intake.Draft(
            provider,
            job.order,
            title=job.title,
            mission_id=job.mission_id,
            run_id=job.run_id,
            auto_routed=True,
            at_most=job.order.dearest,
        )
        try:
            job.replaced_by = intake.accept(job.owner, draft)
        except Refusal:
            continue
        job.read_at = timezone.now()
        return
