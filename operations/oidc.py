"""OpenID Connect sign-in through django-allauth. It is loaded only when OIDC_ISSUER is set.

A sign-in is never matched to an account by its email address: whoever controls the identity
provider could otherwise open anyone's notes. People connect their own account while signed in.
"""

from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import include, path, reverse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from accounts.models import User
from operations import people
from research.jobs import daily_limits

NO_ACCOUNT = _(
    "No account is connected to that sign-in. Sign in with your password, or by your invitation, "
    "and connect it on your account page."
)


@login_not_required
def turn_away(request: HttpRequest, reason: StrOrPromise) -> HttpResponse:
    messages.error(request, str(reason))
    return redirect("login")


class Adapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: Any) -> bool:
        if not settings.OIDC_CREATES_ACCOUNTS:
            raise ImmediateHttpResponse(turn_away(request, NO_ACCOUNT))
        return True

    @transaction.atomic
    def save_user(self, request: HttpRequest, sociallogin: Any, form: Any = None) -> User:
        user = people.add_person(super().save_user(request, sociallogin, form))
        daily_limits.inherit(user, sociallogin.account.uid)
        return user

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: Any) -> str:
        return reverse("account")

    def on_authentication_error(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        raise ImmediateHttpResponse(
            turn_away(request, _("Single sign-on did not succeed. Try again."))
        )


urlpatterns = [
    path("", include("allauth.socialaccount.providers.openid_connect.urls")),
    # allauth sends people to these two names.
    path("oidc/taken/", turn_away, {"reason": NO_ACCOUNT}, name="socialaccount_signup"),
    path(
        "oidc/inactive/",
        turn_away,
        {"reason": _("This account is deactivated.")},
        name="account_inactive",
    ),
]
