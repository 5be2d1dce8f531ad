"""A report's tree as pandoc's, leaving to each format what it does its own way."""

import re
from abc import ABC, abstractmethod
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element

from research.reports.content import Source, cited_numbers
from research.reports.links import (
    REDIRECT_HOST,
    host_of,
    is_note_url,
    is_web_url,
    name_of,
    telling_domain,
)
from research.reports.maths import typesettable
from research.reports.references import details
from research.reports.tree import contents, text_of
from research.reports.wording import ENGLISH, Wording

Node = dict[str, Any]

PLAIN: list[Any] = ["", [], []]
MAX_PRINTED_URL = 160
LONG_CELL = 500


def node(kind: str, content: Any = None) -> Node:
    return {"t": kind} if content is None else {"t": kind, "c": content}


def words(text: str) -> list[Node]:
    parts = filter(None, re.split(r"([ \n]+)", text))
    return [node("Space") if part[0] in " \n" else node("Str", part) for part in parts]


def link(label: str, url: str) -> Node:
    return node("Link", [PLAIN, words(label), [quote(url, safe=":/?#[]@!$&'()*+,;=%"), ""]])


def numbered(items: list[list[Node]], start: int = 1) -> Node:
    return node("OrderedList", [[start, node("Decimal"), node("Period")], items])


def describe(source: Source, wording: Wording = ENGLISH, *, with_url: bool = False) -> list[Node]:
    """A source's linked name, then where it is. A redirect's address tells a reader nothing."""
    name, url = name_of(source), source.url or ""
    if not is_web_url(url):
        return words(f"{name} ({wording.private_note})" if is_note_url(url) else name)
    readable = len(url) <= MAX_PRINTED_URL and host_of(url) != REDIRECT_HOST and url != name
    place = url if with_url and readable else telling_domain(source)
    return [
        link(name, url),
        *words("".join(f", {x}" for x in (place, details(source, wording)) if x)),
    ]


def has_long_cells(body: Element) -> bool:
    """A row looks best kept on one page, but one that is taller than a page would be cut off."""
    return any(len(text_of(cell)) > LONG_CELL for cell in body.iter("td"))


class PandocTree(ABC):
    def __init__(self, sources: tuple[Source, ...], wording: Wording = ENGLISH) -> None:
        self.wording = wording
        self.sources = {source.number: source for source in sources}

    @abstractmethod
    def citation(self, sources: list[Source]) -> list[Node]: ...

    @abstractmethod
    def formula(self, math: Node, tex: str) -> Node: ...

    @abstractmethod
    def chart(self, n: int) -> Node: ...

    def blocks(self, parent: Element) -> list[Node]:
        return [self._block(child) for child in parent]

    def widths(self, columns: list[tuple[Element, ...]]) -> list[float]:
        return [_weight(column) for column in columns]

    def _block(self, block: Element) -> Node:
        match block.tag:
            case "p":
                return node("Para", self._inlines(block))
            case "ul":
                return node("BulletList", [self.blocks(item) for item in block])
            case "ol":
                return numbered([self.blocks(item) for item in block], int(block.get("start", 1)))
            case "blockquote":
                return node("BlockQuote", self.blocks(block))
            case "table":
                return self._table(block)
            case "pre":
                return node("CodeBlock", [PLAIN, block.text or ""])
            case "figure":
                return self.chart(int(block.attrib["n"]))
            case "hr":
                return node("HorizontalRule")
        return node("Header", [int(block.tag[1]) - 1, PLAIN, self._inlines(block)])

    def _table(self, table: Element) -> Node:
        rows = list(table.iter("tr"))
        weights = self.widths(list(zip(*rows, strict=True)))
        total = sum(weights)
        columns = [
            [node(f"Align{cell.get('align', 'left').title()}"), node("ColWidth", weight / total)]
            for cell, weight in zip(rows[0], weights, strict=True)
        ]
        head, *body = ([PLAIN, [self._cell(cell) for cell in row]] for row in rows)
        parts = [[PLAIN, [head]], [[PLAIN, 0, [], body]], [PLAIN, []]]
        return node("Table", [PLAIN, [None, []], columns, *parts])

    def _cell(self, cell: Element) -> list[Any]:
        return [PLAIN, node("AlignDefault"), 1, 1, [node("Plain", self._inlines(cell))]]

    def _inlines(self, parent: Element) -> list[Node]:
        parts = (words(p) if isinstance(p, str) else self._inline(p) for p in contents(parent))
        return [inline for part in parts for inline in part]

    def _inline(self, span: Element) -> list[Node]:
        text = span.text or ""
        match span.tag:
            case "em" | "strong":
                return [node("Emph" if span.tag == "em" else "Strong", self._inlines(span))]
            case "del":
                return [node("Strikeout", self._inlines(span))]
            case "mark":
                return self._inlines(span)
            case "a" if span.get("class") == "aside":
                return [*words(" ("), link(text, span.attrib["href"]), *words(")")]
            case "a":
                return [link(text, span.attrib["href"])]
            case "cite":
                numbers = cited_numbers(text)
                listed = [self.sources[n] for n in numbers if n in self.sources]
                unlisted = "".join(f" [cite: {n}]" for n in numbers if n not in self.sources)
                return [*(self.citation(listed) if listed else ()), *words(unlisted)]
            case "tex" if ready := typesettable(text):
                kind = "DisplayMath" if span.get("display") == "block" else "InlineMath"
                return [self.formula(node("Math", [node(kind), ready]), text)]
            case "tex" | "code":
                return [node("Code", [PLAIN, text.replace("\n", " ")])]
        return [node("LineBreak")]


def longest_word(column: tuple[Element, ...]) -> int:
    return max((len(word) for cell in column for word in text_of(cell).split()), default=0)


def _weight(column: tuple[Element, ...]) -> float:
    """A column's share of the width: room for its longest word, and more the more it says."""
    texts = [text_of(cell) for cell in column]
    return max(min(longest_word(column), 18) + 4, 1.5 * (sum(map(len, texts)) / len(texts)) ** 0.7)
