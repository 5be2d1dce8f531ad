"""Finds a PDF page's tables by where their cells stand, in whatever order they were drawn."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from filetext.pdf_paragraphs import BULLET, SENTENCE_END, Line

MAX_ROW_STEP = 4  # in font sizes
MAX_PIECES = 5000  # on a page. More than that is a map or a drawing.

Row = list[Line]
Span = tuple[float, float]


def arrange(drawn: list[list[Line]]) -> list[Line]:
    """The page's lines, with a line for each row in the place of a table's first cell.

    Each line that was drawn is given as its pieces, which wide gaps separate.
    """
    whole = [_joined(pieces) for pieces in drawn]
    if sum(map(len, drawn)) > MAX_PIECES:
        return whole
    prose = _prose(whole, drawn)
    origin = {piece: n for n, pieces in enumerate(drawn) if n not in prose for piece in pieces}
    rows = rows_of(list(origin))
    placed: defaultdict[int, list[Line]] = defaultdict(list)
    taken: set[Line] = set()
    for group in _groups(rows, origin, [whole[n] for n in prose]):
        pieces = [piece for row in group for piece in row]
        lines = _table(group) if len(group) > 1 else [_joined(group[0])]
        placed[min(origin[piece] for piece in pieces)] += lines
        taken.update(pieces)
    arranged = []
    for n, pieces in enumerate(drawn):
        rest = [piece for piece in pieces if piece not in taken]
        arranged += [*placed[n], *([_joined(rest)] if rest else [])]
    return arranged


def _joined(pieces: list[Line]) -> Line:
    text = " ".join(piece.text for piece in pieces)
    has_field = any(piece.is_field for piece in pieces)
    return replace(pieces[0], text=text, right=pieces[-1].right, is_field=has_field)


def is_wordy(line: Line) -> bool:
    return len(line.text) >= 25 and line.text.count(" ") >= 3


def _prose(whole: list[Line], drawn: list[list[Line]]) -> set[int]:
    """Lines of a paragraph, which the column beside them must not turn into a table's cells."""

    def is_stacked(n: int) -> bool:
        above, line = whole[n], whole[n + 1]
        is_near = 0 < above.bottom - line.bottom < 2 * above.size
        is_plain = len(drawn[n]) == len(drawn[n + 1]) == 1
        return is_near and is_plain and abs(above.left - line.left) < 3 * above.size

    def wraps(n: int) -> bool:
        return whole[n + 1].text[0].islower() and not SENTENCE_END.search(whole[n].text)

    stacked = [n for n in range(len(whole) - 1) if is_wordy(whole[n]) and is_stacked(n)]
    prose = {each for n in stacked if wraps(n) for each in (n, n + 1)}
    for n in [*stacked, *reversed(stacked)]:
        if n in prose or n + 1 in prose:
            prose |= {n, n + 1}
    return prose


def rows_of(pieces: list[Line]) -> list[Row]:
    rows: list[Row] = []
    for piece in sorted(pieces, key=lambda each: -each.bottom):
        if rows and rows[-1][0].bottom - piece.bottom < 0.5 * min(piece.size, rows[-1][0].size):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda each: each.left) for row in rows]


def _groups(rows: list[Row], origin: dict[Line, int], prose: list[Line]) -> list[list[Row]]:
    """Each is a table, or a single row such as a label and its value."""

    def has_cells(row: Row) -> bool:
        is_apart = all(a.right + a.size / 2 <= b.left for a, b in pairwise(row))
        was_one_line = len({origin[piece] for piece in row}) == 1
        return len(row) > 1 and is_apart and (was_one_line or not all(map(is_wordy, row)))

    def follows(group: list[Row], row: Row) -> bool:
        above, left, right = group[-1][0], row[0].left, row[-1].right
        return above.bottom - row[0].bottom < MAX_ROW_STEP * above.size and not any(
            row[0].bottom < line.bottom < above.bottom and line.left < right and left < line.right
            for line in prose
        )

    def fits_a_column(group: list[Row], row: Row) -> bool:
        """As a cell's second line does."""
        cells = max(group, key=len)
        crossed = sum(_overlap((c.left, c.right), row[0]) > 0 for c in cells)
        return len(row) == 1 and crossed == 1 and not BULLET.match(row[0].text)

    groups: list[list[Row]] = []
    waiting: list[Row] = []  # lone cells, which belong to the table only if it goes on below
    is_open = False
    for row in rows:
        goes_on = is_open and follows([*groups[-1][-1:], *waiting], row)
        if has_cells(row):
            if goes_on:
                groups[-1] += [*waiting, row]
            else:
                groups.append([row])
            waiting, is_open = [], True
        elif goes_on and len(waiting) < 3 and fits_a_column(groups[-1], row):
            waiting.append(row)
        else:
            waiting, is_open = [], False
    # Two headings at the same height, each in its column, are no row.
    kept = (g for g in groups if len(g) > 1 or _is_label_and_value(g[0], origin))
    return [group for group in kept if not _are_numbered_headings(group)]


def _are_numbered_headings(rows: list[Row]) -> bool:
    """Such as "3 Method" right above "3.1 Data"."""
    pairs = [(above[0].text, row[0].text) for above, row in pairwise(rows) if len(row) == 2]
    return 0 < len(pairs) == len(rows) - 1 and all(b == f"{a}.1" for a, b in pairs)


def _is_label_and_value(row: Row, origin: dict[Line, int]) -> bool:
    drawn = {origin[piece] for piece in row}
    return len(drawn) == 1 or any(piece.is_field for piece in row) or row[0].text.endswith(":")


def _table(rows: list[Row]) -> list[Line]:
    columns = _columns(rows)
    lines = []
    for row in rows:
        cells: list[list[str]] = [[] for _ in columns]
        for piece in row:
            overlaps = [_overlap(column, piece) for column in columns]
            cells[overlaps.index(max(overlaps))].append(piece.text.replace("|", "¦"))
        text = f"| {' | '.join(' '.join(cell) for cell in cells)} |"
        lines.append(replace(_joined(row), text=text, is_row=True))
    return lines


def _columns(rows: list[Row]) -> list[Span]:
    """The fullest rows set them. A cell that lies in none makes another."""
    columns: list[Span] = []
    for row in sorted(rows, key=len, reverse=True):
        for piece in row:
            touched = [column for column in columns if _overlap(column, piece) > 0]
            if len(touched) < 2:
                columns = [column for column in columns if column not in touched]
                edges = [piece.left, piece.right, *(touched[0] if touched else ())]
                columns.append((min(edges), max(edges)))
    return sorted(columns)


def _overlap(column: Span, piece: Line) -> float:
    return min(column[1], piece.right) - max(column[0], piece.left)
