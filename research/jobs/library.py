"""Searching one's own briefs and reports."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from uuid import UUID

from django.db.models import QuerySet

from accounts.models import User
from research.jobs import follow_ups
from research.models import Job, Kind, Report
from research.reports.content import Content, Source
from research.reports.links import telling_domain
from research.reports.plain import plain_text
from vault.crypto import CannotDecrypt
from vault.indexes import PersonalIndexes
from vault.search import Document, Index, count_words

_UNLISTED = (Kind.REVIEW, Kind.CHECK, Kind.SOURCE, Kind.WATCH)  # shown on other pages
_indexes = PersonalIndexes(Job.objects.filter(erased_at=None))


def shelf(owner: User) -> QuerySet[Job]:
    return Job.objects.filter(owner=owner, erased_at=None).exclude(kind__in=_UNLISTED)


def search(owner: User, query: str, among: QuerySet[Job]) -> list[UUID]:
    wanted = set(among.values_list("pk", flat=True))
    with index_of(owner) as index:
        return [pk for pk in index.search(query, require_all=True) if pk in wanted]


def index_of(owner: User, *, as_it_is: bool = False) -> AbstractContextManager[Index[UUID]]:
    """`as_it_is` skips the look for what has changed, for a search that has just made it."""
    versions = None if as_it_is else dict(shelf(owner).values_list("pk", "state"))
    return _indexes.current(owner.pk, versions, _documents)


def about(source: Source) -> str:
    return "\n".join(filter(None, [source.title, telling_domain(source), *source.quotes]))


def texts(jobs: list[Job]) -> list[str]:
    """Each job's report, sources and brief, as plain text."""
    reports = {report.job_id: report for report in Report.objects.filter(job__in=jobs)}
    return [
        (f"{_words(reports[job.pk].content)}\n\n" if job.pk in reports else "")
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
                report.words = count_words(_words(report.content)).encode()
        Report.objects.bulk_update(reports, ["sealed_words"])


def _words(content: Content) -> str:
    return "\n".join([plain_text(content.text), *map(about, content.sources)])


def _documents(ids: list[UUID]) -> Iterator[Document[UUID]]:
    reports = Report.objects.filter(job__in=ids).only("owner", "job", "sealed_words")
    counted = {report.job_id: report.words.decode() for report in reports}
    jobs = list(Job.objects.filter(pk__in=ids).defer("sealed_thoughts", "usage"))
    for job in jobs:
        if counted.get(job.pk):
            yield job.pk, job.title, follow_ups.brief_of(job), counted[job.pk]
    others = [job for job in jobs if not counted.get(job.pk)]
    yield from ((job.pk, job.title, text) for job, text in zip(others, texts(others), strict=True))
