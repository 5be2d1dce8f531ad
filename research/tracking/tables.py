"""What a mission tracks: rows are things, and columns are questions about them.

It is stored, so new fields need defaults.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from difflib import SequenceMatcher
from enum import StrEnum
from itertools import count

from language import spelling
from language.translation import gettext as _
from language.translation import gettext_noop, grouped
from plumbing.errors import Refusal

MAX_ROWS, MAX_COLUMNS, MAX_NAME, MAX_UNIT, MAX_CHOICES = 100, 20, 120, 30, 30

_ROW_NEEDS_A_NAME = gettext_noop("Each row needs a name, of up to %(most)s characters.")
_COLUMN_NEEDS_A_NAME = gettext_noop("Each column needs a name, of up to %(most)s characters.")
_TWO_ROWS = gettext_noop("Two rows are called “%(name)s”. Give each its own name.")
_TWO_COLUMNS = gettext_noop("Two columns are called “%(name)s”. Give each its own name.")


class TableError(Refusal):
    """The message says what to change."""


class Type(StrEnum):
    NUMBER = "number"
    MONEY = "money"
    DATE = "date"
    TEXT = "text"
    YESNO = "yesno"
    CHOICE = "choice"  # one of `Column.choices`


class RowsFrom(StrEnum):
    TYPED = "typed"
    DOCUMENTS = "documents"  # each shared record
    WEB = "web"  # the things that meet the conditions
    PAPERS = "papers"


SCREENED = (RowsFrom.WEB, RowsFrom.PAPERS)


class Alert(StrEnum):
    ANY = "any"
    PERCENT = "percent"  # a change of more than `Column.threshold` per cent
    CROSSES = "crosses"
    NEVER = "never"


@dataclass(frozen=True)
class Row:
    """`key` ties it to its history. It follows from the first name, and outlasts a new one."""

    name: str
    key: str = ""
    page: str = ""  # the key of the watched page whose product it is, whatever its name
    also: tuple[str, ...] = ()  # other names or ids of a thing that was found


@dataclass(frozen=True)
class Column:
    name: str
    type: Type = Type.TEXT
    unit: str = ""
    alert: Alert = Alert.ANY
    threshold: Decimal | None = None
    key: str = ""
    choices: tuple[str, ...] = ()
    is_a_condition: bool = False  # a thing that is found is a row only if this says yes

    @property
    def is_numeric(self) -> bool:
        return self.type in (Type.NUMBER, Type.MONEY)

    @property
    def is_a_figure(self) -> bool:
        return self.is_numeric or self.type == Type.DATE

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def alerts_at(self, old: Decimal | None, new: Decimal | None) -> bool:
        if self.alert in (Alert.ANY, Alert.NEVER):
            return self.alert == Alert.ANY
        if old is None or new is None or self.threshold is None:
            return False
        if self.alert == Alert.PERCENT:
            return 100 * abs(new - old) > self.threshold * abs(old)
        return old < self.threshold <= new or new <= self.threshold < old


@dataclass(frozen=True)
class Table:
    rows: tuple[Row, ...] = ()
    columns: tuple[Column, ...] = ()
    declined: tuple[str, ...] = ()  # suggested rows that are not to be offered again
    rows_from: RowsFrom = RowsFrom.TYPED
    accepted: tuple[str, ...] = ()  # the keys of papers that are rows whatever the conditions say

    def __bool__(self) -> bool:
        return bool(self.columns and (self.rows or self.finds_rows))

    @property
    def finds_rows(self) -> bool:
        return self.rows_from != RowsFrom.TYPED

    @property
    def conditions(self) -> list[Column]:
        return [column for column in self.columns if column.is_a_condition]

    @property
    def searches(self) -> list[str]:
        """What to look for in notes, for each row."""
        return ["\n".join(f"{row.name} {c.name}" for c in self.columns) for row in self.rows]

    def with_parts(self, rows: Iterable[Row], columns: Iterable[Column]) -> "Table":
        """A part without a key takes that of its namesake, and so its history."""
        earlier = {row.key: row for row in self.rows}
        new_rows = [replace(row, name=_line(row.name)) for row in rows]
        new_rows = [
            replace(row, key="") if _is_another(earlier.get(row.key), row) else row
            for row in new_rows
        ]
        new_columns = [_checked(column) for column in columns]
        if len(new_rows) > MAX_ROWS or len(new_columns) > MAX_COLUMNS:
            raise TableError(_too_large(len(new_rows), len(new_columns)))
        _check_names([row.name for row in new_rows], _ROW_NEEDS_A_NAME, _TWO_ROWS)
        _check_names([column.name for column in new_columns], _COLUMN_NEEDS_A_NAME, _TWO_COLUMNS)
        if self.finds_rows and not new_columns:
            raise TableError(_("A table needs at least one column."))
        if not self.finds_rows and bool(new_rows) != bool(new_columns):
            raise TableError(_("A table needs at least one row and one column."))
        if new_rows and self.rows_from in (RowsFrom.DOCUMENTS, RowsFrom.PAPERS):
            raise TableError(_("This table finds its own rows, so none can be typed."))
        if any(c.is_a_condition for c in new_columns) and self.rows_from not in SCREENED:
            raise TableError(_("Only a table of things or papers that it finds has conditions."))
        row_keys, column_keys = _keys(new_rows, self.rows), _keys(new_columns, self.columns)
        return replace(
            self,
            rows=tuple(
                Row(row.name, key, row.page or earlier.get(key, row).page)
                for row, key in zip(new_rows, row_keys, strict=True)
            ),
            columns=tuple(replace(c, key=k) for c, k in zip(new_columns, column_keys, strict=True)),
        )

    def extended(self, other: "Table") -> "Table":
        """With those rows and columns of `other` that it lacks."""
        rows, columns = ({folded(each.name) for each in own} for own in (self.rows, self.columns))
        return self.with_parts(
            [*self.rows, *(Row(r.name) for r in other.rows if folded(r.name) not in rows)],
            [
                *self.columns,
                *(replace(c, key="") for c in other.columns if folded(c.name) not in columns),
            ],
        )

    def is_new_row(self, name: str) -> bool:
        return folded(name) not in map(folded, [*(row.name for row in self.rows), *self.declined])


NO_TABLE = Table()


def folded(name: str) -> str:
    return _line(name).casefold()


def _is_another(old: Row | None, new: Row) -> bool:
    """Whether another thing was typed over a row. A fuller name or a mended letter is none."""
    if old is None or old.page:
        return False
    one, other = (set(spelling.split(each.name)) for each in (old, new))
    lost, gained = (" ".join(sorted(words)) for words in (one - other, other - one))
    is_mended = lost.isalpha() and SequenceMatcher(None, lost, gained).ratio() >= 0.75
    return bool(lost and gained) and not is_mended


def _line(text: str) -> str:
    return " ".join("".join(c for c in text if c.isprintable() or c.isspace()).split())


def _checked(column: Column) -> Column:
    choices = tuple(dict.fromkeys(filter(None, map(_line, column.choices))))
    column = replace(
        column,
        name=_line(column.name),
        unit=_line(column.unit),
        choices=choices if column.type == Type.CHOICE else (),
        is_a_condition=column.is_a_condition and column.type == Type.YESNO,
    )
    about = {"name": column.name, "unit": MAX_UNIT, "most": MAX_CHOICES, "long": MAX_NAME}
    if len(column.unit) > MAX_UNIT:
        raise TableError(_("A unit may have up to %(unit)s characters.") % about)
    is_a_list = 2 <= len(choices) <= MAX_CHOICES and max(map(len, choices)) <= MAX_NAME
    if column.type == Type.CHOICE and not is_a_list:
        raise TableError(
            _("“%(name)s” needs a list of 2 to %(most)s choices, of up to %(long)s characters.")
            % about
        )
    if column.alert in (Alert.ANY, Alert.NEVER):
        return replace(column, threshold=None)
    if not column.is_numeric:
        raise TableError(_("“%(name)s” is no number, so it can only alert on any change.") % about)
    if column.threshold is None or (column.alert == Alert.PERCENT and column.threshold < 0):
        raise TableError(_("The alert of “%(name)s” needs a figure.") % about)
    return column


def _too_large(rows: int, columns: int) -> str:
    if rows > MAX_ROWS:
        counts = {"most": MAX_ROWS, "count": grouped(rows)}
        return _("A table may have %(most)s rows, and this has %(count)s.") % counts
    counts = {"most": MAX_COLUMNS, "count": grouped(columns)}
    return _("A table may have %(most)s columns, and this has %(count)s.") % counts


def _check_names(names: list[str], if_missing: str, if_repeated: str) -> None:
    seen = set()
    for name in names:
        if not any(map(str.isalnum, name)) or len(name) > MAX_NAME:
            raise TableError(_(if_missing) % {"most": MAX_NAME})
        if folded(name) in seen:
            raise TableError(_(if_repeated) % {"name": name})
        seen.add(folded(name))


def _keys(parts: Sequence[Row | Column], earlier: Sequence[Row | Column]) -> list[str]:
    known = {folded(part.name): part.key for part in earlier}
    keys = [part.key for part in parts]
    for wanted in (known.get, lambda name: name):
        for place, part in enumerate(parts):
            if not keys[place] and (key := wanted(folded(part.name))):
                keys[place] = next(k for n in count() if (k := key + "+" * n) not in keys)
    return keys
