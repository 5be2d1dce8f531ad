from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from accounts.models import Site, User
from missions import morning, routing
from missions.forms import provider_choices
from missions.forms.mission_form import TOOLS
from missions.models import Mission
from missions.starters import STARTERS
from research.providers.registry import PROVIDERS


class SeenForm(forms.Form):
    until = forms.DateTimeField()
    shown = forms.CharField(required=False, max_length=10_000)

    def clean_shown(self) -> list[UUID] | None:
        try:
            return [UUID(each) for each in self.cleaned_data["shown"].split()] or None
        except ValueError:
            raise forms.ValidationError(_("These are not ids.")) from None


def home(request: SignedIn) -> HttpResponse:
    context: dict[str, Any] = {
        "now": timezone.now(),
        "morning": morning.morning(request.user),
        "missions": list(morning.missions_of(request.user, archived=False)[: morning.SHOWN]),
    }
    if not request.htmx:  # which only refreshes the news
        context |= _question_box(request.user)
    return render(request, "missions/home.html", context)


def _question_box(owner: User) -> dict[str, Any]:
    provider = PROVIDERS[provider_choices.options(owner)[0][0]]
    mission = Mission(
        owner=owner, depth=provider_choices.depth_of(provider), provider_id=provider.id
    )
    price = routing.price(mission, None)
    return {
        "provider": provider,
        "price": price,
        "tools": TOOLS,
        "site_is_paused": Site.get().paused,
        "starters": STARTERS,
    }


@require_POST
def mark_seen(request: SignedIn) -> HttpResponse:
    form = SeenForm(request.POST)
    if form.is_valid() and 2000 < form.cleaned_data["until"].year < 9000:
        morning.mark_all_seen(request.user, **form.cleaned_data)
    return redirect("home")
