"""A mission's own feeds as a search source. They are read once, and searched in memory."""

import threading
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from language import ranking
from language.translation import gettext as _
from research.engine.sources.contract import Hit, Query, Results, SourceFailed
from research.providers.feeds.lists import label

if TYPE_CHECKING:
    from research.providers.feeds.documents import Item

MAX_HITS = 15
EMBEDDED = 40  # for each search
NAMED_DEAD_FEEDS = 5


class Feeds:
    id, is_scholarly = "feeds", False

    def __init__(self, addresses: Sequence[str], *, allow_private: bool, proxy: str = "") -> None:
        self.addresses, self.allow_private, self.proxy = addresses, allow_private, proxy
        self.name = _("The mission's feeds")
        self._lock = threading.Lock()
        self._ranker: ranking.Ranker[Item] | None = None
        self._trouble = ""
        self._all_dead = False

    def search(self, query: Query) -> Results:
        from research.providers.feeds.objective import names_a_subject

        with self._lock:
            ranker = self._ranker = self._ranker or self._read()
            items = list(ranker.entries)
            if names_a_subject(query.words):
                matches = ranker.rank(ranking.Query(query.words), embed=EMBEDDED)
                items = [each.key for each in matches if each.bears or each.shared]
        if self._all_dead:
            raise SourceFailed(self._trouble)
        hits = (hit for hit in map(_hit, items) if query.filters.allows_date(hit.published))
        return Results(tuple(hits)[:MAX_HITS], self._trouble)

    def _read(self) -> "ranking.Ranker[Item]":
        from research.providers.feeds.gather import gather
        from research.providers.feeds.relevance import ranker_of

        readings = gather(self.addresses, (), allow_private=self.allow_private, proxy=self.proxy)
        dead = [f"{label(each.address)}: {each.failure}" for each in readings if each.failure]
        if dead:
            causes = " ".join(dead[:NAMED_DEAD_FEEDS])
            counts = {"dead": len(dead), "all": len(readings)}
            self._trouble = _("%(dead)s of %(all)s could not be read.") % counts + f" {causes}"
        self._all_dead = len(dead) == len(readings)
        return ranker_of(item for reading in readings for item in reading.items if item.url)


def _hit(item: "Item") -> Hit:
    day = datetime.fromtimestamp(item.published, UTC).date() if item.published else None
    return Hit(item.url or "", item.title, item.text[:500], day)
