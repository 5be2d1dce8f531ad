"""Writes all that a visitor sees of an HTML tree as lines, each of which knows its element."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

from lxml.html import HtmlElement

from filetext import text
from filetext.views import Box, Role
from filetext.web import tables
from filetext.web.blocks import BLOCK_TAGS, HEADINGS
from filetext.web.roles import PRICE_NAME, Roles, has_name, names_of, size

STRUCK_NAMES = (
    "strike",
    "striked",
    "strikethrough",
    "strikeout",
    "line through",
    "crossed",
    "struck",
)
SHORT_PRICE = 40

Piece = tuple[str, HtmlElement, bool]  # and whether it is struck


@dataclass(eq=False)
class Written:
    text: str
    element: HtmlElement
    box: int
    role: Role
    pieces: list[Piece] = field(default_factory=list)
    beside: tuple[Role, HtmlElement] | None = None  # its role and its part on a product's page
    header: int = -1
    label: int = -1


class Writer:
    def __init__(self, roles: Roles | None) -> None:
        self.lines: list[Written] = []
        self.boxes = [Box(-1, "")]
        self._roles = roles
        self._numbers: dict[HtmlElement, int] = {}
        self._ranks: Counter[tuple[int, str, str]] = Counter()
        self._pieces: list[Piece] = []
        self._role = Role.CONTENT
        self._beside: tuple[Role, HtmlElement] | None = None
        self._mark = ""

    def write(self, element: HtmlElement, is_struck: bool = False) -> None:
        """As a block."""
        outer, tag = (self._role, self._beside), element.tag
        if self._roles and self._role != Role.NOISE:
            self._role = self._roles.of.get(element, self._role)
            if (role := self._roles.beside.get(element)) and (
                not self._beside or role == Role.NOISE
            ):
                self._beside = role, element
        is_a_heading = tag in HEADINGS and element.find("p") is None
        self._mark = f"{HEADINGS[tag]} " if is_a_heading else "- " if tag == "li" else self._mark
        if tag == "table" and tables.holds_data(element):
            self._table(element)
        elif tag == "pre":
            for line in element.text_content().splitlines():
                self._add(text.paragraph(text.one_line(line)), element, [])
        else:
            is_flat = is_a_heading or bool(
                PRICE_NAME.search(names_of(element)) and size(element) < SHORT_PRICE
            )
            self._contents(element, element, is_struck, is_flat)
            self._end(element)
        self._mark = "" if is_a_heading or tag == "li" else self._mark
        self._role, self._beside = outer

    def add_box(self, parent: int, tag: str, names: list[str]) -> int:
        self._ranks[kind := (parent, tag, "".join(names[:1]))] += 1
        self.boxes.append(Box(parent, f"{'.'.join([tag, *names])}:{self._ranks[kind] - 1}"))
        return len(self.boxes) - 1

    def box_of(self, element: HtmlElement) -> int:
        if element.tag in ("html", "body") or (parent := element.getparent()) is None:
            return 0
        if element not in self._numbers:
            # A name with a digit is often made anew with each build of the site.
            names = [f"#{element.get('id', '')}", *element.get("class", "").split()]
            steady = [each for each in names if re.fullmatch(r"#?[A-Za-z_-]{1,40}", each)][:4]
            tag = re.sub(r"\W", "", element.tag)[:20]
            self._numbers[element] = self.add_box(self.box_of(parent), tag, steady)
        return self._numbers[element]

    def _contents(
        self, element: HtmlElement, block: HtmlElement, is_struck: bool, is_flat: bool
    ) -> None:
        is_struck = is_struck or _is_struck(element)
        self._pieces.append((element.text or "", element, is_struck))
        for child in element:
            if self._is_a_block(child) and not is_flat:
                self._end(block)
                self.write(child, is_struck)
            else:
                gap = [(" ", child, False)] if child.tag == "br" or child.tag in BLOCK_TAGS else []
                self._pieces += gap
                self._contents(child, block, is_struck, is_flat)
                self._pieces += gap
            self._pieces.append((child.tail or "", element, is_struck))

    def _is_a_block(self, element: HtmlElement) -> bool:
        roles = self._roles
        if element.tag in BLOCK_TAGS or element.tag in ("button", "select", "option", "dialog"):
            return True
        return bool(roles and (element in roles.of or element in roles.beside))

    def _end(self, block: HtmlElement) -> None:
        pieces, self._pieces = _joined(self._pieces), []
        if line := _spelled(pieces):
            self._add(self._mark + line if self._mark else text.paragraph(line), block, pieces)
            self._mark = ""

    def _add(self, line: str, element: HtmlElement, pieces: list[Piece]) -> None:
        if line:
            box = self.box_of(element)
            self.lines.append(Written(line, element, box, self._role, pieces, self._beside))

    def _table(self, table: HtmlElement) -> None:
        by_cell: dict[str, list[Piece]] = {}

        def read(cell: HtmlElement) -> str:
            self._contents(cell, cell, False, True)
            pieces, self._pieces = _joined(self._pieces), []
            by_cell.setdefault(written := _spelled(pieces), pieces)
            return written

        for caption in table.iterchildren("caption"):
            self.write(caption)
        first = len(self.lines)
        for row in tables.table_lines(table, read):
            cells = row[2:-2].split(" | ")
            self._add(row, table, [piece for cell in cells for piece in by_cell.get(cell, [])])
            self.lines[-1].box = self.add_box(self.box_of(table), "tr", [])
            self.lines[-1].header = first


def _is_struck(element: HtmlElement) -> bool:
    if element.tag in ("del", "s", "strike") or "line-through" in element.get("style", ""):
        return True
    return has_name(names_of(element), STRUCK_NAMES) and size(element) < SHORT_PRICE


def _joined(pieces: list[Piece]) -> list[Piece]:
    """Figures that only a stylesheet sets apart must not run together."""
    done: list[Piece] = []
    pieces, tail = [each for each in pieces if each[0]], ""
    for words, element, is_struck in pieces:
        if element.tag == "sup" and words is not element.tail and not _has_a_sign(words):
            words = text.raised(words)
        elif element.tag != "sub" and done and _run_together(done[-1][0], tail, words):
            done.append((" ", element, False))
        done.append((words, element, is_struck))
        tail = re.sub(r"\s+", " ", "".join(each[0][-30:] for each in done[-6:]))[-30:]
    return done


def _has_a_sign(words: str) -> bool:
    return any(unicodedata.category(each) == "Sc" for each in words)


def _run_together(last: str, before: str, words: str) -> bool:
    if before[-1:] in " .," or words[0] in " .,":
        return False
    has_figures = [bool(re.search(r"\d", each)) for each in (before[-3:], words[:3])]
    has_words = re.search(r"[^\W\d]{2}$", last) or re.match(r"[^\W\d]{3}", words)
    starts_a_price = before[-1].isdigit() and _has_a_sign(words) and _has_a_sign(before[-10:])
    return all(has_figures) or starts_a_price or (any(has_figures) and bool(has_words))


def _spelled(pieces: list[Piece]) -> str:
    runs = []
    for is_struck, run in groupby(pieces, lambda piece: piece[2]):
        words = "".join(piece[0] for piece in run).replace("~~", "~ ~")
        runs.append(f" ~~{words.strip()}~~ " if is_struck and words.strip() else words)
    return text.one_line("".join(runs)).replace("~~ ~~", " ")
