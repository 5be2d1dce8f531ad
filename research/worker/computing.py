"""Sharing what only a few of the engine's jobs can use at once: the processor and the model.

One job's thread computes at a time. Python runs one thread at a time anyway. Left to share it
evenly, all jobs would reach their largest size together and end late, and a thread that holds the
database's lock would queue behind every one of them.
"""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

LONGEST_TURN = 30.0  # seconds, after which a job that is stuck no longer holds up the others
RECHECK_SECONDS = 0.2


@dataclass(frozen=True)
class Ticket:
    owner_id: int
    number: int = field(default_factory=count().__next__)


class FairQueue:
    """A number of places. People take turns at them, and a person's oldest ticket goes first."""

    def __init__(self, places: int, longest: float = math.inf) -> None:
        self._places, self._longest = places, longest
        self._changed = threading.Condition()
        self._waiting: set[Ticket] = set()
        self._held_until: dict[Ticket, float] = {}
        self._served_at: dict[int, int] = {}  # by owner, as a count of the places given out
        self._served = count(1)

    def take(self, ticket: Ticket, stop: threading.Event | None = None) -> bool:
        """Wait for a place. Returns False, with none, if `stop` is set first."""
        with self._changed:
            self._waiting.add(ticket)
            try:
                while not self._is_next(ticket):
                    if stop and stop.is_set():
                        return False
                    self._changed.wait(RECHECK_SECONDS)
                self._held_until[ticket] = time.monotonic() + self._longest
                self._served_at[ticket.owner_id] = next(self._served)
                return True
            finally:
                self._waiting.remove(ticket)
                self._changed.notify_all()

    def give_back(self, ticket: Ticket) -> None:
        with self._changed:
            self._held_until.pop(ticket, None)
            self._changed.notify_all()

    def _is_next(self, ticket: Ticket) -> bool:
        now = time.monotonic()
        holders = [each.owner_id for each, until in self._held_until.items() if until > now]

        def rank(each: Ticket) -> tuple[int, int, int]:
            return holders.count(each.owner_id), self._served_at.get(each.owner_id, 0), each.number

        return len(holders) < self._places and ticket == min(self._waiting, key=rank)


class Turns:
    """Turns at computing."""

    def __init__(self) -> None:
        self._queue = FairQueue(1, LONGEST_TURN)
        self._mine = threading.local()

    @contextmanager
    def taken(self, owner_id: int) -> Iterator[None]:
        """Around all of a job's work."""
        self._mine.ticket = Ticket(owner_id)
        try:
            self._queue.take(self._mine.ticket)
            yield
        finally:
            self._queue.give_back(self._mine.ticket)
            del self._mine.ticket

    @contextmanager
    def given_up(self) -> Iterator[None]:
        """Around a wait, outside any transaction. It does nothing where no turn was taken."""
        if ticket := getattr(self._mine, "ticket", None):
            self._queue.give_back(ticket)
        yield
        if ticket:
            self._queue.take(ticket)


turns = Turns()
