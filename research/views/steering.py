"""The buttons that steer the engine's research, revise its report and try it again."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render, resolve_url
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from research.forms import BriefForm, SteeringForm
from research.jobs import follow_ups, steering
from research.views import pages
from research.views.buying import buy, priced_guard


@require_POST
def steer(request: SignedIn, job_id: UUID) -> HttpResponse:
    job, form = follow_ups.access_job(request.user, job_id), SteeringForm(request.POST)
    if form.is_valid():
        with form.attempt():
            said = form.cleaned_data
            if job.is_live or said["text"]:  # a late button has nothing to lose
                steering.steer(
                    job, said["text"], finish=said["finish"], leave_out=said["leave_out"]
                )
            page = resolve_url("mission", job.mission_id) if job.run_id else resolve_url(job)
            return redirect(f"{page}#steering")  # which keeps the keyboard's place
    job.refresh_from_db()
    return render(request, "research/job.html", pages.job_context(job) | {"refused": form})


@require_POST
@priced_guard(
    gettext_lazy("You asked for this"), gettext_lazy("Ask for it again"), by=["section", "text"]
)
def revise(request: SignedIn, job_id: UUID) -> HttpResponse:
    job, form = follow_ups.access_job(request.user, job_id), BriefForm(request.POST)
    if form.is_valid():
        with form.attempt():
            section, words = request.POST.get("section", ""), form.cleaned_data["text"]
            return redirect(buy(request, steering.revision(job, section, words)))
    return render(request, "research/job.html", pages.job_context(job) | {"refused": form})


@require_POST
@priced_guard(gettext_lazy("You tried this again"), gettext_lazy("Try it once more"), by=())
def try_again(request: SignedIn, job_id: UUID) -> HttpResponse:
    draft = steering.another_try(follow_ups.access_job(request.user, job_id))
    return redirect(buy(request, draft))
