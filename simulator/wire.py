"""What passes between the HTTP server and the code that plays a vendor."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]
BAD_KEY = "bad-key"


class Refusal(Exception):
    """An HTTP error, which each vendor words in its own envelope."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = message


class Dropped(Exception):
    """Raised by a stream to lose the connection in mid-body."""


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: Mapping[str, str]
    headers: Mapping[str, str]  # names in lower case
    body: bytes

    @property
    def bearer(self) -> str:
        scheme, _, key = self.headers.get("authorization", "").partition(" ")
        return key.strip() if scheme.lower() == "bearer" else ""

    def json(self) -> Json:
        try:
            body = json.loads(self.body)
        except ValueError:
            raise invalid("The body is not valid JSON.") from None
        require(isinstance(body, dict), "The body must be a JSON object.")
        return body


@dataclass(frozen=True)
class Reply:
    body: Any  # text and bytes are sent as they are, anything else as JSON
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Stream:
    """Server-sent events. An empty chunk lets the server check that the client is still there."""

    chunks: Iterable[bytes]


@dataclass(frozen=True)
class NoAnswer:
    """Say nothing for as long as `ticks` lasts, then reset the connection."""

    ticks: Iterable[bytes] = ()


Answer = Reply | Stream | NoAnswer


def invalid(message: str) -> Refusal:
    return Refusal(400, "invalid_request", message)


def require(condition: object, message: str) -> None:
    if not condition:
        raise invalid(message)


def require_known(given: Json, known: Collection[str], where: str = "") -> None:
    for name in given:
        if name not in known:
            raise Refusal(400, "parameter_unknown", f"Unknown parameter '{where}{name}'.")


def objects(value: Any, name: str) -> list[Json]:
    """An optional list of JSON objects."""
    if value is None:
        return []
    valid = isinstance(value, list) and all(isinstance(item, dict) for item in value)
    require(valid, f"'{name}' must be a list of objects.")
    return value


def strings(value: Any, name: str) -> list[str]:
    valid = isinstance(value, list) and all(isinstance(item, str) for item in value)
    require(valid, f"'{name}' must be a list of strings.")
    return value


def section(body: Json, name: str) -> Json:
    """An optional JSON object."""
    value = body.get(name)
    require(value is None or isinstance(value, dict), f"'{name}' must be an object.")
    return value or {}


def string(body: Json, name: str) -> str:
    """An optional string."""
    value = body.get(name)
    require(value is None or isinstance(value, str), f"'{name}' must be a string.")
    return value or ""
