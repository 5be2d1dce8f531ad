"""Searching one's own briefs and reports."""

from collections.abc import Iterator
from uuid import UUID

from django.db.models import QuerySet

from accounts.models import User
from research.jobs import follow_ups
from research.models import Job, Kind, Report
from research.reports.plain import plain_text
from vault.indexes import PersonalIndexes

_indexes = PersonalIndexes(Job.objects.filter(erased_at=None))


def shelf(owner: User) -> QuerySet[Job]:
    return Job.objects.filter(owner=owner, erased_at=None).exclude(kind=Kind.REVIEW)


def search(owner: User, query: str, among: QuerySet[Job]) -> list[UUID]:
    def load(ids: list[UUID]) -> Iterator[tuple[UUID, str, str]]:
        jobs = list(Job.objects.filter(pk__in=ids))
        return ((job.pk, job.title, text) for job, text in zip(jobs, texts(jobs), strict=True))

    versions = dict(shelf(owner).values_list("pk", "state"))
    wanted = set(among.values_list("pk", flat=True))
    return [pk for pk in _indexes.search(owner.pk, query, versions, load) if pk in wanted]


def texts(jobs: list[Job]) -> list[str]:
    """Each job's report and brief, as plain text."""
    reports = {report.job_id: report for report in Report.objects.filter(job__in=jobs)}
    return [
        (f"{plain_text(reports[job.pk].content.text)}\n\n" if job.pk in reports else "")
        + follow_ups.brief_of(job)
        for job in jobs
    ]
