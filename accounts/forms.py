"""The forms about a person's own account."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.forms import AuthenticationForm, PasswordResetForm, UserCreationForm
from django.core.cache import cache
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from accounts.models import User, languages, time_zones
from plumbing.edits import KeepsLaterChanges
from plumbing.forms import Form

# Django's own words, marked so that our catalogue can translate them better.
gettext_noop("Enter the same password as before, for verification.")
NO_MAIL = _("Optional. It can reset your password only once an operator has set up mail.")


def time_zone_field(*, required: bool = True) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("Time zone"), required=required, choices=lambda: [(z, z) for z in time_zones()]
    )


class NewAccountForm(UserCreationForm[User]):
    time_zone = time_zone_field(required=False)

    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {"username": "", "email": _("Optional. It lets you reset your password.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not settings.EMAIL_URL:
            self.fields["email"].help_text = NO_MAIL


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
        help_texts = {"email": _("Used only to reset your password.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not settings.EMAIL_URL:
            self.fields["email"].help_text = NO_MAIL


class SignInForm(AuthenticationForm):
    def get_invalid_login_error(self) -> forms.ValidationError:
        """Only whoever knows the password learns that the account is deactivated."""
        user = User.objects.filter(username=self.cleaned_data["username"], is_active=False).first()
        if user and user.check_password(self.cleaned_data["password"]):
            text = _("This account is deactivated. An operator can activate it again.")
            return forms.ValidationError(text, code="inactive")
        return super().get_invalid_login_error()


class StaffSignInForm(SignInForm, AdminAuthenticationForm):
    pass


class ResetForm(PasswordResetForm):
    def get_users(self, email: str) -> Iterator[Any]:
        """One mail in five minutes, so that the form cannot be used to flood a mailbox."""
        return (u for u in super().get_users(email) if cache.add(f"reset:{u.pk}", True, 300))


class ApiTokenForm(Form):
    name = forms.CharField(label=_("Name"), max_length=60, help_text=_("Where you will use it."))
    reads_private = forms.BooleanField(
        label=_("May read and follow up reports that drew on my notes"), required=False
    )
