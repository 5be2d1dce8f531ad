"""Charts, drawn by code from a table whose every row is cited and has passed the check."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from language import numerals, quantities
from research.engine.writing import drawing
from research.engine.writing.checking import cells_of
from research.engine.writing.drawing import Bar
from research.reports.content import MARKER, Chart
from research.reports.layout import DIVIDER
from research.reports.plain import plain_text

MAX_CHARTS = 2
ROWS = range(3, 16)
YEARS = frozenset(map(str, range(1900, 2100)))

_TABLE = re.compile(r"(?:^\|.*\n?){3,}", re.MULTILINE)
_SECTION = re.compile(r"^##+ ([^?\n]{1,40})$", re.MULTILINE)
_UNIT_IN_HEADER = re.compile(r"\(([^()]{1,20})\)$")


@dataclass(frozen=True)
class Series:
    title: str
    unit: str
    bars: tuple[Bar, ...]
    position: int  # in the text, just after its table


def draw(text: str) -> list[tuple[int, Chart]]:
    drawn = []
    for each in list(series(text))[:MAX_CHARTS]:
        is_over_time = all(bar.label in YEARS for bar in each.bars)
        bars = sorted(each.bars, key=lambda bar: bar.label) if is_over_time else each.bars
        chart = drawing.line_chart if is_over_time else drawing.bar_chart
        if picture := chart(each.title, each.unit, bars):
            drawn.append((each.position, Chart("image/png", picture)))
    return drawn


def series(text: str) -> Iterator[Series]:
    """Each table's first column of plain figures in one unit. Years and versions have no unit."""
    for table in _TABLE.finditer(text):
        header, divider, *lines = table[0].splitlines()
        is_sound = all(MARKER.search(line) and "*(" not in line for line in lines)
        if not (DIVIDER.match(divider) and len(lines) in ROWS and is_sound):
            continue
        titles, *rows = (list(map(plain_text, cells_of(line))) for line in (header, *lines))
        labels = [row[0] for row in rows]
        if any(len(row) != len(titles) for row in rows) or len(set(labels)) < len(labels):
            continue
        for column, title in enumerate(titles[1:], 1):
            if found := _column(title, labels, [row[column] for row in rows]):
                above = _SECTION.findall(text, 0, table.start())[-1:]
                name = [*map(plain_text, above), _UNIT_IN_HEADER.sub("", title).strip()]
                yield Series(": ".join(name), *found, table.end())
                break


def _column(title: str, labels: list[str], cells: list[str]) -> tuple[str, tuple[Bar, ...]] | None:
    values, units, is_plain = [], set(), set()
    for cell in cells:
        found = quantities.find(cell)
        if len(found) != 1 or (each := found[0]).start or each.bound not in ("", "about"):
            return None
        digits, rest = numerals.DIGITS.search(cell), cell[each.end :].strip()
        if not digits or not re.fullmatch(r"[^\d(),;–]{0,16}", rest):
            return None
        rate = f"{each.counted}/{each.per}" if each.per else ""
        units.add(f"{each.unit}{rate} {rest}".strip())
        is_plain.add(len(set(numerals.readings(digits[0]).values())) == 1)
        # "1.200" has two readings, and the larger is the one that people write so.
        values.append(float(each.readings[-1]))
    sizes = list(map(abs, values))
    if len(units) > 1 or (len(is_plain) > 1 and max(sizes) > 100 * min(sizes)):
        return None
    stated = _UNIT_IN_HEADER.search(title)
    unit = units.pop() or (stated[1] if stated else "")
    return (unit, tuple(map(Bar, labels, values, cells))) if unit and len(set(values)) > 1 else None
