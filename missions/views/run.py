"""One run: its progress, what it found, and what the person does about that."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from accounts.middleware import SignedIn
from language.translation import grouped
from missions import routing
from missions.changes import next_steps
from missions.models import Run
from missions.running import runs
from missions.tracking import confirming
from plumbing.errors import Refusal
from research.jobs import follow_ups, prices
from research.models import Job, Kind, State
from research.views import pages
from vault import consents

MAX_FEEDBACK = 1000


def _stage(run: Run, jobs: list[Job]) -> str:
    """Changes whenever the page has more to show than the time."""
    return f"{run.status}.{run.jobs_handled}.{len(jobs)}.{pages.stage_of(jobs[-1]) if jobs else ''}"


def _job_to_show(jobs: list[Job]) -> Job | None:
    """A report as soon as there is one, even while later steps go on. Otherwise the last word."""
    jobs = [job for job in jobs if job.kind != Kind.REVIEW and not job.erased_at]
    jobs = [job for job in jobs if job.kind != Kind.WATCH] or jobs
    finished = [job for job in jobs if job.state == State.COMPLETED]
    if finished and (finished[-1].kind != Kind.PLAN or jobs[-1].kind == Kind.PLAN):
        return finished[-1]
    return jobs[-1] if jobs else None


def _price_after_the_research(run: Run) -> int:
    consent = consents.current(run.mission_id)
    try:
        steps = routing.steps(run.mission, consent.mode if consent else None)
    except Refusal:
        return 0
    return sum(step.price for step in steps if step.follows)


def run_context(run: Run) -> dict[str, Any]:
    jobs = run.jobs()
    is_waiting = run.waiting_plan_id and run.jobs_handled == len(jobs)
    job = run.waiting_plan if is_waiting else run.report_job or _job_to_show(jobs)
    own = [each for each in jobs if each.is_own_research and each.state == State.COMPLETED]
    if own and not run.is_live and job in (own[-1], None):
        job = follow_ups.newest_version(own[-1]) or job
    if not run.is_live and run.seen_at is None:
        Run.objects.filter(pk=run.pk).update(seen_at=timezone.now())
    return (pages.job_context(job) if job else {}) | {
        "run": run,
        "live": next((pages.progress(each, {}) for each in jobs[::-1] if each.is_live), None),
        "stage": _stage(run, jobs),
        "later_price": _price_after_the_research(run) if job and job.kind == Kind.PLAN else 0,
        "next_steps": next_steps.open_steps(run),
        "asked": [*confirming.still_open(run.mission, confirming.asked_by(run)).items()],
    }


def progress(request: SignedIn, run_id: UUID) -> HttpResponse:
    run = Run.access(request.user, run_id)
    jobs = run.jobs()
    job = next((each for each in reversed(jobs) if each.is_live), None)
    # The next tick would load the page a second time, just as the person begins to use it.
    is_between_steps = run.is_live and job is None and run.jobs_handled < len(jobs)
    if not is_between_steps and request.GET.get("stage") != _stage(run, jobs):
        return HttpResponseClientRefresh()
    if job is None:
        return HttpResponse(status=204)
    return render(request, "research/_progress_update.html", pages.progress(job, request.GET))


@require_POST
def cancel(request: SignedIn, run_id: UUID) -> HttpResponse:
    run = Run.access(request.user, run_id)
    runs.cancel(run)
    return redirect(run.mission)


@require_POST
def feedback(request: SignedIn, run_id: UUID) -> HttpResponse:
    run = Run.access(request.user, run_id)
    text = " ".join(request.POST.get("feedback", "").split())
    if len(text) > MAX_FEEDBACK:
        raise Refusal(
            _("Feedback may have up to %(count)s characters.") % {"count": grouped(MAX_FEEDBACK)}
        )
    run.feedback = text
    run.save(update_fields=["sealed_feedback"])
    messages.success(
        request, _("The next run will be told.") if text else _("No feedback is kept.")
    )
    return redirect(run)


@require_POST
def take_step(request: SignedIn, run_id: UUID, index: int) -> HttpResponse:
    run = Run.access(request.user, run_id)
    return redirect(next_steps.take_step(run, index, at_most=prices.shown_in(request.POST)))


@require_POST
def dismiss_step(request: SignedIn, run_id: UUID, index: int) -> HttpResponse:
    run = Run.access(request.user, run_id)
    next_steps.close_step(run, index)
    return redirect(run)
