"""The state that all four vendors share: their runs, and whatever has been ordered for them."""

import secrets
import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from simulator import mcp_client, portable
from simulator.faults import Fault, Orders
from simulator.runs import ENDINGS, ENDLESS, Run, RunKind
from simulator.wire import Json, Refusal, Reply, invalid
from simulator.writing.topics import topic_of

PORTABLE_MEMORY = 128
TICK = 0.1
ID_PREFIXES = {"gemini": "v1_", "openai": "resp_", "perplexity": "resp_", "anthropic": "msg_"}


@dataclass
class Recording:
    events: list[Json]
    cut_after: int | None


class Backend:
    def __init__(self, run_seconds: float, portable: bool) -> None:
        self.run_seconds = run_seconds
        self.portable = portable
        self.faults: Orders[Fault] = Orders()
        self.refusals: Orders[Reply] = Orders()
        self.scripts: Orders[str | Json] = Orders()
        self.recording: Recording | None = None
        self.billed = 0
        self.runs: deque[Run] = deque(maxlen=PORTABLE_MEMORY if portable else None)
        self.creates: deque[Json] = deque(maxlen=self.runs.maxlen)
        self.lock = threading.RLock()
        self._by_id: dict[str, Run] = {}
        self._holding = False
        self._changed = threading.Condition()
        self._released = threading.Event()

    def take(self, vendor: str, *faults: Fault) -> Fault | None:
        return self.faults.take(vendor, faults.__contains__)

    def start(self, run: Run) -> None:
        """Bill the run, and let it read the caller's notes."""
        parent = self._parent_of(run)
        planned = parent is not None and parent.kind is RunKind.PLAN
        run.topic = parent.topic if parent and planned else topic_of(run.text)
        run.faults = self._faults_for(run)
        run.script = self.scripts.take(run.vendor)
        if run.background:
            run.seconds = self.run_seconds / (4 if run.kind is RunKind.PLAN else 1)
        with self.lock:
            run.id = ID_PREFIXES[run.vendor] + secrets.token_urlsafe(48)
            run.started_at = time.time()
            run.held = self._holding and run.background
            self.billed += 1
            self.runs.append(run)
        if run.mcp_server and Fault.MCP_IGNORED not in run.faults:
            run.mcp_calls += mcp_client.explore(run.mcp_server, run.topic)
        read = [call.text for call in run.mcp_calls if not call.is_error]
        run.notes = mcp_client.notes_in(read + run.text.split("\n"))
        if self.portable:
            run.id = ID_PREFIXES[run.vendor] + portable.encode(run)
        self._remember(run)

    def lookup(self, run_id: str) -> Run | None:
        with self.lock:
            run = self._by_id.get(run_id)
            if run is None and self.portable and (run := portable.decode(run_id)):
                self._remember(run)
            return run

    def find(self, vendor: str, run_id: str) -> Run:
        run = self.lookup(run_id)
        if run is None or run.vendor != vendor or run.deleted or run.forgotten or not run.stored:
            raise Refusal(404, "not_found", "Nothing was found under that id.")
        return run

    def hold(self) -> None:
        with self.lock:
            self._holding = True
            for run in self.runs:
                run.held = run.background and run.finished_at is None

    def end(self, run: Run, *, cancelled: bool = False) -> None:
        with self.lock:
            run.end(cancelled=cancelled)
        self._wake()

    def finish_all(self) -> None:
        with self.lock:
            self._holding = False
            for run in (*self.runs, *self._by_id.values()):
                run.end()
        self._wake()

    def ticks(self) -> Iterator[bytes]:
        """Empty chunks until the next reset or stop: one for each change, and a few a second.

        Tests move the wall clock, so nobody here can sleep until a run is due.
        """
        released = self._released

        def wait() -> Iterator[bytes]:
            while not released.is_set():
                yield b""
                with self._changed:
                    self._changed.wait(TICK)

        return wait()

    def pause(self, seconds: float) -> None:
        self._released.wait(seconds)

    def release(self) -> None:
        """Let go of every request that is hanging."""
        released, self._released = self._released, threading.Event()
        released.set()
        self._wake()

    def reset(self) -> None:
        with self.lock:
            for kept in (self.faults, self.refusals, self.scripts, self.runs, self.creates):
                kept.clear()
            self._by_id.clear()
            self.billed = 0
            self.recording = None
            self._holding = False
        self.release()

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _remember(self, run: Run) -> None:
        with self.lock:
            self._by_id[run.id] = run
            if self.portable and len(self._by_id) > PORTABLE_MEMORY:
                del self._by_id[next(iter(self._by_id))]

    def _parent_of(self, run: Run) -> Run | None:
        if not run.parent_id:
            return None
        parent = self.find(run.vendor, run.parent_id)
        if parent.finished_at is None:
            raise invalid("The previous turn is still in progress.")
        by_agent = run.vendor == "gemini" and run.kind in (RunKind.RESEARCH, RunKind.PLAN)
        follows_report = by_agent and parent.kind is not RunKind.PLAN
        if follows_report and self.take(run.vendor, Fault.AGENT_FOLLOW_UP_400):
            raise invalid("This agent cannot continue from previous_interaction_id.")
        return parent

    def _faults_for(self, run: Run) -> frozenset[Fault]:
        """A run has one fate, so that two ordered fates go to two runs, and any of the quirks."""
        fates = {*ENDINGS, *ENDLESS, Fault.EMPTY_AT_FIRST, Fault.EMPTY_FOREVER, Fault.UNKNOWN_SHAPE}
        quirks = {Fault.LATE_USAGE, Fault.HUGE_USAGE, Fault.NO_SOURCES, Fault.MCP_IGNORED}
        if run.vendor == "gemini":
            quirks |= {Fault.LEGACY_OUTPUTS, Fault.REDIRECT_CITATIONS}
        if run.vendor == "anthropic" and run.web_enabled:
            quirks.add(Fault.SEARCH_ERROR)
        unfit: set[Fault] = set()
        if not run.background:
            unfit |= {*ENDLESS, Fault.EMPTY_AT_FIRST, Fault.LATE_USAGE, Fault.CANCELLED_BY_PROVIDER}
        if not run.mcp_server:
            unfit |= {Fault.FAILS_AFTER_MCP, Fault.MCP_IGNORED}
        taken = [self.take(run.vendor, *(fates - unfit))]
        taken += [self.take(run.vendor, quirk) for quirk in quirks - unfit]
        return frozenset(fault for fault in taken if fault)
