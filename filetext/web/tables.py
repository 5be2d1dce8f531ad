"""HTML tables as rows of text, with each cell in its column."""

from collections import Counter
from collections.abc import Callable

from lxml.html import HtmlElement

from filetext import grids

MAX_COLUMNS = 100
MAX_DATA_CELL = 1500


def holds_data(table: HtmlElement) -> bool:
    """False for a table that only lays out the page."""
    rows = [_cells(row) for row in _rows(table)]
    if table.get("role") in ("presentation", "none") or max(map(len, rows), default=0) < 2:
        return False
    cells = [cell for row in rows for cell in row]
    if any(cell.tag == "th" for cell in cells):
        return True
    has_structure = next(table.iterdescendants("table", "h1", "h2", "pre"), None) is not None
    is_wordy = any(len(cell.text_content()) > MAX_DATA_CELL for cell in cells)
    return len(rows) > 1 and not has_structure and not is_wordy


def table_lines(table: HtmlElement, read_cell: Callable[[HtmlElement], str]) -> list[str]:
    rows = _rows(table)
    in_group = Counter(row.getparent() for row in rows)
    cells = []
    for row in rows:
        rest = in_group[row.getparent()]  # a cell spans no rows beyond its group
        in_group[row.getparent()] -= 1
        cells.append(
            [
                grids.Cell(
                    read_cell(cell).replace("|", "¦"),
                    min(_span(cell, "colspan") or 1, MAX_COLUMNS),
                    min(_span(cell, "rowspan") or rest, rest),
                    repeats_across=True,
                )
                for cell in _cells(row)[:MAX_COLUMNS]
            ]
        )
    depth = next((index for index, row in enumerate(rows) if not _is_header(row)), 0)
    lines = grids.with_one_header(grids.lay_out(cells), depth)
    return [f"| {' | '.join(line)} |" for line in lines if any(line)]


def _rows(table: HtmlElement) -> list[HtmlElement]:
    paths = ("thead/tr", "tr | tbody/tr | form/tr | tbody/form/tr", "tfoot/tr")
    return [row for path in paths for row in table.xpath(path)]


def _cells(row: HtmlElement) -> list[HtmlElement]:
    return list(row.iterchildren("td", "th"))


def _is_header(row: HtmlElement) -> bool:
    filled = [cell for cell in _cells(row) if cell.text_content().strip()]
    return row.getparent().tag == "thead" or all(cell.tag == "th" for cell in filled)


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "").strip()
    return int(value) if value.isdecimal() and len(value) < 6 else 1
