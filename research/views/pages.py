"""What a page shows about a job. A mission's page uses this too."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.models import Site
from language.detection import language_of
from plumbing.errors import Refusal
from research.checks import claims
from research.checks.claims import Verdict
from research.engine.steps import StepKind
from research.jobs import (
    annotations,
    catalogue,
    checking,
    exports,
    follow_ups,
    intake,
    steering,
    storage,
)
from research.jobs.checking import Checked
from research.models import Job, Kind, ProviderSettings, Report, Snapshot, State
from research.reports import links, remarks, sections, statements
from research.reports.content import Content
from research.reports.marks import Mark, MarkKind
from research.reports.overlay import Overlay
from research.reports.plain import plain_text
from research.reports.render import Rendered
from research.views.rendering import rendered
from vault import audit

LONG_WAIT = timedelta(seconds=10)
AWAITED: dict[str, str] = {
    StepKind.MODEL: gettext_noop("the model"),
    StepKind.SEARCH: gettext_noop("the search"),
    StepKind.READ: gettext_noop("a page"),
}
REDIRECTED = gettext_noop(
    "Google's terms do not let a program follow its links, so those pages cannot be "
    "checked. Select a sentence and choose “Look for a source” instead."
)


@dataclass(frozen=True)
class Reading:
    job: Job
    prefix: str
    content: Content
    rendered: Rendered
    notices: tuple[str, ...]
    has_search_suggestions: bool
    tally: audit.Tally | None
    trail_html: str = ""
    checked: Checked | None = None
    marks: tuple[Mark, ...] = ()
    path: str = ""

    @property
    def verdicts(self) -> dict[Verdict, int]:
        return claims.tally(self.rendered.found.claims)

    @cached_property
    def moves(self) -> list[checking.Move]:
        if not (self.checked and self.checked.earlier):
            return []
        said = statements.of_content(self.content, self.marks)
        return checking.moves(said, self.checked.earlier[-1].claims, self.checked.claims)

    @cached_property
    def language(self) -> str:
        """Of the text, which need not be the page's. Empty if it is not known."""
        return language_of(self.content.text[:2000]) or ""

    @property
    def is_corrected(self) -> bool:
        return any(mark.kind == MarkKind.CORRECTION for mark in self.marks)

    @property
    def link_caveat(self) -> str:
        return links.caveat(self.content.sources)


def reading(job: Job, prefix: str = "") -> Reading | None:
    if (report := storage.report_of(job)) is None:
        return None
    content, checked = checking.with_evidence(job, report)
    marks = annotations.marks_of(job)
    is_prose = job.traits.is_prose and not job.provider.scans_feeds
    path = job.get_absolute_url()
    is_trackable = is_prose and not (job.is_private or job.order.table)
    trail = content.trail
    numbers = range(1, len(content.chart_positions) + 1)
    return Reading(
        job=job,
        prefix=prefix,
        content=content,
        rendered=rendered(
            job.owner_id,
            content,
            tuple(f"{path}charts/{n}" for n in numbers),
            prefix,
            saved_copies(job, report, checked),
            Overlay(
                marks,
                checked.known if checked else (),
                f"{path}sentences/" if is_prose else "",
                f"{path}tables/" if is_trackable else "",
            ),
        ),
        notices=exports.notices(job, report, content),
        has_search_suggestions=bool(report.sealed_search_suggestions),
        tally=audit.tally(job.pk) if job.reads_notes else None,
        trail_html=trail and rendered(job.owner_id, Content(trail), (), f"{prefix}trail-").html,
        checked=checked,
        marks=marks,
        path=path,
    )


def snapshots(job: Job, report: Report, checked: Checked | None) -> QuerySet[Snapshot]:
    """Those that the report was written from and those of each check, oldest first."""
    holders = {report} if job.provider.runs_here else set()
    holders |= {*checked.reports} if checked else set()
    return Snapshot.objects.filter(report__in=holders).order_by("created_at")


def saved_copies(job: Job, report: Report, checked: Checked | None) -> tuple[tuple[int, str], ...]:
    """The path of each source's last one."""
    rows = snapshots(job, report, checked).values_list("number", "report__job")
    return tuple({n: reverse("snapshot", args=[job_id, n]) for n, job_id in rows}.items())


def check_offer(job: Job, content: Content) -> dict[str, Any]:
    """Whether the page offers a check, and what it says in its place."""
    cause, is_redirected = checking.why_not(job, content), links.caveat(content.sources)
    is_possible = not cause and checking.can_open_any(content)
    remark = _(REDIRECTED) if is_redirected and not cause else ""
    if job.is_private and not job.provider.runs_here:
        remark = cause
    return {"is_possible": is_possible, "remark": remark, "price": checking.price()}


def job_context(job: Job) -> dict[str, Any]:
    """Showing a job that has ended marks it as read, with the answers under it."""
    shown = reading(job)
    context = progress(job, {}) | {"reading": shown}
    context["brief"] = job.order.text or follow_ups.brief_of(job)
    context["stage"] = stage_of(job)
    if job.is_own_research and not job.is_live:
        context |= _reworking(job, shown)
    seen = [job]
    if job.kind == Kind.PLAN and job.state == State.COMPLETED:
        context["plan"] = _plan(job)
    elif shown:
        later = [each for each in follow_ups.descendants(job) if each.traits.is_in_thread]
        answers = [each for each in later if each.traits.is_about_parent]
        context["thread"] = [
            (each, reading(each, f"a{n}-") if each in answers else None)
            for n, each in enumerate(later)
        ]
        context["has_answers"] = any(
            e.kind == Kind.QUESTION and e.state == State.COMPLETED for e in later
        )
        context["newer"] = follow_ups.newest_version(job)
        context["follow_up"] = _follow_up_prices(job)
        context["check"] = check_offer(job, shown.content)
        context["last_check"] = last_check = checking.last_try(job)
        context["check_waits_because"] = _waits_because(last_check) if last_check else ""
        seen += answers
    mark_read([each.pk for each in seen if each.read_at is None and not each.is_live])
    return context


def mark_read(job_ids: list[UUID]) -> None:
    if job_ids:
        Job.objects.filter(pk__in=job_ids, read_at=None).update(read_at=timezone.now())


def progress(job: Job, asked: Mapping[str, Any]) -> dict[str, Any]:
    """`asked["seen"]` is the number of thoughts that the page has already."""
    thoughts, seen = job.thoughts, str(asked.get("seen", ""))
    return {
        "job": job,
        "thoughts": [
            _thought(each) for each in thoughts[int(seen[:9]) if seen.isdecimal() else 0 :]
        ],
        "thought_count": len(thoughts),
        "waits_because": _waits_because(job),
        "wait": long_wait(job),
        "standing": steering.standing_of(job),
        "questions": steering.questions_of(job),
    }


def stage_of(job: Job) -> str:
    """A page is loaded anew when this changes, since it then needs other buttons."""
    return f"{job.state}-asking" if steering.questions_of(job) else job.state


def long_wait(job: Job) -> tuple[str, datetime] | None:
    """What an engine job has been waiting for, and since when."""
    if not (job.provider.runs_here and job.state == State.RUNNING):
        return None
    open_steps = job.steps.filter(kind__in=AWAITED, sealed_result=b"").order_by("created_at")
    slow = open_steps.filter(created_at__lt=timezone.now() - LONG_WAIT)
    step = slow.values_list("kind", "created_at").first()
    return step and (_(AWAITED[step[0]]), step[1])


def _reworking(job: Job, shown: Reading | None) -> dict[str, Any]:
    context = {
        "may_try_again": steering.may_try_again(job),
        "rework_price": catalogue.price(job.provider),
    }
    if shown is None:
        return context
    text, number = shown.content.text, job.order.section
    gaps = {each.not_found for each in remarks.BY_LANGUAGE.values()}
    parts = [
        (n, each.heading)
        for n, each in enumerate(sections.of(text))
        if text[each.start : each.end].strip() and each.heading not in gaps
    ]
    old = storage.report_of(job.parent) if job.parent and number is not None else None
    changes = old and sections.differences(old.content.text, text)
    return context | {"sections": parts, "changes": changes}


def _thought(text: str) -> tuple[str, str]:
    """Its heading, if it opens with one, and the rest."""
    first, __, rest = text.partition("\n")
    return (
        (plain_text(first), plain_text(rest)) if first.startswith("**") else ("", plain_text(text))
    )


def _waits_because(job: Job) -> str:
    is_queued = job.state == State.QUEUED
    if not (is_queued or (job.is_live and job.provider.runs_here)):
        return ""
    site = Site.get()
    if site.paused or (job.is_deep and not site.deep_research_on):
        if is_queued:
            return _("An operator has paused new research. This starts when that is lifted.")
        return _("An operator has paused research. This goes on when that is lifted.")
    if not is_queued:
        return ""
    if ProviderSettings.of(job.provider).is_paused or job.error_code:
        return _("The provider is busy or cannot be reached. Nothing is bought until it answers.")
    if job.provider.runs_here:
        return _("It starts as soon as a worker is free.")
    return _("It starts as soon as a worker and a place at the provider are free.")


def _plan(plan: Job) -> dict[str, Any]:
    steps = [step for step in follow_ups.next_steps(plan) if not step.erased_at]
    return {
        "approval": follow_ups.approval_of(plan),
        "newer": follow_ups.newer_version(plan),
        "failed": steps[-1] if steps and steps[-1].explanation else None,
        "refine_price": catalogue.price(plan.provider, plan.task),
        "approve_price": catalogue.price(plan.provider),
    }


def _follow_up_prices(job: Job) -> dict[str, Any]:
    prices: dict[str, Any] = {}
    for name, draft in (("question", follow_ups.question), ("further", follow_ups.further)):
        try:
            prices[name] = intake.quote(job.owner, draft(job, ""))
        except Refusal as refusal:
            prices["problem"] = str(refusal)
    return prices
