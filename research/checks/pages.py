"""A cited page, cut into sentences and rows that can be found by their words and figures."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from filetext.pages import Page
from language import spelling
from language.words import terms
from research.checks import dates, facts
from research.engine import figures, units, words
from research.engine.figures import Figure
from research.reports.sentences import sentence_spans

LONGEST_LINE = 700  # characters. A longer sentence is cut between words.

_SCALED_BY = re.compile(r"(?i)\b(thousand|million|billion|bn|mio|mrd|tsd)s?\b")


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
        self.language = words.language_of(page.text)
        self.lines = list(lines_of(self.text))
        self._starts = [line.start for line in self.lines]
        self._stems: dict[str, list[str]] = {}
        self.places: defaultdict[str, list[int]] = defaultdict(list)
        for place in range(len(self.lines)):
            for term in self.terms(self.words(place)):
                self.places[term].append(place)
        # What the page says of itself holds for each of its sentences.
        about = " ".join([page.title, *page.authors, re.sub(r"^\w+://|[/_.-]", " ", page.url)])
        self.own_terms = self.terms(about)
        self.own_figures = _all_figures(f"{page.title}\n{page.published or ''}", self.language)
        self._figures: list[Figure] | None = None
        self._by_value: list[tuple[Decimal, int]] = []

    def words(self, place: int) -> str:
        return self.text[self.lines[place].start : self.lines[place].end] if place >= 0 else ""

    def terms(self, text: str) -> set[str]:
        """Each word is stemmed once for the page."""
        found = set()
        for word in spelling.WORD.findall(text):
            if word not in self._stems:
                self._stems[word] = terms(word)
            found.update(self._stems[word])
        return found

    def has(self, term: str) -> bool:
        return term in self.places or term in self.own_terms

    def rarity(self, term: str) -> float:
        return 1 / math.sqrt(1 + math.log(len(self.places.get(term, ())) or 1))

    def place_of(self, figure: Figure) -> int:
        return self.place_at(figure.start)

    def place_at(self, offset: int) -> int:
        return max(0, bisect_right(self._starts, offset) - 1)

    def surroundings(self, place: int) -> set[str]:
        """The terms of its heading and its table's header."""
        line = self.lines[place]
        return self.terms(f"{self.words(line.above)} {self.words(line.header)}")

    @property
    def figures(self) -> list[Figure]:
        """In the order of the text. A cell's figure has the unit and scale of its column."""
        if self._figures is None:
            found = sorted(_all_figures(self.text, self.language), key=lambda each: each.start)
            self._figures = [each for figure in found for each in self._under_its_header(figure)]
            values = ((v, n) for n, f in enumerate(self._figures) for v in f.values or (-1,))
            self._by_value = sorted((Decimal(value), n) for value, n in values)
        return self._figures

    def agreeing(self, claimed: Figure) -> list[Figure]:
        given = self.figures
        spans = [figures.reach(claimed, value) for value in claimed.values] or [(Decimal(-1),) * 2]
        near: set[int] = set()
        for low, high in spans:
            first = bisect_left(self._by_value, (low, 0))
            last = bisect_right(self._by_value, (high, len(given)))
            near.update(n for _, n in self._by_value[first:last])
        return [given[n] for n in sorted(near) if facts.agrees(claimed, given[n])]

    def figures_at(self, place: int) -> list[Figure]:
        line, given = self.lines[place], self.figures
        first, last = (
            bisect_left(given, at, key=lambda f: f.start) for at in (line.start, line.end)
        )
        return given[first:last]

    def subject_of(self, figure: Figure) -> set[str]:
        """What it is a figure of: the terms of its clause, or of its row's and column's names."""
        place = self.place_of(figure)
        if self.lines[place].header >= 0:
            row_name = self.words(place).strip("| ").partition("|")[0]
            return self.terms(f"{row_name} {self._column_of(figure)}")
        return self.terms(facts.clause_at(self.text, figure.start, figure.end))

    def _column_of(self, figure: Figure) -> str:
        line = self.lines[self.place_of(figure)]
        if line.header < 0:
            return ""
        column = self.text.count("|", line.start, figure.start)
        return "".join(self.words(line.header).split("|")[column : column + 1])

    def _under_its_header(self, figure: Figure) -> Iterator[Figure]:
        column = self._column_of(figure) if self.lines else ""
        unit = units.named_in(column)
        if not figure.unit and (units.is_money(unit) or not figure.is_year):
            figure = replace(figure, unit=unit)
        yield figure
        if (scale := _SCALED_BY.search(column)) and not figure.is_scaled:
            factor = figures.in_text(f"1 {scale[1]}")[0].values[0]
            yield replace(figure, values=tuple(value * factor for value in figure.values))


def _all_figures(text: str, language: str) -> list[Figure]:
    found = facts.figures_in(text, language)
    months = [dates.month_of(each) for each in found if each.unit == dates.DAY]
    others = (
        each
        for figure in found
        for each in ([figure] if figure.unit == dates.DAY else figures.with_other_readings(figure))
    )
    return [*others, *months, *figures.in_words(text)]


def _blanked(text: str, kept: Sequence[str]) -> str:
    spans = [found.span() for found in re.finditer(r"^#{1,6} .*", text, re.MULTILINE)]
    spans += [(at, at + len(each)) for each in kept if (at := text.find(each)) >= 0]
    parts, done = [], 0
    for start, end in sorted(spans):
        start = max(start, done)
        # The rows of a table stay next to each other, so that they keep their header.
        is_in_a_table = text.startswith("| ", start) and "\n\n" not in text[done:start]
        gap = " " * (start - done - 1) + "\n" if is_in_a_table else "\n" * (start - done)
        parts += [gap * (start > done), text[start:end]]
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
            while first < last:
                cut = line.rfind(" ", first + 1, first + LONGEST_LINE)
                is_short = is_row or last - first <= LONGEST_LINE
                cut = last if is_short else cut if cut > 0 else first + LONGEST_LINE
                yield Line(start + first, start + cut, above, header)
                count, first = count + 1, cut + line.startswith(" ", cut)
        if is_row and header < 0:
            header = count - 1
        if found[3]:
            header = -1
        if (found[1] or "").startswith("#"):
            above = count - 1


def cells_of(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip()[1:-1].split("|")]
