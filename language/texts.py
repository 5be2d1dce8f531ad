"""Finding passages in stored texts, such as notes and reports, which keep their vectors."""

import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Generic, TypeVar

from language import models, passages, ranking, vectors
from language.index import Document, Index
from language.passages import Passage
from language.ranking import Entry, Match, Query, Ranker
from language.turns import in_turns

K = TypeVar("K", bound=Hashable)

MOST_PASSAGES = 4  # of one text, for one query
EMBEDDED_ON_THE_SPOT = 8  # passages for each query, of texts that the workers have not reached


@dataclass(frozen=True)
class Text:
    title: str
    body: str
    vectors: bytes = field(default=b"", repr=False)

    def entries(self) -> Iterator[Entry[Passage]]:
        """A text that is only a title, or only headings, is one passage."""
        known = vectors.unpack(self.vectors) if self.vectors and models.ready() else {}
        for each in list(passages.split(self.body)) or [Passage(0, min(len(self.body), 700))]:
            heading = " › ".join(dict.fromkeys(filter(None, [self.title, each.section])))
            yield Entry(each, heading, each.words_in(self.body), known.get(each.span))

    def embed(self, until: float) -> tuple[bytes, bool]:
        """Its vectors, with those that were added by that monotonic time, and if that is all."""
        packs, waiting = [self.vectors], (each for each in self.entries() if each.vector is None)
        while some := list(islice(waiting, 8)):
            if len(packs) > 1 and time.monotonic() > until:
                return b"".join(packs), False
            made = models.embed([each.as_embedded for each in some], background=True)
            packs.append(vectors.pack([each.key.span for each in some], made))
        return b"".join(packs), True


# The rest of a long body may follow its text as `count_words` gave it.
Stored = tuple[K, Text] | tuple[K, Text, str]


@dataclass(frozen=True)
class Found(Generic[K]):
    key: K
    passages: tuple[Passage, ...]  # the best first
    score: float


class Texts(Generic[K]):
    """The words and vectors of many texts, which tell in which few to look for passages."""

    def __init__(self) -> None:
        self.index: Index[K] = Index()
        self.vectors: dict[K, bytes] = {}

    @property
    def size(self) -> int:
        return self.index.size + sum(map(len, self.vectors.values()))

    def add(self, texts: Iterable[Stored[K]]) -> None:
        def documents() -> Iterator[Document[K]]:
            for key, text, *counted in texts:
                self.vectors[key] = text.vectors
                whole = key, text.title, text.body
                yield (*whole, counted[0]) if counted else whole

        self.index.add(documents())

    def discard(self, keys: Iterable[K]) -> None:
        self.index.discard([key for key in keys if self.vectors.pop(key, None) is not None])

    def likeliest(self, query: Query, most: int, allowed: Callable[[K], bool]) -> list[K]:
        """By their words and by their meaning, in turns."""
        by_words = islice(filter(allowed, self.index.search(query.text)), most)
        known = {key: each for key, each in self.vectors.items() if each and allowed(key)}
        vector = query.vector if known else None
        by_meaning = [] if vector is None else vectors.nearest(known, vector, most)
        return list(dict.fromkeys(in_turns([by_words, by_meaning])))[:most]


def find(
    queries: Sequence[Query],
    texts: Mapping[K, Text],
    *,
    every: bool = False,
    embed: int = EMBEDDED_ON_THE_SPOT,
) -> list[Found[K]]:
    """The texts that bear on the queries. Each query's best comes before any query's second.

    With `every`, the others follow.
    """
    ranker = Ranker(
        Entry((key, each.key), each.heading, each.text, each.vector)
        for key, text in texts.items()
        for each in text.entries()
    )
    found: dict[K, Found[K]] = {}
    for each in in_turns([_by_text(ranker.rank(query, embed=embed), every) for query in queries]):
        first = found.get(each.key, each)
        joined = tuple(dict.fromkeys([*first.passages, *each.passages]))
        found[each.key] = Found(each.key, joined, max(first.score, each.score))
    return list(found.values())


def _by_text(matches: list[Match[tuple[K, Passage]]], every: bool) -> list[Found[K]]:
    of_text: defaultdict[K, list[Match[tuple[K, Passage]]]] = defaultdict(list)
    for match in matches:
        of_text[match.key[0]].append(match)
    wanted = matches if every else ranking.good(matches)
    keys = dict.fromkeys(match.key[0] for match in wanted)
    return [Found(key, _telling(of_text[key]), of_text[key][0].score) for key in keys]


def _telling(matches: list[Match[tuple[K, Passage]]]) -> tuple[Passage, ...]:
    """The best passage, those that are as good, and those that add a word of the query."""
    chosen: list[Passage] = []
    covered: set[str] = set()
    for match in matches:
        is_as_good = match.bears and match.score >= matches[0].score - ranking.AS_GOOD
        adds = match.shared - covered and match.by_words >= matches[0].by_words * ranking.FLOOR
        if not chosen or is_as_good or adds:
            chosen.append(match.key[1])
            covered |= match.shared
    return tuple(chosen[:MOST_PASSAGES])
