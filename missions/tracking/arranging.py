"""Sorting and filtering a table's rows by their values, and not by their spelling."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from django.utils.translation import gettext as _

from language import quantities, spelling, units
from language.words import terms
from plumbing.errors import Refusal
from research.tracking import values
from research.tracking.results import Value
from research.tracking.tables import Column, Row, Table, Type

_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}

Values = Mapping[tuple[Row, Column], Value]
Words = Callable[[Row, Column | None], str]  # all that a cell shows, or else the row's heading


@dataclass(frozen=True)
class Size:
    """Sums in two currencies are of two kinds, and so are a length and a weight."""

    is_words: bool
    kind: str
    amount: Fraction = Fraction()


def in_order(rows: Sequence[Row], found: Values, column: Column, *, falling: bool) -> list[Row]:
    """The empty cells come last."""
    sizes = {row: _size(found[row, column], column) for row in rows if (row, column) in found}
    by_amount = sorted(sizes, key=lambda row: (sizes[row].amount, sizes[row].kind), reverse=falling)
    by_kind = sorted(
        by_amount,
        key=lambda row: (sizes[row].is_words, "" if sizes[row].is_words else sizes[row].kind),
    )
    return [*by_kind, *(row for row in rows if row not in sizes)]


def matching(
    table: Table, found: Values, shown: Words, within: Column | None, asked: str
) -> list[Row]:
    """`asked` is a comparison, such as "< 4,500", or words that a cell or the name must show."""
    rows, columns = table.rows, [within] if within else table.columns
    asked = asked.strip()
    if not (sign := next(filter(asked.startswith, _COMPARISONS), "")):
        words = spelling.fold(asked)

        def texts(row: Row) -> list[str]:
            own = ((found[row, c], c) for c in columns if (row, c) in found)
            # Among yes and no, "no" must not find "not found".
            places = [within] if within else [None, *columns]
            worded = (shown(row, c) for c in places if not (c and c.type == Type.YESNO))
            return [*(values.shown(*each) for each in own), *worded]

        return [
            row for row in rows if not words or any(words in spelling.fold(t) for t in texts(row))
        ]
    column = columns[0]
    limit = values.read_typed(asked.removeprefix(sign), column) if len(columns) == 1 else None
    if limit is None or limit.doubt:
        raise Refusal(
            _("To compare, choose one column and type a value after the sign, as in “< 4500”.")
        )

    other = _size(limit, column)

    def holds(value: Value) -> bool:
        own = _size(value, column)
        if own.is_words or other.is_words:
            return own.is_words and other.is_words and _COMPARISONS[sign](own.kind, other.kind)
        if (
            value.number is not None
            and limit.number is not None
            and not (value.unit and limit.unit)
        ):
            return bool(_COMPARISONS[sign](value.number, limit.number))
        return own.kind == other.kind and _COMPARISONS[sign](own.amount, other.amount)

    return [row for row in rows if (row, column) in found and holds(found[row, column])]


def _size(value: Value, column: Column) -> Size:
    number, symbol = value.number, value.unit
    figures = quantities.find(value.text) if column.type == Type.TEXT else []
    # "Usually 3 weeks" has a size. A figure further into a sentence is about something else.
    if figures and len(terms(value.text[: figures[0].start])) <= 1:
        symbol = figures[0].unit or units.named_in(value.text)
        number = (
            figures[0].readings[0] if symbol or len(figures[0].text) == len(value.text) else None
        )
    if number is None:
        return Size(True, value.key)
    unit = next(iter(units.meanings(symbol)), units.Unit(""))
    return Size(False, unit.kind, (Fraction(number) - unit.zero) * unit.size)
