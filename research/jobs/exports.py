"""A job's report as a file, and the notices that go wherever it is shown."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.db import connection
from django.http import HttpResponse
from django.utils import timezone, translation
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from language.detection import language_of
from plumbing.downloads import download
from plumbing.errors import Conflict, Refusal
from research.checks import appendix
from research.explanations import OUT_OF_DATE
from research.jobs import annotations, checking, filtering, storage
from research.jobs.languages import language_named
from research.models import Job, Kind, Report
from research.reports import export, links, wording
from research.reports.content import Chart, Content, joined
from research.reports.escaping import escape
from research.reports.overlay import Overlay
from research.reports.plain import plain_text

STYLESHEETS = ("tokens.css", "report.css")
SIMULATED = gettext_noop(
    "This report is simulated. Nothing was researched, and none of it is a finding."
)
CUT_SHORT = gettext_noop("This report was cut short. The provider stopped before it had finished.")
NO_SOURCES = gettext_noop("This report cites no sources, so there is nothing to check it against.")
CONVERTED = ("docx", "pdf")
LONGEST_WAIT_SECONDS = 120

_converters = threading.Semaphore(2)  # in each process


class Busy(Refusal):
    status = 503
    code = "busy"


def notices(job: Job, report: Report, content: Content) -> tuple[str, ...]:
    should_cite = job.kind == Kind.RESEARCH and not job.provider.scans_feeds
    applies = {
        _(SIMULATED): job.is_simulated,
        _(CUT_SHORT): report.cut_short,
        _(OUT_OF_DATE): job.is_outdated_plan,
        _(NO_SOURCES): storage.lacks_sources(job, content),
    }
    caveat = filtering.caveat(job.provider, job.order.filters) if should_cite else ""
    found = [content.setback, *filter(applies.get, applies), *content.notices, caveat]
    return tuple(filter(None, found))


def charts(report: Report) -> tuple[Chart, ...]:
    return tuple(Chart(chart.mime, chart.data) for chart in report.charts.all())


def as_document(
    job: Job, *, with_evidence: bool = False, clean: bool = False, answers: Sequence[Job] = ()
) -> export.Document:
    """`with_evidence` adds each cited sentence's verdict and quote. The `answers` follow it.

    A `clean` text has the reader's corrections made, and so is no longer in its provider's name.
    """
    if (report := storage.report_of(job)) is None:
        raise Conflict(_("This job has no report to export."))
    content, checked = checking.with_evidence(job, report)
    day = timezone.localdate(report.created_at)
    language = language_of(plain_text(content.text[:8000]))
    language = language or language_named(job.order.language)[0]
    if with_evidence:
        if checked is None:
            raise Conflict(_("This report has not been checked, so it has no verdicts to export."))
        evidence = appendix.as_markdown(checked.claims, wording.of(language))
        content = replace(content, text=f"{content.text.rstrip()}\n\n{evidence}\n")
    for each in answers:
        if answer := storage.report_of(each):
            asked = escape(" ".join(each.order.brief.split()))
            content, __ = joined(content, answer.content, f"---\n\n## {asked}")
    made = tuple(mark for __, mark in annotations.corrections([job]))
    with translation.override(language or translation.get_language()):
        byline = f"{job.byline} · {wording.of(language).day(day)}"
        warnings = (*notices(job, report, content), links.caveat(content.sources))
    return export.Document(
        title=job.title,
        content=replace(content, trail="") if clean else content,
        charts=charts(report),
        byline="" if clean else byline,
        language=language,
        overlay=Overlay(made, checked.known if checked else (), is_a_file=True, is_clean=clean),
        day=day,
        notices=tuple(filter(None, warnings)),
    )


def as_file(job: Job, format: str, **options: Any) -> export.Exported:
    """It takes the options of `as_document`."""
    document = as_document(job, **options)
    styles = (Path(str(finders.find(name))).read_text("utf-8") for name in STYLESHEETS)
    with _turn() if format in CONVERTED else nullcontext():
        return export.export(
            document, format, stylesheet="\n".join(styles), font_dirs=settings.EXPORT_FONT_DIRS
        )


@contextmanager
def _turn() -> Iterator[None]:
    """A converter takes a core and much memory. Whoever waits for one holds no connection."""
    if not connection.in_atomic_block:
        connection.close()
    if not _converters.acquire(timeout=LONGEST_WAIT_SECONDS):
        raise Busy(_("Many reports are being converted. Try again in a minute, or export as HTML."))
    try:
        yield
    finally:
        _converters.release()


def file_name(job: Job) -> str:
    return slugify(job.title, allow_unicode=True)[:60] or "report"


def as_download(job: Job, format: str, **options: Any) -> HttpResponse:
    file = as_file(job, format, **options)
    return download(file_name(job) + file.suffix, file.mime, file.data)
