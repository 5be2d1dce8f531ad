"""Passages of a person's reports, their briefs and their sources."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from uuid import UUID

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from library.hits import Hit, Scope, Shelf, heading_above, words_at
from research.jobs import follow_ups, library
from research.models import Job, Report, Snapshot
from research.reports import links
from research.reports.content import Content
from research.reports.plain import plain_text
from research.reports.render import section_id
from vault.indexes import PersonalIndexes
from vault.search import Document, passages
from vault.search.passages import Match, Text
from vault.search.questions import Question

SAVED_PAGES = 300  # the newest, which are searched whole. Of older ones, the quotes are.
SAVED_CHARACTERS = 100_000
PAGES_WEIGHED = 8
ASIDE = 0.9  # of a score, for what is not a report's own text

_HEADING = re.compile(r"^#{1,6} +(.+)$", re.MULTILINE)
_saved = PersonalIndexes(Snapshot.objects.all())


def on_the_shelf(scope: Scope) -> QuerySet[Job]:
    return scope.jobs(library.shelf(scope.owner))


def likeliest(
    scope: Scope, among: QuerySet[Job], asked: Sequence[Question], most: int
) -> list[UUID]:
    with library.index_of(scope.owner) as index:
        rankings = [index.candidates(each) for each in asked]
    share = max(most // len(asked), 4)
    return list(dict.fromkeys(pk for ids in rankings for pk in islice(_among(ids, among), share)))


def _among(ids: list[UUID], jobs: QuerySet[Job]) -> Iterator[UUID]:
    for start in range(0, len(ids), 100):
        wanted = set(jobs.filter(pk__in=ids[start : start + 100]).values_list("pk", flat=True))
        yield from (pk for pk in ids[start : start + 100] if pk in wanted)


def in_jobs(
    scope: Scope, ids: Sequence[UUID], asked: Sequence[Question], *, all: bool
) -> list[Hit]:
    """The best passage of each job. With `all`, also of those that seem beside the point."""
    jobs = Job.objects.defer("sealed_thoughts").in_bulk(ids)
    reports = Report.objects.filter(job__in=ids).only("owner", "job", "sealed_content")
    contents = {report.job_id: report.content for report in reports}
    with library.index_of(scope.owner, as_it_is=True) as index:
        words = [index.words(each) for each in asked]
    hits: dict[UUID, Hit] = {}
    waiting = [pk for pk in ids if pk in jobs]
    # A brief repeats any question about its report, so it counts only where nothing else does.
    for shelf in (Shelf.REPORT, Shelf.SOURCE, Shelf.BRIEF):
        texts = {
            pk: Text(jobs[pk].title, _body(jobs[pk], contents.get(pk), shelf)) for pk in waiting
        }
        pairs = zip(asked, words, strict=True)
        rankings = [passages.relevant(texts, question, known, all=all) for question, known in pairs]
        for match in passages.in_turns(rankings):
            pk, body = match.key, texts[match.key].body
            if match.is_in_the_text or (body and pk not in hits):
                hits[pk] = _hit(jobs[pk], contents.get(pk), shelf, match, body)
            if match.is_in_the_text:
                waiting.remove(pk)
    return list(hits.values())


def in_saved_pages(scope: Scope, among: QuerySet[Job], asked: Sequence[Question]) -> list[Hit]:
    newest = Snapshot.objects.filter(owner=scope.owner).order_by("-created_at")[:SAVED_PAGES]
    job_of = dict(newest.values_list("pk", "report__job"))
    jobs = among.defer("sealed_thoughts", "sealed_order").in_bulk(set(job_of.values()))
    if not jobs:
        return []
    with _saved.current(scope.owner.pk, dict.fromkeys(job_of), _saved_pages) as index:
        ranked = ([pk for pk in index.candidates(q) if job_of[pk] in jobs] for q in asked)
        ids = [pk for each in ranked for pk in each[:PAGES_WEIGHED]]
        words = [index.words(each) for each in asked]
    texts = {pk: Text(title, body) for pk, title, body, *_ in _saved_pages(ids)}
    numbers = dict(Snapshot.objects.filter(pk__in=ids).values_list("pk", "number"))
    rankings = [passages.relevant(texts, q, known) for q, known in zip(asked, words, strict=True)]
    hits = []
    for match in passages.in_turns(rankings):
        job, text, (start, end) = jobs[job_of[match.key]], texts[match.key], match.spans[0]
        path = reverse("snapshot", args=[job.pk, numbers[match.key]])
        hits.append(
            Hit(
                Shelf.SOURCE,
                text.title,
                words_at(text.body, (start, end)),
                f"{path}?from={start}&to={end}#place",
                timezone.localdate(job.created_at),
                ASIDE * match.score,
                f"Saved for “{job.title}”",
                job,
                job.mission_id,
                job.is_private,
            )
        )
    return hits


def _saved_pages(ids: list[UUID]) -> Iterator[Document[UUID]]:
    for row in Snapshot.objects.filter(pk__in=ids).order_by("-created_at").iterator(20):
        if document := row.document:
            yield row.pk, document.page.title, document.page.text[:SAVED_CHARACTERS]


def _body(job: Job, content: Content | None, shelf: Shelf) -> str:
    if shelf == Shelf.BRIEF:
        return follow_ups.brief_of(job)
    if content is None:
        return ""
    if shelf == Shelf.SOURCE:
        return "\n\n".join(f"## {each.number}\n{library.about(each)}" for each in content.sources)
    opening, *rest = _HEADING.split(content.text)
    sections = (
        f"## {plain_text(heading)}\n{plain_text(text)}"
        for heading, text in zip(rest[::2], rest[1::2], strict=True)
    )
    return "\n\n".join([plain_text(opening), *sections]).strip()


def _hit(job: Job, content: Content | None, shelf: Shelf, match: Match[UUID], body: str) -> Hit:
    heading = heading_above(body, match.spans[0])
    anchor, place = "", {Shelf.BRIEF: "Its brief", Shelf.SOURCE: f"Source {heading}"}.get(shelf, "")
    if shelf == Shelf.SOURCE:
        anchor = f"#source-{heading}"
    elif shelf == Shelf.REPORT and heading not in ("", job.title):
        anchor, place = f"#{section_id(heading)}", heading
    is_googles = job.is_grounded or bool(content and links.caveat(content.sources))
    return Hit(
        shelf,
        job.title,
        "\n…\n".join(words_at(body, span) for span in sorted(match.spans[:2])),
        job.get_absolute_url() + anchor,
        timezone.localdate(job.created_at),
        match.score * (1 if shelf == Shelf.REPORT else ASIDE),
        place,
        job,
        job.mission_id,
        job.is_private,
        is_googles,
    )
