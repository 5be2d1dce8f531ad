"""CSV and its relatives, as one table. Every value stays as it was typed."""

import csv
import io
from collections import Counter
from itertools import islice

from filetext import grids, limits
from filetext.converters import Converted
from filetext.decoding import decode
from filetext.pages import Unreadable
from language.translation import gettext as _
from language.translation import gettext_noop

SEPARATORS = "\t;|,"  # where two fit equally well, the comma is a decimal one
SAMPLE_ROWS = 200


def read(data: bytes) -> Converted:
    if len(data) > limits.MAX_TEXT_BYTES:
        raise Unreadable(limits.TOO_MUCH_TEXT)
    text, remarks = decode(data)
    separator, rows = _split(text)
    grid = [row for __, row in rows]
    width = len(grid[grids.header_index(grid)]) if grid else 0
    if line := next((number for number, row in rows if any(row[width:])), None):
        remark = _(
            "The text went in, but line %(line)s has more cells than the header, so its values may "
            "stand in the wrong columns. Put quotes around a value that holds %(separator)s."
        )
        remarks += (remark % {"line": line, "separator": repr(separator)},)
    return Converted("", grids.sheet_as_markdown(grid), remarks)


def cells(text: str, separators: str = SEPARATORS) -> list[list[str]]:
    """Of `separators` that fit equally well, it takes the first. Raises `Unreadable`."""
    return [row for __, row in _split(text, separators)[1]]


def _split(text: str, separators: str = SEPARATORS) -> tuple[str, list[tuple[int, list[str]]]]:
    first, __, rest = text.partition("\n")
    if (declared := first.strip('"'))[:-1].lower() == "sep=":
        separator, text = declared[-1], f"\n{rest}"
    else:
        separator = max(separators, key=lambda each: _fit(text, each))
    if text.count(separator) + text.count("\n") > limits.MAX_CELLS:
        raise Unreadable(limits.TOO_MANY_CELLS)
    return separator, _rows(text, separator)


def _rows(text: str, separator: str) -> list[tuple[int, list[str]]]:
    """Each with the line at which it ends."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[tuple[int, list[str]]] = []
    try:
        rows += ((reader.line_num, [value.strip() for value in row]) for row in reader)
    except csv.Error:
        line = rows[-1][0] + 1 if rows else 1
        raise Unreadable(
            gettext_noop(
                "A quotation mark from line %(line)s on is misplaced or never closed, or a value "
                "there has more than 131,000 characters. Save it again from the spreadsheet."
            ),
            line=line,
        ) from None
    return rows


def _fit(text: str, separator: str) -> int:
    """How many rows it splits into the same number of cells."""
    reader = csv.reader(io.StringIO(text[:100_000]), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(reader, SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)
