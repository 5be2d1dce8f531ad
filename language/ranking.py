"""The one ranking: BM25 proposes passages, and the embedding model says how close each one is.

Until the models are there it is BM25 alone. docs/performance.md has the figures behind the numbers.
"""

import heapq
from collections.abc import Hashable, Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, Generic, TypeVar

from language import models, sentences, words
from language.detection import language_of
from language.index import Index

if TYPE_CHECKING:
    import numpy as np

K = TypeVar("K", bound=Hashable)

MAX_QUERIES = 12
WEIGHT_OF_WORDS = 0.15
BEARS = 0.85  # the score from which a passage bears on a query
NEARLY = 0.825  # enough in another language, or beside a better passage
SHORT, BEARS_IF_SHORT = 300, 0.80  # a short text scores lower, so a third of the words helps it
CROWD, STANDS_OUT = 5, 0.05  # or being that far ahead of the fifth, since chance scores lie close
UNMEASURED = 0.78  # the closeness that is assumed of a passage without a vector
ANSWERS = 0.92  # below this, a passage is on the query's subject at best
MARGIN = 0.07  # by which a passage may fall short of the best one
FLOOR = 0.5  # the share of the best BM25 score that the others need, without the model
AS_GOOD = 0.015  # a difference that says nothing
EXACT = 0.15  # for having all of some keywords, so that a name or a code comes first
CODE = 0.06  # for having a question's identifiers, such as work_mem, exactly as typed


class Query:
    def __init__(self, text: str) -> None:
        self.text, self.words = text, frozenset(words.query_words(text))

    @cached_property
    def vector(self) -> "np.ndarray | None":
        with suppress(models.Unavailable):
            return models.embed([self.text])[0]
        return None

    @cached_property
    def language(self) -> str | None:
        return language_of(self.text)

    @cached_property
    def is_keywords(self) -> bool:
        """As opposed to a sentence."""
        typed = self.text.split()
        is_a_question = self.text.endswith(("?", "？"))
        return not is_a_question and not any(map(words.is_stop_word, typed))

    @cached_property
    def codes(self) -> frozenset[str]:
        tokens = words.TOKEN.findall(self.text.casefold())
        return frozenset(each for each in tokens if "_" in each or _has_digits_and_more(each))

    @cached_property
    def names(self) -> frozenset[str]:
        return self.words.intersection(words.query_words(" ".join(words.names(self.text))))


def queries_in(brief: str) -> list[Query]:
    """One for each sentence or line. Those with a question mark come first."""
    said = [each for line in brief.splitlines() for each in sentences.split(line)]
    telling = list(filter(words.terms, said))
    if not telling and 0 < len(words.query_words(brief)) <= 2:  # such as “The Who”
        telling = [brief]
    telling.sort(key=lambda each: not each.endswith(("?", "？")))
    return [Query(each) for each in list(dict.fromkeys(telling))[:MAX_QUERIES]]


@dataclass(frozen=True)
class Entry(Generic[K]):
    key: K
    heading: str  # the titles and headings above it
    text: str
    vector: "np.ndarray | None" = None

    @property
    def as_embedded(self) -> str:
        return f"{self.heading}\n{self.text}".strip()


@dataclass(frozen=True)
class Match(Generic[K]):
    key: K
    score: float  # comparable between rankings, but not between machines
    bears: bool  # on the query, by more than chance
    shared: frozenset[str] = frozenset()  # the query's words that it has
    by_words: float = 0  # its BM25 score


class Ranker(Generic[K]):
    """Some passages. Each is embedded once at most, and only if a query makes it a candidate."""

    def __init__(self, entries: Iterable[Entry[K]] = ()) -> None:
        self.index: Index[K] = Index(title_weight=1)
        self.entries: dict[K, Entry[K]] = {}
        self._vectors: dict[K, np.ndarray] = {}
        self.add(entries)

    def add(self, entries: Iterable[Entry[K]]) -> None:
        new = {each.key: each for each in entries}
        self.entries |= new
        self._vectors |= {key: e.vector for key, e in new.items() if e.vector is not None}
        self.index.add((key, each.heading, each.text) for key, each in new.items())

    def rank(
        self, query: Query, *, embed: int, first: Sequence[K] = (), or_fail: bool = False
    ) -> list[Match[K]]:
        """Best first. Up to `embed` candidates get a vector: those in `first`, then by BM25.

        If that fails, it goes by words alone, or raises `models.Unavailable` with `or_fail`.
        """
        by_words = self.index.scores(query.text)
        closeness = self._closeness(query, chain(first, by_words, self.entries), embed, or_fail)
        having = {word: self.index.having(word) for word in islice(query.words, 200)}
        scores = {
            key: closeness.get(key, UNMEASURED) + WEIGHT_OF_WORDS * by_words.get(key, 0)
            for key in [*by_words, *closeness]
        }
        crowd = heapq.nlargest(CROWD, scores.values())[-1] if len(scores) >= CROWD else 0
        matches = []
        for key, score in scores.items():
            shared = frozenset(word for word, keys in having.items() if key in keys)
            has_all = shared == query.words
            if key in closeness:
                bears = has_all or self._is_close_enough(key, score, crowd, shared, query)
            else:
                bears = has_all or (not closeness and self._has_enough(key, shared, query))
            score += EXACT if has_all and query.is_keywords else 0
            score += CODE * self._share_of_codes(key, query) if query.codes else 0
            matches.append(Match(key, score, bears, shared, by_words.get(key, 0)))
        if closeness and any(each.bears for each in matches):
            matches = [
                replace(m, bears=True) if m.shared and m.score >= NEARLY else m for m in matches
            ]
        elif not closeness:
            least = FLOOR * max((each.by_words for each in matches if each.bears), default=0)
            matches = [replace(m, bears=m.bears and m.by_words >= least) for m in matches]
        return sorted(matches, key=lambda match: -match.score)

    def _closeness(
        self, query: Query, candidates: Iterable[K], most: int, or_fail: bool
    ) -> dict[K, float]:
        if not self.entries or (vector := query.vector) is None:
            return {}
        chosen = islice(dict.fromkeys(candidates), most)
        if new := [key for key in chosen if key not in self._vectors]:
            with nullcontext() if or_fail else suppress(models.Unavailable):
                embedded = models.embed([self.entries[key].as_embedded for key in new])
                self._vectors.update(zip(new, embedded, strict=True))
        return {key: float(each @ vector) for key, each in self._vectors.items()}

    def _is_close_enough(
        self, key: K, score: float, crowd: float, shared: frozenset[str], query: Query
    ) -> bool:
        text = self.entries[key].text
        has_a_third = 3 * len(shared) >= len(query.words) > 0
        is_more_than_chance = score >= crowd + STANDS_OUT or (has_a_third and len(shared) > 1)
        if len(text) <= SHORT and is_more_than_chance:
            return score >= (BEARS_IF_SHORT if has_a_third else NEARLY)
        if NEARLY <= score < BEARS and query.language:
            return language_of(text) not in (None, query.language)
        return score >= BEARS

    def _share_of_codes(self, key: K, query: Query) -> float:
        text = self.entries[key].as_embedded.casefold()
        if not any(code in text for code in query.codes):
            return 0
        return len(query.codes.intersection(words.TOKEN.findall(text))) / len(query.codes)

    def _has_enough(self, key: K, shared: frozenset[str], query: Query) -> bool:
        """Without the model. One word in common is chance, unless it is a name or in the title."""
        needed = 1 if len(query.words) < 3 else 2 if len(query.words) < 12 else 3
        if len(shared) != needed - 1 or not shared:
            return len(shared) >= needed
        title = words.terms(self.entries[key].heading.partition(" › ")[0])
        return bool(shared & query.names or set(title).intersection(words.terms(query.text)))


def good(matches: Iterable[Match[K]], margin: float = MARGIN) -> list[Match[K]]:
    """Those that bear on the query, and are about as good as the best of them."""
    bearing = [each for each in matches if each.bears]
    least = max((each.score for each in bearing), default=0) - margin
    return [each for each in bearing if each.score >= least]


def _has_digits_and_more(token: str) -> bool:
    return any(map(str.isdigit, token)) and not token.isdigit()
