"""Preparing the request of a claimed job."""

from dataclasses import replace
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from accounts.models import Site
from mcp_tokens import tokens
from research.jobs import catalogue, intake, prompts, provenance
from research.models import Attachment, Job, Kind, State
from research.providers.contract import (
    ContextServer,
    File,
    Refused,
    Request,
)
from research.worker import scans
from research.worker.claims import SUBMIT_LEASE
from vault import audit, consents, disclosure, grants
from vault.models import Grant, Receipt

MOST_RECORDS_SENT = 150  # when every document is read


def prepare(job: Job) -> Request:
    """Raises Refused when the job may no longer be sent."""
    if not catalogue.has_key(job.provider):
        raise Refused("not_configured")
    if not intake.is_allowed(Site.get(), job):
        raise Refused("not_allowed")
    if job.is_private:
        _start_afresh(job)
    receipt_ids: list[UUID] = []
    order, previous_id = job.order, chained_id(job)
    earlier = "" if previous_id or job.kind == Kind.REVIEW else prompts.earlier_turns(job)
    try:
        server, excerpts = _open_notes(job, earlier, receipt_ids) if job.is_private else (None, [])
    except provenance.Withdrawn as refusal:
        raise Refused(refusal.code) from None
    except (consents.NoConsent, Grant.DoesNotExist):
        raise Refused("no_consent") from None
    request = Request(
        task=job.task,
        model=job.model,
        text=prompts.compose(job, earlier=earlier, excerpts=excerpts),
        tools=order.tools,
        context_server=server,
        files=() if previous_id else _files(job),
        previous_id=previous_id,
        feeds=order.feeds,
        filters=order.filters,
    )
    if job.is_private:
        _require_still_wanted(job, receipt_ids)
    return scans.complete(request, job) if job.provider.scans_feeds else request


@transaction.atomic
def _start_afresh(job: Job) -> None:
    """An outage may have cut short an earlier try of this claim. Another claim's is not ours."""
    if _locked(job).claim_id != job.claim_id:
        raise Refused("interrupted")
    _withdraw_notes(job)


def _require_still_wanted(job: Job, receipt_ids: list[UUID]) -> None:
    """Preparing takes time, in which the job can be cancelled or put back in the queue.

    Either would have missed the token that was minted afterwards. Otherwise, from here on, the
    request may have left.
    """
    with transaction.atomic():
        current = _locked(job)
        is_mine = current.claim_id == job.claim_id
        if is_mine and current.state == State.SUBMITTING and not current.cancelled_by:
            due_at = timezone.now() + SUBMIT_LEASE
            Job.objects.filter(pk=job.pk).update(is_preparing=False, due_at=due_at)
            return
        # Another worker may have sent the job since. Its receipts stand, and so does its access.
        audit.mark_undelivered(Receipt.objects.filter(pk__in=receipt_ids))
        if is_mine or not current.is_live:
            tokens.end_access(job.pk)
    raise Refused("interrupted")


def _locked(job: Job) -> Job:
    return Job.objects.select_for_update(no_key=True).get(pk=job.pk)


def _withdraw_notes(job: Job) -> None:
    mark_undelivered(job)
    tokens.end_access(job.pk)


def mark_undelivered(job: Job) -> None:
    """A request's private text goes on a receipt before it is sent, and this time it was not."""
    if job.is_private and job.submitted_at:
        attempts = Receipt.objects.filter(job_id=job.pk, created_at__gte=job.submitted_at)
        if job.reads_notes == Job.Reads.MCP:  # what an agent fetched did reach it
            attempts = attempts.filter(rows__tool=audit.REPEAT)
        audit.mark_undelivered(attempts)


def _files(job: Job) -> tuple[File, ...]:
    attached = Attachment.objects.filter(owner=job.owner, pk__in=job.order.attachment_ids)
    return tuple(File(each.name, each.mime, each.data) for each in attached.order_by("created_at"))


def chained_id(job: Job) -> str | None:
    """Private turns are never chained: the provider is asked to delete them."""
    parent = job.parent
    if parent is None or job.parent_forgotten or job.is_private or job.kind == Kind.REVIEW:
        return None
    if parent.provider.vendor != job.provider.vendor or parent.delete_upstream_at:
        return None
    if not job.provider.is_background:  # a chained turn is stored, and these cannot delete it
        return None
    return parent.upstream_id or None


def _open_notes(
    job: Job, earlier: str, receipt_ids: list[UUID]
) -> tuple[ContextServer | None, list[str]]:
    """Adds to `receipt_ids` those that list text which is to go with the request."""
    consent = consents.require(job.consent, recipient=job.provider.vendor.id)
    if repeats := provenance.record_repeats(job, prompts.compose(job, earlier=earlier)):
        receipt_ids.append(repeats)
    if job.reads_notes == Job.Reads.MCP:
        if not (url := catalogue.context_url(job.provider)):
            raise Refused("no_context_server")
        issued = tokens.issue(consent, ttl_seconds=settings.JOB_DEADLINE_SECONDS, job_id=job.pk)
        return ContextServer(url, issued.secret, grants.TOOLS), []
    if job.reads_notes == Job.Reads.INLINE:
        expiry = timezone.now() + timedelta(seconds=tokens.MIN_TTL)
        grant = grants.make_grant(consent, job_id=job.pk, tools=grants.TOOLS, expires_at=expiry)
        receipt_ids.append(grant.receipt_id)
        topic = job.order.topic or job.order.brief
        if job.order.read_everything:
            _read_everything(job, grant)
            return None, disclosure.excerpts(grant, topic, limit=MOST_RECORDS_SENT)
        return None, disclosure.excerpts(grant, topic)
    return None, []


def _read_everything(job: Job, grant: Grant) -> None:
    """Code makes the table, so that it is whole and true to the page whatever the vendor writes."""
    from research.engine.assignment import GaveUp
    from research.worker import assignments, everything
    from research.worker.journal import Interrupted
    from research.worker.notes import SharedNotes

    assignment, notes = assignments.assignment_of(job), SharedNotes(job, grant)
    try:
        finished = everything.read_for_a_vendor(job, assignment, notes)
    except GaveUp as reason:
        raise Refused(reason.code) from None
    except Interrupted:
        raise Refused("note_withdrawn") from None
    job.order = replace(job.order, appendix=finished.content)
    Job.objects.filter(pk=job.pk, erased_at=None).update(sealed_order=job.sealed_order)
