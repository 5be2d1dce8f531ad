"""Erasing content, here and at the provider. The job's row stays, because the ledger names it."""

from collections.abc import Iterable
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from mcp_tokens import tokens
from mcp_tokens.models import Token
from plumbing import repeats
from research.jobs import lifecycle, storage
from research.models import Job
from vault import audit, consents
from vault.models import Consent, Receipt


@transaction.atomic
def erase(job_ids: Iterable[UUID]) -> None:
    locked = _lock_all(Job.objects.filter(pk__in=list(job_ids), erased_at=None))
    repeats.forget(locked)
    for job_id in locked:
        with lifecycle.locked(job_id) as job:
            lifecycle.cancel(job, by=Job.Canceller.OWNER)
            storage.wipe(job)
            job.erased_at = job.read_at = timezone.now()
            job.needs_attention = False
            lifecycle.delete_upstream_soon(job)
        audit.erase(Receipt.objects.filter(job_id=job_id))
        if job.mission_id:
            audit.erase_repeats_of(job_id, Receipt.objects.filter(mission_id=job.mission_id))


@transaction.atomic
def revoke_consent(consent: Consent, *, by: str = Job.Canceller.OWNER) -> None:
    """Cut off access, stop the jobs that have it, and ask the provider to delete what it got."""
    Consent.objects.select_for_update(no_key=True).get(pk=consent.pk)
    job_ids = _lock_all(Job.objects.filter(consent=consent))
    tokens.consume(Token.objects.filter(grant__consent=consent))
    consents.end(consent)
    for job_id in job_ids:
        with lifecycle.locked(job_id) as job:
            lifecycle.cancel(job, by=by)
            lifecycle.delete_upstream_soon(job)


def _lock_all(jobs: QuerySet[Job]) -> list[UUID]:
    """Before any account is locked, as in a sweep. The other order could deadlock."""
    return list(jobs.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True))
