"""Tables whose cells may be merged, with each value in its own column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from filetext import limits
from filetext.pages import Unreadable

MAX_SPAN = 1000
MAX_REPEATED = 200  # a longer cell that spans others is written once


@dataclass(frozen=True)
class Cell:
    text: str
    columns: int = 1
    rows: int = 1
    repeats_across: bool = False  # as a heading over several columns does


def span(attribute: object) -> int:
    """A `colspan` or `rowspan`. With 0 it reaches as far as it can."""
    value = str(attribute).strip()
    return min(int(value), MAX_SPAN) if value.isdecimal() and len(value) < 6 else 1


def lay_out(rows: Sequence[Sequence[Cell]]) -> list[list[str]]:
    """A cell that spans rows stands in each, so that every row can be read by itself."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    size = 0
    for top, row in enumerate(rows):
        left = 0
        for cell in row:
            while left in grid[top]:
                left += 1
            spanned = grid[top : top + cell.rows]
            if (size := size + len(spanned) * cell.columns) > limits.MAX_CELLS:
                raise Unreadable(limits.TOO_MANY_CELLS)
            again = cell.text if len(cell.text) <= MAX_REPEATED else ""
            for cells in spanned:
                rest = again if cell.repeats_across else ""
                cells |= dict.fromkeys(range(left, left + cell.columns), rest) | {left: again}
            grid[top][left] = cell.text
            left += cell.columns
    columns = sorted({column for cells in grid for column, text in cells.items() if text})
    if len(columns) * len(grid) > limits.MAX_CELLS:
        raise Unreadable(limits.TOO_MANY_CELLS)
    return [[cells.get(column, "") for column in columns] for cells in grid]


def with_one_header(lines: list[list[str]], depth: int) -> list[list[str]]:
    """A header of several rows becomes one, so that the first line names each column in full."""
    if depth < 2:
        return lines
    stacks = zip(*lines[:depth], strict=True)
    return [[" ".join(dict.fromkeys(filter(None, stack))) for stack in stacks], *lines[depth:]]


def as_markdown(lines: Iterable[Sequence[str]]) -> str:
    rows = [[" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines]
    if not (rows := [row for row in rows if any(row)]):
        return ""
    rows.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def header_index(rows: Sequence[Sequence[str]]) -> int:
    """A title or a "label, value" line above a wider table is not its header."""
    width = max((sum(map(bool, row)) for row in rows), default=0)

    def is_header(row: Sequence[str]) -> bool:
        filled = sum(map(bool, row))
        is_a_label = filled == 2 and width > 3 and all(row[:2])
        return filled >= min(2, width) and not is_a_label

    return next((n for n, row in enumerate(rows) if is_header(row)), 0)


def sheet_as_markdown(rows: Sequence[Sequence[str]]) -> str:
    start = header_index(rows)
    above = [" ".join(filter(None, row)) for row in rows[:start] if any(row)]
    table = lay_out([[Cell(text) for text in row] for row in rows[start:]])
    return "\n\n".join([*above, as_markdown(table)]).strip()
