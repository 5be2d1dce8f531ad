"""Preparing a claimed job's request, and acting on how its one POST went."""

import logging
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from accounts.errors import Refusal
from accounts.models import Site
from mcp_tokens import tokens
from research import intake, lifecycle, offers, prompts, recovery
from research.models import Attachment, Job, Kind, Reply, State
from research.providers import builtin
from research.providers.contract import (
    ContextServer,
    CreateError,
    File,
    MaybeStarted,
    NotStarted,
    Outcome,
    Refused,
    Request,
    Status,
)
from research.reports.plain import plain_text
from vault import audit, consents, disclosure, grants
from vault.models import Receipt

logger = logging.getLogger(__name__)

MAX_TRIES = {True: 10, False: 4}  # by whether the job is deep; somebody is waiting for the others
REMEMBERED_SCANS = 200
NEVER_LEFT = ("unreachable", "internal")


def prepare(job: Job) -> Request:
    """Raises Refused when the job may no longer be sent."""
    if not offers.has_key(job.provider):
        raise Refused("not_configured")
    if not intake.is_allowed(Site.get(), job):
        raise Refused("not_allowed")
    if job.reads_notes:
        _withdraw_notes(job)  # an outage may have cut short an earlier try
    order, previous_id = job.order, _previous_id(job)
    earlier = "" if previous_id or job.kind == Kind.REVIEW else prompts.earlier_turns(job)
    try:
        server, excerpts = _open_notes(job, earlier) if job.is_private else (None, [])
    except consents.NoConsent:
        raise Refused("no_consent") from None
    if job.reads_notes:
        _require_still_wanted(job)
    return Request(
        task=job.task,
        model=job.model,
        text=prompts.compose(job, earlier=earlier, excerpts=excerpts),
        tools=order.tools,
        context_server=server,
        files=() if previous_id else _files(job),
        previous_id=previous_id,
        feeds=order.feeds,
        filters=order.filters,
        already_reported=_already_reported(job),
    )


def created(claimed: Job, outcome: Outcome) -> None:
    with lifecycle.locked(claimed.pk) as job:
        if job.state == State.SUBMITTING:
            lifecycle.start(job, outcome)
        elif job.state == State.LOST:  # the answer outlasted the lease
            job.upstream_id = outcome.id
            if outcome.status != Status.WORKING:
                recovery.deliver(job, outcome)
            elif outcome.id:
                lifecycle.set_errand(
                    job, Job.Errand.CANCEL if job.cancelled_by else Job.Errand.RECOVER
                )


@transaction.atomic
def create_failed(claimed: Job, error: CreateError) -> None:
    Site.lock()  # handing over accepts a job, and this lock always comes before a job's
    with lifecycle.locked(claimed.pk) as job:
        # An outage has this saved twice, and by then another worker may be submitting the job.
        if (job.state, job.claim_id) != (State.SUBMITTING, claimed.claim_id):
            return
        if isinstance(error, MaybeStarted):
            lifecycle.end(job, State.LOST, error.code, error.detail)
            return
        if error.code in NEVER_LEFT:
            _mark_undelivered(job)
        job.submitted_at = None
        if job.cancelled_by:
            lifecycle.end(job, State.CANCELLED)
        elif error.code in ("not_found", "refused") and _previous_id(job):
            job.parent_forgotten = True
            _queue_again(job, error, seconds=0)
        elif job.auto_routed and offers.healthy_quick(after=job.provider):
            lifecycle.end(job, State.FAILED, error.code, error.detail)
            _hand_over(job)
        elif isinstance(error, NotStarted) and job.tries + 1 < MAX_TRIES[job.is_deep]:
            back_off = min(settings.POLL_SECONDS, 5) * 2**job.tries
            _queue_again(job, error, min(max(back_off, error.retry_after or 0), 900))
        else:
            lifecycle.end(job, State.FAILED, error.code, error.detail)


def _require_still_wanted(job: Job) -> None:
    """Preparing takes time, in which the job can be cancelled or given up as lost.

    Its ending would then have missed the token that was minted afterwards.
    """
    with transaction.atomic():
        current = Job.objects.select_for_update(no_key=True).get(pk=job.pk)
        if current.state == State.SUBMITTING and not current.cancelled_by:
            return
        _withdraw_notes(job)
    raise Refused("interrupted")


def _withdraw_notes(job: Job) -> None:
    _mark_undelivered(job)
    tokens.end_access(job.pk)


def _mark_undelivered(job: Job) -> None:
    """Inline passages go on the receipt before they are sent, and this time they were not."""
    if job.reads_notes == Job.Reads.INLINE and job.submitted_at:
        attempts = Receipt.objects.filter(job_id=job.pk, created_at__gte=job.submitted_at)
        audit.mark_undelivered(attempts)


def _files(job: Job) -> tuple[File, ...]:
    attached = Attachment.objects.filter(owner=job.owner, pk__in=job.order.attachment_ids)
    return tuple(File(each.name, each.mime, each.data) for each in attached.order_by("created_at"))


def _queue_again(job: Job, error: CreateError, seconds: float) -> None:
    job.state, job.error_code = State.QUEUED, error.code
    job.tries += 1
    job.due_at = timezone.now() + timedelta(seconds=seconds)
    tokens.end_access(job.pk)
    logger.info("job %s did not start (%s) and waits", job.pk, error.code)


def _hand_over(job: Job) -> None:
    """The next quick provider gets a job of its own, at its own price."""
    for provider in offers.healthy_quick(after=job.provider):
        draft = intake.Draft(
            provider,
            job.order,
            title=job.title,
            mission_id=job.mission_id,
            run_id=job.run_id,
            auto_routed=True,
        )
        try:
            job.replaced_by = intake.accept(job.owner, draft)
        except Refusal:
            continue
        job.read_at = timezone.now()
        return


def _previous_id(job: Job) -> str | None:
    """Private turns are never chained: the provider is asked to delete them."""
    parent = job.parent
    if parent is None or job.parent_forgotten or job.is_private or job.kind == Kind.REVIEW:
        return None
    if parent.provider.vendor != job.provider.vendor or parent.delete_upstream_at:
        return None
    if not job.provider.is_background:  # a chained turn is stored, and these cannot delete it
        return None
    return parent.upstream_id or None


def _open_notes(job: Job, earlier: str) -> tuple[ContextServer | None, list[str]]:
    consent = consents.require(job.consent, recipient=job.provider.vendor.id)
    if job.reads_notes == Job.Reads.MCP:
        if not (url := offers.context_url(job.provider)):
            raise Refused("no_context_server")
        issued = tokens.issue(consent, ttl_seconds=settings.JOB_DEADLINE_SECONDS, job_id=job.pk)
        return ContextServer(url, issued.secret, grants.TOOLS), []
    if job.reads_notes == Job.Reads.INLINE:
        expiry = timezone.now() + timedelta(seconds=tokens.MIN_TTL)
        grant = grants.make_grant(consent, job_id=job.pk, tools=grants.TOOLS, expires_at=expiry)
        topic = job.order.topic or job.order.brief
        return None, disclosure.excerpts(grant, topic, plain_text(earlier))
    return None, []


def _already_reported(job: Job) -> frozenset[str]:
    if job.provider != builtin.FEEDS or job.mission_id is None:
        return frozenset()
    from research.providers.feeds import reported_keys

    scans = Reply.objects.filter(job__mission_id=job.mission_id, job__provider_id=job.provider_id)
    recent = scans.filter(job__state=State.COMPLETED).order_by("-created_at")[:REMEMBERED_SCANS]
    return frozenset().union(*(reported_keys(reply.body) for reply in recent))
