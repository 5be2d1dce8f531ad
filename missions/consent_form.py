"""The consent form, which is also a part of the form for new research."""

from typing import Any

from django import forms

from accounts.errors import Refusal
from accounts.forms import Form
from accounts.models import User
from missions import sharing
from missions.models import Mission
from vault import consents, records
from vault.models import Consent


class ConsentForm(Form):
    share_context = forms.BooleanField(label="Share my context for this research", required=False)
    collections = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    mode = forms.ChoiceField(
        required=False,
        choices=Consent.Mode,
        initial=Consent.Mode.WEB_THEN_NOTES,
        widget=forms.RadioSelect,
    )
    accept_risk = forms.BooleanField(label="I accept this risk", required=False)
    days = forms.IntegerField(
        label="Consent ends after this many days",
        required=False,
        help_text=f"Up to {consents.MAX_DAYS}.",
        min_value=1,
        max_value=consents.MAX_DAYS,
        initial=consents.DEFAULT_DAYS,
    )
    recipient = forms.CharField(required=False)  # the one that the page named

    def __init__(self, owner: User, *args: Any) -> None:
        super().__init__(*args)
        self.offered = records.collections_of(owner)
        self.set_choices("collections", [(str(each.pk), each.name) for each in self.offered])

    def clean(self) -> None:
        data = self.cleaned_data
        if not data.get("share_context"):
            return
        if not data.get("collections") and "collections" not in self.errors:
            self.add_error("collections", "Choose at least one collection.")
        if data.get("mode") == Consent.Mode.TOGETHER and not data.get("accept_risk"):
            self.add_error("accept_risk", "Accept the risk, or choose another mode.")

    @property
    def chosen_mode(self) -> str | None:
        data = getattr(self, "cleaned_data", {})
        return (
            (data.get("mode") or Consent.Mode.WEB_THEN_NOTES) if data.get("share_context") else None
        )

    def give(self, mission: Mission) -> None:
        """Call inside a transaction."""
        data = self.cleaned_data
        consent = sharing.share(
            mission,
            collections=[each for each in self.offered if str(each.pk) in data["collections"]],
            mode=self.chosen_mode or "",
            days=data["days"] or consents.DEFAULT_DAYS,
        )
        if data["recipient"] not in ("", consent.recipient):
            raise Refusal(
                "The recipient has changed. Check who it is now, and send the form again."
            )
