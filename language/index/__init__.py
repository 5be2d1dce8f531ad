"""An inverted index that never touches the disk.

Plain arrays rather than SQLite's FTS5, whose ranking is slower on common words and scores each
spelling of a word by its own rarity, so that an odd compound beats the word that was asked for.
"""

import threading
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

from language.index.bm25 import Bm25
from language.index.postings import Occurrences, Postings
from language.words import query_words

K = TypeVar("K", bound=Hashable)
# A key, a title and a body. The rest of a long body may follow as `count_words` gave it.
Document = tuple[K, str, str] | tuple[K, str, str, str]


class Index(Generic[K]):
    """Finds keys by the words of a title and a body. Safe to share between threads."""

    def __init__(self, documents: Iterable[Document[K]] = (), *, title_weight: int = 5) -> None:
        self._lock, self._title_weight = threading.Lock(), title_weight
        # A document's number is its place in these two lists. Replaced and discarded documents
        # stay there, missing only from `_numbers`, until they outnumber the rest.
        self._keys: list[K] = []
        self._lengths: list[int] = []
        self._numbers: dict[K, int] = {}
        self._postings = Postings()
        self._bm25: Bm25 | None = None
        self.size = 0  # roughly, in bytes
        self.add(documents)

    def add(self, documents: Iterable[Document[K]]) -> None:
        """A key given again replaces the earlier one."""
        keys, lengths, occurrences, counted = [], [], Occurrences(), []
        with self._lock:
            first = len(self._keys)
            for number, (key, title, body, *rest) in enumerate(documents, first):
                keys.append(key)
                lengths.append(len(title) + len(body))
                found = Occurrences() if rest else occurrences
                found.collect(number, title, times=self._title_weight)
                found.collect(number, body)
                counted += [(number, words, found) for words in rest]
            if keys:
                self._keys += keys
                self._lengths += lengths
                self._numbers.update((key, number) for number, key in enumerate(keys, first))
                for number, words, found in counted:
                    self._lengths[number] += self._postings.add_counted(number, words, found)
                self._postings.extend(occurrences)
                self._changed()

    def discard(self, keys: Iterable[K]) -> None:
        unwanted = set(keys)
        with self._lock:
            if [self._numbers.pop(key) for key in unwanted if key in self._numbers]:
                self._changed()

    def purge(self) -> None:
        """Leave no word of the discarded and replaced documents."""
        with self._lock:
            if dead := set(range(len(self._keys))) - set(self._numbers.values()):
                self._postings.remove(dead)
                self._bm25 = None

    def search(self, query: str, limit: int | None = None, *, require_all: bool = False) -> list[K]:
        """Keys of the matching documents, best first; among equals, in the order of adding."""
        return list(self.scores(query, limit, require_all=require_all))

    def scores(
        self, query: str, limit: int | None = None, *, require_all: bool = False
    ) -> dict[K, float]:
        """The same, each with a score between 0 and 1."""
        asked = query_words(query)
        with self._lock:
            if not asked or not self._numbers or (limit is not None and limit <= 0):
                return {}
            best = self._ranking().best(asked, limit, require_all)
            return {self._keys[number]: score for number, score in best.items()}

    def having(self, word: str) -> set[K]:
        """The documents that have a word of `query_words`, in any of its forms."""
        with self._lock:
            found = self._ranking().having(word)
            return {key for n in found if self._numbers.get(key := self._keys[n]) == n}

    def _ranking(self) -> Bm25:
        if self._bm25 is None:
            self._bm25 = Bm25(self._postings, self._lengths, self._numbers.values())
        return self._bm25

    def _changed(self) -> None:
        self._bm25 = None
        if len(self._keys) > 2 * len(self._numbers):
            kept = sorted(self._numbers.values())
            self._postings.renumber({old: new for new, old in enumerate(kept)})
            self._keys = [self._keys[old] for old in kept]
            self._lengths = [self._lengths[old] for old in kept]
            self._numbers = {key: number for number, key in enumerate(self._keys)}
        self.size = self._postings.size()
