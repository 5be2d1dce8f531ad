"""Excel workbooks: a table for each sheet, with the values that Excel shows."""

import datetime
import re
import warnings
from typing import Any

import openpyxl
from openpyxl.utils.cell import range_boundaries

from filetext import grids, limits, zips
from filetext.converters import Converted, left_out
from filetext.pages import Unreadable
from language.translation import gettext_noop

MOST_TAGS = 2_000_000
DAMAGED = gettext_noop(
    "It is damaged or not an Excel workbook. Open it and save it again as .xlsx."
)

# openpyxl makes an object for each cell of these ranges.
_RANGE = re.compile(rb"<(?:\w+:)?(?:mergeCell|hyperlink) [^>]*?\bref=[\"']([^\"']+)")
_NEVER_CALCULATED = re.compile(rb"(?:</f>|<f\b[^<>]*/>)(?:<v ?/>|<v></v>)?</c>")
_CALCULATED_AS_EMPTY = re.compile(rb't="str"[^<>]*><f\b[^<>]*(?:/>|>[^<>]*</f>)(?:<v ?/>|<v></v>)')
_UNIT = re.compile(r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|\\(.)|([$€£¥%])')

warnings.filterwarnings("ignore", module="openpyxl")  # they quote cells


def read(data: bytes) -> Converted:
    with zips.office_file(data, damaged=DAMAGED, suffix=".xlsx", most_tags=MOST_TAGS) as parts:
        sheets = [xml for name, xml in parts.items() if name.startswith("xl/worksheets/")]
        if sum(_size(ref) for xml in sheets for ref in _RANGE.findall(xml)) > limits.MAX_CELLS:
            raise Unreadable(limits.TOO_MANY_CELLS)
        book = openpyxl.load_workbook(zips.packed(parts), data_only=True, keep_links=False)
        tables = {_name(sheet): text for sheet in book.worksheets if (text := _sheet(sheet))}
    counts = zips.unread_in(parts)
    counts["uncalculated formula"] = sum(
        len(_NEVER_CALCULATED.findall(xml)) - len(_CALCULATED_AS_EMPTY.findall(xml))
        for xml in sheets
    )
    named = (f"## {name}\n\n{text}" if len(tables) > 1 else text for name, text in tables.items())
    return Converted("", "\n\n".join(named), left_out(counts))


def _size(ref: bytes) -> int:
    left, top, right, bottom = range_boundaries(ref.decode())
    return ((right or 2**14) - (left or 1) + 1) * ((bottom or 2**20) - (top or 1) + 1)


def _name(sheet: Any) -> str:
    return sheet.title if sheet.sheet_state == "visible" else f"{sheet.title} (hidden)"


def _sheet(sheet: Any) -> str:
    # Walking the rows would make a cell for every gap, up to one stray cell far away.
    texts = {place: text for place, cell in sheet._cells.items() if (text := _text(cell))}
    for merged in sheet.merged_cells.ranges:
        if len(text := texts.get((merged.min_row, merged.min_col), "")) <= grids.MAX_REPEATED:
            texts |= dict.fromkeys(merged.left, text)
    rows, columns = (sorted({place[axis] for place in texts}) for axis in (0, 1))
    if len(rows) * len(columns) > limits.MAX_CELLS:
        raise Unreadable(limits.TOO_MANY_CELLS)
    return grids.sheet_as_markdown(
        [[texts.get((row, column), "") for column in columns] for row in rows]
    )


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        value = str(value).upper()
    elif isinstance(value, int | float):
        value = _number(value, cell.number_format)
    elif isinstance(value, datetime.datetime):
        value = value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    comment = f" (comment: {cell.comment.text.strip()})" if cell.comment else ""
    return f"{'' if value is None else value}{comment}".strip()


def _number(value: float, format: str) -> str:
    """Unrounded, with the unit that its format adds."""
    format = format.partition(";")[0]
    if re.fullmatch("00+", format) and value == int(value):  # such as a postcode
        return f"{int(value):0{len(format)}}"
    marks = _UNIT.findall(format)
    if any(mark[-1] == "%" for mark in marks):
        return f"{value * 100:.15g}%"
    # A comma after the digits shows thousands, and a unit such as "k" would be false without that.
    value /= 1000 ** len(scale[1]) if (scale := re.search(r"[0#](,+)(?![,0#?])", format)) else 1
    unit = "".join("".join(mark) for mark in marks).strip(" ()-")
    return f"{value:.15g} {unit}".strip()
