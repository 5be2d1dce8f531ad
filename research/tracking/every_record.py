"""Reading each of a person's records in turn, for a table with one row for each.

A cell is the record's own sentence or table row. A model only chooses where code cannot.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from textwrap import shorten

from language import quantities, spelling
from language.index.vocabulary import Matches, Vocabulary
from language.passages import PAGE_MARK
from language.words import query_words
from research.checks.pages import Line, cells_of, lines_of
from research.engine import phrases
from research.engine.assignment import Assignment, GaveUp, Kit
from research.engine.calls import Calls
from research.engine.documents import Document
from research.engine.llm.contract import ModelFailed
from research.engine.passages import Passage
from research.engine.writing.citing import Bibliography
from research.engine.writing.composing import Finished
from research.reports.content import Content, marker
from research.reports.escaping import escape
from research.tracking import asking
from research.tracking.columns import kind_in, parts_of
from research.tracking.in_pages import MONEY
from research.tracking.naming import meaning
from vault import places

MAX_ROWS, MAX_COLUMNS = 500, 6
MOST_QUOTES, LONGEST_QUOTE = 2, 300  # in one cell
LABEL_SIZE = 60
NEXT_TO = 3  # words between a thing's name and its figure
TOKENS_FOR_A_CELL, SECONDS_FOR_A_CELL = 1500, 30
KIND_OF_ANSWER = "a figure or a few words copied from them"


@dataclass(frozen=True)
class Cell:
    passages: tuple[Passage, ...] = ()
    more: int = 0  # further places that fit as well
    by_model: bool = False


@dataclass(frozen=True)
class Row:
    document: Document
    cells: list[Cell]
    is_of_the_kind: bool

    @property
    def passages(self) -> list[Passage]:
        return [passage for cell in self.cells for passage in cell.passages]


@dataclass(frozen=True)
class Candidate:
    passage: Passage
    share: float  # of the column's words that it has
    fit: tuple[bool, ...]


def read(assignment: Assignment, kit: Kit, also: Callable[[Document], None]) -> Finished:
    """`also` is given each record, which is not kept unless it has a row."""
    assert kit.notes
    columns = parts_of(assignment.topic) or [assignment.topic.strip()]
    reader = _Reader(assignment, kit, columns[:MAX_COLUMNS])
    rows, others = [], []
    for document in kit.notes.everything():
        also(document)
        if row := reader.row_for(document):
            rows.append(row)
        else:
            others.append(document.page.title)
        if len(rows) > MAX_ROWS:
            raise GaveUp("too_many_notes")
    if any(row.is_of_the_kind for row in rows):  # then another must answer all, to count as one
        strays = {id(r) for r in rows if not (r.is_of_the_kind or all(c.passages for c in r.cells))}
        others += [row.document.page.title for row in rows if id(row) in strays]
        rows = [row for row in rows if id(row) not in strays]
    if not any(row.passages for row in rows):
        raise GaveUp("no_notes")
    rows.sort(key=lambda row: _in_order(row.document.page.title))
    # A row without an answer still names its record, so that goes on the receipt too.
    kit.notes.record(
        [p for r in rows for p in r.passages or [Passage(r.document, 0, 0)]], sent=False
    )
    notices = [*reader.notices]
    if left := columns[MAX_COLUMNS:]:
        notices.append(f"A table has up to {MAX_COLUMNS} columns. Left out: {'; '.join(left)}.")
    return _report(assignment, reader.columns, rows, sorted(others, key=_in_order), notices)


class _Reader:
    def __init__(self, assignment: Assignment, kit: Kit, columns: list[str]) -> None:
        self.columns, self.kind = columns, kind_in(assignment.topic)
        self.notices: list[str] = []
        cells = MAX_ROWS * len(columns)
        budget = replace(
            assignment.budget, tokens=TOKENS_FOR_A_CELL * cells, seconds=SECONDS_FOR_A_CELL * cells
        )
        self.calls = kit.model and Calls(kit.model, replace(assignment, budget=budget), kit)

    def row_for(self, document: Document) -> Row | None:
        page = document.page
        present = set(spelling.findable(f"{page.title}\n{page.text}"))
        vocabulary = Vocabulary(present)
        is_of_the_kind = any(vocabulary.match(word).is_known for word in self.kind)
        asked = [[vocabulary.match(w) for w in query_words(c)] for c in self.columns]
        if not (is_of_the_kind or any(word.is_known for words in asked for word in words)):
            return None
        lines = _Lines(document)
        cells = [
            self._cell(column, lines, words, is_of_the_kind)
            for column, words in zip(self.columns, asked, strict=True)
        ]
        row = Row(document, cells, is_of_the_kind)
        return row if row.passages or is_of_the_kind else None

    def _cell(
        self, column: str, lines: "_Lines", words: list[Matches], is_of_the_kind: bool
    ) -> Cell:
        found = sorted(lines.about(column, words), key=lambda c: (c.share, c.fit), reverse=True)
        # "Total time" is no "total price", but in an offer a "price" with its figure is.
        good = [
            c for c in found if c.share == 1 or (is_of_the_kind and c.share >= 0.5 and c.fit[0])
        ]
        best = {
            c.passage.text: c.passage
            for c in good
            if (c.share, c.fit) == (good[0].share, good[0].fit)
        }
        is_plain = len(best) == 1 and good[0].share == 1
        if self.calls and not is_plain and (best or is_of_the_kind):
            shown = [*best.values(), *(c.passage for c in found), *lines.with_figures()]
            if picked := self._ask(column, list({p.start: p for p in shown}.values())):
                return Cell((picked,), by_model=True)
        return Cell(tuple(best.values())[:MOST_QUOTES], max(len(best) - MOST_QUOTES, 0))

    def _ask(self, column: str, shown: list[Passage]) -> Passage | None:
        assert self.calls
        try:
            said, seen = asking.short_answer(
                self.calls, f"What is the “{column}”?", KIND_OF_ANSWER, shown[: asking.PASSAGES]
            )
        except ModelFailed as cause:
            self.calls = None
            self.notices.append(f"The model stopped helping, so code chose the rest. {cause}")
            return None
        said = spelling.fold(said.strip(" ."))
        says_more = meaning(said) - meaning(column) or any(map(str.isdigit, said))
        return next((each for each in seen if says_more and said in spelling.fold(each.text)), None)


class _Lines:
    def __init__(self, document: Document) -> None:
        self.document, self.text = document, document.page.text
        self.lines = list(lines_of(re.sub(r"(?m)^\|.", "| ", self.text)))  # as typed, with no space
        self.words = spelling.findable_in_each([self.text[n.start : n.end] for n in self.lines])

    def about(self, column: str, asked: Sequence[Matches]) -> Iterator[Candidate]:
        is_money = bool(meaning(column) & MONEY)
        for place, line in enumerate(self.lines):
            own = {*self.words[place], *(self.words[line.header] if line.header >= 0 else ())}
            has = [word for word in asked if word.is_in(own)]
            if has and self._says_something(place):
                passage = self._passage(place)
                if all(word.is_in(set(self.words[place])) for word in has):
                    passage = replace(passage, header=None)  # the row names it itself
                text = self.text[passage.start : passage.end]
                has_a_figure = any(map(str.isdigit, text))
                is_fitting = has_a_figure and (
                    not is_money or any(each.currency for each in quantities.find(text))
                )
                label = set(spelling.findable(re.split(r"[:|]", text.lstrip("| "))[0]))
                is_labelled = len(label) <= 2 * len(asked) and all(w.is_in(label) for w in has)
                is_near = _has_a_figure_next_to(has, spelling.findable(text))
                fit = is_fitting, has_a_figure, is_near, is_labelled
                yield Candidate(passage, len(has) / len(asked), fit)

    def with_figures(self) -> list[Passage]:
        found = (n for n, words in enumerate(self.words) if any(w[0].isdigit() for w in words))
        return [self._passage(place) for place in found if self._says_something(place)]

    def _says_something(self, place: int) -> bool:
        """Unlike a page's mark, a ruling line or the header of a table with several columns."""
        line = self.lines[place]
        text = self.text[line.start : line.end]
        is_header = self.lines[min(place + 1, len(self.lines) - 1)].header == place
        has_figure = any(map(str.isdigit, text))
        return (
            bool(self.words[place]) and not PAGE_MARK.match(text) and (has_figure or not is_header)
        )

    def _passage(self, place: int) -> Passage:
        """A label, or a heading, takes the line after it along."""
        line = self.lines[place]
        text, end = self.text[line.start : line.end], line.end
        is_label = len(text) <= LABEL_SIZE and not text.endswith((".", "|", "!", "?"))
        is_bare = not any(map(str.isdigit, text.lstrip("0123456789. "))) and ": " not in text
        if is_label and is_bare and self.lines[place + 1 :] and self._says_something(place + 1):
            end = self.lines[place + 1].end
        return Passage(self.document, line.start, end, header=self._header(line))

    def _header(self, line: Line) -> tuple[int, int] | None:
        first = self.lines[line.header]
        return (first.start, first.end) if line.header >= 0 else None


def _has_a_figure_next_to(asked: Sequence[Matches], words: list[str]) -> bool:
    figures = (n for n, word in enumerate(words) if word[0].isdigit())
    near = (set(words[max(n - NEXT_TO, 0) : n + NEXT_TO]) for n in figures)
    return any(word.is_in(each) for each in near for word in asked)


def _in_order(title: str) -> list[str]:
    """So that offer 2 comes before offer 10."""
    return [word.zfill(12) if word.isdecimal() else word for word in spelling.split(title)]


def _report(
    assignment: Assignment,
    columns: list[str],
    rows: list[Row],
    others: list[str],
    notices: list[str],
) -> Finished:
    words = phrases.of(assignment)
    bibliography = Bibliography(passage for row in rows for passage in row.passages)

    def written(cell: Cell) -> str:
        quotes = []
        for passage in cell.passages:
            quote = shorten(_as_a_line(passage), LONGEST_QUOTE, placeholder="…")
            page = places.page_at(passage.document.page.text, passage.start)
            notes = [words.page.format(number=page)] * bool(page) + [words.picked] * cell.by_model
            aside = f" ({', '.join(notes)})" if notes else ""
            quotes.append(f"{escape(quote)}{aside} {marker([bibliography.numbers[passage]])}")
        return " / ".join(quotes + [words.elsewhere_too] * bool(cell.more)) or words.not_stated

    answered = [row for row in rows if row.passages]
    lines = [
        [words.record, *(escape(column[0].upper() + column[1:]) for column in columns)],
        ["---"] * (len(columns) + 1),
        *([escape(row.document.page.title), *map(written, row.cells)] for row in answered),
    ]
    blocks = [f"*{words.every_record}*", "\n".join(f"| {' | '.join(line)} |" for line in lines)]
    if silent := [row.document.page.title for row in rows if not row.passages]:
        blocks += [f"## {words.no_answer}", _listed(silent)]
    text = bibliography.renumber("\n\n".join(blocks))
    sources = []
    for source, row in zip(bibliography.sources, answered, strict=True):
        spans = places.apart((each.start, each.end) for each in row.passages)
        sources.append(
            replace(source, url=f"{source.url}{places.link_to(row.document.page.text, spans)}")
        )
    # The trail is never sent on, so the titles of unrelated records stay here.
    trail = (
        f"Records that were read: {len(rows) + len(others):,}. With an answer: {len(answered):,}."
    )
    if others:
        trail += (
            f"\n\nThese have no answer, and seem to be about something else:\n\n{_listed(others)}"
        )
    content = Content(f"{text}\n", tuple(sources), notices=tuple(notices), trail=trail)
    return Finished(content, documents=bibliography.documents)


def _as_a_line(passage: Passage) -> str:
    """A table's row has each cell after the name of its column."""
    *header, row = passage.text.replace("#", "").split("\n")
    if not row.startswith("|"):
        return " ".join([*header, row])
    names = [f"{name}: " for name in cells_of(header[0])] if passage.header else []
    named = zip_longest(names, cells_of(row), fillvalue="")
    return " · ".join(name + cell for name, cell in named if cell)


def _listed(titles: Iterable[str]) -> str:
    return "\n".join(f"- {escape(title)}" for title in titles)
