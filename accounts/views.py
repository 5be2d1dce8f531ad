import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views as auth
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from accounts import tokens
from accounts.forms import AccountForm, ApiTokenForm, SignInForm
from accounts.middleware import SignedIn
from accounts.models import ApiToken
from plumbing import once
from plumbing.forms import bound
from plumbing.repeats import Guard


class SignIn(auth.LoginView):
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        ways = {"oidc": settings.OIDC_ISSUER, "email": bool(settings.EMAIL_URL)}
        return super().get_context_data(**kwargs) | ways


def needs_mail(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """For a page that promises a link."""

    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponseBase:
        return view(request) if settings.EMAIL_URL else render(request, "accounts/no_mail.html")

    return guarded


def account(request: SignedIn) -> HttpResponse:
    form = AccountForm(*bound(request), instance=request.user)
    if form.is_valid():
        form.save(commit=False).save(update_fields=form.changed_data)
        with translation.override(request.user.reading_language):  # it may just have changed
            messages.success(request, _("Saved."))
        return redirect("account")
    return render(request, "accounts/account.html", {"form": form, "oidc": settings.OIDC_ISSUER})


@Guard(
    gettext_lazy("You made a token with this name"),
    gettext_lazy("Make another token"),
    by=["name"],
    remark=gettext_lazy("It is not shown again. If you did not copy it, revoke it."),
)
def api_tokens(request: SignedIn) -> HttpResponse:
    form, secret = ApiTokenForm(*bound(request)), None
    if form.is_valid():
        with form.attempt():
            seed = once.secret(request)
            secret = tokens.issue_api_token(request.user, seed=seed, **form.cleaned_data)
            form = ApiTokenForm()
    context = {
        "form": form,
        "secret": secret,
        "tokens": ApiToken.objects.filter(owner=request.user, revoked_at=None).order_by(
            "created_at"
        ),
        "program": Path(sys.executable).with_name("nightbrief"),
        "data_folder": settings.DATA_DIR,
        "public_url": settings.PUBLIC_URL,
    }
    return render(request, "accounts/api_tokens.html", context)


@require_POST
def revoke_api_token(request: SignedIn, token_id: UUID) -> HttpResponse:
    tokens.revoke_api_tokens(ApiToken.objects.filter(pk=ApiToken.access(request.user, token_id).pk))
    messages.success(request, _("The token is revoked."))
    return redirect("api_tokens")
