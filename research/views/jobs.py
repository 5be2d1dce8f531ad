"""A job's page, what it embeds, and its buttons."""

from uuid import UUID

from csp.decorators import csp
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from accounts.middleware import SignedIn
from credits import charts
from plumbing.errors import NotFound
from research.forms import BriefForm
from research.jobs import exports, follow_ups, lifecycle, prices, storage
from research.jobs.follow_ups import Seen
from research.models import Chart, Job, Kind
from research.reports import evidence
from research.views import pages
from research.views.buying import buy, intent_of, priced_guard

SUGGESTIONS_HEAD = (
    '<!doctype html><html lang="en"><title>Search suggestions</title><base target="_blank">'
    '<meta name="color-scheme" content="light dark">'
)
SUGGESTIONS_POLICY = {
    "default-src": ["'none'"],
    "style-src": ["'unsafe-inline'"],
    "frame-ancestors": ["'self'"],
    "form-action": ["'none'"],
    "sandbox": ["allow-popups", "allow-popups-to-escape-sandbox"],
}


def job(request: SignedIn, job_id: UUID) -> HttpResponse:
    job = follow_ups.access_job(request.user, job_id)
    if job.kind == Kind.CHECK and job.parent and not job.parent.erased_at:
        return redirect(job.parent)
    return render(request, "research/job.html", pages.job_context(job))


def progress(request: SignedIn, job_id: UUID) -> HttpResponse:
    job = follow_ups.access_job(request.user, job_id)
    stage = pages.stage_of(job)
    if not job.is_live or request.GET.get("stage", stage) != stage:
        return HttpResponseClientRefresh()
    if "quiet" in request.GET:  # a page that only waits for this job
        return render(request, "research/_wait.html", {"wait": pages.long_wait(job)})
    return render(request, "research/_progress_update.html", pages.progress(job, request.GET))


def chart(request: SignedIn, job_id: UUID, number: int) -> HttpResponse:
    chart = Chart.objects.filter(owner=request.user, report__job=job_id, number=number).first()
    if chart is None:
        raise NotFound
    return HttpResponse(chart.data, chart.mime)


@csp(SUGGESTIONS_POLICY)  # type: ignore[arg-type]
@xframe_options_sameorigin
def search_suggestions(request: SignedIn, job_id: UUID) -> HttpResponse:
    """Google's own HTML, which its terms ask us to show unchanged. The sandbox contains it."""
    report = storage.require_report(follow_ups.access_job(request.user, job_id))
    return HttpResponse(SUGGESTIONS_HEAD + "".join(report.search_suggestions))


def check_evidence(request: SignedIn, job_id: UUID) -> HttpResponse:
    job = follow_ups.access_job(request.user, job_id)
    found = evidence.examine(storage.require_report(job).content, job.order.avoid)
    context = {"job": job, "evidence": found, "domains": charts.bars(found.domains)}
    return render(
        request, "research/_evidence.html" if request.htmx else "research/evidence.html", context
    )


def export(request: SignedIn, job_id: UUID, format: str) -> HttpResponse:
    job = follow_ups.access_job(request.user, job_id)
    asked = request.GET
    answers = follow_ups.answers_about(job) if "follow-ups" in asked else []
    return exports.as_download(
        job, format, with_evidence="evidence" in asked, clean="clean" in asked, answers=answers
    )


@require_POST
def cancel(request: SignedIn, job_id: UUID) -> HttpResponse:
    job = follow_ups.access_job(request.user, job_id)
    job = lifecycle.cancel_job(job, by=Job.Canceller.OWNER)
    if "thread" in request.POST and (report := follow_ups.subject_of(job)) != job:
        return redirect(job if report.erased_at else f"{report.get_absolute_url()}#turn-{job.pk}")
    return _show(job)


@require_POST
def approve(request: SignedIn, job_id: UUID) -> HttpResponse:
    plan = follow_ups.access_job(request.user, job_id)
    return _show(follow_ups.approve(plan, seen=_seen(request)))


@require_POST
def discard(request: SignedIn, job_id: UUID) -> HttpResponse:
    plan = follow_ups.access_job(request.user, job_id)
    follow_ups.discard(plan)
    return _show(plan)


@require_POST
@priced_guard(gettext_lazy("You sent these words"), gettext_lazy("Send them again"), by=["text"])
def follow_up(request: SignedIn, job_id: UUID, action: str) -> HttpResponse:
    job, form = follow_ups.access_job(request.user, job_id), BriefForm(request.POST)
    if form.is_valid():
        text = form.cleaned_data["text"]
        with form.attempt():
            if action == "refine":
                return _show(follow_ups.refine(job, text, intent_of(request), seen=_seen(request)))
            draft = (follow_ups.question if action == "ask" else follow_ups.further)(job, text)
            return redirect(f"{job.get_absolute_url()}#turn-{buy(request, draft).pk}")
    return render(request, "research/job.html", pages.job_context(job) | {"refused": form})


def _seen(request: SignedIn) -> Seen:
    return Seen(prices.shown_in(request.POST), as_newest=True)


def _show(job: Job) -> HttpResponse:
    return redirect("mission", job.mission_id) if job.run_id else redirect(job)
