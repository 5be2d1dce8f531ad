"""The answers to failures that no view has dealt with."""

import sys
from typing import Any

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views import defaults

from language.translation import grouped
from plumbing import disk, outages


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not isinstance(exception, TooManyFilesSent):
        return defaults.bad_request(request, exception)
    limit = settings.DATA_UPLOAD_MAX_NUMBER_FILES
    return _page(
        _(
            "You can send up to %(limit)s files at once, so none was taken. To import "
            "more, put them in a zip."
        )
        % {"limit": grouped(limit)},
        status=413,
    )


def server_error(request: HttpRequest) -> HttpResponse:
    if cause := outages.cause(sys.exception()):
        return _unavailable(request, _(cause))
    if not disk.caused(sys.exception()):
        return defaults.server_error(request)
    if request.path.startswith("/api/"):
        failure = {"error": {"code": disk.CODE, "message": _(disk.FULL)}}
        return JsonResponse(failure, status=disk.STATUS)
    return _page(_(disk.FULL), status=disk.STATUS)


def _unavailable(request: HttpRequest, cause: str) -> HttpResponse:
    is_form = request.method not in ("GET", "HEAD")
    reason = cause
    if is_form and outages.may_have_written(request):
        reason += " " + _("Some or all of this request may have been carried out.")
    elif is_form:
        reason += " " + _("Nothing was saved, started or charged.")
    answer: dict[str, Any] = {"status": outages.STATUS, "headers": outages.HEADERS}
    if request.path.startswith("/api/"):
        failure = {"code": outages.CODE, "message": f"{reason} " + _("Try again in a moment.")}
        return JsonResponse({"error": failure}, **answer)
    if "HX-Request" in request.headers:  # site.js shows it above the page, which stays as it is
        text = f"{cause} " + _(
            "This page may be out of date. What you have typed in it is still there."
        )
        return HttpResponse(text, content_type="text/plain; charset=utf-8", **answer)
    page = render_to_string("503.html", {"reason": reason, "is_form": is_form})
    return HttpResponse(page, **answer)


def _page(reason: str, *, status: int) -> HttpResponse:
    """Without the request, whose user would have to come from the database."""
    return HttpResponse(render_to_string("refused.html", {"reason": reason}), status=status)
