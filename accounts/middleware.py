from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRefresh
from django_htmx.middleware import HtmxDetails

from accounts.models import User
from plumbing import refusals
from plumbing.errors import Refusal


class SignedIn(HttpRequest):
    """The type of a request that has passed LoginRequiredMiddleware."""

    user: User
    htmx: HtmxDetails


class PersonalPages:
    """Shows times in the person's zone, keeps pages out of caches, and explains refusals."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with timezone.override(getattr(request.user, "time_zone", None)):
            response = self.get_response(request)
        if request.user.is_anonymous and response.status_code == 302 and request.htmx:  # type: ignore[attr-defined]
            return HttpResponseClientRefresh()  # or the sign-in page would land inside a fragment
        if not response.has_header("Cache-Control"):
            add_never_cache_headers(response)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return refusals.page(request, error) if isinstance(error, Refusal) else None
