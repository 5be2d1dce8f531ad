"""Which records stand behind a job's text, and so whether that text may leave again.

A job's receipts are its provenance. They name the records that it read and, since text that is
sent again goes on a receipt too, the records behind every earlier report that it was shown.
"""

from uuid import UUID

from research.models import Job
from vault import audit, consents
from vault.models import Consent, Receipt


def records_behind(job: Job) -> set[UUID]:
    receipts = Receipt.objects.filter(job_id=job.pk)
    if job.is_private and job.order.draws_on is None:
        # It may have been shown anything that its mission had read by then.
        receipts = Receipt.objects.filter(
            mission_id=job.mission_id, created_at__lte=job.finished_at or job.created_at
        )
    return audit.records_used(receipts)


def may_leave(job: Job, consent: Consent | None) -> bool:
    """Whether its brief and report may be shown to a job under this consent, or under none."""
    if not job.is_private:
        return True
    return consent is not None and consents.covers(consent, records_behind(job))
