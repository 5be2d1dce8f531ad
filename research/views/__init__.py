from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from research.jobs import catalogue, daily_limits


def prices_in_context(request: HttpRequest) -> dict[str, Any]:
    return {
        "has_prices": SimpleLazyObject(catalogue.has_prices),
        "daily_limits": SimpleLazyObject(lambda: daily_limits.shown_to(request.user.pk)),
    }
