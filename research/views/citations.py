"""The panel beside a report: one sentence, its verdict, and the sources behind it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from uuid import UUID
from xml.etree.ElementTree import Element

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from accounts.middleware import SignedIn
from plumbing.errors import NotFound
from research.checks import highlights, limits
from research.checks.claims import Claim, Quote
from research.jobs import annotations, checking, follow_ups, storage
from research.models import Snapshot
from research.reports import links, marks, references, statements
from research.reports.content import Content, Source
from research.reports.marks import Mark
from research.reports.overlay import claims_for
from research.reports.statements import Statement
from research.reports.tree import parse
from research.views import pages

OTHER_QUOTES = 3


@dataclass(frozen=True)
class Shown:
    """A quote, in pieces that say what to mark."""

    header: str
    pieces: list[tuple[str, str]]
    saved_at: str = ""


@dataclass(frozen=True)
class FirstCopy:
    read_at: datetime
    path: str
    quote: Quote | None


@dataclass(frozen=True)
class Card:
    source: Source
    name: str
    site: str
    details: str
    live_url: str
    is_note: bool
    why_unopened: str
    quotes: list[Shown]
    saved_at: str
    sentences: list[tuple[int, str]]
    first_copy: FirstCopy | None = None


def sentence(request: SignedIn, job_id: UUID, number: int) -> HttpResponse:
    return _show(request, job_id, lambda panel: panel.of_sentence(number))


def citation(request: SignedIn, job_id: UUID, place: int, number: int) -> HttpResponse:
    return _show(request, job_id, lambda panel: panel.of_citation(place, number))


def _show(
    request: SignedIn, job_id: UUID, about: Callable[["Panel"], dict[str, Any]]
) -> HttpResponse:
    job = follow_ups.access_job(request.user, job_id)
    report = storage.require_report(job)
    content, checked = checking.with_evidence(job, report)
    claims, saved = checked.known if checked else (), pages.saved_copies(job, report, checked)
    made = annotations.marks_of(job)
    panel = Panel(parse(content).body, content, claims, job.get_absolute_url(), saved, made)
    context = about(panel)
    context |= {"job": job, "check": pages.check_offer(job, content)}
    if checked and checked.earlier:
        copies = pages.snapshots(job, report, checked).select_related("report")
        context["cards"] = [
            _with_first_copy(card, context["statement"], copies.filter(number=card.source.number))
            for card in context["cards"]
        ]
    template = "research/_sentence.html" if request.htmx else "research/sentence.html"
    return render(request, template, context)


def _with_first_copy(card: Card, statement: Statement, copies: QuerySet[Snapshot]) -> Card:
    """Where the page has changed since, with the words that it had for this sentence."""
    first, last = copies.first(), copies.last()
    then, now = first and first.document, last and last.document
    if not (first and then and now) or then.page.text == now.page.text:
        return card
    original = replace(statement, text=statement.original or statement.text, original="")
    (claim,) = claims_for([original], first.report.claims)
    quotes = (q for q in (claim.quotes if claim else ()) if q.source == card.source.number)
    path = reverse("snapshot", args=[first.report.job_id, first.number])
    return replace(card, first_copy=FirstCopy(then.retrieved_at, path, next(quotes, None)))


class Panel:
    """It knows no job, so it shows a link's visitor only what it was given."""

    def __init__(
        self,
        body: Element,
        content: Content,
        claims: tuple[Claim, ...],
        path: str,
        saved: tuple[tuple[int, str], ...] = (),
        made: tuple[Mark, ...] = (),
    ) -> None:
        self.body, self.content = body, content
        self.path, self.saved = path, dict(saved)
        self.said = statements.in_tree(body, content, made)
        self.claims = dict(zip(self.said, claims_for(self.said, claims), strict=True))

    def of_sentence(self, number: int) -> dict[str, Any]:
        if number >= len(self.said):
            raise NotFound
        return self.context(self.said[number])

    def of_citation(self, place: int, number: int) -> dict[str, Any]:
        """Source `number`, in the report's marker at `place`, counted from 0."""
        markers = [(each, numbers) for each in self.said for numbers in each.citations]
        if place >= len(markers) or number not in markers[place][1]:
            raise NotFound
        return self.context(markers[place][0], first=number)

    def context(self, statement: Statement, first: int = 0) -> dict[str, Any]:
        claim, words = self.claims[statement], statement.original or statement.text
        first = first or (claim.source if claim else 0)
        by_number = {source.number: source for source in self.content.sources}
        in_order = sorted(statement.sources, key=lambda number: number != first)
        before = marks.letters(self.body)[: statement.start][-marks.CONTEXT :]
        return {
            "statement": statement,
            "claim": claim,
            "cards": [self._card(by_number[number], statement, claim) for number in in_order],
            "words": words.replace(" · ", " ") if statement.is_row else words,
            "before": before,
            "path": self.path,
        }

    def _card(self, source: Source, statement: Statement, claim: Claim | None) -> Card:
        said, saved_at = statement.text, self.saved.get(source.number, "")
        conflict = claim.conflict if claim else ""

        def shown(quote: Quote) -> Shown:
            place = f"{saved_at}?from={quote.start}&to={quote.start + len(quote.text)}#place"
            pieces = list(highlights.pieces(quote.text, said, conflict))
            return Shown(quote.header, pieces, saved_at and place)

        own = [
            shown(each) for each in (claim.quotes if claim else ()) if each.source == source.number
        ]
        others = (Shown("", list(highlights.pieces(t, said))) for t in source.quotes[:OTHER_QUOTES])
        is_note = links.is_note_url((source.url or "").removeprefix(settings.PUBLIC_URL))
        return Card(
            source=source,
            name=links.name_of(source),
            site=links.domain_of(source),
            details=str(source.published or "") if is_note else references.details(source),
            live_url=(source.url or "") if is_note or links.is_web_url(source.url) else "",
            is_note=is_note,
            why_unopened="" if is_note or source.retrieved_at else limits.why_not_opened(source),
            quotes=own if claim else list(others),
            saved_at=saved_at,
            sentences=[
                (n, each.text)
                for n, each in enumerate(self.said)
                if source.number in each.sources and each is not statement
            ],
        )
