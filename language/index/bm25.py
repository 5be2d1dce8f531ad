"""Orders an index's documents for a query, by BM25."""

import heapq
import math
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

from language.index.postings import Postings
from language.index.vocabulary import PART, Vocabulary
from language.words import MAX_QUERY_WORDS

Scores = tuple[Sequence[int], Sequence[float]]

_SATURATION = 1.2  # BM25's k1
_LENGTH_PENALTY = 0.75  # BM25's b
_UNSEEN = 50  # documents that are assumed to exist, so that among three no word counts as common
_COMMON = 1500
_REMEMBERED_WORDS = 128


class Bm25:
    """What searches share until the index changes."""

    def __init__(self, postings: Postings, lengths: list[int], live: Iterable[int]) -> None:
        self._postings = postings
        self._vocabulary = Vocabulary(postings)
        self._live = set(live)
        self._dead = set(range(len(lengths))) - self._live
        average = sum(lengths[number] for number in self._live) / (len(self._live) or 1) or 1
        self._damping = [
            _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length / average)
            for length in lengths
        ]
        self._common: dict[str, tuple[Scores, float]] = {}

    def best(self, asked: Counter[str], limit: int | None, require_all: bool) -> dict[int, float]:
        """Best first, each with its share of the highest score that the query could give."""
        excluded, ceiling = self._dead, 0.0
        totals = [0.0] * len(self._damping)
        if require_all:
            excluded = excluded | (self._live - self._live.intersection(*map(self.having, asked)))
            totals = [math.ulp(1)] * len(totals)  # found, even if only by parts that do not score
        for word in self._most_telling(asked):
            emphasis, (scores, rarity) = 1 + math.log(asked[word]), self._scores(word)
            ceiling += emphasis * rarity
            for number, score in zip(*scores, strict=True):
                totals[number] += emphasis * score
        for number in excluded:
            totals[number] = 0.0
        floor = heapq.nlargest(limit, totals)[-1] if limit and totals else 0.0
        found = compress(range(len(totals)), map(floor.__le__, totals) if floor else totals)
        ranked = sorted(found, key=totals.__getitem__, reverse=True)[:limit]
        return {number: totals[number] / ceiling for number in ranked}

    def having(self, word: str) -> set[int]:
        """The documents that have the word, or both ends of it if it is a compound."""
        matches, having = self._vocabulary.match(word), self._postings.having
        return having(matches.whole) | (having(matches.first_parts) & having(matches.last_parts))

    def _most_telling(self, asked: Counter[str]) -> list[str]:
        """Bounds the work for a long brief: its frequent words that are rare in the index."""

        def worth(word: str) -> tuple[bool, float]:
            spread = self._postings.spread(word)
            return spread > 0, (1 + math.log(asked[word])) * self._rarity(spread)

        return heapq.nlargest(MAX_QUERY_WORDS, asked, key=worth)

    def _rarity(self, spread: int) -> float:
        return math.log(1 + (len(self._damping) + _UNSEEN - spread + 0.5) / (spread + 0.5))

    def _scores(self, word: str) -> tuple[Scores, float]:
        """One word's share of each score, and its rarity. Common words are slow, so are kept."""
        if word in self._common:
            return self._common[word]
        matches = self._vocabulary.match(word)
        whole = self._postings.frequencies(matches.whole)
        rarity = self._rarity(len(whole))
        numbers, scores = list(whole), self._saturated(whole, rarity)
        for part in (matches.first_parts, matches.last_parts):
            if whole and sum(map(self._postings.spread, part)) >= _COMMON:
                continue  # slow to score, and says next to nothing beside the word itself
            counts = self._postings.frequencies(dict.fromkeys(part, 1.0))
            # Capped, so that the parts together count for less than the word itself.
            share = PART * min(rarity, self._rarity(len(counts)))
            counts = {number: count for number, count in counts.items() if number not in whole}
            numbers += counts
            scores += self._saturated(counts, share)
        if len(numbers) >= _COMMON:
            if len(self._common) >= _REMEMBERED_WORDS:
                del self._common[next(iter(self._common))]
            self._common[word] = (array("I", numbers), array("d", scores)), rarity
        return (numbers, scores), rarity

    def _saturated(self, counts: dict[int, float], ceiling: float) -> list[float]:
        damping = self._damping
        return [ceiling * count / (count + damping[number]) for number, count in counts.items()]
