"""A report's words as its reader has corrected them. Places count as `marks` does."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from research.reports import marks
from research.reports.content import MARKER
from research.reports.marks import Mark, MarkKind
from research.reports.spans import printable

_PIECE = re.compile(rf"{MARKER.pattern}|.", re.DOTALL)
_PIECE_OF_A_ROW = re.compile(rf" · |{_PIECE.pattern}", re.DOTALL)


class Correction(NamedTuple):
    start: int
    end: int
    text: str


def placed(body: Element, made: Sequence[Mark]) -> list[Correction]:
    """Of two that overlap, the later one holds."""
    wanted = [mark for mark in made if mark.kind == MarkKind.CORRECTION]
    letters = marks.letters(body) if wanted else ""
    found: list[Correction] = []
    for mark in wanted:
        if span := marks.find(letters, mark.words, mark.before):
            found = [each for each in found if each.end <= span[0] or span[1] <= each.start]
            found.append(Correction(*span, printable(mark.text)))
    return found


def applied(text: str, at: int, corrections: Sequence[Correction], *, is_row: bool = False) -> str:
    """`text` starts at the place `at`."""
    near = [each for each in corrections if at < each.end and each.start < at + len(text)]
    if not near:
        return text
    parts = []
    for found in (_PIECE_OF_A_ROW if is_row else _PIECE).finditer(text):
        piece, over = found[0], next((c for c in near if c.start <= at < c.end), None)
        is_a_letter = len(piece) == 1 and not piece.isspace()
        if over is None or len(piece) > 1:
            parts.append(piece)
        elif at == over.start:
            parts.append(over.text if is_a_letter else piece)
        at += is_a_letter
    return "".join(parts)


def rewrite(node: Element, corrections: Sequence[Correction], at: int = 0) -> int:
    """Passes over what was added to the report. Returns the place after `node`."""
    if node.get("class") == "added":
        return at
    if node.tag in ("cite", "pre", "tex") or node.get("class") == "aside":
        return at + marks.size(node)
    text = node.text or ""
    node.text, at = applied(text, at, corrections), at + marks.length(text)
    for child in node:
        at, tail = rewrite(child, corrections, at), child.tail or ""
        child.tail, at = applied(tail, at, corrections), at + marks.length(tail)
    if node.tag in ("em", "strong", "a", "code") and not "".join(node.itertext()).strip():
        node.tag, node.attrib = "mark", {}  # which no export writes out
    return at
