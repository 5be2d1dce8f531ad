"""The form for a new or edited mission, with its live preview."""

import uuid
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from missions import editing, routing
from missions.briefs import Brief
from missions.forms import obstacles
from missions.forms.consent_form import ConsentForm
from missions.forms.mission_form import MissionForm
from missions.models import Mission
from missions.running import drafts
from missions.starters import STARTERS
from missions.views import tracking, watching
from missions.views.consent import terms
from plumbing import once
from plumbing.errors import Refusal
from plumbing.forms import bound
from research.jobs import attachments, filtering, follow_ups, intake, prices, prompts
from research.models import Order
from research.providers.description import Provider
from research.views.buying import priced_guard
from vault import consents


# Not by every field: Back does not restore all of them, and the home page's form has only a few.
@priced_guard(
    gettext_lazy("You started this research"),
    gettext_lazy("Start it again"),
    by=["objective", "provider", "scope", "urls", "table", "pages", "feeds"],
)
def new(request: SignedIn) -> HttpResponse:
    mission = Mission.blank(request.user)
    if job_id := request.GET.get("again"):
        earlier = follow_ups.access_job(request.user, job_id)
        order = Order() if earlier.is_private else earlier.order
        objective = order.topic if order.topic and not earlier.mission_id else order.brief
        mission.brief = Brief(
            objective, language=order.language, filters=order.filters, urls=order.urls
        )
    form, sharing = _forms(request, mission)
    form.initial["table"] = tracking.pasted_from(request.user, request.GET)
    if (starter := request.GET.get("starter", "")) in STARTERS:
        form.start_from(starter)
    if all([form.is_valid(), sharing.is_valid()]):
        with form.attempt():
            mission = once.make(request, Mission, lambda id: _create(id, form, sharing))
            messages.warning(request, form.remark)
            return redirect(mission)
    return _page(request, form, sharing)


@require_POST
def more(request: SignedIn) -> HttpResponse:
    """The whole form, with what was typed on the home page. A brief must not go into an address."""
    mission = Mission.blank(request.user)
    mission.brief = Brief(request.POST.get("objective", "")[: 2 * intake.MAX_BRIEF])
    return _page(request, MissionForm(mission, None, None), ConsentForm(request.user))


def edit(request: SignedIn, mission_id: uuid.UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    if _edits_a_watch(request, mission):
        return watching.edit(request, mission)
    form = MissionForm(mission, *bound(request))
    if form.is_valid():
        had_consent = consents.current(mission_id)
        with form.attempt():
            attachments.of_mission(mission_id).filter(pk__in=form.cleaned_data["detach"]).delete()
            shown = prices.shown_in(request.POST)
            editing.save(form.fill(), form.cleaned_data["attachments"], at_most=shown)
            messages.warning(request, form.remark)
            if had_consent and not consents.current(mission_id):
                messages.info(request, _("Saved. The change ended your consent, so we ask again."))
                return redirect("consent", mission_id)
            return redirect(form.mission)
    return _page(request, form, None)


@require_POST
def preview(request: SignedIn, mission_id: uuid.UUID | None = None) -> HttpResponse:
    mission = (
        Mission.access(request.user, mission_id) if mission_id else Mission.blank(request.user)
    )
    form, sharing = _forms(request, mission)
    context = _preview(form, None if mission_id else sharing)
    return render(request, "missions/_preview_update.html", context)


@require_POST
def passages(request: SignedIn, mission_id: uuid.UUID | None = None) -> HttpResponse:
    """What a search of the ticked collections would send now."""
    if mission_id:
        brief = Mission.access(request.user, mission_id).brief
    else:
        form = MissionForm(Mission.blank(request.user), *bound(request))
        form.is_valid()
        brief = form.fill().brief
    sharing = ConsentForm(request.user, request.POST)
    context = {"sharing": sharing, "notes": sharing.preview(brief, mission_id)}
    return render(request, "missions/_passages.html", context | {"path": request.path})


def _edits_a_watch(request: SignedIn, mission: Mission) -> bool:
    """A form that was sent is known by its fields, as the mission may have changed meanwhile."""
    if request.method == "POST":
        return "pages" in request.POST and "objective" not in request.POST
    return routing.only_watches(mission) and "more" not in request.GET


def _forms(request: SignedIn, mission: Mission) -> tuple[MissionForm, ConsentForm]:
    return MissionForm(mission, *bound(request)), ConsentForm(request.user, *bound(request))


def _create(id: uuid.UUID, form: MissionForm, sharing: ConsentForm) -> Mission:
    data, form.mission.pk = form.cleaned_data, id  # before anything is sealed under it
    mission = form.fill()
    editing.save(mission, data["attachments"])
    if sharing.chosen_mode:
        sharing.give(mission)
    editing.start(mission, run_now=data["run_now"], at_most=prices.shown_in(form.data))
    return mission


def _page(request: SignedIn, form: MissionForm, sharing: ConsentForm | None) -> HttpResponse:
    if sharing and form.is_bound:
        form.mission = Mission.blank(request.user)  # whatever was saved of it has been rolled back
    is_plain = sharing is not None and request.method == "GET" and not request.GET
    is_first = is_plain and not Mission.objects.filter(owner=request.user).exists()
    return render(request, "missions/form.html", _preview(form, sharing) | {"is_first": is_first})


def _preview(form: MissionForm, sharing: ConsentForm | None) -> dict[str, Any]:
    """What would be sent, when, and for how much."""
    form.is_valid()
    mission = form.fill() if form.is_bound else form.mission
    if not form.is_bound and sharing:
        form.choose(form.initial["provider"])
    schedule = mission.schedule
    if form.repeats and not schedule.repeats:
        mission.every_hours = 24  # it is half typed, and a run costs the same on any schedule
    context: dict[str, Any] = {"form": form, "sharing": sharing, "mission": mission}
    if sharing:
        context["starters"] = STARTERS
        sharing.is_valid()
        context |= terms(mission)
    mode = sharing.chosen_mode if sharing else routing.present_mode(mission)
    context["problems"] = [*_mistakes(form), *(_mistakes(sharing) if sharing else ())]
    now = timezone.now()
    try:
        provider = routing.researcher(mission)
        context["provider"], context["only_watches"] = provider, routing.only_watches(mission)
        context["caveat"] = filtering.caveat(provider, mission.brief.filters)
        context["text"] = _text_to_send(mission, provider) if mission.brief.objective else ""
        context["steps"] = routing.steps(mission, mode)
        context["total"] = total = sum(step.price for step in context["steps"])
        schedule.validate(now)
        context["upcoming"] = schedule.upcoming(now, 3)
        context["monthly"] = total * schedule.runs_in_a_month(now)
        context["problems"] += obstacles.of(mission, mode)
    except Refusal as refusal:
        context["problems"].append(str(refusal))
    return context


def _text_to_send(mission: Mission, provider: Provider) -> str:
    if provider.scans_feeds:
        return mission.brief.objective
    draft = drafts.first(mission, None)
    job = intake.quote(mission.owner, replace(draft, mission_id=mission.pk))
    job.order = draft.order
    return prompts.compose(job)


def _mistakes(form: MissionForm | ConsentForm) -> list[str]:
    """A brief that is still to be written is none."""
    wrong = (each for each in form if each.name != "objective" or each.value())
    return [f"{field.label}: {error}" for field in wrong for error in field.errors]
