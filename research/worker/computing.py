"""One job's thread computes at a time, and the oldest job goes first.

Python runs one thread at a time anyway. Left to share it evenly, all jobs would reach their
largest size together and end late, and a thread that holds the database's lock would queue behind
every one of them.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

LONGEST_TURN = 30.0  # seconds, after which a job that is stuck no longer holds up the others


class Turns:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._numbers = count()
        self._mine = threading.local()
        self._waiting: set[int] = set()
        self._holder: int | None = None
        self._ends = 0.0

    @contextmanager
    def taken(self) -> Iterator[None]:
        """Around all of a job's work."""
        self._mine.number = next(self._numbers)
        try:
            self._take(self._mine.number)
            yield
        finally:
            self._give(self._mine.number)
            del self._mine.number

    @contextmanager
    def lent(self) -> Iterator[None]:
        """Around a wait, outside any transaction. It does nothing where no turn was taken."""
        if (number := getattr(self._mine, "number", None)) is not None:
            self._give(number)
        yield
        if number is not None:
            self._take(number)

    def _take(self, number: int) -> None:
        with self._changed:
            self._waiting.add(number)
            while True:
                left = 0 if self._holder is None else self._ends - time.monotonic()
                if left <= 0 and number == min(self._waiting):
                    break
                self._changed.wait(left if left > 0 else None)
            self._waiting.remove(number)
            self._holder, self._ends = number, time.monotonic() + LONGEST_TURN
            self._changed.notify_all()

    def _give(self, number: int) -> None:
        with self._changed:
            if self._holder == number:
                self._holder = None
                self._changed.notify_all()


turns = Turns()
