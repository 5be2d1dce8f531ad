"""Search indexes over one person's texts. They hold plain words, so they live only in memory."""

import re
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from vault import memory, search
from vault.search import Index

MAX_PEOPLE = 8
MAX_BYTES = 96 * 2**20  # the index of whoever searched last is kept even if it is larger

Loader = Callable[[list[UUID]], Iterable[search.Document[UUID]]]


@dataclass
class _Entry:
    index: search.Index[UUID] = field(default_factory=search.Index)
    versions: Mapping[UUID, Hashable] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


class PersonalIndexes:
    def __init__(self, rows: QuerySet[Any] | None = None) -> None:
        """`rows` are what may stay in the indexes after a deletion."""
        self._rows = rows
        self._entries = memory.Memory(
            _Entry,
            people=MAX_PEOPLE,
            most_bytes=MAX_BYTES,
            size=lambda entry: entry.index.size,
            scrub=self._scrub,
        )

    def search(
        self, owner_id: int, query: str, versions: Mapping[UUID, Hashable], load: Loader
    ) -> list[UUID]:
        with self.current(owner_id, versions, load) as index:
            return index.search(query, require_all=True)

    @contextmanager
    def current(
        self, owner_id: int, versions: Mapping[UUID, Hashable] | None, load: Loader
    ) -> Iterator[Index[UUID]]:
        """`versions` lists what the person has now. Only what changed is loaded and decrypted."""
        with self._entries.of(owner_id) as entry, entry.lock:
            versions = entry.versions if versions is None else versions
            entry.index.discard(entry.versions.keys() - versions.keys())
            known = entry.versions
            stale = [
                key
                for key, version in versions.items()
                if key not in known or known[key] != version
            ]
            entry.index.add(
                document
                for at in range(0, len(stale), 200)
                for document in load(stale[at : at + 200])
            )
            entry.versions = versions
            yield entry.index

    def _scrub(self, owner_id: int, entry: _Entry) -> None:
        """Building an index again can take many seconds, so only what is gone is taken out."""
        with entry.lock:
            rows = () if self._rows is None else self._rows.filter(owner=owner_id).values_list("pk")
            kept = {pk: entry.versions[pk] for (pk,) in rows if pk in entry.versions}
            entry.index.discard(entry.versions.keys() - kept.keys())
            entry.index.purge()
            entry.versions = kept


def snippet(text: str, query: str, size: int = 260) -> list[tuple[str, bool]]:
    """A short passage in pieces, each with whether it matches the query."""
    best = search.passage(_near_a_match(text, query), query, size)
    return search.highlight(" ".join(best.split()), query)


def _near_a_match(text: str, query: str) -> str:
    """Weighing every sentence of 20 long reports is slow. The word met last is likely rarest."""
    lowered = text.lower()
    at = max((lowered.find(word) for word in re.findall(r"\w+", query.lower())[:8]), default=0)
    if at < 0:
        return text  # it matches by inflection or spelling, which takes the full search
    return text[max(text.rfind("\n", 0, at) + 1, at - 600) : at + 900]
