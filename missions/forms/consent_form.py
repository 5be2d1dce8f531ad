"""The consent form, which is also a part of the form for new research."""

from datetime import timedelta
from functools import cached_property
from typing import Any
from uuid import UUID

from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from missions import sharing
from missions.briefs import Brief
from missions.forms import notes_preview
from missions.forms.notes_preview import NotesPreview
from missions.models import Mission
from plumbing.errors import Refusal
from plumbing.forms import Form
from research.jobs import prices
from vault import consents, records
from vault.models import Consent, Record


class Ids(forms.TypedMultipleChoiceField):
    def __init__(self) -> None:
        super().__init__(coerce=UUID, required=False)

    def valid_value(self, value: str) -> bool:
        return True


class ConsentForm(Form):
    share_context = forms.BooleanField(
        label=_("Share my context for this research"), required=False
    )
    collections = forms.MultipleChoiceField(
        label=_("Collections"), required=False, widget=forms.CheckboxSelectMultiple
    )
    mode = forms.ChoiceField(
        label=_("Mode"),
        required=False,
        choices=Consent.Mode,
        initial=Consent.Mode.WEB_THEN_NOTES,
        widget=forms.RadioSelect,
    )
    accept_risk = forms.BooleanField(label=_("I accept this risk"), required=False)
    days = forms.IntegerField(
        label=_("Consent ends after this many days"),
        required=False,
        help_text=format_lazy(_("Up to {days}."), days=consents.MAX_DAYS),
        min_value=1,
        max_value=consents.MAX_DAYS,
        initial=consents.DEFAULT_DAYS,
    )
    listed = Ids()  # the records that the preview of the passages has shown
    ticked = Ids()
    recipient = forms.CharField(required=False)  # the one that the page named
    follows = forms.CharField(required=False, initial="none")  # the newest consent that it knew

    def __init__(self, owner: User, *args: Any, mission: Mission | None = None) -> None:
        """For a stored mission, the form starts from the terms of its last consent."""
        super().__init__(*args)
        if mission and (last := consents.last(mission.pk)):
            self.initial = _terms_of(last) | {"follows": last.pk}
        if mission and mission.notes_only:
            self.initial["mode"] = Consent.Mode.NOTES_ONLY
        self.owner = owner
        self.offered = records.collections_of(owner)
        self.set_choices("collections", [(str(each.pk), each.name) for each in self.offered])

    def clean(self) -> None:
        data = self.cleaned_data
        if not data.get("share_context"):
            self.errors.clear()  # the other fields are hidden, and are not used
            return
        if not data.get("collections") and "collections" not in self.errors:
            self.add_error("collections", gettext("Choose at least one collection."))
        if self.chosen_mode == Consent.Mode.TOGETHER and not data.get("accept_risk"):
            self.add_error("accept_risk", gettext("Accept the risk, or choose another mode."))

    @property
    def chosen_mode(self) -> str | None:
        data = getattr(self, "cleaned_data", {})
        return (data.get("mode") or self["mode"].initial) if data.get("share_context") else None

    @cached_property
    def withheld(self) -> list[tuple[UUID, str]]:
        """The records that were unticked, with their titles."""
        unticked = {*(self["listed"].value() or ())} - {*(self["ticked"].value() or ())}
        try:
            rows = Record.objects.filter(owner=self.owner, pk__in=unticked).order_by("pk")
            return [(record.pk, records.read(record).title) for record in rows]
        except forms.ValidationError:
            return []

    def preview(self, brief: Brief, mission_id: UUID | None) -> NotesPreview:
        chosen = {each.pk for each in self.offered if str(each.pk) in self["collections"].value()}
        return notes_preview.preview(
            self.owner.pk,
            mission_id,
            brief,
            collections=chosen,
            unticked=dict(self.withheld),
            page=self.data.get("others_page"),
        )

    def give(self, mission: Mission) -> None:
        """Call inside a transaction."""
        data = self.cleaned_data
        mode, days = self.chosen_mode or "", data["days"] or consents.DEFAULT_DAYS
        asked = {"mode": mode, "days": days, "collections": sorted(data["collections"])}
        asked["listed"] = sorted(str(id) for id, _title in self.withheld)
        given = consents.current(Mission.lock(mission.pk).pk)
        is_newer = given is not None and data["follows"] not in ("", str(given.pk))
        if given and is_newer and given.is_live and _terms_of(given) == asked:
            return  # by the first of two clicks
        consent = sharing.share(
            mission,
            collections=[each for each in self.offered if str(each.pk) in data["collections"]],
            mode=mode,
            days=days,
            withheld=dict(self.withheld),
            at_most=prices.shown_in({prices.FIELD: self.data.get(f"{prices.FIELD}_{mode}", "")}),
        )
        if data["recipient"] not in ("", consent.recipient):
            raise Refusal(
                gettext("The recipient has changed. Check who it is now, and send the form again.")
            )


def _terms_of(consent: Consent) -> dict[str, Any]:
    return {
        "mode": consent.mode,
        "days": max(1, round((consent.expires_at - consent.created_at) / timedelta(days=1))),
        "collections": sorted(map(str, consents.collection_ids(consent.pk))),
        "listed": consent.withheld,
    }
