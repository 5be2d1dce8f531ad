"""The REST API, at /api/v1."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import re_path
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.openapi.schema import OpenAPISchema

import credits.api
import library.api
import mcp_tokens.api
import missions.api
import missions.tracking_api
import research.api
import research.checks_api
import sharing.api
import vault.api
from accounts.callers import PersonalToken
from config.api_docs import Reference
from plumbing.errors import NotFound, Refusal, explain_invalid


class Api(NinjaAPI):
    _schema: OpenAPISchema | None = None

    def get_openapi_schema(self, **where: Any) -> OpenAPISchema:
        """Making it takes most of a second, and anyone may ask for it."""
        self._schema = self._schema or super().get_openapi_schema(**where)
        return self._schema


api = Api(
    title="Nightbrief",
    version="1",
    urls_namespace="api",
    auth=PersonalToken(),
    docs=Reference(),
)
for router in (
    research.api.router,
    research.checks_api.router,
    library.api.router,
    sharing.api.router,
    missions.api.router,
    missions.tracking_api.router,
    credits.api.router,
    vault.api.router,
    mcp_tokens.api.router,
):
    api.add_router("", router)
api.add_router("/internal", research.api.internal)


def _error(request: HttpRequest, status: int, code: str, message: str) -> HttpResponse:
    return api.create_response(
        request, {"error": {"code": code, "message": message}}, status=status
    )


@api.exception_handler(Refusal)
def refused(request: HttpRequest, error: Refusal) -> HttpResponse:
    response = _error(request, error.status, error.code, str(error))
    if error.retry_after:
        response["Retry-After"] = error.retry_after
    return response


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    # A location starts with where it is ("body") and ninja's name for it, which help nobody.
    errors = [each | {"loc": each["loc"][2:] or each["loc"]} for each in error.errors]
    return refused(request, Refusal(explain_invalid(errors)))


@api.exception_handler(AuthenticationError)
def unauthorized(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    response = _error(
        request, 401, "unauthorized", _("The token or key is missing, wrong or ended.")
    )
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(HttpError)
def unparsable(request: HttpRequest, error: HttpError) -> HttpResponse:
    return refused(request, Refusal(_("The body is not JSON that can be read.")))


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    return refused(request, NotFound(_("There is no such route.")))


def _with_405_as_json(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response = view(request, **arguments)
        if response.status_code == 405:
            allowed = response["Allow"]
            response = _error(
                request,
                405,
                "method_not_allowed",
                _("This route takes %(allowed)s.") % {"allowed": allowed},
            )
            response["Allow"] = allowed
        return response

    return answer


def urls() -> tuple[list[Any], str, str]:
    patterns, app, namespace = api.urls
    routes: list[Any] = [*patterns, re_path("", no_such_route)]
    for pattern in routes:  # each route checks a token or key of its own
        pattern.callback = login_not_required(_with_405_as_json(pattern.callback))
    return routes, app, namespace
