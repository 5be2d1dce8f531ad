"""An assistant in a browser signs in through a pop-up, which reports back to its opener."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from assistants.addresses import CONSENT_PATH

SINGLE_SIGN_ON = "/accounts/oidc/"  # it only redirects


class KeepsOpener:
    """Django's opener policy cuts that tie for good, even on a redirect. Other pages keep it."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if _leads_to_consent(request):
            response["Cross-Origin-Opener-Policy"] = "unsafe-none"
        return response


def _leads_to_consent(request: HttpRequest) -> bool:
    if request.path == reverse("login"):
        return request.GET.get("next", "").startswith(CONSENT_PATH)
    return request.path.startswith((CONSENT_PATH, SINGLE_SIGN_ON))
