"""One billed run. Nothing drives it: its state is worked out from the clock when someone looks."""

import time
from dataclasses import dataclass, field
from enum import StrEnum, auto

from simulator.faults import Fault
from simulator.wire import Json

ENDINGS = {
    Fault.RUN_FAILS: "failed",
    Fault.RUN_FAILS_IN_STEP: "failed",
    Fault.FAILS_AFTER_MCP: "failed",
    Fault.INCOMPLETE: "incomplete",
    Fault.BUDGET_EXCEEDED: "budget_exceeded",
    Fault.REQUIRES_ACTION: "requires_action",
    Fault.CANCELLED_BY_PROVIDER: "cancelled",
}
ENDLESS = frozenset({Fault.NEVER_FINISHES, Fault.NO_PROGRESS})
ENDINGS_WITH_TEXT = ("completed", "incomplete", "budget_exceeded")
FAILURE = "The simulated run failed, as ordered."


class RunKind(StrEnum):
    RESEARCH = auto()
    PLAN = auto()
    SEARCH = auto()  # an ordinary model with tools
    ANSWER = auto()  # an ordinary model without


@dataclass(frozen=True)
class McpServer:
    name: str
    url: str
    headers: dict[str, str] = field(repr=False)
    allowed: frozenset[str] | None  # None allows every tool


@dataclass(frozen=True)
class McpCall:
    tool: str
    arguments: Json
    http_status: int  # 0 when there was no answer
    is_error: bool
    text: str


@dataclass(frozen=True)
class Note:
    title: str
    passage: str = ""


@dataclass(eq=False, kw_only=True)
class Run:
    vendor: str
    kind: RunKind
    model: str
    body: Json = field(default_factory=dict, repr=False)
    text: str = field(default="", repr=False)
    background: bool = False
    stored: bool = True
    web_enabled: bool = False
    charts: bool = False
    thinks_aloud: bool = False
    parent_id: str = ""
    mcp_server: McpServer | None = None

    id: str = ""
    topic: str = ""
    started_at: float = 0.0
    seconds: float = 0.0
    faults: frozenset[Fault] = frozenset()
    script: str | Json | None = field(default=None, repr=False)  # from say() or replay()
    mcp_calls: list[McpCall] = field(default_factory=list, repr=False)
    notes: list[Note] = field(default_factory=list, repr=False)

    held: bool = False
    cancelled: bool = False
    deleted: bool = False
    forgotten: bool = False
    shown_over: bool = False  # a reply has said how it ended
    polls: int = 0
    polls_since_end: int = 0
    paused_turns: list[Json] = field(default_factory=list, repr=False)
    _ended_at: float | None = None

    @property
    def finished_at(self) -> float | None:
        # Remembered, so that a clock moved backwards cannot bring a run back to life.
        waiting = self._ended_at is None and not self.held and not self.faults & ENDLESS
        if waiting and self.progress >= 1:
            self._ended_at = self.started_at + self.seconds
        return self._ended_at

    @property
    def progress(self) -> float:
        """The share of its time that the run has had, from 0 to 1."""
        if self.seconds <= 0 or (self._ended_at is not None and not self.cancelled):
            return 1.0
        now = time.time() if self._ended_at is None else self._ended_at
        if now >= self.started_at + self.seconds:
            return 1.0
        return max(0.0, (now - self.started_at) / self.seconds)

    @property
    def status(self) -> str:
        if self.finished_at is None:
            return "in_progress"
        if self.cancelled:
            return "cancelled"
        if isinstance(self.script, dict):
            return str(self.script.get("status", "completed"))
        return next((end for fault, end in ENDINGS.items() if fault in self.faults), "completed")

    def end(self, *, cancelled: bool = False) -> None:
        if self.finished_at is None:
            self.cancelled = cancelled
            self._ended_at = time.time()

    def shows_text(self, status: str) -> bool:
        early = Fault.EMPTY_AT_FIRST in self.faults and self.polls_since_end <= 1
        empty = early or Fault.EMPTY_FOREVER in self.faults
        return status in ENDINGS_WITH_TEXT and not empty

    def shows_usage(self, status: str) -> bool:
        late = Fault.LATE_USAGE in self.faults and self.polls_since_end <= 1
        return status != "in_progress" and not late

    @property
    def tokens(self) -> tuple[int, int]:
        """Tokens read and written."""
        read, written = (210_000, 12_000) if self.kind is RunKind.RESEARCH else (2_400, 350)
        scale = 50 if Fault.HUGE_USAGE in self.faults else 1
        return read * scale, written * scale
