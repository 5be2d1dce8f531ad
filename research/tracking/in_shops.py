"""Ties the prices and the stock that a page shows to tracked rows, and follows them over time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from filetext.views import STRUCK, Price, Role, View
from language import spelling, stock, units
from language.cues import Cue
from language.translation import gettext_noop
from research.checks.pages import cells_of
from research.engine.documents import Document
from research.engine.passages import Passage
from research.tracking import values
from research.tracking.differences import squeezed
from research.tracking.naming import Names, meaning
from research.tracking.results import Anchor, Sighting, Value
from research.tracking.tables import Column, Row, Type

OWN, NAMED, NEARLY_NAMED = 30, 15, 5  # ranks, among those of `in_pages`
MOST_CANDIDATES = 6
DATA_PLACE = "data:"  # how the place of what a page declares begins
NOWHERE = Anchor("")  # of a value whose own words name its row and its column


@dataclass(frozen=True)
class Find:
    row: Row
    column: Column
    value: Value
    passage: Passage  # in which the value stands
    rank: int = 0
    anchor: Anchor = NOWHERE
    price: Price | None = None
    is_the_sellers: bool = False
    is_reread: bool = False
    basis: str = ""


class Shop:
    def __init__(self, document: Document, names: Names, key: str) -> None:
        self.document, self.names = document, names
        self.view = document.page.view or View()
        named = names.rows_in(self.view.subject) or names.rows_in(document.page.title)
        bound = [row for row in names.rows if key and row.page == key]
        # The row of the page's own product, if it is tracked.
        self.row = (
            bound[0] if bound else named[0] if len(named) == 1 and not named[0].page else None
        )

    @cached_property
    def price_columns(self) -> list[Column]:
        numbers = [each for each in self.names.columns if each.is_numeric]
        price = meaning("price")
        exact = [
            c for c in numbers if self.names.columns[c] == price or Cue.PRICE.is_all_of(c.name)
        ]
        near = [
            c for c in numbers if price < self.names.columns[c] and not Cue.OTHER_SUM.is_in(c.name)
        ]
        return exact or (near if len(near) == 1 else [])

    @cached_property
    def stock_columns(self) -> list[Column]:
        return [
            c for c in self.names.columns if Cue.STOCK.is_in(c.name) or Cue.IN_STOCK.is_in(c.name)
        ]

    def is_about(self, row: Row, column: Column) -> bool:
        return row == self.row and column in self.price_columns and bool(self.view.prices)

    def finds(self) -> Iterator[Find]:
        for price in self.view.prices:
            for row, rank in self._rows_of(price):
                yield from self._found(price, row, self.price_columns, rank)
        if self.row and (passage := self._passage(self.view.stock_line)):
            words = _status(self.view.words(self.view.stock_line))
            for column in self.stock_columns:
                answer = Value(
                    words, "yes" if self.view.is_in_stock else "no", edition=values.EDITION
                )
                value = {Type.YESNO: answer, Type.TEXT: values.read(words, column)}.get(column.type)
                if value:
                    yield Find(self.row, column, value, passage, 1)

    def candidates(self, row: Row, column: Column) -> list[Find]:
        """The likeliest prices, for the person to pick from."""
        is_named = row == self.row or (not row.page and row in self._named)
        if not is_named or column not in self.price_columns:
            return []
        found = (find for price in self.view.prices for find in self._found(price, row, [column]))
        distinct: dict[tuple[str, str], Find] = {}
        for find in found:
            if not find.value.doubt and len(distinct) < MOST_CANDIDATES:
                distinct.setdefault((find.value.key, find.passage.heading), find)
        return list(distinct.values())

    def follow(self, last: Sighting, finds: list[Find], row: Row, column: Column) -> list[Find]:
        """What stands where the value stood. A neighbour's figure does not."""
        anchor = last.anchor
        assert anchor
        prices = [f for price in self.view.prices for f in self._found(price, row, [column])]
        box = self.view.box_at(anchor.place) if anchor.place and self.view.boxes else None

        def is_there(find: Find) -> bool:
            lineage = self.view.lineage(self.view.lines[find.price.line].box) if find.price else []
            return box in lineage[:2] or (
                box is not None and lineage[:1] == self.view.lineage(box)[1:2]
            )

        def is_its_own(find: Find) -> bool:
            if not (find.price and anchor.subject and find.anchor.subject == anchor.subject):
                return False
            # Data that no visitor sees may be stale, so it does not stand in for a shown price.
            if find.price.amount not in self._shown and not anchor.place.startswith(DATA_PLACE):
                return False
            steps = {e.place.rpartition("/")[2].partition(":")[0] for e in (anchor, find.anchor)}
            is_alike = len(steps) == 1 and find.anchor.name == anchor.name
            return find.price.is_declared or find.price.is_reduced or is_there(find) or is_alike

        named = [f for f in (prices if anchor.place else finds) if f.anchor.name == anchor.name]
        return (
            [f for f in prices if is_its_own(f)]
            or [f for f in named if is_there(f)][:1]
            # Of two prices, one was picked, and now only one is left.
            or [
                f
                for f in prices
                if anchor.rivals and f.anchor.subject and is_there(f) and not f.anchor.rivals
            ]
            or (named if not anchor.place or (len(named) == 1 and not anchor.subject) else [])
            or [f for f in finds if values.are_same(f.value, last.value)]
        )

    def rival_of(self, find: Find, last: Sighting) -> Find | None:
        """A price that has joined the followed one. A style sheet may strike either through."""
        price, had = find.price, last.anchor.rivals if last.anchor else None
        if price is None or (had is None and find.passage.text == last.quote):
            return None
        has_moved, had = not values.are_same(find.value, last.value), had or ()
        if has_moved and (price.is_declared or price.is_reduced):
            return None
        rivals = self._rivals(price)
        new = [each for each in rivals if each.amount not in had]
        if len(rivals) <= len(had):  # of two bare sums, the lower may be the one to pay
            is_open = not has_moved and not squeezed(self._beside(price))
            new = [e for e in new if is_open and Decimal(e.amount) < Decimal(price.amount)]
        if not new:
            return None
        other = price if has_moved and Decimal(new[0].amount) == last.value.number else new[0]
        value = Value(
            other.text, doubt=gettext_noop("It is one of several prices in the followed place.")
        )
        return Find(find.row, find.column, value, self._passage(other.line) or find.passage)

    def at_first_sight(self, find: Find) -> Find:
        """The data of a product that is sold out often keeps a price that nobody can pay."""
        view, number = self.view, find.value.number
        if view.stock_line < 0 or view.is_in_stock or find.column not in self.price_columns:
            return find
        data = (view.words(n) for n, line in enumerate(view.lines) if line.role == Role.DATA)
        if find.passage.text not in data or number in set(map(Decimal, self._shown)):
            return find
        doubt = gettext_noop(
            "The product is not in stock, and this price stands only in the page's data."
        )
        return replace(find, value=Value(find.value.text, doubt=doubt))

    @cached_property
    def _shown(self) -> set[str]:
        return {e.amount for e in self.view.prices if self.view.lines[e.line].role != Role.DATA}

    @cached_property
    def _named(self) -> list[Row]:
        return self.names.rows_in(self.document.page.text)

    def _rows_of(self, price: Price) -> Iterator[tuple[Row, int]]:
        """By the words beside it, as in a list of sizes, or by the heading of its card."""
        if price.is_own and self.row:
            yield self.row, OWN
        line = self.view.lines[price.line]
        if line.role in (Role.FRAME, Role.NOISE) or line.header >= 0:
            return
        beside = self._beside(price)
        label = self.view.words(line.label)
        is_bare = not re.search(r"[^\W\d]", Cue.PRICE.pattern.sub("", beside))
        name = label if is_bare else re.sub(r" › price.*", "", beside)
        named = self.names.row_of(name)
        if named and named[0] != self.row and not named[0].page:
            extra = len(spelling.split(name)) - len(spelling.split(named[0].name))
            if extra <= is_bare:
                yield named[0], NEARLY_NAMED if extra else NAMED - (line.role == Role.DATA)

    def _rivals(self, price: Price) -> list[Price]:
        """Sums that could be the price too: in its line, or on their own in the next or last."""
        own = self.view.lines[price.line]

        def is_one(other: Price) -> bool:
            if other.line == price.line:
                before = self.view.words(other.line).partition(other.text)[0]
                return not Cue.OTHER_SUM.is_in(re.split(r"\d", before)[-1])
            words = Cue.PRICE.pattern.sub("", self._beside(other))
            is_alike = self.view.lines[other.line].role == own.role
            return is_alike and own.role != Role.DATA and not squeezed(words)

        alike = (
            each
            for each in self.view.prices
            if abs(each.line - price.line) < 2 and Decimal(each.amount) != Decimal(price.amount)
            if each.per == price.per and units.agree(each.currency, price.currency)
        )
        return list({each.amount: each for each in alike if is_one(each)}.values())

    def _beside(self, price: Price) -> str:
        """The words of its line, without any sum."""
        words = STRUCK.sub("", self.view.words(price.line))
        for each in self.view.prices:
            words = words.replace(each.text, " ") if each.line == price.line else words
        return re.sub(r"[-−]?\d+ ?%", "", words)

    def _found(
        self, price: Price, row: Row, columns: list[Column], rank: int = 0
    ) -> Iterator[Find]:
        if (passage := self._passage(price.line)) is None:
            return
        line, beside = self.view.lines[price.line], squeezed(self._beside(price))
        rank_in_line = sorted(
            self.view.words(e.line).find(e.text) for e in self.view.prices if e.line == price.line
        ).index(self.view.words(price.line).find(price.text))
        name = f"{squeezed(self.view.words(line.label))} {beside} {rank_in_line}"
        is_own = price.is_own and row == self.row
        subject = squeezed(self.view.subject) if is_own else ""
        rivals = tuple(each.amount for each in self._rivals(price))
        anchor = Anchor(name, self.view.place(line.box), subject, rivals)
        sells = is_own and (price.is_declared or self.view.stock_line >= 0 or not beside)
        for column in columns:
            yield Find(
                row, column, values.of_price(price, column), passage, rank, anchor, price, sells
            )

    def _passage(self, line: int) -> Passage | None:
        """None for the frame and the noise, which are not in the page's text."""
        if line < 0 or self.view.lines[line].role in (Role.FRAME, Role.NOISE):
            return None
        own, words = self.view.lines[line], self.view.words(line)
        end = f"\n{self.document.page.text}\n".find(f"\n{own.text}\n") + len(own.text)
        if end < len(own.text):
            return None
        return Passage(self.document, end - len(words), end, self.view.words(own.label))


def _status(line: str) -> str:
    """Of a table's row, only the cell that says whether the product can be had."""
    if not line.startswith("| "):
        return (". " in line and stock.sentence_in(line)) or line.rpartition("availability: ")[2]
    cells = cells_of(line)
    said = [each for each in cells[1:] if stock.stated(each)]
    return said[0] if said else ": ".join(cells)
