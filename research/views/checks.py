"""The buttons that start a check, and the page on which any text can be checked."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from plumbing.errors import Refusal
from plumbing.forms import bound
from plumbing.repeats import A_WHILE
from research import engine_settings
from research.forms import TextForm
from research.jobs import annotations, checking, follow_ups, prices
from research.jobs.intake import Draft
from research.models import Job
from research.reports.marks import MarkKind
from research.views.buying import intent_of, priced_guard


@priced_guard(
    gettext_lazy("You had this text checked"), gettext_lazy("Check it again"), by=["text", "file"]
)
def check_a_text(request: SignedIn) -> HttpResponse:
    again = request.GET.get("again")
    text = follow_ups.access_job(request.user, again).order.text if again else ""
    form = TextForm(*bound(request), initial={"text": text})
    if form.is_valid():
        with form.attempt():
            return redirect(_start(request, form.draft))
    context = {"form": form, "price": checking.price(), "has_model": engine_settings.has_model()}
    return render(request, "research/check.html", context | {"model": engine_settings.recipient()})


@require_POST
@priced_guard(gettext_lazy("You had this report checked"), gettext_lazy("Check it again"), by=())
def check_a_report(request: SignedIn, job_id: UUID) -> HttpResponse:
    job = follow_ups.access_job(request.user, job_id)
    _start(request, checking.of_report(job))
    return _back(request, job, "verdicts")


@require_POST
@priced_guard(
    gettext_lazy("You looked for a source for these words"),
    gettext_lazy("Look again"),
    by=["words", "before"],
    within=A_WHILE,
)
def look_for_a_source(request: SignedIn, job_id: UUID) -> HttpResponse:
    job = follow_ups.access_job(request.user, job_id)
    placed = annotations.place(job, request.POST.get("words", ""), request.POST.get("before", ""))
    return _back(
        request, job, f"turn-{_start(request, checking.for_a_source(job, placed.sentence)).pk}"
    )


@require_POST
def mark(request: SignedIn, job_id: UUID) -> HttpResponse:
    job, sent = follow_ups.access_job(request.user, job_id), request.POST
    if sent.get("kind") not in tuple(MarkKind):
        raise Refusal(_("Choose to highlight, comment or correct."))
    placed = annotations.place(job, sent.get("words", ""), sent.get("before", ""))
    added = annotations.add(job, placed, MarkKind(sent["kind"]), sent.get("text", ""))
    return _back(request, job, f"mark-{added.pk}")


@require_POST
def unmark(request: SignedIn, job_id: UUID, annotation_id: UUID) -> HttpResponse:
    job = follow_ups.access_job(request.user, job_id)
    annotations.remove(job, annotation_id)
    return _back(request, job, "")


def _start(request: SignedIn, draft: Draft) -> Job:
    shown = prices.shown_in(request.POST)
    return checking.start(request.user, draft, intent_of(request), at_most=shown)


def _back(request: SignedIn, job: Job, anchor: str) -> HttpResponse:
    """To the page that showed the report, which may be its mission's or a comparison."""
    path = request.POST.get("next", "")
    if not (path.startswith("/") and url_has_allowed_host_and_scheme(path, None)):
        path = job.get_absolute_url()
    return redirect(f"{path}#{anchor}" if anchor else path)
