"""Turning an engine job's row into what the engine is asked to do."""

from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone

from filetext.pages import Page
from language.detection import name_of
from research.engine import assignment, phrases
from research.engine.assignment import Assignment, GaveUp
from research.engine.documents import Document
from research.engine.writing.composing import Finished
from research.jobs import filtering, follow_ups, prompts, storage
from research.jobs.languages import language_named
from research.models import Job, Kind, Order, Report, Snapshot
from research.providers import own
from research.reports import sections
from research.reports.content import MARKER
from research.reports.links import ADDRESS
from research.reports.plain import plain_text

BUDGETS = {
    own.QUICK.id: assignment.QUICK,
    own.STANDARD.id: assignment.STANDARD,
    own.MAX.id: assignment.MAX,
}
FRESH = timedelta(days=2)  # for which further research takes a saved page for the page itself
REVISE = """\
The report on this brief exists, and one part of it is to be rewritten. Its present text is given \
as "earlier": keep what still holds. The part: {heading}
What to change: {instruction}"""


def assignment_of(job: Job) -> Assignment:
    today = timezone.localdate(job.created_at, ZoneInfo(job.owner.time_zone))
    if job.kind == Kind.WATCH:  # no brief says what language its report is in
        code, name = language_named(job.reading_language)
        return Assignment(
            "", "", assignment.STANDARD, language=name, language_code=code, today=today
        )
    if not job.traits.has_brief:
        return Assignment("", "", assignment.STANDARD, today=today)
    if job.kind == Kind.SOURCE:  # an address in the sentence came from a model, and is not opened
        filters = filtering.with_avoided(job.order.filters, job.order.avoid)
        return Assignment(job.order.brief, job.order.brief, assignment.QUICK, filters, today=today)
    asked = replace(_from_the_brief(_first_try(job)), today=today)
    return _with_earlier_research(job, asked) if job.is_own_research and job.parent else asked


def to_revise(job: Job, asked: Assignment) -> tuple[Assignment, Finished, int]:
    """What is asked for the one section, the report that it is in, and its number there."""
    number, report = job.order.section, storage.report_of(job.parent) if job.parent else None
    if number is None or report is None:
        raise GaveUp("report_gone")
    content, instruction = report.content, job.order.brief
    heading = sections.of(content.text)[number].heading
    told = REVISE.format(heading=heading or "its opening", instruction=instruction)
    asked = replace(
        asked,
        topic=f"{heading}: {instruction}" if heading else instruction,
        brief=f"{job.order.first_brief}\n\n{told}",
        budget=assignment.ONE_SECTION,
        urls=_addresses(instruction),
        subject=asked.topic[:1000],
        earlier=MARKER.sub("", sections.words_of(content.text, number)),
        language=asked.language or name_of(phrases.language_code(asked)) or "",
        language_code=phrases.language_code(asked),
    )
    documents = {row.number: d for row in report.snapshots.all() if (d := row.document)}
    uncited = frozenset(each.text for each in report.claims if not each.is_checked)
    cells = tuple((c.text, q.text) for c in report.claims if " · " in c.text for q in c.quotes)
    return asked, Finished(content, (), documents, uncited, cells), number


def plan_before(job: Job) -> str:
    """The text of the plan that this job changes or carries out."""
    parent = _first_try(job).parent
    report = storage.report_of(parent) if parent and parent.kind == Kind.PLAN else None
    return report.content.text if report else ""


def _first_try(job: Job) -> Job:
    while job.order.goes_on and job.parent and not job.parent.erased_at:
        job = job.parent
    return job


def _with_earlier_research(job: Job, asked: Assignment) -> Assignment:
    """The pages and searches of the recent reports that it builds on, under the same filters."""
    earlier = [
        each
        for each in job.ancestors()
        if each.is_own_research
        and not each.erased_at
        and each.created_at > job.created_at - FRESH
        and (each.order.filters, each.order.avoid) == (job.order.filters, job.order.avoid)
    ]
    reports = Report.objects.filter(job__in=earlier).order_by("created_at")
    searched = (words for each in reports for words in each.content.searched)
    documents = (
        each
        for each in _documents(earlier)
        if each.retrieved_at > job.created_at - FRESH
        and not (each.is_attached and job.order.attachment_ids)
    )
    return replace(asked, documents=tuple(documents), searched=tuple(dict.fromkeys(searched)))


def _from_the_brief(job: Job) -> Assignment:
    first = (
        follow_ups.first_plan(job.parent) if job.parent and job.parent.kind == Kind.PLAN else job
    )
    order = _origin(job)
    lineage = [each for each in job.ancestors() if each.kind != Kind.PLAN and not each.erased_at]
    topic = (order.topic or order.brief).strip()
    brief = order.brief
    if job.kind == Kind.RESEARCH and first != job and job.order.brief != follow_ups.GO_AHEAD:
        brief += f"\n\n{job.order.brief}"
    origin = _origin(lineage[-1]) if lineage else order
    code, name = language_named(order.language or origin.language)
    budget = BUDGETS.get(job.provider_id, assignment.STANDARD)
    documents = _documents(lineage) if job.traits.reads_saved_pages else ()
    if order.library:
        brief += f" {prompts.PREFER_THE_NEWER}"
        pages = (Page(e.url, e.title, e.text, e.day) for e in order.library.excerpts)
        documents = tuple(
            Document(page, job.created_at, is_from_the_library=True) for page in pages
        )
    return Assignment(
        topic=topic,
        brief=brief,
        budget=assignment.QUICK if job.kind == Kind.QUESTION else budget,
        filters=filtering.with_avoided(order.filters, order.avoid),
        language=name,
        language_code=code,
        urls=tuple(dict.fromkeys([*order.urls, *_addresses(topic)]))[: filtering.MAX_URLS],
        subject=(origin.topic or origin.brief)[:1000] if lineage else "",
        earlier=prompts.earlier_turns(first) if job.kind in (Kind.QUESTION, Kind.RESEARCH) else "",
        documents=documents,
        is_private=job.is_private,
    )


def _addresses(text: str) -> tuple[str, ...]:
    typed = (url for url in ADDRESS.findall(text) if url.lower().startswith("http"))
    return tuple(dict.fromkeys(typed))[: filtering.MAX_URLS]


def _origin(job: Job) -> Order:
    return replace(job.order, brief=follow_ups.brief_of(job))


def _documents(lineage: list[Job]) -> tuple[Document, ...]:
    """The saved pages of these reports. Where we read no pages, the report itself stands in."""
    saved = Snapshot.objects.filter(report__job__in=lineage).order_by("created_at", "number")
    documents = {d.page.url or d.page.title: d for row in saved if (d := row.document)}
    for job in lineage:
        if not job.provider.runs_here and (report := storage.report_of(job)):
            text = plain_text(report.content.text).replace("\n", "\n\n")
            page = Page("", f"The report “{job.title}”", text, report.created_at.date())
            documents[str(job.pk)] = Document(page, report.created_at)
    return tuple(documents.values())
