"""Writes all of an HTML tree as blocks, each of which remembers where it came from."""

from dataclasses import dataclass, field

from lxml.html import HtmlElement

from filetext import text
from filetext.web import tables

HEADINGS = {f"h{level}": "#" * level for level in range(1, 7)}
LISTS = {"ul", "ol", "menu"}
BLOCK_TAGS = {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details",
    "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup",
    "hr", "html", "legend", "li", "main", "nav", "p", "pre", "section", "summary", "table", "tbody",
    "td", "tfoot", "th", "thead", "tr", *HEADINGS, *LISTS,
}  # fmt: skip
MOSTLY = 0.7


@dataclass(frozen=True)
class LinkedLine:
    """A paragraph or an item that has links, with the first of them."""

    text: str
    link: HtmlElement
    is_only_a_pointer: bool  # it is mostly links, and no figure or full stop follows them


@dataclass(eq=False)
class Block:
    kind: str  # paragraph, heading, list, table or code
    element: HtmlElement
    lines: list[str] = field(default_factory=list)
    links: list[HtmlElement] = field(default_factory=list)
    # Each piece of its text, as an element and either "text" or "tail".
    pieces: list[tuple[HtmlElement, str]] = field(default_factory=list)
    size: int = 0
    linked_size: int = 0
    after_links: list[str] = field(default_factory=list)  # the unlinked pieces after its first link
    linked_lines: list[LinkedLine] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def absorb(self, other: "Block") -> None:
        self.links += other.links
        self.pieces += other.pieces
        self.size += other.size
        self.linked_size += other.linked_size
        self.linked_lines += other.linked_lines


def write_blocks(tree: HtmlElement) -> list[Block]:
    writer = _Writer(tree)
    writer.visit(tree)
    return writer.blocks


def _points(line: Block) -> bool:
    if line.linked_size <= MOSTLY * line.size:
        return False
    is_an_address = line.links[0].get("href").startswith(("mailto:", "tel:"))
    rest = "".join(line.after_links)
    return not (is_an_address or any(each.isdigit() or each in ".。" for each in rest))


class _Writer:
    def __init__(self, tree: HtmlElement) -> None:
        self.blocks: list[Block] = []
        self.open = Block("paragraph", tree)
        self.words: list[str] = []
        self.link: HtmlElement | None = None
        self.outer_list: HtmlElement | None = None
        self.starts_item = False
        self.is_flat = False  # inside a heading, a cell or code, where no new block can start

    def visit(self, element: HtmlElement) -> None:
        tag = element.tag
        if tag == "br":
            self._line_break(element)
        elif tag == "a" and element.get("href"):
            outer, self.link = self.link, element
            self._contents(element)
            self.link = outer
        elif tag not in BLOCK_TAGS:
            self._contents(element)
        elif self.is_flat:
            self.words.append("\n")
            self._contents(element)
            self.words.append("\n")
        else:
            parent = self.open.element
            self._end_paragraph(element)
            self._block(element)
            self._end_paragraph(parent)

    def _block(self, element: HtmlElement) -> None:
        tag = element.tag
        # A heading that was never closed holds the rest of the page.
        if tag in HEADINGS and element.find("p") is None:
            title = text.one_line(self._flat(element))
            self._add("heading", [f"{HEADINGS[tag]} {title}"] if title else [])
        elif tag == "pre":
            self._add("code", text.code(self._flat(element)).splitlines())
        elif tag == "table" and tables.holds_data(element):
            for caption in element.iterchildren("caption"):
                self.visit(caption)
            self._add("table", tables.table_lines(element, lambda c: text.one_line(self._flat(c))))
        elif tag in LISTS and self.outer_list is None:
            self.outer_list = element
            self._contents(element)
            self._end_paragraph(element)
            self.outer_list = None
        elif tag == "li":
            self.starts_item = True
            self._contents(element)
            self._end_paragraph(element)
            self.starts_item = False
        else:
            self._contents(element)

    def _contents(self, element: HtmlElement) -> None:
        if element.text:
            self._piece(element, "text", element.text)
        for child in element:
            self.visit(child)
            if child.tail:
                self._piece(child, "tail", child.tail)

    def _piece(self, element: HtmlElement, side: str, words: str) -> None:
        self.words.append(words)
        if size := len(words.strip()):
            self.open.pieces.append((element, side))
            self.open.size += size
            if self.link is not None:
                self.open.linked_size += size
                self.open.links.append(self.link)
            elif self.open.links:
                self.open.after_links.append(words)

    def _flat(self, element: HtmlElement) -> str:
        self.is_flat = True
        self._contents(element)
        words, self.words, self.is_flat = self.words, [], False
        return "".join(words)

    def _line_break(self, element: HtmlElement) -> None:
        following = element.getnext()
        is_double = following is not None and following.tag == "br"
        if is_double and not (element.tail or "").strip() and not self.is_flat:
            self._end_paragraph(self.open.element)
        else:
            self.words.append("\n")

    def _end_paragraph(self, next_element: HtmlElement) -> None:
        line = text.one_line("".join(self.words)) if self.open.size else ""
        if line and self.open.links:
            self.open.linked_lines = [LinkedLine(line, self.open.links[0], _points(self.open))]
        if line and self.starts_item:
            parent = self.open.element.getparent()
            self.open.element = parent if self.outer_list is None else self.outer_list
            self._add("list", [f"- {line}"])
        elif line:
            self._add("paragraph", [text.paragraph(line)])
        self.open, self.words = Block("paragraph", next_element), []

    def _add(self, kind: str, lines: list[str]) -> None:
        block, self.open = self.open, Block("paragraph", self.open.element)
        if not lines:
            return
        self.starts_item = False
        last = self.blocks[-1] if self.blocks else None
        if last and kind == last.kind == "list" and last.element is block.element:
            last.lines += lines
            last.absorb(block)
        else:
            block.kind, block.lines = kind, lines
            self.blocks.append(block)
