"""An inverted index ranked by BM25.

Plain arrays rather than SQLite's FTS5, whose ranking is slower on common words and scores each
spelling of a word by its own rarity, so that an odd compound beats the word that was asked for.
"""

import heapq
import math
import threading
from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from itertools import chain, compress
from typing import Generic, TypeVar

from vault.search import spelling
from vault.search.vocabulary import PART, Matches, Vocabulary
from vault.search.words import query_words

K = TypeVar("K", bound=Hashable)

MAX_QUERY_WORDS = 64
_TITLE_WEIGHT = 5
_SATURATION = 1.2  # BM25's k1
_LENGTH_PENALTY = 0.75  # BM25's b


class _WordsOfChunk(dict[str, list[str]]):
    """Folds each distinct chunk between spaces once, which is most of the speed of a build."""

    def __missing__(self, chunk: str) -> list[str]:
        words = spelling.findable(chunk)
        if len(chunk) <= 40:
            self[chunk] = words
        return words

    def words(self, text: str) -> Iterable[str]:
        return chain.from_iterable(map(self.__getitem__, text.split()))


class Index(Generic[K]):
    """Finds keys by the words of a title and a body. Safe to share between threads."""

    def __init__(self, documents: Iterable[tuple[K, str, str]] = ()) -> None:
        self._lock = threading.Lock()
        # A document's number is its place in these three lists.
        self._keys: list[K] = []
        self._lengths: list[int] = []
        self._live = bytearray()
        self._numbers: dict[K, int] = {}
        # For each word: a document's number, how often it has the word, the next number...
        self._postings: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        self._vocabulary: Vocabulary | None = None
        self._damping: list[float] | None = None
        self.add(documents)

    def __len__(self) -> int:
        return len(self._numbers)

    def add(self, documents: Iterable[tuple[K, str, str]]) -> None:
        """Index (key, title, body) triples. A key given again replaces the earlier one."""
        chunks = _WordsOfChunk()
        for key, title, body in documents:
            counts = Counter(chunks.words(body))
            length = counts.total()
            for word in chunks.words(title):
                counts[word] += _TITLE_WEIGHT
                length += 1
            with self._lock:
                self._remove(key)
                self._insert(key, counts, length)

    def discard(self, keys: Iterable[K]) -> None:
        for key in keys:
            with self._lock:
                self._remove(key)

    def search(self, query: str, limit: int | None = None, *, require_all: bool = False) -> list[K]:
        """Keys of the matching documents, best first; among equals, in the order of adding."""
        asked = query_words(query)
        with self._lock:
            if not asked or not self._numbers:
                return []
            vocabulary = self._vocabulary = self._vocabulary or Vocabulary(self._postings)
            wanted = set(self._numbers.values()) if require_all else None
            scores = [0.0] * len(self._keys)
            for word in asked if require_all else self._most_telling(asked):
                matches = vocabulary.match(word)
                if wanted is not None:
                    wanted &= self._satisfying(matches)
                    if not wanted:
                        return []
                self._score(matches, 1 + math.log(asked[word]), scores)
            found = compress(range(len(scores)), self._live) if wanted is None else sorted(wanted)
            best = heapq.nlargest(
                len(scores) if limit is None else limit, found, key=scores.__getitem__
            )
            return [self._keys[number] for number in best if scores[number]]

    def _insert(self, key: K, counts: Counter[str], length: int) -> None:
        number = self._numbers[key] = len(self._keys)
        self._keys.append(key)
        self._lengths.append(length)
        self._live.append(True)
        postings, known = self._postings, len(self._postings)
        for word, count in counts.items():
            posting = postings[word]
            posting.append(number)
            posting.append(count)
        self._damping = None
        if len(postings) > known:
            self._vocabulary = None

    def _remove(self, key: K) -> None:
        if key not in self._numbers:
            return
        self._live[self._numbers.pop(key)] = False
        self._damping = None
        if len(self._keys) > 2 * len(self._numbers):
            self._compact()

    def _compact(self) -> None:
        renumbered = {old: new for new, old in enumerate(self._numbers.values())}
        for word, posting in list(self._postings.items()):
            kept = array("I")
            for number, count in zip(posting[::2], posting[1::2], strict=True):
                if number in renumbered:
                    kept.extend((renumbered[number], count))
            if kept:
                self._postings[word] = kept
            else:
                del self._postings[word]
        self._keys = list(self._numbers)
        self._lengths = [self._lengths[old] for old in renumbered]
        self._live = bytearray([True]) * len(self._keys)
        self._numbers = {key: number for number, key in enumerate(self._keys)}
        self._vocabulary = None

    def _most_telling(self, asked: Counter[str]) -> list[str]:
        """Bounds the work for a long brief: its frequent words that are rare in the index."""

        def worth(word: str) -> tuple[bool, float]:
            documents = len(self._postings.get(word, ())) // 2
            return documents > 0, (1 + math.log(asked[word])) * self._rarity(documents)

        return heapq.nlargest(MAX_QUERY_WORDS, asked, key=worth)

    def _rarity(self, documents: float) -> float:
        return math.log(1 + (max(len(self._keys) - documents, 0) + 0.5) / (documents + 0.5))

    def _satisfying(self, matches: Matches) -> set[int]:
        """Documents that have the word, or both ends of it if it is a compound."""
        both_ends = self._having(matches.first_parts) & self._having(matches.last_parts)
        return self._having(matches.whole) | both_ends

    def _having(self, words: Iterable[str]) -> set[int]:
        return set(chain.from_iterable(self._postings[word][::2] for word in words))

    def _score(self, matches: Matches, emphasis: float, scores: list[float]) -> None:
        damping = self._damping = self._damping or self._measure_damping()
        whole = self._frequencies(matches.whole)
        rarity = emphasis * self._rarity(len(whole))
        for number, count in whole.items():
            scores[number] += rarity * count / (count + damping[number])
        for part in (matches.first_parts, matches.last_parts):
            counts = self._frequencies(dict.fromkeys(part, 1.0))
            # Capped, so that all the parts together count for less than the word itself.
            share = PART * min(rarity, emphasis * self._rarity(len(counts)))
            for number in counts.keys() - whole.keys():
                scores[number] += share * counts[number] / (counts[number] + damping[number])

    def _frequencies(self, weights: dict[str, float]) -> dict[int, float]:
        """How often each document has any of these spellings of one word."""
        counts: dict[int, float] = {}
        for word in sorted(weights, key=lambda word: (-len(self._postings[word]), word)):
            posting, weight = self._postings[word], weights[word]
            entries = zip(posting[::2], posting[1::2], strict=True)
            if not counts and weight == 1:
                counts = dict(entries)
                continue
            for number, count in entries:
                counts[number] = counts.get(number, 0) + weight * count
        return counts

    def _measure_damping(self) -> list[float]:
        average = sum(compress(self._lengths, self._live)) / len(self._numbers) or 1
        return [
            _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length / average)
            for length in self._lengths
        ]
