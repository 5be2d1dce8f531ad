"""Turns a paper in JATS, the XML of PubMed Central, into the blocks of a `Page`."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from filetext import grids, text
from filetext.pages import Unreadable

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
    except (ParseError, ValueError, LookupError, RecursionError, Unreadable):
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
            rows = grids.lay_out([list(map(_cell, row)) for row in element.iter("tr")])
            yield "\n".join(f"| {' | '.join(row)} |" for row in rows if any(row))
        case tag if tag not in _UNREAD:
            for inner in element:
                yield from _blocks(inner, depth + (tag == "sec"))


def _cell(cell: Element) -> grids.Cell:
    """It is repeated in each place that it spans, so that figures stay under their headers."""
    columns, rows = (min(grids.span(cell.get(n)) or 1, MAX_SPAN) for n in ("colspan", "rowspan"))
    return grids.Cell(_line(cell).replace("|", "¦"), columns, rows, repeats_across=True)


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
