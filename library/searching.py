"""One search over reports, their sources, tracked values and notes. It sends nothing anywhere."""

from collections.abc import Sequence
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from language import ranking
from language.ranking import Query
from library import reports, values
from library.hits import ASIDE, Hit, Origin, Scope
from research.jobs import library
from research.models import Job, Kind
from vault import browsing, consents, disclosure, places, records
from vault.models import Record

MAX_QUERY = 1000
ON_A_PAGE = 12  # reports, each of which is cut into passages
MOST_HITS = 20
FINDINGS = (Kind.RESEARCH, Kind.NOTES, Kind.TEXT)


def page_of(scope: Scope, query: str, number: object = 1) -> "tuple[list[Hit], Page[UUID] | None]":
    """A few words give every job that has them all, page by page. A question gives its best."""
    if not (asked := ranking.queries_in(query)):
        return [], None
    among = reports.on_the_shelf(scope)
    ids = library.search(scope.owner, query, among) if Query(query).is_keywords else []
    if not ids:
        return best(scope, query), None
    page = Paginator(ids, ON_A_PAGE).get_page(str(number))
    hits = reports.in_jobs(list(page), asked, every=True)
    others = _beside_reports(scope, among, asked) if page.number == 1 else []
    return _in_order([*hits, *_good(others, hits)]), page


def best(scope: Scope, query: str) -> list[Hit]:
    """Plans and earlier answers are left out, since they repeat a question and add no finding."""
    if not (asked := ranking.queries_in(query)):
        return []
    among = reports.on_the_shelf(scope).filter(kind__in=FINDINGS)
    ids = reports.likeliest(scope, among, asked, ON_A_PAGE)
    hits = [*reports.in_jobs(ids, asked, every=False), *_beside_reports(scope, among, asked)]
    return _in_order(_good(hits, hits))[:MOST_HITS]


def _beside_reports(scope: Scope, among: QuerySet[Job], asked: Sequence[Query]) -> list[Hit]:
    hits = reports.in_saved_pages(scope, among, asked)
    if not scope.is_of_jobs:
        hits += values.search(scope, asked)
    if scope.with_notes and not scope.is_of_jobs:
        hits += _in_notes(scope, asked)
    return list({hit.passage: hit for hit in reversed(hits)}.values())


def _in_notes(scope: Scope, asked: Sequence[Query]) -> list[Hit]:
    rows, wanted = Record.objects.filter(owner=scope.owner), None
    if scope.mission_id:
        consent = consents.current(scope.mission_id)
        if not (consent and consent.is_live):
            return []
        rows = consents.shared_records(consent)
    if scope.mission_id or scope.since or scope.until:
        days = rows.only("date", "updated_at")
        wanted = {record.pk for record in days if scope.covers(disclosure.day_of(record))}
    hits = []
    for match in browsing.find(scope.owner, asked, lambda pk: wanted is None or pk in wanted):
        record, text, span = match.key, records.read(match.key), match.passages[0].span
        page = places.page_at(text.body, span[0])
        hits.append(
            Hit(
                Origin.NOTE,
                text.title or _("Untitled"),
                match.passages[0].words_in(text.body),
                record.get_absolute_url() + places.link_to(text.body, [span]),
                disclosure.day_of(record),
                match.score - ASIDE,
                _("Page %(number)s") % {"number": page} if page else "",
                is_private=True,
                record_id=record.pk,
            )
        )
    return hits


def _good(hits: list[Hit], beside: list[Hit]) -> list[Hit]:
    top = max((hit.score for hit in beside), default=0)
    return [hit for hit in hits if hit.score >= top - ranking.MARGIN]


def _in_order(hits: list[Hit]) -> list[Hit]:
    """Of those that fit about as well, the newest comes first."""
    return sorted(
        hits, key=lambda hit: (round(hit.score / ranking.AS_GOOD), hit.moment), reverse=True
    )
