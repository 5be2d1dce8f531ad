"""Which records stand behind a job's text, and so whether that text may leave again.

A job's receipts are its provenance. They name the records that it read and, since text that is
sent again goes on a receipt too, the records behind every earlier report that it was shown.
"""

from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from research.models import Job, State
from vault import audit, consents
from vault.models import Consent, Receipt


class Withdrawn(consents.NoConsent):
    code = "note_withdrawn"

    def __init__(self) -> None:
        super().__init__(
            "This builds on a report that drew on a note which is no longer shared, so none of "
            "it may be sent again. Run the mission for a new report without that note."
        )


def may_leave(job: Job, consent: Consent | None) -> bool:
    """Whether its brief and report may be shown to a job under this consent, or under none."""
    return not job.is_private or _covers(consent, records_behind([job]))


def require_may_send(job: Job) -> None:
    """Raises `Withdrawn` unless all the earlier text that the job repeats may still leave."""
    if (earlier := repeated_by(job)) and not _covers(job.consent, records_behind(earlier)):
        raise Withdrawn


def record_repeats(job: Job, text: str, *, sent: bool = True) -> UUID | None:
    """Put the `text` that carries earlier private reports on a receipt, before it leaves."""
    if not (earlier := repeated_by(job)):
        return None
    record_ids = records_behind(earlier)
    if job.consent is None or record_ids is None or not _covers(job.consent, record_ids):
        raise Withdrawn
    return audit.record_repeat(
        job.consent,
        job_id=job.pk,
        text=text,
        record_ids=record_ids,
        report_ids=list({each.pk for each in (*earlier, *job.ancestors())}),
        outcome=audit.Outcome.SENT if sent else audit.Outcome.QUOTED,
    )


def repeated_by(job: Job) -> list[Job]:
    """The private jobs whose text is in this job's brief, or in the turns that lead to it."""
    if not job.is_private:
        return []
    drawn_on = job.order.draws_on
    if drawn_on is None:
        return list(_private_until(job).filter(state=State.COMPLETED).exclude(pk=job.pk))
    jobs = Job.objects.filter(pk__in=drawn_on).in_bulk()
    jobs |= {each.pk: each for each in job.ancestors() if not each.erased_at}
    return [each for each in jobs.values() if each.is_private]


def records_behind(jobs: Iterable[Job]) -> set[UUID] | None:
    """None if receipts are missing, as they are once an operator's retention has removed them."""
    origins = {job.pk: job for job in jobs}
    for job in list(origins.values()):
        if job.order.draws_on is None:
            origins |= _private_until(job).in_bulk()
    receipts = Receipt.objects.filter(job_id__in=origins)
    recorded = set(receipts.values_list("job_id", flat=True))
    kept_since = timezone.now() - timedelta(days=settings.KEEP_RECEIPTS_DAYS)
    for job in origins.values():
        has_none = job.reads_notes and job.state == State.COMPLETED and job.pk not in recorded
        if has_none or (settings.KEEP_RECEIPTS_DAYS and job.created_at < kept_since):
            return None
    return audit.records_used(receipts)


def _private_until(job: Job) -> QuerySet[Job]:
    """A job that does not say what it was shown may have seen any of these."""
    private = Job.objects.filter(mission_id=job.mission_id, consent__isnull=False)
    return private.filter(created_at__lte=job.created_at)


def _covers(consent: Consent | None, record_ids: set[UUID] | None) -> bool:
    return consent is not None and record_ids is not None and consents.covers(consent, record_ids)
