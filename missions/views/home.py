from uuid import UUID

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from missions.changes import morning


class SeenForm(forms.Form):
    until = forms.DateTimeField()
    shown = forms.CharField(required=False, max_length=10_000)

    def clean_shown(self) -> list[UUID] | None:
        try:
            return [UUID(each) for each in self.cleaned_data["shown"].split()] or None
        except ValueError:
            raise forms.ValidationError("These are not ids.") from None


def home(request: SignedIn) -> HttpResponse:
    context = {
        "now": timezone.now(),
        "morning": morning.morning(request.user),
        "missions": list(morning.missions_of(request.user, archived=False)[: morning.SHOWN]),
    }
    return render(request, "missions/home.html", context)


@require_POST
def mark_seen(request: SignedIn) -> HttpResponse:
    form = SeenForm(request.POST)
    if form.is_valid() and 2000 < form.cleaned_data["until"].year < 9000:
        morning.mark_all_seen(request.user, **form.cleaned_data)
    return redirect("home")


def all_missions(request: SignedIn) -> HttpResponse:
    archived = "archived" in request.GET
    missions = Paginator(morning.missions_of(request.user, archived=archived), 50)
    context = {"page": missions.get_page(request.GET.get("page")), "archived": archived}
    return render(request, "missions/list.html", context)
