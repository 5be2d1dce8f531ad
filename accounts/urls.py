from typing import Any

from django.conf import settings
from django.contrib.auth import views as auth
from django.urls import path

from accounts import views
from accounts.forms import ResetForm


def _page(heading: str, text: str = "") -> dict[str, Any]:
    context = {"heading": heading, "text": text}
    return {"template_name": "accounts/password.html", "extra_context": context}


urlpatterns = [
    path("", views.account, name="account"),
    path("tokens/", views.api_tokens, name="api_tokens"),
    path("tokens/<uuid:token_id>/revoke/", views.revoke_api_token, name="revoke_api_token"),
    path(
        "login/",
        auth.LoginView.as_view(
            extra_context={"oidc": settings.OIDC_ISSUER, "email": bool(settings.EMAIL_URL)}
        ),
        name="login",
    ),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path(
        "password/",
        auth.PasswordChangeView.as_view(**_page("Change your password")),
        name="password_change",
    ),
    path(
        "password/done/",
        auth.PasswordChangeDoneView.as_view(**_page("Your password is changed")),
        name="password_change_done",
    ),
    path(
        "reset/",
        auth.PasswordResetView.as_view(form_class=ResetForm, **_page("Reset your password")),
        name="password_reset",
    ),
    path(
        "reset/sent/",
        auth.PasswordResetDoneView.as_view(
            **_page("Check your email", "If an account has that address, a link is on its way.")
        ),
        name="password_reset_done",
    ),
    path(
        "reset/<uidb64>/<token>/",
        auth.PasswordResetConfirmView.as_view(**_page("Choose a new password")),
        name="password_reset_confirm",
    ),
    path(
        "reset/done/",
        auth.PasswordResetCompleteView.as_view(
            **_page("Your password is set", "You can sign in now.")
        ),
        name="password_reset_complete",
    ),
]
