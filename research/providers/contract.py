"""What the job life cycle may ask of a provider, and what each answer means for money.

Only `create` can cost money. It sends its request once, and either returns an `Outcome` or raises
one of the three `CreateError`s, which say whether a run may have started. Every other call is
free and safe to repeat, and raises `Unavailable` when it got no usable answer.
"""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Any, Protocol, runtime_checkable

from research.providers.filters import NO_FILTERS, Filters
from research.reports.content import Chart, Content

Json = dict[str, Any]

# The longest that one create may take, continuations included.
CREATE_SECONDS = 120
# About 400 pages, which is several times what any vendor's model can write.
MAX_REPORT_CHARACTERS = 1_000_000
TOO_LARGE = "too_large"


class Task(StrEnum):
    RESEARCH = "research"
    PLAN = "plan"
    ANSWER = "answer"  # an ordinary model, with no tools at all


@dataclass(frozen=True)
class Tools:
    web_search: bool = True
    url_reading: bool = True
    code_execution: bool = True
    charts: bool = True
    file_stores: tuple[str, ...] = ()

    @property
    def any(self) -> bool:
        return self.web_search or self.url_reading or self.code_execution or bool(self.file_stores)


DEFAULT_TOOLS = Tools()
NO_TOOLS = Tools(web_search=False, url_reading=False, code_execution=False, charts=False)


@dataclass(frozen=True)
class ContextServer:
    url: str
    token: str = field(repr=False)
    tools: tuple[str, ...]


@dataclass(frozen=True)
class File:
    name: str
    mime: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Request:
    task: Task
    model: str
    text: str = field(repr=False)
    tools: Tools = DEFAULT_TOOLS
    context_server: ContextServer | None = None
    files: tuple[File, ...] = ()
    previous_id: str | None = None
    feeds: tuple[str, ...] = ()
    already_reported: frozenset[str] = frozenset()
    filters: Filters = NO_FILTERS
    language: str = ""  # for a feed scan, as an ISO 639-1 code
    last_scan: datetime | None = None
    is_trial: bool = False  # the fields of a real job, with the least work that they allow
    time_frame: str = ""  # for a feed scan, as it was typed
    avoid: tuple[str, ...] = ()  # for a feed scan, publishers by name


class Status(StrEnum):
    WORKING = "working"
    WAITING = "waiting"  # for the client, which only a plan has reason to do
    FINISHED = "finished"  # with or without text
    CUT_SHORT = "cut_short"
    FAILED = "failed"
    CANCELLED = "cancelled"
    UNREADABLE = "unreadable"  # ended, in a shape that the parser does not know


@dataclass(frozen=True)
class Meter:
    """The parts of a provider's usage that it bills for."""

    input_tokens: int = 0
    output_tokens: int = 0
    searches: int = 0
    cached_tokens: int = 0  # those of the input tokens that were read from a cache
    microdollars: int | None = None  # the whole cost, where the provider states it


@dataclass(frozen=True)
class Outcome:
    """A provider's reply. `raw` holds no token or tool result, and `parse` can read it again."""

    status: Status
    id: str = ""
    content: Content | None = None
    charts: tuple[Chart, ...] = ()
    thoughts: tuple[str, ...] = ()
    search_suggestions: tuple[str, ...] = ()
    usage: Json = field(default_factory=dict)
    meter: Meter = Meter()
    echo: str = field(default="", repr=False)  # the request's text, where the reply repeats it
    detail: str = ""  # the provider's own words on a failure; they may quote the brief
    raw: Json = field(default_factory=dict, repr=False)
    code: str = ""  # ours for a failure, where more is known than its status says
    previous_id: str = ""  # the run that this one continues, where the reply names it

    def within_limits(self) -> "Outcome":
        """A longer report counts as cut short. Its start is kept, and the reply is not."""
        if self.content is None or len(self.content.text) <= MAX_REPORT_CHARACTERS:
            return self
        if self.status == Status.WORKING:
            return replace(self, content=None, raw={})
        start = replace(self.content, text=self.content.text[:MAX_REPORT_CHARACTERS])
        return replace(self, status=Status.CUT_SHORT, code=TOO_LARGE, content=start, raw={})


@dataclass(frozen=True)
class Thought:
    """One step of a progress stream. A stream resumes after the last `event_id` that it gave."""

    text: str
    event_id: str | None


class ProviderError(Exception):
    """`code` is ours, and safe to log. `detail` is the provider's, and may quote the brief."""

    def __init__(self, code: str, detail: str = "", retry_after: float | None = None) -> None:
        super().__init__(code)
        self.code = code
        self.detail = detail
        self.retry_after = retry_after


class CreateError(ProviderError):
    pass


class NotStarted(CreateError):
    """Nothing was bought, and a later try may work."""


class Refused(CreateError):
    """Nothing was bought, and the same request would be refused again."""


class MaybeStarted(CreateError):
    """A run may have been bought. The request must never be sent again."""


class Unavailable(ProviderError):
    """A free call failed. That says nothing about the run."""


class Client(Protocol):
    def create(self, request: Request) -> Outcome: ...

    def parse(self, raw: Json) -> Outcome: ...


@runtime_checkable
class BackgroundClient(Client, Protocol):
    def poll(self, upstream_id: str) -> Outcome: ...

    def cancel(self, upstream_id: str) -> None: ...

    def delete(self, upstream_id: str) -> None: ...


@runtime_checkable
class RecallingClient(Protocol):
    def recall(self, upstream_id: str) -> str:
        """The text of a run's request, where a poll does not repeat it."""


@runtime_checkable
class StreamingClient(Protocol):
    def think(self, upstream_id: str, after: str | None) -> AsyncIterator[Thought]: ...
