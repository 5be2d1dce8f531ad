"""Storing what a provider produced, and erasing it again."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from plumbing.errors import NotFound
from plumbing.models import only_row
from research.checks.claims import Claim
from research.engine.documents import Document
from research.engine.steps import StepKind
from research.models import RESEARCH_KINDS, Chart, Job, Kind, Order, Reply, Report, Snapshot
from research.providers.contract import Outcome
from research.reports.content import Content, Source, cited_numbers, joined
from research.reports.plain import plain_text
from vault import memory


def report_of(job: Job) -> Report | None:
    return only_row(Report.objects.filter(job=job))


def require_report(job: Job) -> Report:
    if report := report_of(job):
        return report
    raise NotFound


def lacks_sources(job: Job, content: Content) -> bool:
    """A digest may have no item, and a pass over notes or an answer needs no source of its own."""
    return job.kind == Kind.RESEARCH and not job.provider.scans_feeds and not content.sources


def store(job: Job, outcome: Outcome, *, cut_short: bool = False) -> None:
    """Call with the job locked, in the transaction that ends it."""
    store_usage(job, outcome)
    if job.erased_at:
        return
    if outcome.thoughts:
        job.thoughts = outcome.thoughts
    if outcome.raw:
        if not job.is_live:  # only a job that is being recovered has an earlier one
            Reply.objects.filter(job=job).delete()
        reply = Reply(owner_id=job.owner_id, job=job)
        reply.body = outcome.raw
        reply.save(force_insert=True)
    if outcome.content is None:
        return
    if not job.is_live:
        Report.objects.filter(job=job).delete()
    report = Report(owner_id=job.owner_id, job=job, cut_short=cut_short)
    report.content = _with_appendix(job, _with_inherited_sources(job, outcome.content))
    report.search_suggestions = outcome.search_suggestions
    report.save(force_insert=True)
    for number, image in enumerate(outcome.charts, start=1):
        chart = Chart(owner_id=job.owner_id, report=report, number=number, mime=image.mime)
        chart.data = image.data
        chart.save(force_insert=True)
    heading = outcome.content.text.lstrip().partition("\n")[0]
    if heading.startswith("# ") and job.kind in RESEARCH_KINDS:
        job.title = plain_text(heading[:400]).strip()[:200] or job.title


def store_usage(job: Job, outcome: Outcome) -> None:
    if outcome.usage:
        job.usage = _figures(outcome.usage)
        job.input_tokens = outcome.meter.input_tokens
        job.output_tokens = outcome.meter.output_tokens
        job.searches = outcome.meter.searches
        job.cached_tokens = outcome.meter.cached_tokens
        job.microdollars = outcome.meter.microdollars


def store_evidence(job: Job, documents: Mapping[int, Document], claims: tuple[Claim, ...]) -> None:
    """A snapshot for each source's number. A note is not copied, so deleting it deletes it."""
    report = Report.objects.only("pk", "owner").get(job=job)
    report.claims = claims
    report.save(update_fields=["sealed_claims"])
    for number, document in documents.items():
        if (document.page.url or document.is_attached) and not document.record_id:
            snapshot = Snapshot(owner_id=job.owner_id, report=report, number=number)
            page = replace(document.page, links=(), contents=(), view=None)
            snapshot.document = replace(document, page=page)
            snapshot.save(force_insert=True)


def close_steps(job: Job) -> None:
    """An engine job's steps become its usage. A try whose answer was lost counts too."""
    tries: Counter[str] = Counter()
    steps = job.steps.values_list("kind", "tries", "input_tokens", "output_tokens")
    for kind, count, input_tokens, output_tokens in steps:
        tries[kind] += count
        job.input_tokens += input_tokens * count
        job.output_tokens += output_tokens
    job.searches = tries[StepKind.SEARCH]
    job.usage = {
        "searches": job.searches,
        "pages": tries[StepKind.READ],
        "model_calls": tries[StepKind.MODEL],
        "input_tokens": job.input_tokens,
        "output_tokens": job.output_tokens,
        "total_tokens": job.input_tokens + job.output_tokens,
    }
    job.steps.only("pk").delete()


def wipe(job: Job) -> None:
    Report.objects.filter(job=job).delete()
    Reply.objects.filter(job=job).delete()
    job.annotations.all().delete()
    job.attachments.only("pk").delete()
    job.title = job.error_detail = job.stream_cursor = job.former_brief = ""
    job.order = Order()
    job.thoughts = ()
    memory.note_deletion(job.owner_id)


def _with_inherited_sources(job: Job, content: Content) -> Content:
    """A model that was shown a report cites by that report's numbers."""
    wanted = set(cited_numbers(content.text)) - {source.number for source in content.sources}
    sources, ancestor = list(content.sources), job.parent
    for each in job.order.library.excerpts if job.order.library else ():
        if each.number in wanted:
            wanted.remove(each.number)
            quotes = (each.text,) if each.text else ()
            sources.append(
                Source(each.number, each.url, each.title, each.day, job.created_at, quotes=quotes)
            )
    while wanted and ancestor:
        report = report_of(ancestor)
        found = [s for s in report.content.sources if s.number in wanted] if report else []
        sources += found
        wanted -= {source.number for source in found}
        ancestor = ancestor.parent if ancestor.kind == Kind.QUESTION else None
    return replace(content, sources=tuple(sorted(sources, key=lambda source: source.number)))


def _with_appendix(job: Job, content: Content) -> Content:
    """Its sources are numbered after the vendor's."""
    if (more := job.order.appendix) is None:
        return content
    whole, shift = joined(content, more, "---")
    sightings, nearest = (
        tuple(replace(each, source=each.source and each.source + shift) for each in seen)
        for seen in (more.tracked.sightings, more.tracked.nearest)
    )
    return replace(
        whole,
        notices=(*content.notices, *more.notices),
        trail=more.trail,
        own_lines=more.own_lines,
        tracked=replace(more.tracked, sightings=sightings, nearest=nearest),
    )


def _figures(usage: object) -> object:
    """Usage is stored unencrypted, so only its numbers and short labels are kept."""
    if isinstance(usage, dict):
        return {key: _figures(value) for key, value in usage.items() if key.isidentifier()}
    if isinstance(usage, list):
        return [_figures(value) for value in usage]
    if isinstance(usage, str):
        return usage if usage.isidentifier() and len(usage) <= 30 else None
    return usage
