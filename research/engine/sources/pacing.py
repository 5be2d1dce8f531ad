"""Keeps the threads that share a source within the rate that its service asks for."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

MAX_WAIT_SECONDS = 30.0


class NoTurn(Exception):
    """The request's turn would come too late."""


class Pace:
    def __init__(self, *, at_once: int, seconds_apart: float = 0) -> None:
        self.seconds_apart = seconds_apart
        self._places = threading.Semaphore(at_once)
        self._lock = threading.Lock()
        self._next_start = time.monotonic()

    @contextmanager
    def turn(self) -> Iterator[None]:
        latest = time.monotonic() + MAX_WAIT_SECONDS
        if not self._places.acquire(timeout=MAX_WAIT_SECONDS):
            raise NoTurn
        try:
            with self._lock:
                now = time.monotonic()
                start = max(now, self._next_start)
                if start > latest:
                    raise NoTurn
                self._next_start = start + self.seconds_apart
            time.sleep(start - now)
            yield
        finally:
            self._places.release()

    def pause(self, seconds: float) -> None:
        """Give nobody a new turn for this long."""
        with self._lock:
            self._next_start = max(self._next_start, time.monotonic() + seconds)
