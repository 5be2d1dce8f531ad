"""The page for a refusal that no form has shown. It keeps what was typed, and leads on."""

from typing import Any
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme

from plumbing.errors import NotFound, Refusal

TEXT_BOXES = ("objective", "body", "text", "feedback")


def page(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    context: dict[str, Any] = {
        "reason": str(refusal),
        "came_from": _came_from(request),
        "typed": [text for name in TEXT_BOXES if (text := request.POST.get(name, "").strip())],
    }
    if refusal.retry and request.method == "POST":
        fields = dict(request.POST.lists())
        fields |= {name: [value] for name, value in refusal.retry.fields.items()}
        context["retry"] = refusal.retry.label
        context["sent"] = [(name, value) for name, values in fields.items() for value in values]
    template = "404.html" if isinstance(refusal, NotFound) else "refused.html"
    return render(request, template, context, status=refusal.status)


def _came_from(request: HttpRequest) -> str:
    referrer = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(referrer, request.get_host())
    return referrer if is_ours and urlsplit(referrer).path != request.path else ""
