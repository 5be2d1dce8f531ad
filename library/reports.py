"""Passages of a person's reports, their briefs and their sources."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from language import texts
from language.ranking import Query
from language.texts import Found, Stored, Text
from library.hits import ASIDE, Hit, Origin, Scope
from research.jobs import follow_ups, library
from research.models import Job, Report, Snapshot
from research.reports import links
from research.reports.render import section_id
from vault.indexes import PersonalIndexes

SAVED_PAGES = 300  # the newest, which are searched whole. Of older ones, the quotes are.
SAVED_CHARACTERS = 100_000
PAGES_WEIGHED = 8
EMBEDDED_ASIDE = 3  # passages for each query, of the texts that keep no vectors

_saved = PersonalIndexes(Snapshot.objects.all())


def on_the_shelf(scope: Scope) -> QuerySet[Job]:
    return scope.jobs(library.shelf(scope.owner))


def likeliest(scope: Scope, among: QuerySet[Job], asked: Sequence[Query], most: int) -> list[UUID]:
    share, is_wanted = (
        max(most // len(asked), 4),
        set(among.values_list("pk", flat=True)).__contains__,
    )
    with library.index_of(scope.owner) as known:
        return list(dict.fromkeys(pk for q in asked for pk in known.likeliest(q, share, is_wanted)))


def in_jobs(ids: Sequence[UUID], asked: Sequence[Query], *, every: bool) -> list[Hit]:
    """The best passage of each job. With `every`, also of those that seem beside the point."""
    jobs = Job.objects.defer("sealed_thoughts").in_bulk(ids)
    stored = Report.objects.filter(job__in=ids).only(
        "owner", "job", "sealed_content", "sealed_vectors"
    )
    reports = {report.job_id: report for report in stored}
    hits: dict[UUID, Hit] = {}
    # A brief repeats any question about its report, so it counts only where nothing else does.
    for origin in (Origin.REPORT, Origin.SOURCE, Origin.BRIEF):
        waiting = (pk for pk in ids if pk in jobs and pk not in hits)
        searched = {
            pk: text for pk in waiting if (text := _text(jobs[pk], reports.get(pk), origin)).body
        }
        embed = texts.EMBEDDED_ON_THE_SPOT if origin == Origin.REPORT else 0
        for found in texts.find(asked, searched, every=every, embed=embed):
            pk = found.key
            hits[pk] = _hit(jobs[pk], reports.get(pk), origin, found, searched[pk].body)
    return list(hits.values())


def in_saved_pages(scope: Scope, among: QuerySet[Job], asked: Sequence[Query]) -> list[Hit]:
    newest = Snapshot.objects.filter(owner=scope.owner).order_by("-created_at")[:SAVED_PAGES]
    job_of = dict(newest.values_list("pk", "report__job"))
    jobs = among.defer("sealed_thoughts", "sealed_order").in_bulk(set(job_of.values()))
    if not jobs:
        return []
    with _saved.current(scope.owner.pk, dict.fromkeys(job_of), _saved_pages) as known:
        ids = [
            pk
            for q in asked
            for pk in known.likeliest(q, PAGES_WEIGHED, lambda pk: job_of[pk] in jobs)
        ]
    pages = {pk: text for pk, text, *__ in _saved_pages(ids)}
    numbers = dict(Snapshot.objects.filter(pk__in=ids).values_list("pk", "number"))
    hits = []
    for match in texts.find(asked, pages, embed=EMBEDDED_ASIDE):
        job, text, (start, end) = jobs[job_of[match.key]], pages[match.key], match.passages[0].span
        path = reverse("snapshot", args=[job.pk, numbers[match.key]])
        hits.append(
            Hit(
                Origin.SOURCE,
                text.title,
                text.body[start:end],
                f"{path}?from={start}&to={end}#place",
                timezone.localdate(job.created_at),
                match.score - ASIDE,
                _("Saved for “%(title)s”") % {"title": job.title},
                job,
                job.mission_id,
                job.is_private,
            )
        )
    return hits


def _saved_pages(ids: list[UUID]) -> Iterator[Stored[UUID]]:
    for row in Snapshot.objects.filter(pk__in=ids).order_by("-created_at").iterator(20):
        if document := row.document:
            yield row.pk, Text(document.page.title, document.page.text[:SAVED_CHARACTERS])


def _text(job: Job, report: Report | None, origin: Origin) -> Text:
    if origin == Origin.BRIEF:
        return Text(job.title, follow_ups.brief_of(job))
    if report and origin == Origin.REPORT:
        return library.searchable(job, report)
    sources = report.content.sources if report else ()
    return Text("", "\n\n".join(f"## {each.number}\n{library.about(each)}" for each in sources))


def _hit(job: Job, report: Report | None, origin: Origin, match: Found[UUID], body: str) -> Hit:
    heading, best = match.passages[0].heading, sorted(match.passages[:2], key=lambda p: p.start)
    anchor, place = "", _("Its brief") if origin == Origin.BRIEF else ""
    if origin == Origin.SOURCE:
        anchor, place = f"#source-{heading}", _("Source %(number)s") % {"number": heading}
    elif origin == Origin.REPORT and heading not in ("", job.title):
        anchor, place = f"#{section_id(heading)}", heading
    is_googles = job.is_grounded or bool(report and links.caveat(report.content.sources))
    return Hit(
        origin,
        job.title,
        "\n…\n".join(each.words_in(body) for each in best),
        job.get_absolute_url() + anchor,
        timezone.localdate(job.created_at),
        match.score - (0 if origin == Origin.REPORT else ASIDE),
        place,
        job,
        job.mission_id,
        job.is_private,
        is_googles,
    )
