"""The saved copy of a page that a report cites."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from accounts.middleware import SignedIn
from filetext.scans import to_show
from plumbing.errors import NotFound
from research.jobs import follow_ups
from research.models import Kind, Snapshot
from research.reports import references


def snapshot(request: SignedIn, job_id: UUID, number: int) -> HttpResponse:
    """With `from` and `to`, only the characters between them are marked."""
    job = follow_ups.access_job(request.user, job_id)
    saved = Snapshot.objects.filter(report__job=job, number=number).select_related("report").first()
    if saved is None or (document := saved.document) is None:
        raise NotFound
    source = next(each for each in saved.report.content.sources if each.number == number)
    text, ends = document.page.text, [request.GET.get(name, "")[:9] for name in ("from", "to")]
    if all(end.isascii() and end.isdecimal() for end in ends):
        start, end = sorted(map(int, ends))
        pieces = [(text[:start], ""), (text[start:end], "place"), (text[end:], "")]
    else:
        pieces = list(_pieces(text, source.quotes))
    context = {
        "job": job.parent if job.kind == Kind.CHECK else job,
        "source": source,
        "details": references.details(source),
        "is_cut": document.page.is_cut,
        "is_a_teaser": document.page.is_a_teaser,
        "first_mark": next((id for _, id in pieces if id), ""),
        "pieces": pieces,
        "unread_pages": document.page.scanned_pages,
        "scans": document.page.scans,
        "shown": to_show(
            document.page.scans, [text for text, id in pieces if id], request.GET.get("scan", "")
        ),
    }
    return render(request, "research/snapshot.html", context)


def _pieces(text: str, quotes: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The text in parts, each with an id if it is a quote."""
    done = 0
    for number, quote in enumerate(quotes, 1):
        if (start := text.find(quote, done)) >= 0:
            yield text[done:start], ""
            yield quote, f"quote-{number}"
            done = start + len(quote)
    yield text[done:], ""
