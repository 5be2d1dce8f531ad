"""Which records stand behind a job's text, and so whether that text may leave again.

A job's receipts are its provenance. They name the records that it read and, since text that is
sent again goes on a receipt too, the records behind every earlier report that it was shown.
"""

from collections.abc import Container, Iterable
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from research.models import Job, State
from vault import audit, consents
from vault.models import Consent, Receipt
from vault.withdrawal import Reads


class Withdrawn(consents.NoConsent):
    code = "note_withdrawn"

    def __init__(self) -> None:
        super().__init__(
            _(
                "This builds on a report that drew on a note which is no longer shared, or on "
                "words that you have since taken out of it, so none of it may be sent again. "
                "Run the mission for a new report."
            )
        )


def withdrawn(terms: Consent) -> set[UUID]:
    """The private jobs of the consent's mission whose text may not leave on its terms."""
    jobs = Job.objects.filter(consent__mission_id=terms.mission_id).order_by("created_at")
    if not jobs:
        return set()
    reads, taken_back = Reads(terms), set[UUID]()
    receipts = Receipt.objects.filter(mission_id=terms.mission_id)
    recorded = set(receipts.values_list("job_id", flat=True))
    untraceable = {job.pk for job in jobs if _has_lost_receipts(job, recorded)}
    public = Job.objects.filter(mission_id=terms.mission_id, consent=None)
    traceable = {job.pk for job in jobs} - untraceable | set(public.values_list("pk", flat=True))
    for job in jobs:
        sources = {*job.order.draws_on, *reads.repeated_by(job.pk), job.parent_id}
        if sources & taken_back or reads.any_taken_back(job.pk, traceable):
            taken_back.add(job.pk)
    return taken_back | untraceable


def may_leave(job: Job, consent: Consent | None) -> bool:
    """Whether its brief and report may be shown to a job under this consent, or under none."""
    return not job.is_private or _may_all_leave([job], consent)


def require_may_send(job: Job) -> None:
    """Raises `Withdrawn` unless all the earlier text that the job repeats may still leave."""
    if (earlier := repeated_by(job)) and not _may_all_leave(earlier, job.consent):
        raise Withdrawn


def record_repeats(job: Job, text: str, *, sent: bool = True) -> UUID | None:
    """Put the `text` that carries earlier private reports on a receipt, before it leaves."""
    if not (earlier := repeated_by(job)):
        return None
    if job.consent is None or not _may_all_leave(earlier, job.consent):
        raise Withdrawn
    return audit.record_repeat(
        job.consent,
        job_id=job.pk,
        text=text,
        record_ids=records_behind(earlier),
        report_ids=list({each.pk for each in (*earlier, *job.ancestors())}),
        outcome=audit.Outcome.SENT if sent else audit.Outcome.QUOTED,
    )


def repeated_by(job: Job) -> list[Job]:
    """The private jobs whose text is in this job's brief, or in the turns that lead to it."""
    if not job.is_private:
        return []
    jobs = Job.objects.filter(pk__in=job.order.draws_on).in_bulk()
    jobs |= {each.pk: each for each in job.ancestors() if not each.erased_at}
    return [each for each in jobs.values() if each.is_private]


def records_behind(jobs: Iterable[Job]) -> set[UUID]:
    origins = {pk for job in jobs for pk in (job.pk, *job.order.draws_on)}
    return audit.records_used(Receipt.objects.filter(job_id__in=origins))


def _has_lost_receipts(job: Job, recorded: Container[UUID | None]) -> bool:
    """An operator's retention removes them."""
    days = settings.KEEP_RECEIPTS_DAYS
    if days and job.created_at < timezone.now() - timedelta(days=days):
        return True
    return bool(job.reads_notes) and job.state == State.COMPLETED and job.pk not in recorded


def _may_all_leave(jobs: list[Job], consent: Consent | None) -> bool:
    if consent is None or any(job.mission_id != consent.mission_id for job in jobs):
        return False
    return withdrawn(consent).isdisjoint(job.pk for job in jobs)
