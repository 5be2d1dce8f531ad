"""What passes between the reader and its browser."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import httpx

from filetext.pages import Unreadable
from openweb.fetch import Download


@dataclass(frozen=True)
class Request:
    """What a page asks for."""

    method: str
    url: httpx.URL
    headers: Mapping[str, str] = field(repr=False)
    body: bytes | None = field(repr=False)
    is_document: bool


class Outage(Unreadable):
    """A request was allowed, and failed."""


Relay = Callable[[Request], Download]  # raises `Unreadable`


@dataclass(frozen=True)
class Drawn:
    url: str
    html: str = field(repr=False)
    refusal: str = ""  # why the first of its missing scripts or data was not loaded
    outage: str = ""  # the same, if its own site failed to give it
