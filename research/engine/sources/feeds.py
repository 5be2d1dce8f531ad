"""A mission's own feeds as a search source. They are read once, and searched in memory."""

import threading
from collections.abc import Sequence
from datetime import UTC, datetime

from language.index import Index
from research.engine.sources.contract import Hit, Query, Results, SourceFailed
from research.providers.feeds.lists import label

MAX_HITS = 15
NAMED_DEAD_FEEDS = 5


class Feeds:
    id, name, is_scholarly = "feeds", "The mission's feeds", False

    def __init__(self, addresses: Sequence[str], *, allow_private: bool) -> None:
        self.addresses, self.allow_private = addresses, allow_private
        self._lock = threading.Lock()
        self._index: Index[Hit] | None = None
        self._trouble = ""
        self._all_dead = False

    def search(self, query: Query) -> Results:
        with self._lock:
            index = self._index = self._index or self._read()
        if self._all_dead:
            raise SourceFailed(self._trouble)
        hits = (
            hit for hit in index.search(query.words) if query.filters.allows_date(hit.published)
        )
        return Results(tuple(hits)[:MAX_HITS], self._trouble)

    def _read(self) -> Index[Hit]:
        from research.providers.feeds.gather import gather

        readings = gather(self.addresses, (), allow_private=self.allow_private)
        dead = [f"{label(each.address)}: {each.failure}" for each in readings if each.failure]
        if dead:
            causes = " ".join(dead[:NAMED_DEAD_FEEDS])
            self._trouble = f"{len(dead)} of {len(readings)} could not be read. {causes}"
        self._all_dead = len(dead) == len(readings)
        items = [item for reading in readings for item in reading.items if item.url]
        documents = []
        for item in sorted(items, key=lambda each: -(each.published or 0)):
            day = datetime.fromtimestamp(item.published, UTC).date() if item.published else None
            hit = Hit(item.url or "", item.title, item.text[:500], day)
            documents.append((hit, item.title, item.text))
        return Index(documents)
