"""The ways in which the simulator can be told to misbehave, and the queue of such orders."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Generic, TypeVar

T = TypeVar("T")
VENDORS = ("gemini", "openai", "perplexity", "anthropic")


class Fault(StrEnum):
    # Each of these is used up by one create request.
    CREATE_HANGS = auto()  # billed, never answered
    CREATE_RESETS = auto()  # billed, connection dropped
    CREATE_500 = auto()  # billed
    CREATE_NO_ID = auto()  # billed, 200 without an id
    CREATE_GARBAGE = auto()  # billed, 200 that is not JSON
    RATE_LIMITED = auto()  # 429, not billed
    AGENT_FOLLOW_UP_400 = auto()  # an agent asked to continue from a finished report
    PAUSE_TURN = auto()  # Claude
    UNVERIFIED_ORGANISATION = auto()  # OpenAI: 400 if a reasoning summary is asked for

    # By one poll.
    POLL_500 = auto()
    POLL_403 = auto()
    POLL_429 = auto()
    POLL_GARBAGE = auto()
    POLL_HANGS = auto()
    UNKNOWN_STATUS = auto()

    # By one run, when it is created. The run keeps the fault for good.
    NEVER_FINISHES = auto()
    NO_PROGRESS = auto()  # never finishes, and shows no steps or thoughts
    RUN_FAILS = auto()
    RUN_FAILS_IN_STEP = auto()  # the reason is given at step level only
    FAILS_AFTER_MCP = auto()
    MCP_IGNORED = auto()  # the MCP server is accepted and never called
    INCOMPLETE = auto()
    BUDGET_EXCEEDED = auto()
    REQUIRES_ACTION = auto()
    CANCELLED_BY_PROVIDER = auto()
    EMPTY_AT_FIRST = auto()  # no output in the first poll that says "completed"
    EMPTY_FOREVER = auto()
    LATE_USAGE = auto()  # no usage in the first poll that says "completed"
    HUGE_USAGE = auto()
    NO_SOURCES = auto()
    REDIRECT_CITATIONS = auto()  # Gemini: opaque links, each annotation given twice
    LEGACY_OUTPUTS = auto()  # Gemini: `outputs` in place of `steps`
    UNKNOWN_SHAPE = auto()
    SEARCH_ERROR = auto()  # Claude

    # By one cancel or delete.
    CANCEL_500 = auto()  # the run is cancelled all the same
    CANCEL_IGNORED = auto()
    DELETE_501 = auto()

    # By one stream connection.
    STREAM_CUT = auto()  # a bare JSON error array after the first event id, then the end
    STREAM_DROPS = auto()  # the connection is lost after the first event id
    STREAM_ERROR = auto()  # an error event after the first event id; the run goes on
    STREAM_JUNK = auto()  # unreadable frames among the good ones
    STREAM_STALLS = auto()  # two events, then open and idle for good
    STREAM_SILENT = auto()  # open and idle from the start


@dataclass
class Order(Generic[T]):
    what: T
    times: int | None
    vendor: str | None


class Orders(Generic[T]):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._orders: list[Order[T]] = []

    def add(self, what: T, times: int | None = 1, vendor: str | None = None) -> None:
        if vendor is not None and vendor not in VENDORS:
            raise ValueError(f"Unknown vendor {vendor!r}. Choose from {', '.join(VENDORS)}.")
        if times is not None and times < 1:
            raise ValueError("times must be at least 1, or None for no limit.")
        with self._lock:
            self._orders.append(Order(what, times, vendor))

    def take(self, vendor: str, wanted: Callable[[T], bool] = lambda _: True) -> T | None:
        """Use up one turn of the oldest order that fits."""
        with self._lock:
            for index, order in enumerate(self._orders):
                if order.vendor in (None, vendor) and wanted(order.what):
                    if order.times is not None:
                        order.times -= 1
                    if order.times == 0:
                        del self._orders[index]
                    return order.what
        return None

    def clear(self) -> None:
        with self._lock:
            self._orders.clear()
