"""The page on which a person lets an assistant in."""

from datetime import timedelta
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from django import forms
from django.core import signing
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.middleware import SignedIn
from assistants import addresses, connections, documents
from assistants.models import Client
from plumbing import once
from plumbing.errors import Refusal
from plumbing.forms import Form, IntegerField, bound
from research.jobs import catalogue
from research.providers.contract import Task
from research.providers.description import Feature

TIME_TO_DECIDE = timedelta(minutes=30)


class ConnectForm(Form):
    daily_limit = IntegerField(
        label=gettext_lazy("The most credits it may spend in 24 hours"),
        min_value=0,
        max_value=10**9,
        help_text=gettext_lazy("With 0, it can still search, read, and start whatever is free."),
    )
    reads_private = forms.BooleanField(
        label=gettext_lazy("It may read and follow up reports that drew on my notes"),
        required=False,
    )


def connect(request: SignedIn) -> HttpResponse:
    try:
        asked = signing.loads(
            request.GET.get("request", ""), salt=addresses.SALT, max_age=TIME_TO_DECIDE
        )
        client = _client(asked)
    except (signing.BadSignature, Client.DoesNotExist):
        raise Refusal(_("This request has expired. Connect again from your assistant.")) from None
    back = urlsplit(asked["redirect_uri"])
    form = ConnectForm(*bound(request), initial={"daily_limit": _price_of_one_report()})
    answer = {"error": "access_denied"} if "deny" in request.POST else None
    if answer is None and form.is_valid():
        kept = {name: value for name, value in asked.items() if name != "state"}
        id = once.id_for_address(request)
        answer = {"code": connections.allow(request.user, client, kept, id=id, **form.cleaned_data)}
    if answer:
        answer |= {"iss": str(addresses.issuer())} | (
            {"state": asked["state"]} if asked["state"] else {}
        )
        query = urlencode([*parse_qsl(back.query, keep_blank_values=True), *answer.items()])
        address = f"{asked['redirect_uri'].partition('?')[0]}?{query}"
        return HttpResponse(status=303, headers={"Location": address})
    is_on_the_web = back.scheme == "https" and not addresses.is_loopback(asked["redirect_uri"])
    context = {
        "form": form,
        "client": client,
        "described_at": documents.host_of(client.pk),
        "host": back.hostname if is_on_the_web else "",
    }
    response = render(request, "assistants/connect.html", context)
    # Browsers apply form-action to the redirect that follows the button, too.
    response._csp_update = {"form-action": [f"{back.scheme}:", "https:"]}  # type: ignore[attr-defined]
    return response


def _client(asked: dict[str, Any]) -> Client:
    id = asked["client_id"]
    if "://" in id:
        return connections.register(id, documents.read(id, asked["redirect_uri"]))
    return Client.objects.get(pk=id)


def _price_of_one_report() -> int:
    """With its plan, or the assistant could ask for none."""
    try:
        provider = catalogue.default_deep()
    except Refusal:
        return 0
    plan = catalogue.price(provider, Task.PLAN) if Feature.PLANS in provider.features else 0
    return plan + catalogue.price(provider)
