"""A mission's own pages, and the buttons on them."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from missions import editing, losses, morning, routing
from missions.changes import comparing
from missions.changes.findings import Findings
from missions.forms.columns_form import ColumnsForm
from missions.models import Mission, Run
from missions.running import plans, runs, transactions
from missions.views import consent, tracking
from missions.views.frame import header
from missions.views.run import run_context
from plumbing import once
from plumbing.errors import NotFound
from plumbing.models import Submission
from research.jobs import follow_ups, prices
from research.models import Job, Kind, State
from research.views import pages
from research.views.buying import priced_guard
from vault.consents import NoConsent


def mission(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    run, skipped = morning.latest(mission)
    context: dict[str, Any] = (
        header(mission) | {"tab": "latest", "skipped": skipped} | tracking.offers(mission, run)
    )
    context |= run_context(run) if run else {}
    context |= consent.offer_to_read_everything(mission, context.get("reading"))
    return render(request, "missions/mission.html", context)


def run(request: SignedIn, run_id: UUID) -> HttpResponse:
    run = Run.access(request.user, run_id)
    return render(request, "missions/mission.html", header(run.mission) | run_context(run))


def timeline(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    newest_first = plans.with_standing(mission.runs.order_by("-created_at"))
    page = Paginator(newest_first, 30).get_page(request.GET.get("page"))
    jobs = defaultdict(list)
    of_page = Job.objects.filter(run_id__in=[run.pk for run in page]).order_by("created_at")
    for job in of_page.defer("sealed_order", "sealed_thoughts"):
        jobs[job.run_id].append(job)
    context = {
        "tab": "timeline",
        "page": page,
        "rows": [(run, jobs[run.pk], sum(job.cost for job in jobs[run.pk])) for run in page],
        "spent": routing.spent_this_month(mission),
    }
    return render(request, "missions/timeline.html", header(mission) | context)


def compare(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    chosen = {Run.access(request.user, run_id) for run_id in request.GET.getlist("run")[:3]}
    if any(run.mission_id != mission.pk for run in chosen):
        raise NotFound
    pair = sorted(chosen, key=lambda run: run.created_at)
    readings = [
        pages.reading(run.report_job, f"r{n}-") for n, run in enumerate(pair) if run.report_job
    ]
    if len(pair) != 2 or len(readings) != 2 or not (readings[0] and readings[1]):
        messages.error(request, _("Tick exactly two runs to compare them."))
        return redirect("timeline", mission.pk)
    are_digests = all(run.report_job and run.report_job.provider.scans_feeds for run in pair)
    between = mission.runs.filter(
        created_at__gt=pair[0].created_at, created_at__lte=pair[1].created_at
    )
    of_runs = list(filter(None, (run.findings for run in between.order_by("created_at"))))
    if any(run.report_job and run.report_job.kind == Kind.WATCH for run in pair):
        found = Findings(_("What the runs in between found."), (), (), ())
    elif are_digests:
        found = comparing.compare_digests(readings[0].content, readings[1].content)
    else:
        found = comparing.compare(readings[0].content, readings[1].content, of_runs)
    tracked = comparing.net_changes(of_runs)
    context = {"tab": "timeline", "readings": readings, "findings": replace(found, tracked=tracked)}
    return render(request, "missions/compare.html", header(mission) | context)


def _has_no_result(earlier: Submission) -> bool:
    """A run has the id of the submission that started it."""
    good = [Run.Status.RUNNING, Run.Status.COMPLETED]
    return not Run.objects.filter(pk=earlier.pk, status__in=good).exists()


def _is_harmless_to_repeat(earlier: Submission) -> bool:
    was_free = not Job.objects.filter(run_id=earlier.pk, price__gt=0).exists()
    is_over = Run.objects.filter(pk=earlier.pk, status=Run.Status.COMPLETED).exists()
    return (was_free and is_over) or _has_no_result(earlier)


_run_guard = partial(priced_guard, by=(), came_to_nothing=_has_no_result)


@require_POST
@_run_guard(
    gettext_lazy("You ran this mission"),
    gettext_lazy("Run it again"),
    came_to_nothing=_is_harmless_to_repeat,
)
def run_now(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    shown = prices.shown_in(request.POST)
    try:
        # If it is running already, another tab was faster.
        with suppress(runs.AlreadyRunning), transactions.step(mission.pk):
            once.make(request, Run, lambda id: runs.run_now(mission, at_most=shown, id=id))
    except NoConsent:
        messages.error(request, _("No run was started."))
        return redirect("consent", mission.pk)  # which gives the cause, and the form that mends it
    return redirect(mission)


@require_POST
@_run_guard(gettext_lazy("You had everything read"), gettext_lazy("Read it all again"))
def read_everything(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission, shown = Mission.access(request.user, mission_id), prices.shown_in(request.POST)
    form = ColumnsForm(request.POST)
    form.question = mission.brief.topic
    if not form.is_valid():
        return render(
            request,
            "missions/read_everything.html",
            header(mission) | {"form": form, "price": shown},
        )
    start = partial(editing.read_everything, mission, form.cleaned_data["columns"], at_most=shown)
    with transactions.step(mission.pk):
        once.make(request, Run, lambda id: start(id=id))
    return redirect(mission)


@require_POST
def set_state(request: SignedIn, mission_id: UUID, state: str) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    editing.set_state(mission, state, at_most=prices.shown_in(request.POST))
    return redirect(mission)


@require_POST
def restore(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    editing.restore(mission)
    return redirect(mission)


@require_POST
def duplicate(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    twin = once.make(request, Mission, lambda id: editing.duplicate(mission, id=id))
    return redirect("edit_mission", twin.pk)


def delete(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    if request.method != "POST":
        context = {
            "target": mission,
            "question": _("Delete this mission?"),
            "loss": losses.of_missions(mission),
        }
        return render(request, "missions/delete_mission.html", context)
    editing.delete(mission)
    messages.success(request, _("The mission and its reports are deleted."))
    return redirect("home")


def delete_report(request: SignedIn, job_id: UUID) -> HttpResponse:
    job = follow_ups.access_job(request.user, job_id)
    what, question, done = _words_for_deleting(job)
    if request.method != "POST":
        context = {"target": job, "what": what, "question": question, "loss": losses.of_job(job)}
        return render(request, "missions/delete_job.html", context)
    try:
        named = request.POST.get("named")
        editing.delete_report(job, named=None if named is None else named.split())
    except editing.MoreThanNamed as refusal:
        messages.error(request, str(refusal))
        return redirect("delete_report", job.pk)
    messages.success(request, done)
    return redirect("library")


def _words_for_deleting(job: Job) -> tuple[str, str, str]:
    """What it is, for the template to ask, then the page's question and the message after it."""
    if job.kind == Kind.QUESTION:
        return "question", _("Delete this question?"), _("The question is deleted.")
    if job.state != State.COMPLETED:
        return "job", _("Delete this job?"), _("The job is deleted.")
    others: dict[str, tuple[str, str, str]] = {
        Kind.PLAN: ("plan", _("Delete this plan?"), _("The plan is deleted.")),
        Kind.TEXT: ("text", _("Delete this text?"), _("The text is deleted.")),
        Kind.SOURCE: ("search", _("Delete this search?"), _("The search is deleted.")),
    }
    return others.get(job.kind, ("report", _("Delete this report?"), _("The report is deleted.")))
