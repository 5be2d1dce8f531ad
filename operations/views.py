from functools import partial

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import tokens
from accounts.forms import NewAccountForm
from accounts.middleware import SignedIn
from operations import attention, invitations, people, takeout
from plumbing import disk
from plumbing.downloads import zip_download
from plumbing.errors import NotFound, Refusal
from plumbing.forms import bound
from research import engine_settings, leases
from research.jobs import catalogue
from research.providers.registry import VENDORS


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        invitation = invitations.find(secret)
    except NotFound:
        reason = _("This link has been used, or has expired. Sign in, or ask for a new one.")
        return render(request, "refused.html", {"reason": reason}, status=404)
    form = NewAccountForm(*bound(request), initial={"time_zone": settings.TIME_ZONE})
    if form.is_valid():
        user = form.save(commit=False)
        user.time_zone = form.cleaned_data["time_zone"] or settings.TIME_ZONE
        invitations.redeem(secret, user)
        auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")
        return redirect("home")
    return render(request, "operations/join.html", {"form": form, "invitation": invitation})


def download_data(request: SignedIn) -> HttpResponseBase:
    return zip_download("nightbrief-data.zip", partial(takeout.write, request.user))


@require_POST
def delete_account(request: SignedIn) -> HttpResponse:
    if request.POST.get("username", "").strip() != request.user.username:
        raise Refusal(_("Nothing was deleted, because that is not your username."))
    people.erase(request.user)
    auth.logout(request)
    messages.success(request, _("Your account is deleted, and its key is destroyed."))
    return redirect("login")


@login_not_required
def privacy(request: HttpRequest) -> HttpResponse:
    in_use = {provider.vendor.id for provider in catalogue.configured()}
    vendors = [vendor for id, vendor in VENDORS.items() if id in in_use and vendor.retention]
    context = {"vendors": vendors, "sources": [each.name for each in engine_settings.listings()]}
    return render(
        request, "operations/privacy.html", context | {"model": engine_settings.recipient()}
    )


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        health = {"database": True, "workers": leases.workers_answer()}
        if attention.stranded_jobs().exists():
            health["engine"] = False
    except Error:
        health = {"database": False, "workers": False}
    if disk.is_full():
        health["disk"] = False
    return JsonResponse(health, status=200 if all(health.values()) else 503)


@login_not_required
def metrics(request: HttpRequest) -> HttpResponse:
    from operations.metrics import exposition

    if not settings.SERVICE_KEY:
        raise Http404
    if not tokens.is_service_key(tokens.bearer(request.headers.get("Authorization", ""))):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(exposition(), "text/plain; version=0.0.4; charset=utf-8")
