"""The saved copy of a page that a report cites."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from accounts.errors import NotFound
from accounts.middleware import SignedIn
from research.jobs import follow_ups
from research.models import Snapshot
from research.reports import references


def snapshot(request: SignedIn, job_id: UUID, number: int) -> HttpResponse:
    job = follow_ups.access_job(request.user, job_id)
    saved = Snapshot.objects.filter(report__job=job, number=number).select_related("report").first()
    if saved is None or (document := saved.document) is None:
        raise NotFound
    source = saved.report.content.sources[number - 1]
    context = {
        "job": job,
        "source": source,
        "details": references.details(source),
        "is_cut": document.page.is_cut,
        "quote_count": len(source.quotes),
        "pieces": _pieces(document.page.text, source.quotes),
    }
    return render(request, "research/snapshot.html", context)


def _pieces(text: str, quotes: Sequence[str]) -> Iterator[tuple[str, int]]:
    """The text in parts, each with the number of the quote that it is, or with 0."""
    done = 0
    for number, quote in enumerate(quotes, 1):
        if (start := text.find(quote, done)) >= 0:
            yield text[done:start], 0
            yield quote, number
            done = start + len(quote)
    yield text[done:], 0
