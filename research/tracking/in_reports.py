"""Asking a vendor for the tracked columns, and reading the values from the table that it writes."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from language.detection import language_of
from research.reports import links
from research.reports.content import Content, Source, cited_numbers
from research.reports.plain import plain_text
from research.reports.tree import parse, text_of
from research.tracking import values
from research.tracking.naming import Names
from research.tracking.results import Sighting, Tracked
from research.tracking.tables import Table, Type

REQUEST = """\
Include one Markdown table with exactly these columns and rows. Put one present value into each \
cell, with its unit, and cite its source in that cell. {formats}Write "not found" where no source \
gives it, and never estimate. Where sources disagree, repeat the row for each. You may add rows \
for others that belong in it.
Columns: Name | {columns}
Rows: {rows}"""
FORMATS = {
    Type.DATE: "Write dates as YYYY-MM-DD. ",
    Type.YESNO: 'Answer "yes" or "no" where asked. ',
}


def request(table: Table) -> str:
    types = {column.type for column in table.columns}
    return REQUEST.format(
        formats="".join(words for type, words in FORMATS.items() if type in types),
        columns=" | ".join(
            f"{c.label}{' (yes/no)' * (c.type == Type.YESNO)}" for c in table.columns
        ),
        rows="; ".join(row.name for row in table.rows),
    )


def grids(content: Content) -> list[list[list[str]]]:
    return [_grid(table) for table in parse(content).body.iter("table")]


def read(content: Content, table: Table, *, is_private: bool) -> Tracked:
    """A value counts only if its cell or its row cites a source."""
    names, language = Names(table), language_of(plain_text(content.text[:8000])) or ""
    found, others = [], []
    for element in parse(content).body.iter("table"):
        grid, rows = _grid(element), list(element.iter("tr"))
        others += names.other_rows(grid)
        for place in names.places(grid):
            row = rows[place.line]
            source = next(_cited(row[place.cell], content), None) or next(
                _cited(row, content), None
            )
            text = grid[place.line][place.cell]
            value = values.read(text, place.column, header=place.header, language=language)
            if source and value:
                url, title = source.url or "", links.name_of(source)
                seen = Sighting(
                    place.row.key,
                    place.column.key,
                    value,
                    url,
                    title,
                    "",
                    "",
                    source.number,
                    is_private,
                )
                found.append((place.fit, seen))
    best = {(seen.row, seen.column): fit for fit, seen in sorted(found, key=lambda each: each[0])}
    fitting = (seen for fit, seen in found if fit == best[seen.row, seen.column])
    return Tracked(tuple(fitting), () if is_private else tuple(dict.fromkeys(others)))


def _grid(table: Element) -> list[list[str]]:
    return [[_words(cell) for cell in row] for row in table.iter("tr")]


def _words(cell: Element) -> str:
    """Without a link that only names a source."""
    text = text_of(cell)
    for link in cell.iter("a"):
        text = text.replace(f"({link.text})", "")
    return text.strip()


def _cited(node: Element, content: Content) -> Iterator[Source]:
    numbers = cited_numbers("".join(cite.text or "" for cite in node.iter("cite")))
    pages = {links.page_of(link.attrib["href"]) for link in node.iter("a")}
    yield from (
        source for number in numbers for source in content.sources if source.number == number
    )
    yield from (source for source in content.sources if links.page_of(source.url or "") in pages)
