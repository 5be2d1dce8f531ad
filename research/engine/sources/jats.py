"""Turns a paper in JATS, the XML of PubMed Central, into the blocks of a `Page`."""

import re
from collections.abc import Iterator
from itertools import islice
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from filetext import text

MAX_SPAN = 50
_FLOATS = {"table-wrap", "fig", "list", "boxed-text"}  # these can stand inside a paragraph
_UNREAD = {"ref-list", "supplementary-material", "object-id", "tex-math", "label"}
_EMPTY_BRACKETS = re.compile(r" ?(?:\[[ ,;–-]*\]|\([ ,;–-]*\))")


def blocks(data: bytes) -> list[str]:
    """Its abstract, body and figures. Empty unless it is a paper that has a body."""
    try:
        paper = ElementTree.fromstring(data)
        parts = [*paper.findall("front/article-meta/abstract"), *paper.findall("body")]
        parts += paper.findall("floats-group")
        if paper.find("body") is None:
            return []
        return [block for part in parts for block in _blocks(part, 1) if block]
    except (ParseError, ValueError, LookupError, RecursionError):
        return []


def _blocks(element: Element, depth: int) -> Iterator[str]:
    match element.tag:
        case "title" if title := _line(element):
            yield f"{'#' * min(max(depth, 2), 6)} {title}"
        case "p":
            yield text.paragraph(_line(element))
            for inner in element:
                if inner.tag in _FLOATS:
                    yield from _blocks(inner, depth)
        case "caption":
            yield text.paragraph(" ".join(map(_line, element)))
        case "list":
            items = (" ".join(map(_line, item.iter("p"))) for item in element.iterfind("list-item"))
            yield "\n".join(f"- {item}" for item in items if item)
        case "table":
            yield "\n".join(f"| {' | '.join(row)} |" for row in _rows(element) if any(row))
        case tag if tag not in _UNREAD:
            for inner in element:
                yield from _blocks(inner, depth + (tag == "sec"))


def _rows(table: Element) -> Iterator[list[str]]:
    """A cell is repeated in each place that it spans, so that figures stay under their headers."""
    above: dict[int, tuple[str, int]] = {}  # by column: a cell, and how many rows it has left
    for row in table.iter("tr"):
        placed = {column: words for column, (words, _) in above.items()}
        above = {column: (words, left - 1) for column, (words, left) in above.items() if left > 1}
        free = (column for column in range(MAX_SPAN) if column not in placed)
        for cell in row:
            words = _line(cell).replace("|", "¦")
            for column in islice(free, _span(cell, "colspan")):
                placed[column] = words
                if left := _span(cell, "rowspan") - 1:
                    above[column] = words, left
        yield [placed.get(column, "") for column in range(max(placed, default=-1) + 1)]


def _span(cell: Element, name: str) -> int:
    given = cell.get(name, "")
    return min(max(int(given[:3]), 1), MAX_SPAN) if given.isdecimal() else 1


def _line(element: Element) -> str:
    return _EMPTY_BRACKETS.sub("", text.one_line(_inline(element)))


def _inline(element: Element) -> str:
    """The numbers of references are left out, since they would pass for a part of a figure."""
    words = (element.text or "") + "".join(
        ("" if inner.tag in _FLOATS | _UNREAD else _inline(inner)) + (inner.tail or "")
        for inner in element
    )
    match element.tag:
        case "xref" if element.get("ref-type") == "bibr":
            return words if re.search(r"[^\W\d]|\d{4}", words) else ""
        case "sup":
            return "" if element.find("xref") is not None else text.raised(words)
        case "sub":
            return text.lowered(words)
    return f" {words} " if element.tag in ("p", "break") else words
