"""Puts the columns of two copies' tables in one order, with the one that names the rows first."""

from collections import defaultdict
from dataclasses import replace

from filetext.views import View
from research.checks.pages import cells_of

Rows = dict[int, dict[str, str]]  # by their lines, with the header's own


def aligned(old: View, new: View) -> tuple[View, View]:
    """Columns that only changed places are no news, just as keys in another order are none."""
    before, after = _tables(old), _tables(new)
    moved: tuple[dict[int, str], dict[int, str]] = {}, {}
    for names in before.keys() & after.keys():
        order = _order(before[names], after[names])
        for texts, rows in zip(moved, (before[names], after[names]), strict=True):
            for number, row in rows.items():
                if list(row) != order:
                    texts[number] = f"| {' | '.join(row[name] for name in order)} |"
    return _with(old, moved[0]), _with(new, moved[1])


def _with(view: View, texts: dict[int, str]) -> View:
    lines = (replace(e, text=texts[n]) if n in texts else e for n, e in enumerate(view.lines))
    return replace(view, lines=tuple(lines)) if texts else view


def _tables(view: View) -> dict[frozenset[str], Rows]:
    """By their columns' names, where those tell the columns apart."""
    headers = {n: cells_of(view.words(n)) for n in {each.header for each in view.lines} - {-1}}
    tables: defaultdict[frozenset[str], Rows] = defaultdict(dict)
    for number, line in enumerate(view.lines):
        if (names := headers.get(line.header)) and len({*names}) == len(names):
            cells = cells_of(line.text)
            if len(cells) == len(names):
                tables[frozenset(names)][number] = dict(zip(names, cells, strict=True))
    return tables


def _order(before: Rows, after: Rows) -> list[str]:
    """A first column of figures may be a count, which another row can have next time."""
    header, *rows = after.values()

    def has_words(name: str) -> bool:
        return 2 * sum(any(map(str.isalpha, row[name])) for row in rows) > len(rows)

    def fit(name: str) -> tuple[int, bool]:
        kept = {row[name] for row in before.values()} & {row[name] for row in rows}
        return len(kept), has_words(name)

    first = next(iter(header))
    key = first if has_words(first) else max(header, key=fit)
    return sorted(header, key=lambda name: name != key)
