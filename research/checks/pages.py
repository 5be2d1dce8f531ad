"""A cited page, cut into sentences and rows that can be found by their words and their meaning."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from filetext.pages import Page
from language import spelling
from language.detection import language_of
from language.ranking import Entry, Query, Ranker
from language.sentences import pieces
from language.support import Passage
from research.reports.sentences import sentence_spans

LONGEST_LINE = 700  # characters. A longer sentence is cut between words.
LONGEST_LABEL, LABEL_REACH = 80, 8  # in characters, and in the lines below it
CANDIDATES, WITH_NEIGHBOURS = 16, 3
EMBEDDED = 10

_LAYOUT = str.maketrans("", "", "|·`*\"'“”„‘’")


@dataclass(frozen=True, slots=True)
class Line:
    """A sentence, a heading or a table's row. `above` is its heading's place, or -1."""

    start: int
    end: int
    above: int
    header: int = -1  # the place of its table's first row


class CitedPage:
    def __init__(self, page: Page, only: Sequence[str] | None = None) -> None:
        """With `only`, all but these slices and the headings counts as blank."""
        self.page, self.text = page, page.text if only is None else _blanked(page.text, only)
        self.lines = list(lines_of(self.text))
        self._passages: dict[int, Passage] = {}

    @cached_property
    def language(self) -> str | None:
        return language_of(self.page.text)

    def words(self, place: int) -> str:
        return self.text[self.lines[place].start : self.lines[place].end] if place >= 0 else ""

    def place_at(self, offset: int) -> int:
        return max(0, bisect_right(self.lines, offset, key=lambda line: line.start) - 1)

    def passage(self, place: int) -> Passage:
        if place not in self._passages:
            page, header = self.page, self.words(self.lines[place].header)
            about = "\n".join([page.title, *page.authors, str(page.published or "")])
            found = Passage(self.words(place), self.language, self._heading(place), header, about)
            self._passages[place] = found
        return self._passages[place]

    def word_for_word(self, text: str) -> range:
        """The lines that are this text. A part of a line will not do: it may leave out a "not"."""
        whole, starts = self._squeezed
        own = _squeezed(text)
        at = whole.find(own) if own else -1
        while at >= 0:
            if at in starts and at + len(own) in starts:
                return range(starts[at], starts[at + len(own)])
            at = whole.find(own, at + 1)
        return range(0)

    def by_words(self, text: str) -> list[int]:
        best = self._ranker.index.search(text, CANDIDATES)
        beside = (place + step for place in best[:WITH_NEIGHBOURS] for step in (-1, 1))
        return [*best, *(place for place in beside if 0 <= place < len(self.lines))]

    def by_meaning(self, query: Query) -> list[int]:
        """The nearest line. Embedding is slow, so few are considered."""
        if query.vector is None:
            return []
        return [each.key for each in self._ranker.rank(query, embed=EMBEDDED)[:1]]

    @cached_property
    def _ranker(self) -> Ranker[int]:
        return Ranker(
            Entry(place, f"{self._heading(place)} {self.words(line.header)}", self.words(place))
            for place, line in enumerate(self.lines)
        )

    @cached_property
    def _squeezed(self) -> tuple[str, dict[int, int]]:
        """All its text, and which line starts where in that."""
        lines = [_squeezed(self.words(place)) for place in range(len(self.lines))]
        starts = accumulate(map(len, lines), initial=0)
        return "".join(lines), {start: place for place, start in enumerate(starts)}

    def _heading(self, place: int) -> str:
        """A short paragraph that is no sentence, such as a term in a glossary, counts as one."""
        above = self.lines[place].above
        for before in range(place - 1, max(above, place - LABEL_REACH), -1):
            start, end = self.lines[before].start, self.lines[before].end
            is_a_label = end - start <= LONGEST_LABEL and self.text[end - 1] not in ".!?|。"
            if is_a_label and self.text[max(0, start - 2) : start] in ("", "\n\n"):
                return f"{self.words(above)} {self.words(before)}".strip()
        return self.words(above)


def _squeezed(text: str) -> str:
    spaced = spelling.fold(text).translate(_LAYOUT).split()
    return "".join(word.rstrip(".") for word in spaced)


def _blanked(text: str, kept: Sequence[str]) -> str:
    spans = [found.span() for found in re.finditer(r"^#{1,6} .*", text, re.MULTILINE)]
    spans += [(at, at + len(each)) for each in kept if (at := text.find(each)) >= 0]
    parts, done = [], 0
    for start, end in sorted(spans):
        start = max(start, done)
        # The rows of a table stay next to each other, so that they keep their header.
        is_in_a_table = text.startswith("| ", start) and "\n\n" not in text[done:start]
        gap = " " * (start - done - 1) + "\n" if is_in_a_table else "\n" * (start - done)
        parts += [gap if start > done else "", text[start:end]]
        done = max(done, end)
    return "".join(parts)


def lines_of(text: str) -> Iterator[Line]:
    count, above, header = 0, -1, -1
    for found in re.finditer(r"^(#{1,6} |- )?(.+)\n?(\n*)", text, re.MULTILINE):
        start, line = found.start(2), found[2].rstrip()
        is_row = line.startswith("| ")
        header = header if is_row else -1
        if not line.strip("` "):
            continue
        for first, last in [(0, len(line))] if is_row else sentence_spans(line):
            first += line[first] == " "
            for cut in pieces(line, first, last, len(line) if is_row else LONGEST_LINE):
                yield Line(start + cut[0], start + cut[1], above, header)
                count += 1
        if is_row and header < 0:
            header = count - 1
        if found[3]:
            header = -1
        if (found[1] or "").startswith("#"):
            above = count - 1


def cells_of(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip()[1:-1].split("|")]
