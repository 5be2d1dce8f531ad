"""The answers to failures that no view has dealt with."""

import sys

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from accounts import disk


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not isinstance(exception, TooManyFilesSent):
        return defaults.bad_request(request, exception)
    limit = settings.DATA_UPLOAD_MAX_NUMBER_FILES
    return _page(
        f"You can send up to {limit:,} files at once, so none was taken. To import more, put them "
        "in a zip.",
        status=413,
    )


def server_error(request: HttpRequest) -> HttpResponse:
    if not disk.caused(sys.exception()):
        return defaults.server_error(request)
    if request.path.startswith("/api/"):
        failure = {"error": {"code": disk.CODE, "message": disk.FULL}}
        return JsonResponse(failure, status=disk.STATUS)
    return _page(disk.FULL, status=disk.STATUS)


def _page(reason: str, *, status: int) -> HttpResponse:
    """Without the request, whose user would have to come from the database."""
    return HttpResponse(render_to_string("refused.html", {"reason": reason}), status=status)
