"""The forms about a person's own account."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib.auth.forms import PasswordResetForm, UserCreationForm
from django.core.cache import cache
from django.utils.translation import gettext_lazy as _

from accounts.models import User, languages, time_zones
from plumbing.edits import KeepsLaterChanges
from plumbing.forms import Form


def time_zone_field(*, required: bool = True) -> forms.ChoiceField:
    return forms.ChoiceField(required=required, choices=lambda: [(z, z) for z in time_zones()])


class NewAccountForm(UserCreationForm[User]):
    time_zone = time_zone_field(required=False)

    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {"username": "", "email": "Optional. It lets you reset your password."}


class AccountForm(KeepsLaterChanges, forms.ModelForm[User]):
    language = forms.ChoiceField(
        label=_("Language"),
        required=False,
        choices=[("", _("As my browser asks")), *languages()],
        help_text=_("Of pages and messages. A report is in the language of its question."),
    )
    time_zone = time_zone_field()

    class Meta:
        model = User
        fields = ["email", "language", "time_zone"]
        help_texts = {"email": "Used only to reset your password."}


class ResetForm(PasswordResetForm):
    def get_users(self, email: str) -> Iterator[Any]:
        """One mail in five minutes, so that the form cannot be used to flood a mailbox."""
        return (u for u in super().get_users(email) if cache.add(f"reset:{u.pk}", True, 300))


class ApiTokenForm(Form):
    name = forms.CharField(max_length=60, help_text="Where you will use it.")
    reads_private = forms.BooleanField(
        label="May read and follow up reports that drew on my notes", required=False
    )
