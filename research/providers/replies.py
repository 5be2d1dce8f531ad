"""Reading JSON whose every field is optional and may be of the wrong type."""

import base64
from dataclasses import replace
from typing import Any

from research.providers.contract import Json, MaybeStarted, Meter, Outcome, Status

_ECHOES = {"tools", "headers", "input", "instructions"}
# Their results are part of the answer: the sources, and Google's search suggestions.
_KEPT_RESULTS = {"google_search_result", "web_search_result", "web_search_tool_result"}


def objects(value: Any, *types: str) -> list[Json]:
    """The objects in a list; with `types`, only those of one of these types."""
    found = [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
    return [item for item in found if not types or item.get("type") in types]


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def count(value: Any) -> int:
    return value if type(value) is int and 0 <= value < 2**53 else 0


def meter(usage: Json, searches: int) -> Meter:
    """Every vendor but Google gives its token counts these names."""
    read, written = count(usage.get("input_tokens")), count(usage.get("output_tokens"))
    cached = count(mapping(usage.get("input_tokens_details")).get("cached_tokens"))
    return Meter(read, written, searches, cached_tokens=min(cached, read))


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


def redact(value: Any) -> Any:
    """The reply without our own request, which holds the token, and without tool results."""
    if isinstance(value, list):
        return [redact(item) for item in value]
    if not isinstance(value, dict):
        return value
    kind = text(value.get("type"))
    is_result = kind.endswith("_result") and kind not in _KEPT_RESULTS
    if is_result or kind.startswith("mcp_") or kind == "user_input":
        return {"type": kind}
    return {key: redact(item) for key, item in value.items() if key not in _ECHOES}


def checked(outcome: Outcome, *, background: bool, stored: bool) -> Outcome:
    """A create's outcome, with an id only if the provider keeps something under it."""
    if outcome.status == Status.WORKING and not (background and outcome.id):
        raise MaybeStarted("no_id")
    return outcome if stored else replace(outcome, id="")
