"""Keeps all threads and processes that share a source within the rate that its service asks for."""

import fcntl
import hashlib
import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field

from research.engine.sources.access import Access

MAX_WAIT_SECONDS = 30.0
MAX_PAUSE_SECONDS = 600


class NoTurn(Exception):
    """The request's turn would come too late, or it is no longer wanted."""


@dataclass
class _Schedule:
    starts: list[float] = field(default_factory=list)  # recent and promised, in order
    paused_until: float = 0


class Pace:
    """Up to so many `requests` start in any span of `seconds`."""

    def __init__(
        self,
        access: Access,
        *,
        at_once: int,
        requests: int = 1,
        seconds: float = 0,
        max_wait: float = MAX_WAIT_SECONDS,
    ) -> None:
        self.requests, self.seconds, self.max_wait = requests, seconds, max_wait
        name = hashlib.sha256(f"{access.base_url} {access.user_agent}".encode()).hexdigest()[:16]
        self._file = access.folder / f"pace-{name}.json" if access.folder else None
        self._places = threading.Semaphore(at_once)
        self._lock = threading.Lock()
        self._own = _Schedule()

    @contextmanager
    def turn(self, stop: threading.Event | None = None) -> Iterator[Callable[[], None]]:
        """Yields a function that gives the turn back, for a request that never arrived."""
        latest, stop = time.time() + self.max_wait, stop or threading.Event()
        if not self._places.acquire(timeout=self.max_wait):
            raise NoTurn
        try:
            while True:
                start = self._reserve(latest)
                if not stop.wait(max(0, start - time.time())) and not self._is_paused(start):
                    break
                self._give_back(start)
                if stop.is_set():
                    raise NoTurn
            yield lambda: self._give_back(start)
        finally:
            self._places.release()

    def pause(self, seconds: float) -> None:
        """Let nobody start for this long."""
        with self._schedule() as schedule:
            until = time.time() + min(seconds, MAX_PAUSE_SECONDS)
            schedule.paused_until = max(schedule.paused_until, until)

    def _reserve(self, latest: float) -> float:
        with self._schedule() as schedule:
            now = time.time()
            # What lies further ahead than anyone waits was written before the clock was set back.
            starts = [at for at in schedule.starts if -self.seconds < at - now <= self.max_wait]
            if schedule.paused_until > now + MAX_PAUSE_SECONDS:
                schedule.paused_until = 0
            free = starts[-self.requests] + self.seconds if len(starts) >= self.requests else now
            start = max(now, free, schedule.paused_until, *starts[-1:])
            if start > latest:
                raise NoTurn
            schedule.starts = [*starts, start]
            return start

    def _is_paused(self, start: float) -> bool:
        with self._schedule() as schedule:
            return schedule.paused_until > start

    def _give_back(self, start: float) -> None:
        with self._schedule() as schedule, suppress(ValueError):
            schedule.starts.remove(start)

    @contextmanager
    def _schedule(self) -> Iterator[_Schedule]:
        """If the file cannot be used, as on a full disk, this process keeps a pace of its own."""
        with self._lock, ExitStack() as stack:
            file = None
            with suppress(OSError, ValueError, TypeError):
                if self._file:
                    self._file.parent.mkdir(mode=0o700, exist_ok=True)
                    file = stack.enter_context(self._file.open("a+b", buffering=0))
                    fcntl.flock(file, fcntl.LOCK_EX)
                    file.seek(0)
                    self._own = _Schedule(**json.loads(file.read()))
            yield self._own
            with suppress(OSError):
                if file:
                    file.truncate(0)
                    file.write(json.dumps(asdict(self._own)).encode())
