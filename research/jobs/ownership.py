"""Which job a provider's run belongs to, so that a wrong id shows nobody another's report.

An id is sealed under its owner's key and wiped in the end. Its digest stays, and can be compared
across people. Ids are long and random, so a digest cannot be turned back into one.
"""

import hashlib

from django.db.models import QuerySet

from research.jobs import prompts
from research.models import Job, State
from research.providers.contract import Outcome
from research.providers.registry import PROVIDERS


def record(job: Job, *, is_proven: bool = False) -> None:
    """Remember the job's id for good, unless it is still only an operator's guess."""
    if job.sealed_upstream_id and (is_proven or job.pending_call != Job.PendingCall.IDENTIFY):
        job.upstream_digest = _digest(job.upstream_id)


def is_anothers(job: Job, upstream_id: str) -> bool:
    return _others(job).filter(upstream_digest=_digest(upstream_id)).exists()


def doubt(job: Job, outcome: Outcome) -> str:
    """Why this run must not be taken for the lost job's, as an error code. Empty if it may."""
    is_as_attached = outcome.id in ("", job.upstream_id)
    if not is_as_attached or is_anothers(job, job.upstream_id) or not _fits(job, outcome):
        return "wrong_id"
    rivals = _others(job).filter(state=State.LOST, is_deep=True, upstream_digest="", erased_at=None)
    for rival in rivals.exclude(owner=job.owner_id).select_related("parent"):
        # Where two people sent the same words and nothing else, either report suits both.
        is_personal = not outcome.echo or _has_additions(rival) or rival.order.attachment_ids
        if is_personal and _fits(rival, outcome):
            return "ambiguous_id"
    return ""


def _fits(job: Job, outcome: Outcome) -> bool:
    """As far as the provider says what was asked. All approvals of plans have the same words."""
    if outcome.previous_id and not (job.parent and _has_had(job.parent, outcome.previous_id)):
        return False
    brief = job.order.brief
    if not outcome.echo or outcome.echo in (brief, f"{brief}\n\n{prompts.CHARTS}"):
        return True
    return _has_additions(job) and outcome.echo.startswith(f"{brief}\n\n")


def _has_additions(job: Job) -> bool:
    return job.parent_id is not None or bool(job.reads_notes)


def _has_had(job: Job, upstream_id: str) -> bool:
    return job.upstream_digest == _digest(upstream_id)


def _others(job: Job) -> QuerySet[Job]:
    same_vendor = [id for id, each in PROVIDERS.items() if each.vendor == job.provider.vendor]
    return Job.objects.filter(provider_id__in=same_vendor).exclude(pk=job.pk)


def _digest(upstream_id: str) -> str:
    return hashlib.sha256(upstream_id.encode()).hexdigest()
