"""Searching one's own briefs and reports."""

import re
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from uuid import UUID

from django.db.models import QuerySet

from accounts.models import User
from language.index.postings import count_words
from language.texts import Stored, Text, Texts
from research.jobs import follow_ups
from research.models import Job, Kind, Report
from research.reports.content import Content, Source
from research.reports.links import telling_domain
from research.reports.plain import plain_text
from vault.crypto import CannotDecrypt
from vault.indexes import PersonalIndexes

_HEADING = re.compile(r"^#{1,6} +(.+)$", re.MULTILINE)
_UNLISTED = (Kind.REVIEW, Kind.CHECK, Kind.SOURCE, Kind.WATCH)  # shown on other pages
_indexes = PersonalIndexes(Job.objects.filter(erased_at=None))


def shelf(owner: User) -> QuerySet[Job]:
    return Job.objects.filter(owner=owner, erased_at=None).exclude(kind__in=_UNLISTED)


def search(owner: User, query: str, among: QuerySet[Job]) -> list[UUID]:
    """Those that have all of the words."""
    wanted = set(among.values_list("pk", flat=True))
    with index_of(owner) as known:
        return [pk for pk in known.index.search(query, require_all=True) if pk in wanted]


def index_of(owner: User) -> AbstractContextManager[Texts[UUID]]:
    rows = shelf(owner).values_list("pk", "state", "report__is_embedded")
    return _indexes.current(owner.pk, {row[0]: row for row in rows}, _documents)


def searchable(job: Job, report: Report) -> Text:
    """The report as plain text, under its headings."""
    opening, *rest = _HEADING.split(report.content.text)
    sections = (
        f"## {plain_text(heading)}\n{plain_text(text)}"
        for heading, text in zip(rest[::2], rest[1::2], strict=True)
    )
    return Text(job.title, "\n\n".join([plain_text(opening), *sections]).strip(), report.vectors)


def embed(report: Report, until: float) -> bool:
    is_all = True
    if report.job.kind not in _UNLISTED:
        report.vectors, is_all = searchable(report.job, report).embed(until)
    row = Report.objects.filter(pk=report.pk)
    row.update(sealed_vectors=report.sealed_vectors, is_embedded=is_all)
    return is_all


def about(source: Source) -> str:
    return "\n".join(filter(None, [source.title, telling_domain(source), *source.quotes]))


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


def _documents(ids: list[UUID]) -> Iterator[Stored[UUID]]:
    stored = Report.objects.filter(job__in=ids).only(
        "owner", "job", "sealed_words", "sealed_vectors"
    )
    reports = {report.job_id: report for report in stored}
    uncounted = Report.objects.filter(
        job__in=[pk for pk, r in reports.items() if not r.sealed_words]
    )
    whole = {report.job_id: _words(report.content) for report in uncounted}
    for job in Job.objects.filter(pk__in=ids).defer("sealed_thoughts", "usage"):
        report, brief = reports.get(job.pk), follow_ups.brief_of(job)
        text = Text(
            job.title, f"{whole.get(job.pk, '')}\n\n{brief}", report.vectors if report else b""
        )
        yield (
            (job.pk, text, report.words.decode())
            if report and report.sealed_words
            else (job.pk, text)
        )
