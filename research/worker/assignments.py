"""Turning an engine job's row into what the engine is asked to do."""

from dataclasses import replace

from filetext.pages import Page
from research.engine import assignment
from research.engine.assignment import Assignment
from research.engine.documents import Document
from research.jobs import filtering, follow_ups, prompts, storage
from research.jobs.languages import language_named
from research.models import Job, Kind, Order, Snapshot
from research.providers import own
from research.reports.links import ADDRESS
from research.reports.plain import plain_text

BUDGETS = {
    own.QUICK.id: assignment.QUICK,
    own.STANDARD.id: assignment.STANDARD,
    own.MAX.id: assignment.MAX,
}


def assignment_of(job: Job) -> Assignment:
    if not job.traits.has_brief:
        return Assignment("", "", assignment.STANDARD)
    if job.kind == Kind.SOURCE:  # an address in the sentence came from a model, and is not opened
        filters = filtering.with_avoided(job.order.filters, job.order.avoid)
        return Assignment(job.order.brief, job.order.brief, assignment.QUICK, filters)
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
    typed = [url for url in ADDRESS.findall(topic) if url.lower().startswith("http")]
    language = order.language or origin.language
    code, name = language_named(language)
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
        urls=tuple(dict.fromkeys([*order.urls, *typed]))[: filtering.MAX_URLS],
        subject=(origin.topic or origin.brief)[:1000] if lineage else "",
        earlier=prompts.earlier_turns(first) if job.kind in (Kind.QUESTION, Kind.RESEARCH) else "",
        documents=documents,
        is_private=job.is_private,
    )


def plan_before(job: Job) -> str:
    """The text of the plan that this job changes or carries out."""
    report = storage.report_of(job.parent) if job.parent and job.parent.kind == Kind.PLAN else None
    return report.content.text if report else ""


def _origin(job: Job) -> Order:
    return replace(job.order, brief=follow_ups.brief_of(job))


def _documents(lineage: list[Job]) -> tuple[Document, ...]:
    """The saved pages of these reports. Where we read no pages, the report itself stands in."""
    saved = Snapshot.objects.filter(report__job__in=lineage).order_by("created_at", "number")
    documents = {each.page.url: each for row in saved if (each := row.document)}
    for job in lineage:
        if not job.provider.runs_here and (report := storage.report_of(job)):
            text = plain_text(report.content.text).replace("\n", "\n\n")
            page = Page("", f"The report “{job.title}”", text, report.created_at.date())
            documents[str(job.pk)] = Document(page, report.created_at)
    return tuple(documents.values())
