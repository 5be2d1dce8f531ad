"""Getting a report for a job that has already ended. Its refund stands."""

import logging

from django.utils import timezone
from django.utils.translation import gettext as _

from plumbing.errors import Conflict, Refusal
from research.jobs import catalogue, lifecycle, ownership, storage
from research.models import ENDED_BADLY, Job, Reply, State
from research.providers.contract import Outcome, Status

logger = logging.getLogger(__name__)


def deliver(job: Job, outcome: Outcome) -> bool:
    """Call with the job locked. Returns whether the outcome held a whole report."""
    if outcome.status != Status.FINISHED or outcome.content is None or job.erased_at:
        return False
    if job.consent and job.consent.revoked_at:
        return False
    storage.store(job, outcome)
    if job.state in ENDED_BADLY:
        job.state, job.recovered, job.read_at = State.COMPLETED, True, None
        job.error_code = job.error_detail = ""
        job.needs_attention = False
        lifecycle.announce(job)
    logger.info("job %s got its report after it had ended", job.pk)
    return True


def attach_upstream_id(job: Job, upstream_id: str) -> None:
    """An operator has found a lost job's run at the provider. The sweep fetches its report."""
    upstream_id = upstream_id.strip()
    if not upstream_id or not upstream_id.isprintable() or " " in upstream_id:
        raise Refusal(_("Give the provider's id for the run, as its console or logs show it."))
    if ownership.is_anothers(job, upstream_id):
        raise Conflict(_("That id belongs to another job, so it was not attached."))
    with lifecycle.locked(job.pk) as job:
        if job.state != State.LOST or not job.is_deep or job.erased_at:
            raise Conflict(_("Only a lost deep job can be given an id."))
        ownership.record(job)
        job.upstream_id = upstream_id
        lifecycle.set_pending_call(job, Job.PendingCall.IDENTIFY)


def parse_again(job: Job) -> None:
    reply = Reply.objects.filter(job=job).first()
    outcome = catalogue.client(job.provider).parse(reply.body).within_limits() if reply else None
    with lifecycle.locked(job.pk) as job:
        if outcome is None or job.is_live:
            raise Conflict(_("No reply is stored for this job."))
        if not deliver(job, outcome):
            raise Conflict(_("The stored reply still gives no whole report. It is kept as it is."))


def try_now(job: Job) -> None:
    """Skip the back-off of a waiting or running job, or ask again for an unconfirmed cancel."""
    with lifecycle.locked(job.pk) as job:
        if job.state in (State.QUEUED, State.RUNNING):
            job.due_at = timezone.now()
        elif job.state in (State.CANCELLED, State.TIMED_OUT) and job.sealed_upstream_id:
            lifecycle.set_pending_call(job, Job.PendingCall.CANCEL)
