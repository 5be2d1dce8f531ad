from typing import Any
from uuid import UUID

from django import forms
from django.utils.translation import gettext_lazy, pgettext_lazy
from django_stubs_ext import StrOrPromise

from accounts.models import User
from library.hits import Scope
from library.searching import MAX_QUERY
from missions.forms.consent_form import Ids
from missions.models import Mission
from plumbing.forms import Form
from research.jobs.clearance import OWNER
from research.models import State
from research.providers.registry import PROVIDERS

MISSIONS_OFFERED = 200
ANY = ("", pgettext_lazy("a filter that is not set", "Any"))


def _day(label: StrOrPromise) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class SearchForm(Form):
    q = forms.CharField(
        label=gettext_lazy("Words or a question"), required=False, max_length=MAX_QUERY
    )
    state = forms.ChoiceField(
        label=gettext_lazy("State"), required=False, choices=[ANY, *State.choices]
    )
    provider = forms.ChoiceField(
        label=gettext_lazy("Provider"),
        required=False,
        choices=[ANY, *((id, gettext_lazy(each.label)) for id, each in PROVIDERS.items())],
    )
    since = _day(pgettext_lazy("a date", "From"))
    until = _day(pgettext_lazy("a date", "To"))
    mission = forms.UUIDField(label=gettext_lazy("Mission"), required=False, widget=forms.Select)

    def __init__(self, owner: User, data: Any) -> None:
        super().__init__(data)
        self.owner = owner
        self.is_valid()
        mine = Mission.objects.filter(owner=owner).only("owner", "sealed_title")
        chosen = mine.filter(pk__in=[self.cleaned_data.get("mission")])
        offered = {*chosen, *mine.order_by("-created_at")[:MISSIONS_OFFERED]}
        titles = sorted(
            ((str(each.pk), each.title[:80]) for each in offered), key=lambda e: e[1].casefold()
        )
        self.fields["mission"].widget.choices = [ANY, *titles]

    @property
    def query(self) -> str:
        return self.cleaned_data.get("q", "")

    @property
    def scope(self) -> Scope:
        data = self.cleaned_data
        return Scope(
            self.owner,
            clearance=OWNER,
            with_notes=True,
            mission_id=data.get("mission"),
            since=data.get("since"),
            until=data.get("until"),
            state=data.get("state", ""),
            provider_id=data.get("provider", ""),
        )


class AnswerForm(Form):
    private = forms.BooleanField(required=False)
    recipient = forms.CharField(required=False)  # the one that the page named


class NotesForm(Form):
    recipient = forms.CharField(required=False)
    listed = Ids()
    ticked = Ids()

    @property
    def unticked(self) -> set[UUID]:
        return {*self.cleaned_data.get("listed", ())} - {*self.cleaned_data.get("ticked", ())}
