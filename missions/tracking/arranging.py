"""Sorting and filtering a table's rows by their values, and not by their spelling."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from django.utils.translation import gettext as _

from language import quantities, spelling, units
from language.cues import Cue
from language.words import terms
from plumbing.errors import Refusal
from research.tracking import values
from research.tracking.results import Value
from research.tracking.tables import Column, Row, Table, Type

WORKING_DAY = Fraction(7, 5)  # days, since five make a week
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
) -> tuple[list[Row], int]:
    """The rows, and how many others could not be compared.

    `asked` is a comparison, such as "< 4,500", or words that a cell or the name must show.
    """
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

        kept = [r for r in rows if not words or any(words in spelling.fold(t) for t in texts(r))]
        return kept, sum((r, within) not in found for r in {*rows} - {*kept}) if within else 0
    column = columns[0]
    limit = values.read_typed(asked.removeprefix(sign), column) if len(columns) == 1 else None
    if limit is None or limit.doubt:
        raise Refusal(
            _("To compare, choose one column and type a value after the sign, as in “< 4500”.")
        )

    other = _size(limit, column)

    def holds(value: Value | None) -> bool | None:
        if value is None or (own := _size(value, column)).is_words != other.is_words:
            return None
        if own.is_words:
            return bool(_COMPARISONS[sign](own.kind, other.kind))
        if (
            value.number is not None
            and limit.number is not None
            and not (value.unit and limit.unit)
        ):
            return bool(_COMPARISONS[sign](value.number, limit.number))
        return _COMPARISONS[sign](own.amount, other.amount) if own.kind == other.kind else None

    verdicts = {row: holds(found.get((row, column))) for row in rows}
    return [row for row in rows if verdicts[row]], list(verdicts.values()).count(None)


def _size(value: Value, column: Column) -> Size:
    number, symbol = value.number, value.unit
    figures = quantities.find(value.text) if column.type == Type.TEXT else []
    # "Usually 3 weeks" has a size. A figure further into a sentence is about something else.
    if figures and len(terms(value.text[: figures[0].start])) <= 1:
        symbol = figures[0].unit or units.named_in(value.text)
        after = value.text[figures[figures[0].opens_a_range].end :].split()
        if symbol in ("", "days") and Cue.WORKING.is_in("".join(after[:1])):
            day = units.meanings("days")[0]
            return Size(False, day.kind, Fraction(figures[0].readings[0]) * WORKING_DAY * day.size)
        number = (
            figures[0].readings[0] if symbol or len(figures[0].text) == len(value.text) else None
        )
    if number is None:
        return Size(True, value.key)
    unit = next(iter(units.meanings(symbol)), units.Unit(""))
    return Size(False, unit.kind, (Fraction(number) - unit.zero) * unit.size)
