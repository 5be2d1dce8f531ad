"""Searching one's own briefs and reports."""

import time
from collections.abc import Iterator
from contextlib import suppress
from uuid import UUID

from django.db.models import QuerySet

from accounts.models import User
from research.jobs import follow_ups
from research.models import Job, Kind, Report
from research.reports.plain import plain_text
from vault.crypto import CannotDecrypt
from vault.indexes import PersonalIndexes
from vault.search import Document, count_words

_UNLISTED = (Kind.REVIEW, Kind.CHECK, Kind.SOURCE, Kind.WATCH)  # shown on other pages
_indexes = PersonalIndexes(Job.objects.filter(erased_at=None))


def shelf(owner: User) -> QuerySet[Job]:
    return Job.objects.filter(owner=owner, erased_at=None).exclude(kind__in=_UNLISTED)


def search(owner: User, query: str, among: QuerySet[Job]) -> list[UUID]:
    versions = dict(shelf(owner).values_list("pk", "state"))
    wanted = set(among.values_list("pk", flat=True))
    return [pk for pk in _indexes.search(owner.pk, query, versions, _documents) if pk in wanted]


def texts(jobs: list[Job]) -> list[str]:
    """Each job's report and brief, as plain text."""
    reports = {report.job_id: report for report in Report.objects.filter(job__in=jobs)}
    return [
        (f"{plain_text(reports[job.pk].content.text)}\n\n" if job.pk in reports else "")
        + follow_ups.brief_of(job)
        for job in jobs
    ]


def store_words(seconds: float) -> None:
    """Store the words of reports that lack them, so that an index is quick to build."""
    ends, uncounted = time.monotonic() + seconds, Report.objects.filter(sealed_words=None)
    while time.monotonic() < ends and (reports := list(uncounted.order_by("-created_at")[:20])):
        for report in reports:
            report.sealed_words = b""
            with suppress(CannotDecrypt):  # its owner's account was deleted just now
                report.words = count_words(plain_text(report.content.text)).encode()
        Report.objects.bulk_update(reports, ["sealed_words"])


def _documents(ids: list[UUID]) -> Iterator[Document[UUID]]:
    reports = Report.objects.filter(job__in=ids).only("owner", "job", "sealed_words")
    counted = {report.job_id: report.words.decode() for report in reports}
    jobs = list(Job.objects.filter(pk__in=ids).defer("sealed_thoughts", "usage"))
    for job in jobs:
        if counted.get(job.pk):
            yield job.pk, job.title, follow_ups.brief_of(job), counted[job.pk]
    others = [job for job in jobs if not counted.get(job.pk)]
    yield from ((job.pk, job.title, text) for job, text in zip(others, texts(others), strict=True))
