"""Values from a page's prices, tables, labels and sentences, where code can tell their row."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from filetext.views import STRUCK
from language import dates, quantities, units
from language.cues import Cue
from language.detection import language_of
from language.translation import gettext as _
from language.translation import gettext_noop
from research.checks.pages import CitedPage, cells_of
from research.engine.documents import Document
from research.engine.passages import Passage
from research.tracking import misfits, values
from research.tracking.differences import squeezed
from research.tracking.in_shops import Find, Shop
from research.tracking.lines import Lines
from research.tracking.naming import EXACT, Names, meaning
from research.tracking.results import Anchor, Sighting, Value
from research.tracking.tables import Column, Row, Type

SEVERAL = gettext_noop("The page gives several values.")
IN_A_TABLE, LABELLED, IN_A_SENTENCE = 20, 10, 0

_LABEL = re.compile(r"([^:|]{1,60}): (.+?)\.?$")
_CLAUSE_END = re.compile(r"[,;.!?] | [·|] |\d")


class TrackedPage:
    def __init__(self, document: Document, names: Names, key: str = "") -> None:
        """`key` is that of a watched page."""
        self.key, self.shop = key, Shop(document, names, key)
        self.gone: list[tuple[Row, Column]] = []
        self.document, self.names = document, names
        self.page = CitedPage(document.page)
        self.language = language_of(document.page.text)
        self.other_rows: list[str] = []
        titled = names.rows_in(document.page.title)
        self._about = {-1: titled if len(titled) == 1 else []}  # by the place of a heading

    def finds(self, known: Sequence[Sighting] = ()) -> list[Find]:
        """At most one for each cell. A value that was found on this page before is followed."""
        by_cell: defaultdict[tuple[Row, Column], list[Find]] = defaultdict(list)
        for find in (*self.shop.finds(), *self._in_tables(), *self._in_lines()):
            by_cell[find.row, find.column].append(find)
        earlier = {(e.row, e.column): e for e in known if e.url == self.document.page.url}
        chosen = []
        for row, column in ((r, c) for r in self.names.rows for c in self.names.columns):
            finds, last = by_cell[row, column], earlier.get((row.key, column.key))
            if last and last.anchor and (last.anchor.name or last.anchor.place):
                finds = self.shop.follow(last, finds, row, column)
                rival = self.shop.rival_of(_best(finds), last) if finds else None
                self.gone += [(row, column)] if rival or not finds else []
                finds = [rival] if rival else finds
            else:
                finds = list(map(self.shop.at_first_sight, finds))
            if finds:
                is_reread = bool(last and not last.anchor and self._still_has(last.quote))
                chosen.append(replace(_best(finds), is_reread=is_reread))
        return chosen

    def _still_has(self, quote: str) -> bool:
        return squeezed(quote) in squeezed(self.document.page.text)

    def rows_at(self, place: int) -> list[Row]:
        """Those that a line names, or else the one that its heading or the page's title names."""
        above = self.page.lines[place].above
        if above not in self._about:
            self._about[above] = self.names.rows_in(self.page.words(above)) or self._about[-1]
        text = self.page.words(place)
        if named := self.names.rows_in(text):
            return [] if misfits.is_a_yardstick(text, self.names) else named
        return self._about[above]

    def lines_about(self, row: Row) -> Lines:
        return Lines(self.document, lambda start: row in self.rows_at(self.page.place_at(start)))

    def passage(self, place: int) -> Passage:
        line, lines = self.page.lines[place], self.page.lines
        header = (lines[line.header].start, lines[line.header].end) if line.header >= 0 else None
        return Passage(self.document, line.start, line.end, self.page.words(line.above), "", header)

    def written_in(self, place: int, column: Column) -> list[str]:
        """The figures of a line that could be of this column, as they are written."""
        text = self.page.words(place)
        text = STRUCK.sub("", text)
        found = [each for each in quantities.find(text, self.language) if not each.is_spelled]
        if column.type == Type.DATE:
            days = [each.text for each in dates.find(text, self.language) if each.month]
            return days or [str(each.readings[0]) for each in found if each.is_year]
        wanted, is_money = values.unit_of(column), values.is_money(column)
        return [
            each.text
            for each in found
            if not each.is_year and bool(each.currency) == is_money
            if is_money or not wanted or (each.unit and units.agree(each.unit, wanted))
        ]

    def value(self, text: str, column: Column, header: str = "") -> Value | None:
        return values.read(text, column, header=header, language=self.language or "")

    def _in_tables(self) -> Iterator[Find]:
        tables: defaultdict[int, list[int]] = defaultdict(list)
        for place, line in enumerate(self.page.lines):
            if line.header >= 0:
                tables[line.header].append(place)
        for header, places in tables.items():
            lines = [header, *places]
            grid = [cells_of(self.page.words(place)) for place in lines]
            self.other_rows += self.names.other_rows(grid)
            for at in self.names.places(grid):
                value = self.value(grid[at.line][at.cell], at.column, at.header)
                if value and not _is_another_sum(at.header, at.column):
                    anchor = Anchor(squeezed(grid[at.line][0] + grid[0][at.cell]))
                    passage = self.passage(lines[at.line])
                    yield Find(at.row, at.column, value, passage, IN_A_TABLE + at.fit, anchor)

    def _in_lines(self) -> Iterator[Find]:
        for place in range(len(self.page.lines)):
            if len(rows := self.rows_at(place)) != 1:
                continue
            text = self.page.words(place)
            is_row = text.startswith("| ")
            label = _LABEL.match(text)
            parts = cells_of(text) if is_row else list(label.groups()) if label else []
            named = self._label(parts[0], rows[0]) if len(parts) == 2 else None
            if named and (value := self.value(parts[1], named[0], parts[0])):
                # A shop's page has many sums whose label has the word for a price in it.
                is_unsure = named[1] != EXACT and self.shop.is_about(rows[0], named[0])
                if not (is_unsure or _is_another_sum(parts[0], named[0])):
                    passage = self.passage(place)
                    anchor = Anchor(
                        squeezed(self.page.words(self.page.lines[place].above) + parts[0])
                    )
                    yield Find(rows[0], named[0], value, passage, LABELLED + named[1], anchor)
            elif not is_row:
                yield from self._in_a_sentence(place, rows[0])

    def _label(self, label: str, row: Row) -> tuple[Column, int] | None:
        """As in "Price: 49 EUR" and "Aira price: 49 EUR"."""
        return self.names.column_of(re.sub(re.escape(row.name), "", label, flags=re.IGNORECASE))

    def _in_a_sentence(self, place: int, row: Row) -> Iterator[Find]:
        text = self.page.words(place)
        if not any(map(str.isdigit, text)):
            return
        said = meaning(text)
        for column, own in self.names.columns.items():
            if not column.is_a_figure or not own or not own <= said:
                continue
            for written in self.written_in(place, column):
                at = text.find(written)
                before, after = _CLAUSE_END.split(text[:at]), text[at + len(written) :]
                clause = f"{before[-1]} {_CLAUSE_END.split(after)[0]}"
                is_plain = not (Cue.QUALIFIED.is_in(clause) or _is_another_sum(clause, column))
                is_plain = is_plain and not self._is_anothers(place, text[:at], row, column)
                if is_plain and own & meaning(clause) and (value := self.value(written, column)):
                    is_named = bool(self.names.rows_in(text))
                    yield Find(row, column, value, self.passage(place), IN_A_SENTENCE + is_named)

    def _is_anothers(self, place: int, before: str, row: Row, column: Column) -> bool:
        if column.type == Type.DATE:
            return misfits.is_another_day(before, column.name, self.language)
        above = self.page.words(self.page.lines[place].above)
        context = " ".join([self.document.page.title, above, *row.also])
        is_prose = self.page.words(place).endswith(".")
        return is_prose and misfits.is_anothers(
            before, self.names.columns[column], row.name, context
        )


def _is_another_sum(label: str, column: Column) -> bool:
    """As the cost of shipping is, unless the column asks for that."""
    return Cue.OTHER_SUM.is_in(label) and not Cue.OTHER_SUM.is_in(column.name) and column.is_numeric


def _best(finds: list[Find]) -> Find:
    """Where the best places disagree, it is a doubtful one."""
    top = max((not find.value.doubt, find.rank) for find in finds)
    first, *rest = (find for find in finds if (not find.value.doubt, find.rank) == top)
    if others := [f.value.text for f in rest if not values.are_same(f.value, first.value)]:
        listed = f" {_('or')} ".join(list(dict.fromkeys([first.value.text, *others]))[:3])
        return Find(first.row, first.column, Value(listed, doubt=SEVERAL), first.passage)
    return first
