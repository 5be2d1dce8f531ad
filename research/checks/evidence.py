"""Finding the few passages of the cited pages that say most of what a sentence says."""

import heapq
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from language.words import terms
from research.checks.claims import Quote
from research.checks.facts import Facts
from research.checks.pages import CitedPage
from research.engine.figures import Figure

PASSAGES = 4
LONGEST_QUOTE = 700  # characters, unless one sentence is longer
REACH = 2  # the sentences on each side of the best one that may join its quote
CANDIDATES = 60  # lines of each page
FIGURE_WEIGHT = 1.5

Key = str | Figure  # a term of the sentence, or one of its figures


@dataclass(frozen=True)
class Passage:
    """The lines `first` to `last` of a page, around the line that matched best."""

    source: int
    page: CitedPage
    best: int
    first: int
    last: int
    keys: frozenset[Key]

    @property
    def places(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def quote(self) -> Quote:
        first, last = self.page.lines[self.first], self.page.lines[self.last]
        text = self.page.page.text[first.start : last.end]
        return Quote(self.source, first.start, text, self.page.words(first.header))


class Evidence:
    def __init__(self, claim: Facts, pages: Mapping[int, CitedPage]) -> None:
        self.claim, self.pages = claim, pages
        self.named = {term for name in claim.names for term in terms(name)} & claim.terms
        self.agreeing = {
            (number, figure): page.agreeing(figure)
            for number, page in pages.items()
            for figure in claim.figures
        }
        self._keys = {number: self._keys_by_line(number) for number in pages}
        self.passages = self._choose()
        # The passage with most of the sentence's words, whatever figures it has.
        by_words = Evidence(replace(claim, figures=()), pages) if claim.figures else self
        self.nearest: list[Passage] = by_words.passages[:1]

    def keys_at(self, source: int, place: int) -> set[Key]:
        return self._keys[source].get(place, set())

    def _keys_by_line(self, source: int) -> dict[int, set[Key]]:
        page = self.pages[source]
        found: defaultdict[int, set[Key]] = defaultdict(set)
        for term in self.claim.terms:
            for place in page.places.get(term, ()):
                found[place].add(term)
        for figure in self.claim.figures:
            for given in self.agreeing[source, figure]:
                found[page.place_of(given)].add(figure)
        return found

    def _worth(self, page: CitedPage, keys: set[Key]) -> float:
        # Rounded, since a sum in another order could otherwise break a tie another way.
        each = (page.rarity(key) if isinstance(key, str) else FIGURE_WEIGHT for key in keys)
        return round(sum(each), 6)

    def _choose(self) -> list[Passage]:
        """Each adds what the earlier ones lack. A figure counts only beside some of the words."""
        candidates: list[tuple[int, int, set[Key]]] = []
        for source, page in self.pages.items():
            lines = self._keys[source]
            worth = {place: self._worth(page, keys) for place, keys in sorted(lines.items())}
            for place in heapq.nlargest(CANDIDATES, worth, key=worth.__getitem__):
                keys = lines[place] | (page.surroundings(place) & self.claim.terms)
                if any(isinstance(key, str) for key in keys) or not self.claim.terms:
                    candidates.append((source, place, keys))
        chosen: list[Passage] = []
        covered: set[Key] = set()

        def gain(candidate: tuple[int, int, set[Key]]) -> float:
            page, keys = self.pages[candidate[0]], candidate[2]
            return self._worth(page, keys - covered) + 0.3 * self._worth(page, keys)

        while candidates and len(chosen) < PASSAGES:
            chosen.append(self._grown(*max(candidates, key=gain), covered))
            covered |= chosen[-1].keys
            candidates = [each for each in candidates if each[2] - covered]
        return chosen

    def _grown(self, source: int, best: int, keys: set[Key], covered: set[Key]) -> Passage:
        page, first, last = self.pages[source], best, best
        is_row = page.lines[best].header >= 0
        for place in (best + way * n for n in range(1, REACH + 1) for way in (-1, 1)):
            if is_row or not self.keys_at(source, place) - keys - covered:
                continue
            start, end = min(first, place), max(last, place)
            joined = page.text[page.lines[start].start : page.lines[end].end]
            if len(joined) <= LONGEST_QUOTE and "\n\n\n" not in joined:  # not across a blank
                first, last = start, end
                keys = keys.union(*(self.keys_at(source, each) for each in range(first, last + 1)))
        return Passage(source, page, best, first, last, frozenset(keys))
