"""Giving and revoking consent, and a mission's receipts."""

from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from accounts.models import Site
from missions import revocations, routing, sharing
from missions.forms import obstacles
from missions.forms.columns_form import ColumnsForm
from missions.forms.consent_form import ConsentForm
from missions.models import Mission
from missions.views.frame import header
from plumbing.errors import Refusal
from plumbing.forms import bound
from research.jobs import catalogue, prices
from research.providers import own
from research.tracking.proposals import asks_for_every
from research.views.pages import Reading
from vault import consents
from vault.models import Consent


def terms(mission: Mission) -> dict[str, Any]:
    """Who would receive the notes, how, and what each mode would cost."""
    site = Site.get()
    try:
        if not site.allows_private(mission.owner):
            raise Refusal(_("Private context is not open to your account yet. Ask an operator."))
        reader = routing.notes_reader(mission)
        modes = [(mode, routing.price(mission, mode)) for mode in routing.modes(reader)]
    except Refusal as refusal:
        return {"cannot_share": str(refusal)}
    return {
        "recipient": catalogue.recipient(reader),
        "modes": modes,
        "offered_modes": [mode for mode, _price in modes],
        "is_inline": not catalogue.context_url(reader),
        "reads_everything": mission.brief.read_everything,
        "asks_for_every": asks_for_every(mission.brief.objective),
        "context_is_off": "" if site.context_access_enabled else obstacles.CONTEXT_IS_OFF,
    }


def offer_to_read_everything(mission: Mission, shown: Reading | None) -> dict[str, Any]:
    """Where the last search left matching records out, or the brief asks about all of them."""
    brief, mode = mission.brief, routing.present_mode(mission)
    if (
        not (shown and shown.tally)
        or brief.read_everything
        or mode in (None, Consent.Mode.TOGETHER)
    ):
        return {}
    if not (shown.tally.left_out or asks_for_every(brief.objective)):
        return {}
    thorough = copy(mission)
    thorough.brief = replace(brief, read_everything=True)
    try:
        price = routing.price(thorough, mode)
    except Refusal:
        return {}
    form = None if brief.table else ColumnsForm()
    if form:
        form.propose(brief.topic)
    return {"everything": {"price": price, "left_out": shown.tally.left_out, "form": form}}


def consent(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    form = ConsentForm(request.user, *bound(request), mission=mission)
    if form.is_valid():
        with form.attempt():
            if not form.chosen_mode:
                raise Refusal(_("Nothing has changed, because the box is not ticked."))
            form.give(mission)
            messages.success(request, _("Your consent is recorded. It applies from the next run."))
            return redirect(mission)
    current = consents.current(mission.pk)
    context = header(mission) | {"sharing": form, "tab": "consent"}
    if current:
        context["current_recipient"] = catalogue.recipient_name(current.recipient)
        quoted = (_("“%(name)s”") % {"name": each.name} for each in current.collections.all())
        context["collections"] = ", ".join(quoted)
        context["quotes_only"] = current.recipient == own.VENDOR.id
    if mission.notes_only:
        with suppress(Refusal):
            context["web_price"] = routing.price(mission, None)
    return render(request, "missions/consent.html", context | terms(mission))


@require_POST
def revoke(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    if ended := sharing.revoke(mission):
        messages.success(request, revocations.describe(ended))
    else:
        messages.success(request, _("This mission has no consent, so there was none to revoke."))
    return redirect(mission)


@require_POST
def allow_the_web(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    sharing.allow_the_web(mission, at_most=prices.shown_in(request.POST))
    return redirect(mission)
