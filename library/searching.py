"""One search over reports, their sources, tracked values and notes. It sends nothing anywhere."""

from collections.abc import Sequence
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet

from library import reports, values
from library.hits import Hit, Scope, Shelf, words_at
from research.jobs import library
from research.models import Job, Kind
from vault import browsing, disclosure, places, records
from vault.models import Record
from vault.search import passages, questions
from vault.search.passages import FLOOR, Text
from vault.search.questions import Question

MAX_QUERY = 1000
ON_A_PAGE = 12  # reports, each of which is cut into passages
MOST_HITS = 20
NOTES_WEIGHED = 12
FINDINGS = (Kind.RESEARCH, Kind.NOTES, Kind.TEXT)


def page_of(scope: Scope, query: str, number: object = 1) -> "tuple[list[Hit], Page[UUID] | None]":
    """A few words give every job that has them all, page by page. A question gives its best."""
    if not (asked := questions.in_brief(query)):
        return [], None
    among = reports.on_the_shelf(scope)
    ids = [] if questions.is_a_question(query) else library.search(scope.owner, query, among)
    if not ids:
        return best(scope, query), None
    page = Paginator(ids, ON_A_PAGE).get_page(str(number))
    hits = reports.in_jobs(scope, ids[page.start_index() - 1 : page.end_index()], asked, all=True)
    others = _beside_reports(scope, among, asked) if page.number == 1 else []
    return _in_order([*hits, *_good(others, hits)]), page


def best(scope: Scope, query: str) -> list[Hit]:
    """Plans and earlier answers are left out, since they repeat a question and add no finding."""
    if not (asked := questions.in_brief(query)):
        return []
    among = reports.on_the_shelf(scope).filter(kind__in=FINDINGS)
    ids = reports.likeliest(scope, among, asked, ON_A_PAGE)
    hits = [*reports.in_jobs(scope, ids, asked, all=False), *_beside_reports(scope, among, asked)]
    return _in_order(_good(hits, hits))[:MOST_HITS]


def _beside_reports(scope: Scope, among: QuerySet[Job], asked: Sequence[Question]) -> list[Hit]:
    hits = reports.in_saved_pages(scope, among, asked)
    if not scope.is_of_jobs:
        hits += values.search(scope, asked)
    if scope.with_notes and not (scope.is_of_jobs or scope.mission_id):
        hits += _in_notes(scope, asked)
    return list({hit.passage: hit for hit in reversed(hits)}.values())


def _in_notes(scope: Scope, asked: Sequence[Question]) -> list[Hit]:
    with browsing.index_of(scope.owner) as index:
        most = None if scope.since or scope.until else NOTES_WEIGHED
        ranked = [index.candidates(each, most) for each in asked]
        words = [index.words(each) for each in asked]
    if most is None:
        days = Record.objects.filter(owner=scope.owner).only("date", "updated_at")
        dated = {record.pk for record in days if scope.covers(disclosure.day_of(record))}
        ranked = [[pk for pk in ids if pk in dated][:NOTES_WEIGHED] for ids in ranked]
    found = Record.objects.in_bulk({pk for ids in ranked for pk in ids})
    texts = {pk: Text(**vars(records.read(record))) for pk, record in found.items()}
    rankings = [passages.relevant(texts, q, known) for q, known in zip(asked, words, strict=True)]
    hits = []
    for match in passages.in_turns(rankings):
        record, text, span = found[match.key], texts[match.key], match.spans[0]
        page = places.page_at(text.body, span[0])
        hits.append(
            Hit(
                Shelf.NOTE,
                text.title or "Untitled",
                words_at(text.body, span),
                record.get_absolute_url() + places.link_to(text.body, [span]),
                disclosure.day_of(record),
                reports.ASIDE * match.score,
                f"Page {page}" * bool(page),
                is_private=True,
            )
        )
    return hits


def _good(hits: list[Hit], beside: list[Hit]) -> list[Hit]:
    top = max((hit.score for hit in beside), default=0)
    return [hit for hit in hits if hit.score >= FLOOR * top]


def _in_order(hits: list[Hit]) -> list[Hit]:
    """Of those that fit about as well, the newest comes first."""
    return sorted(hits, key=lambda hit: (round(hit.score * 5), hit.moment), reverse=True)
