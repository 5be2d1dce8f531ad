"""Plain text that a process keeps in memory for speed, and how it leaves when it is deleted.

Any process can delete, so a deletion is noted in the database, where the others look it up.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from django.db import transaction
from django.utils import timezone

from accounts.models import User

T = TypeVar("T")

IDLE = timedelta(minutes=30)
# A request may have read a text just before its deletion, and the hosts' clocks may differ.
GRACE = timedelta(seconds=5)

_memories: WeakSet["Memory[Any]"] = WeakSet()


@dataclass
class _Held(Generic[T]):
    value: T
    used_at: datetime
    clean_at: datetime


class Memory(Generic[T]):
    """A value for each of the last few people. A deletion drops it, unless `scrub` can clean it."""

    def __init__(
        self,
        make: Callable[[], T],
        *,
        people: int,
        most_bytes: int,
        size: Callable[[T], float],
        scrub: Callable[[int, T], None] | None = None,
    ) -> None:
        self._make, self._people, self._scrub = make, people, scrub
        self._most_bytes, self._size = most_bytes, size
        self._held: dict[int, _Held[T]] = {}
        self._lock = threading.Lock()
        _memories.add(self)

    @contextmanager
    def of(self, owner_id: int) -> Iterator[T]:
        """If it grows past the limit, those of others go, the longest unused first."""
        now = timezone.now()
        with self._lock:
            held = self._held.pop(owner_id, None) or _Held(self._make(), now, now)
            held.used_at = now
            self._held[owner_id] = held
        try:
            yield held.value
        finally:
            with self._lock:
                while len(self._held) > 1 and self._is_full():
                    del self._held[next(iter(self._held))]

    def _is_full(self) -> bool:
        size = sum(self._size(each.value) for each in self._held.values())
        return len(self._held) > self._people or size > self._most_bytes

    def forget_deleted(self) -> None:
        now = timezone.now()
        with self._lock:
            self._held = {id: each for id, each in self._held.items() if now - each.used_at < IDLE}
            held = dict(self._held)
        for owner_id, at in User.objects.filter(pk__in=held).values_list("pk", "last_deletion_at"):
            if at is None or at + GRACE < held[owner_id].clean_at:
                continue
            if self._scrub:
                self._scrub(owner_id, held[owner_id].value)
                held[owner_id].clean_at = now
            else:
                with self._lock:
                    self._held.pop(owner_id, None)


def note_deletion(owner_id: int) -> None:
    person = User.objects.filter(pk=owner_id)
    transaction.on_commit(lambda: person.update(last_deletion_at=timezone.now()), robust=True)


def forget_deleted() -> None:
    """A web process calls this every few seconds."""
    for memory in list(_memories):
        memory.forget_deleted()
