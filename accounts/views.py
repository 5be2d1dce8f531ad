import sys
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import tokens
from accounts.forms import AccountForm, ApiTokenForm
from accounts.middleware import SignedIn
from accounts.models import ApiToken
from plumbing import once
from plumbing.forms import bound
from plumbing.repeats import Guard


def account(request: SignedIn) -> HttpResponse:
    form = AccountForm(*bound(request), instance=request.user)
    if form.is_valid():
        form.save(commit=False).save(update_fields=form.changed_data)
        with translation.override(request.user.reading_language):  # it may just have changed
            messages.success(request, _("Saved."))
        return redirect("account")
    return render(request, "accounts/account.html", {"form": form, "oidc": settings.OIDC_ISSUER})


@Guard(
    "You made a token with this name",
    "Make another token",
    by=["name"],
    remark="It is not shown again. If you did not copy it, revoke it.",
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
    messages.success(request, "The token is revoked.")
    return redirect("api_tokens")
