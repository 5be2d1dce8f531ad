from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from research.jobs import catalogue


def prices_in_context(request: HttpRequest) -> dict[str, Any]:
    return {"has_prices": SimpleLazyObject(catalogue.has_prices)}
