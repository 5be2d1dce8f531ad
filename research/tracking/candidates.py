"""What in a document could be a column's value, each with the words that label it."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate, pairwise

from filetext.views import STRUCK
from language import dates, quantities, units, words
from language.passages import Span
from research.tracking import values
from research.tracking.lines import LABEL_WORDS, MAX_CHARACTERS, Line, Lines
from research.tracking.naming import MONEY, meaning
from research.tracking.results import Value
from research.tracking.tables import Column, Type

CONTEXT_WORDS = 8
MOST_ADDENDS = 60
SERIAL_YEARS = range(1990, 2060)

_DAY_ZERO = date(1899, 12, 30)
_COLON = re.compile(r"(?:[:：](?!(?<=\d.)\d\d|//)|\.{3,})[\s.]*")
_NO_ENTRY = re.compile(r"^\([a-z]\) |^\(\D*\)$|[:：]$")  # a subsection, a caption, the next field
_CLAUSE_START = re.compile(r"; |\. (?=[A-Z])")
_FILLER = " \t\n:：.,;|-–*="
_CENTS = re.compile(r"\d[.,]\d\d$")
_WORD = re.compile(r"[^\W\d_]{3}|[^\x00-\u024f\W]")


@dataclass(frozen=True)
class Candidate:
    value: Value
    span: Span
    line: Line
    label: str  # in a sentence, the words before it
    is_labelled: bool  # by the layout, as in "Total: 40 EUR"
    by_lead: bool = False
    is_bare: bool = False  # it lacks the column's unit, or is money without cents or currency
    addends: tuple[Decimal | None, ...] = ()  # the figures just before it that add up to it


def of(lines: Lines, column: Column, sentences: Container[Line] = ()) -> list[Candidate]:
    """In reading order. Nearly any words could be a text, so only these `sentences` give one."""
    finder = _Finder(lines, column, sentences)
    found = [each for line in lines.all for each in finder.in_line(line)]
    return _with_sums(found) if values.is_money(column) else found


def in_line(lines: Lines, column: Column, line: Line) -> Iterator[Candidate]:
    return _Finder(lines, column, ()).in_line(line)


def spans_in(text: str, column: Column, language: str | None) -> list[Span]:
    """Of the dates or figures that could be of this column."""
    if column.type == Type.DATE:
        return [(each.start, each.end) for each in dates.find(text, language) if each.month]
    wanted, is_money = values.unit_of(column), values.is_money(column)
    return [
        (each.start, each.end)
        for each in quantities.find(text, language)
        if not (each.is_spelled and not each.unit)
        if (each.currency or not each.unit if is_money else not each.currency)
        if is_money or units.agree(each.unit, wanted)
    ]


class _Finder:
    def __init__(self, lines: Lines, column: Column, sentences: Container[Line]) -> None:
        self.lines, self.column, self.sentences = lines, column, sentences
        self.text = STRUCK.sub(lambda struck: " " * len(struck[0]), lines.text[:MAX_CHARACTERS])
        self.totals = {row for above, row in pairwise(lines.all) if self._sums_up(above, row)}
        self.rows_under = Counter(each.header for each in lines.all if each not in self.totals)

    def _sums_up(self, item: Line, row: Line) -> bool:
        """A row of totals under a single item only repeats it."""
        if not item.header or item.header != row.header:
            return False
        above, own = (
            map(self.lines.words, self.lines.cells((e.start, e.end))) for e in (item, row)
        )
        pairs = list(zip(above, own, strict=False))
        if not pairs or any(cell and cell != other for other, cell in pairs[1:]):
            return False
        return bool(name := meaning(pairs[0][1])) and name <= MONEY

    def in_line(self, line: Line) -> Iterator[Candidate]:
        if line.is_quoted:
            return
        if line.is_row:
            yield from self._in_row(line)
        elif found := list(self._in_words(line, (line.start, line.end))):
            yield from found
        elif not (self.column.is_a_figure or (line.is_label and not line.lead)):
            said = self.lines.said(line)
            if line.lead and len(said.split()) <= CONTEXT_WORDS and not _NO_ENTRY.search(said):
                lead = self.lines.words(line.lead).strip(_FILLER)
                for each in self._candidate(line, (line.start, line.end), lead, True):
                    yield replace(each, by_lead=True)
            if self.column.type != Type.YESNO and line in self.sentences:
                yield from self._in_a_sentence(line)

    def _in_row(self, line: Line) -> Iterator[Candidate]:
        """A header labels a value only where it has one row. Otherwise the rows are items."""
        cells = self.lines.cells((line.start, line.end))
        is_wide = sum(start < end for start, end in cells) > 2  # as in a form with no entries
        is_a_header = (line.start, line.end) in self.rows_under or (is_wide and not line.header)
        if is_a_header and not any(map(str.isdigit, self.lines.said(line))):
            return
        has_one_row = self.rows_under[line.header] == 1 and line not in self.totals
        headers = self.lines.cells(line.header) if line.header and has_one_row else []
        label, following = "", list[Candidate]()
        for place, cell in enumerate(cells):
            if not (said := self.lines.words(cell)):
                continue
            header = self.lines.words(headers[place]) if place < len(headers) else ""
            yield from self._as_a_serial_day(line, cell, header or label)
            inside = list(self._in_words(line, cell))
            yield from (each for each in inside if each.is_labelled)
            bare = next((each.span for each in inside if not each.label), None)
            if value := bare if self.column.is_a_figure else cell:
                yield from self._candidate(line, value, header, True) if header else ()
                following += self._candidate(line, value, label, True) if label else ()
            if following and not (self.column.is_a_figure and (bare or not _WORD.search(said))):
                yield from _named_by_their_label(following)
                label, following = "", []
            if not bare and _WORD.search(said) and (self.column.is_a_figure or not label):
                label = said.strip(_FILLER)
        yield from _named_by_their_label(following)

    def _as_a_serial_day(self, line: Line, cell: Span, label: str) -> Iterator[Candidate]:
        """A spreadsheet's count of days, but only under the column's own name."""
        said = self.lines.words(cell)
        if self.column.type != Type.DATE or not (len(said) == 5 and said.isdecimal()):
            return
        day = _DAY_ZERO + timedelta(int(said))
        if day.year in SERIAL_YEARS and meaning(label) == meaning(self.column.name):
            value = Value(said, day.isoformat(), edition=values.EDITION)
            yield Candidate(value, cell, line, label, True)

    def _in_words(self, line: Line, within: Span) -> Iterator[Candidate]:
        start, end = within
        if not self.column.is_a_figure:
            yield from self._after_colons(line, start, end)
            return
        text, done = self.text[start:end].replace("\n", " "), 0
        if not (any(map(str.isdigit, text)) or self.column.is_numeric):
            return
        for first, last in spans_in(text, self.column, self.lines.language):
            parts = _COLON.split(text[done:first])
            has_colon = len(parts) > 1 and len(parts[-1].split()) <= 1
            is_bare = self._is_bare(text[first:last])
            is_alone = not text[last:].strip(_FILLER) and (has_colon or (line.is_row and not first))
            if is_bare and not is_alone and values.is_money(self.column):
                continue
            label, done = (parts[-2] if has_colon else parts[-1]).strip(_FILLER), last
            if has_colon and len(parts) > 2:  # it starts with the value of the field before
                label = re.sub(r"^.*\d\S* (?:[a-z]\S* )*(?=[A-Z])", "", label)
            is_a_field = len(label.split()) <= LABEL_WORDS and len(text[last:].split()) <= 2
            is_labelled = bool(label) and (has_colon or (is_a_field and text[-1] not in ".!?。"))
            label = " ".join(label.split()[-CONTEXT_WORDS:])
            by_lead = bool(line.lead and first == 0)
            if by_lead:
                label, is_labelled = self.lines.words(line.lead).strip(_FILLER), True
            for each in self._candidate(line, (start + first, start + last), label, is_labelled):
                yield replace(each, by_lead=by_lead)

    def _is_bare(self, written: str) -> bool:
        is_money = values.is_money(self.column)
        if _CENTS.search(written) if is_money else not values.unit_of(self.column):
            return False
        return not any(each.unit for each in quantities.find(written, self.lines.language))

    def _in_a_sentence(self, line: Line) -> Iterator[Candidate]:
        """A text may be a name, or a quantity such as "3 weeks". A choice is one of its list."""
        text = self.text[line.start : line.end].replace("\n", " ")
        if self.column.type == Type.CHOICE:
            named = (
                re.search(rf"(?<!\w){re.escape(c)}(?!\w)", text, re.I) for c in self.column.choices
            )
            spans = [each.span() for each in named if each and not words.denials(text)]
        else:
            figures = quantities.find(text, self.lines.language)
            ends = [following.end for following in figures[1:]] + [0]
            spans = [
                (each.start, end if each.opens_a_range else _with_its_noun(text, each))
                for each, end in zip(figures, ends, strict=False)
                if each.unit or each.counted
            ]
            spans += [(d.start, d.end) for d in dates.find(text, self.lines.language) if d.month]
            for name in words.names(text):
                spans += [m.span() for m in re.finditer(rf"(?<= ){re.escape(name)}\b", text)]
        done = 0
        for first, last in sorted(spans, key=lambda span: (span[0], -span[1])):
            if first >= done:
                clause = _CLAUSE_START.split(text[:first])[-1]
                label, done = " ".join(clause.split()[-CONTEXT_WORDS:]), last
                span = line.start + first, line.start + last
                yield from self._candidate(line, span, label, False)

    def _after_colons(self, line: Line, start: int, end: int) -> Iterator[Candidate]:
        """One line may have several, as in "Price: 40 EUR Delivery time: 3 days"."""
        colons = list(_COLON.finditer(self.text, start, end))
        labels = [start]
        for before, colon in pairwise(colons):
            between = self.text[before.end() : colon.start()]
            capitals = [
                each.start() for each in re.finditer(r"(?<= )\w", between) if each[0].isupper()
            ]
            labels.append(before.end() + (capitals[-1] if capitals else len(between)))
        for first, colon, last in zip(labels, colons, [*labels[1:], end], strict=False):
            label = self.lines.words((first, colon.start())).strip(_FILLER)
            if label.count("(") > label.count(")"):  # as in "Tern Airport (IATA: TRN)"
                continue
            if 0 < len(label.split()) <= LABEL_WORDS:
                yield from self._candidate(line, (colon.end(), last), label, True)

    def _candidate(self, line: Line, span: Span, label: str, is_labelled: bool) -> list[Candidate]:
        written = " ".join(self.text[slice(*span)].split()).strip(" ,;*")
        written = written if self.column.is_a_figure else written.removesuffix(".")
        value = values.read(written, self.column, header=label, language=self.lines.language or "")
        is_bare = self._is_bare(written)
        return [Candidate(value, span, line, label, is_labelled, is_bare=is_bare)] if value else []


def _named_by_their_label(following: list[Candidate]) -> list[Candidate]:
    """Of the figures after a row's label, the last is its amount if the others lead up to it."""
    amounts = [abs(each.value.number or Decimal()) for each in following]
    return following[-1:] if amounts and amounts[-1] == max(amounts) else following


def _with_its_noun(text: str, figure: quantities.Quantity) -> int:
    """Where "10 working days" ends."""
    after = re.compile(r" \w+ (\w+)").match(text, figure.end)
    if figure.counted and after and units.named_in(after[1]):
        return after.end()
    return figure.end + len(figure.counted) + bool(figure.counted)


def _with_sums(found: list[Candidate]) -> list[Candidate]:
    """A figure that those before it add up to is their total, whatever it is called."""
    figures = list({each.span: each for each in found if each.value.number}.values())
    sums: dict[Span, tuple[Decimal | None, ...]] = {}
    for place, each in enumerate(figures):
        before = figures[max(place - MOST_ADDENDS, 0) : place][::-1]
        running = accumulate(other.value.number or 0 for other in before)
        count = next((n for n, total in enumerate(running, 1) if total == each.value.number), 0)
        if count > 1:
            sums[each.span] = tuple(other.value.number for other in before[:count])
        for times in map(int, re.findall(r"\b\d{1,6}\b", each.label)):  # 20 chairs at 210
            if before and times > 1 and times * (before[0].value.number or 0) == each.value.number:
                sums[each.span] = (before[0].value.number,)
    return [replace(each, addends=sums.get(each.span, ())) for each in found]
