from typing import Any

from django.contrib.auth import views as auth
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from accounts import views
from accounts.forms import ResetForm

SENT = _(
    "If an account that signs in with a password has that address, a link is on its way. "
    "At most one is sent in five minutes. If none comes, ask whoever runs this server."
)


def _page(heading: StrOrPromise, text: StrOrPromise = "") -> dict[str, Any]:
    context = {"heading": heading, "text": text}
    return {"template_name": "accounts/password.html", "extra_context": context}


urlpatterns = [
    path("", views.account, name="account"),
    path("tokens/", views.api_tokens, name="api_tokens"),
    path("tokens/<uuid:token_id>/revoke/", views.revoke_api_token, name="revoke_api_token"),
    path("login/", views.SignIn.as_view(), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path(
        "password/",
        auth.PasswordChangeView.as_view(**_page(_("Change your password"))),
        name="password_change",
    ),
    path(
        "password/done/",
        auth.PasswordChangeDoneView.as_view(**_page(_("Your password is changed"))),
        name="password_change_done",
    ),
    path(
        "reset/",
        views.needs_mail(
            auth.PasswordResetView.as_view(form_class=ResetForm, **_page(_("Reset your password")))
        ),
        name="password_reset",
    ),
    path(
        "reset/sent/",
        views.needs_mail(auth.PasswordResetDoneView.as_view(**_page(_("Check your email"), SENT))),
        name="password_reset_done",
    ),
    path(
        "reset/<uidb64>/<token>/",
        auth.PasswordResetConfirmView.as_view(**_page(_("Choose a new password"))),
        name="password_reset_confirm",
    ),
    path(
        "reset/done/",
        auth.PasswordResetCompleteView.as_view(
            **_page(_("Your password is set"), _("You can sign in now."))
        ),
        name="password_reset_complete",
    ),
]
