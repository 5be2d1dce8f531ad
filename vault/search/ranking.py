"""Orders an index's documents for a query, by BM25."""

import heapq
import math
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

from vault.search.postings import Postings
from vault.search.vocabulary import INFLECTED, PART, Matches, Vocabulary
from vault.search.words import MAX_QUERY_WORDS

Scores = tuple[Sequence[int], Sequence[float]]

_SATURATION = 1.2  # BM25's k1
_LENGTH_PENALTY = 0.75  # BM25's b
_APART = 0.8
_COMMON = 1500
_REMEMBERED_WORDS = 128


@dataclass(frozen=True)
class Word:
    """A word of a query in one index: how it is spelt there, and how much it says."""

    matches: Matches
    rarity: float  # flatter than BM25's, so that one odd word does not outweigh all others

    @property
    def is_known(self) -> bool:
        return bool(self.matches.whole or (self.matches.first_parts and self.matches.last_parts))

    def worth_in(self, words: set[str]) -> float:
        """In a compound, or as both parts of one, it counts for a little less."""
        whole, first, last = self.matches.whole, self.matches.first_parts, self.matches.last_parts
        if found := whole.keys() & words:
            return self.rarity * (1 if max(map(whole.__getitem__, found)) >= INFLECTED else _APART)
        return 0 if first.isdisjoint(words) or last.isdisjoint(words) else self.rarity * _APART


class Ranking:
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
        self._common: dict[str, Scores] = {}

    def best(self, asked: Counter[str], limit: int | None, require_all: bool) -> list[int]:
        excluded = self._dead
        totals = [0.0] * len(self._damping)
        if require_all:
            wanted = self._having_all(asked)
            if not wanted:
                return []
            excluded = excluded | (self._live - wanted)
            totals = [math.ulp(1)] * len(totals)  # found, even if only by parts that do not score
        for word in self._most_telling(asked):
            emphasis = 1 + math.log(asked[word])
            for number, score in zip(*self._scores(word), strict=True):
                totals[number] += emphasis * score
        for number in excluded:
            totals[number] = 0.0
        floor = heapq.nlargest(limit, totals)[-1] if limit and totals else 0.0
        found = compress(range(len(totals)), map(floor.__le__, totals) if floor else totals)
        return sorted(found, key=totals.__getitem__, reverse=True)[:limit]

    def word(self, word: str) -> Word:
        matches = self._vocabulary.match(word)
        spread = min(sum(map(self._postings.spread, matches.whole)), len(self._damping))
        return Word(matches, math.sqrt(1 + self._rarity(spread)))

    def _having_all(self, words: Iterable[str]) -> set[int]:
        """Documents that have each word, or both ends of it if it is a compound."""
        wanted, having = set(self._live), self._postings.having
        for word in words:
            matches = self._vocabulary.match(word)
            both_ends = having(matches.first_parts) & having(matches.last_parts)
            wanted &= having(matches.whole) | both_ends
            if not wanted:
                break
        return wanted

    def _most_telling(self, asked: Counter[str]) -> list[str]:
        """Bounds the work for a long brief: its frequent words that are rare in the index."""

        def worth(word: str) -> tuple[bool, float]:
            spread = self._postings.spread(word)
            return spread > 0, (1 + math.log(asked[word])) * self._rarity(spread)

        return heapq.nlargest(MAX_QUERY_WORDS, asked, key=worth)

    def _rarity(self, spread: int) -> float:
        return math.log(1 + (len(self._damping) - spread + 0.5) / (spread + 0.5))

    def _scores(self, word: str) -> Scores:
        """One word's share of each document's score. Common words are slow, so they are kept."""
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
                del self._common[min(self._common, key=lambda kept: len(self._common[kept][0]))]
            self._common[word] = array("I", numbers), array("d", scores)
        return numbers, scores

    def _saturated(self, counts: dict[int, float], ceiling: float) -> list[float]:
        damping = self._damping
        return [ceiling * count / (count + damping[number]) for number, count in counts.items()]
