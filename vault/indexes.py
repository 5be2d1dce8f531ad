"""The words and vectors of one person's texts. They are plain, so they live only in memory."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from language.texts import Stored, Texts
from vault import memory

MAX_PEOPLE = 8
MAX_BYTES = 96 * 2**20  # the index of whoever searched last is kept even if it is larger

Loader = Callable[[list[UUID]], Iterable[Stored[UUID]]]


@dataclass
class _Entry:
    texts: Texts[UUID] = field(default_factory=Texts)
    versions: Mapping[UUID, Hashable] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


class PersonalIndexes:
    def __init__(self, rows: QuerySet[Any]) -> None:
        """`rows` are what may stay in the indexes after a deletion."""
        self._rows = rows
        self._entries = memory.Memory(
            _Entry,
            people=MAX_PEOPLE,
            most_bytes=MAX_BYTES,
            size=lambda entry: entry.texts.size,
            scrub=self._scrub,
        )

    @contextmanager
    def current(
        self, owner_id: int, versions: Mapping[UUID, Hashable], load: Loader
    ) -> Iterator[Texts[UUID]]:
        """`versions` lists what the person has now. Only what changed is loaded and decrypted."""
        with self._entries.of(owner_id) as entry, entry.lock:
            entry.texts.discard(entry.versions.keys() - versions.keys())
            known = entry.versions
            stale = [
                key
                for key, version in versions.items()
                if key not in known or known[key] != version
            ]
            entry.texts.add(
                document
                for at in range(0, len(stale), 200)
                for document in load(stale[at : at + 200])
            )
            entry.versions = versions
            yield entry.texts

    def _scrub(self, owner_id: int, entry: _Entry) -> None:
        """Building an index again can take many seconds, so only what is gone is taken out."""
        with entry.lock:
            rows = self._rows.filter(owner=owner_id).values_list("pk")
            kept = {pk: entry.versions[pk] for (pk,) in rows if pk in entry.versions}
            entry.texts.discard(entry.versions.keys() - kept.keys())
            entry.texts.index.purge()
            entry.versions = kept
