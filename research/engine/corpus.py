"""The passages of all that a job has read, and how well each matches some words."""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from research.engine import passages
from research.engine.documents import Document
from research.engine.passages import Passage
from research.reports.links import host_of
from vault.search import spelling, terms

SATURATION, LENGTH_PENALTY = 1.2, 0.5  # BM25's k1 and b
USUAL_LENGTH = 400
# A passage on this many pages of one site is its furniture, not its content.
BOILERPLATE_PAGES = 3

_IDENTIFIER = re.compile(r"\b[^\W_]+(?:_[^\W_]+)+")
_CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})")


class Corpus:
    """A passage is found by its own words, and by those of its section and its page's title."""

    def __init__(self, documents: Iterable[Document] = ()) -> None:
        self.documents: list[Document] = []
        self.passages: list[Passage] = []
        self._postings: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        self._spread: Counter[str] = Counter()
        self._stems: dict[str, list[str]] = {}
        self._copies: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        self._boilerplate: set[int] = set()
        self.rankings: dict[object, list[Any]] = {}  # by question, until a page is added
        for document in documents:
            self.add(document)

    def add(self, document: Document) -> None:
        self.documents.append(document)
        self.rankings.clear()
        title, host = self.terms(document.page.title), host_of(document.page.url)
        seen: set[str] = set()
        for passage in passages.split(document):
            if (text := passage.text) in seen:
                continue
            seen.add(text)
            number = len(self.passages)
            self.passages.append(passage)
            defined = _IDENTIFIER.match(text)  # a passage that opens with a name is about it
            own = self.terms(text) + ([defined[0].lower()] * 3 if defined else [])
            section = list(dict.fromkeys(self.terms(passage.section)))
            found = [*own, *section, *dict.fromkeys([*title, *section])]  # a heading counts twice
            for term in found:
                self._postings[term].append(number)
            self._spread.update(set(found))
            if host and not document.record_id and len(text) < passages.SIZE // 2:
                copies = self._copies[host, text]
                copies.append(number)
                if len(copies) >= BOILERPLATE_PAGES:
                    self._boilerplate.update(copies[-BOILERPLATE_PAGES:])

    def terms(self, text: str) -> list[str]:
        """As `vault.search.terms`, with each word stemmed once. The memory ends with the job."""
        found = []
        for word in spelling.WORD.findall(text):
            if word not in self._stems:
                parts = _CAMEL_CASE.sub(" ", word)  # so that TaskGroup finds "task group"
                self._stems[word] = terms(word if parts == word else f"{parts} {word}")
            found += self._stems[word]
        # A manual has many names made of the same few words, so the whole name counts as well.
        return found + _IDENTIFIER.findall(text.lower()) if "_" in text else found

    def rarity(self, term: str) -> float:
        """Flatter than BM25's, since the pages were chosen for the very words that matter."""
        spread = self._spread[term]
        return math.sqrt(1 + math.log(1 + (len(self.passages) - spread + 0.5) / (spread + 0.5)))

    def has(self, text: str) -> bool:
        return all(self._spread[term] for term in self.terms(text))

    def matches(self, weights: Mapping[str, float]) -> dict[Passage, dict[str, float]]:
        """For each passage with any of these terms, what each of them is worth there."""
        found: defaultdict[int, dict[str, float]] = defaultdict(dict)
        for term, weight in weights.items():
            ceiling = weight * self.rarity(term)
            for number, count in Counter(self._postings.get(term, ())).items():
                passage = self.passages[number]
                length = max(passage.end - passage.start, USUAL_LENGTH // 2) / USUAL_LENGTH
                damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * length)
                found[number][term] = ceiling * count / (count + damping)
        return {self.passages[n]: found[n] for n in sorted(found) if n not in self._boilerplate}
