"""Reads a report into the one tree from which its page, evidence and exports are all made.

The tree uses HTML's names, and raw HTML in the report is only ever text in it. Four are special:
`cite` holds a marker, `tex` a formula, `pre` bare code, and `figure` stands for chart number `n`.
"""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.blockprocessors import BlockQuoteProcessor
from markdown.extensions.sane_lists import SaneListExtension
from markdown.extensions.tables import TableExtension
from markdown.treeprocessors import InlineProcessor
from markdown.util import AtomicString, Registry

from research.reports.content import MARKER, Content
from research.reports.layout import Layout
from research.reports.maths import spell_out
from research.reports.spans import TICKET, Placeholders, element, printable

logger = logging.getLogger(__name__)

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = {*HEADINGS, "p", "ul", "ol", "blockquote", "table", "pre", "hr", "figure"}
MAX_EMPHASIS_MARKS = 600
MAX_DEPTH = 80


@dataclass(frozen=True)
class Tree:
    title: str
    body: Element


def parse(content: Content, charts: int = 0) -> Tree:
    """Never raises. Charts that have no position go at the end."""
    try:
        body = _parse(content, charts)
    except Exception as error:
        # The message could quote the report, which must stay out of logs.
        logger.warning("A report is shown as plain paragraphs after a %s", type(error).__name__)
        return plain_tree(content, charts)
    title = _take_title(body)
    _start_headings_at_level_two(body)
    return Tree(title, body)


def plain_tree(content: Content, charts: int = 0) -> Tree:
    body = Element("div")
    paragraphs = (part.strip() for part in printable(content.text).split("\n\n"))
    body.extend([element("p", paragraph) for paragraph in paragraphs if paragraph])
    body.extend([element("figure", attributes={"n": str(n)}) for n in range(charts)])
    return Tree("", body)


def contents(node: Element) -> Iterator[Element | str]:
    """The texts and elements directly inside `node`, in reading order."""
    if node.text:
        yield node.text
    for child in node:
        yield child
        if child.tail:
            yield child.tail


def refill(node: Element, parts: Iterable[Element | str]) -> None:
    """Make these its `contents`."""
    runs: list[list[str]] = [[]]
    children = []
    for part in parts:
        if isinstance(part, str):
            runs[-1].append(part)
        else:
            children.append(part)
            runs.append([])
    node.text, node[:] = "".join(runs[0]), children
    for child, run in zip(children, runs[1:], strict=True):
        child.tail = "".join(run)


def text_of(node: Element, *, markers: bool = False, only_prose: bool = False) -> str:
    """With `only_prose`, each character of code, formulas and bare addresses becomes an x."""
    return " ".join("".join(_texts(node, markers, only_prose)).split())


def _texts(node: Element, markers: bool, only_prose: bool) -> Iterator[str]:
    for part in contents(node):
        if isinstance(part, str):
            yield part
        elif part.tag == "cite":
            yield f" {part.text}" if markers else ""
        elif part.tag == "br":
            yield " "
        elif part.get("class") == "aside":
            yield f" ({part.text})"
        elif part.tag in ("code", "tex") or (part.tag == "a" and part.text == part.get("href")):
            text = spell_out(part.text or "") if part.tag == "tex" else part.text or ""
            yield re.sub(r"\S", "x", text) if only_prose else text
        else:
            yield from _texts(part, markers, only_prose)


def _parse(content: Content, charts: int) -> Element:
    if _is_json(content.text):
        content = Content(f"```json\n{content.text.strip()}\n```")
    text = content.text
    lines = [_clean(line) for line in text.split("\n")]
    positions = [*content.chart_positions, *[len(text) + 1] * charts][:charts]
    chart_lines = [text.count("\n", 0, at - 1) + 1 if at > 0 else 0 for at in positions]
    placeholders = Placeholders()
    markdown = _markdown()
    body = markdown.parser.parseDocument(Layout(lines, placeholders).tidy(chart_lines)).getroot()
    assert body is not None
    for node in body.iter():
        # Matching emphasis takes quadratic time, so an absurd amount of it is left as typed.
        if node.text and node.text.count("*") + node.text.count("_") > MAX_EMPHASIS_MARKS:
            node.text = AtomicString(node.text)
    InlineProcessor(markdown).run(body)
    _restore(body, placeholders, depth=0)
    _settle(body)
    return body


def _is_json(text: str) -> bool:
    """A brief that asks for JSON can get it with no fence. A citation may follow any value."""
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        return bool(json.loads(MARKER.sub("", text)))
    except (ValueError, RecursionError):
        return False


def _clean(line: str) -> str:
    return printable(line.removesuffix("\r").removeprefix("\ufeff")).expandtabs(4)


class _Quote(BlockQuoteProcessor):
    """A blank line ends a quote, as in CommonMark. The original would join it to the next."""

    def lastChild(self, parent: Element) -> None:
        return None


def _markdown() -> Markdown:
    """A parser with raw HTML switched off, as is all else that `Layout` has dealt with."""
    markdown = Markdown(extensions=[SaneListExtension(), TableExtension(use_align_attribute=True)])
    markdown.preprocessors.deregister("html_block")
    for name in ("code", "reference", "setextheader"):
        markdown.parser.blockprocessors.deregister(name)
    markdown.parser.blockprocessors.register(_Quote(markdown.parser), "quote", 20)
    emphasis = markdown.inlinePatterns["em_strong"]
    markdown.inlinePatterns = Registry()
    markdown.inlinePatterns.register(emphasis, "em_strong", 0)
    return markdown


def _restore(node: Element, placeholders: Placeholders, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise RecursionError
    parts: list[Element | str] = []
    for part in contents(node):
        if isinstance(part, str):
            split = enumerate(TICKET.split(part))
            parts += [placeholders.pieces[int(text)] if n % 2 else text for n, text in split]
        else:
            _restore(part, placeholders, depth + 1)
            parts.append(part)
    refill(node, parts)


def _settle(body: Element) -> None:
    """Make list items hold only blocks, and take code and charts out of their paragraphs."""
    for item in list(body.iter("li")):
        if item.text or (len(item) and item[0].tag not in BLOCKS):
            paragraph = element("p", item.text or "")
            paragraph.extend([child for child in item if child.tag not in BLOCKS])
            item[:] = [paragraph, *(child for child in item if child.tag in BLOCKS)]
            item.text = ""
    for parent in [body, *body.iter("li"), *body.iter("blockquote")]:
        blocks = (b[0] if b.tag == "p" and len(b) and b[0].tag in BLOCKS else b for b in parent)
        parent[:] = [b for b in blocks if b.tag != "p" or len(b) or (b.text or "").strip()]


def _take_title(body: Element) -> str:
    first = next((block for block in body if block.tag != "figure"), None)
    if first is None or first.tag != "h1":
        return ""
    body.remove(first)
    return text_of(first)


def _start_headings_at_level_two(body: Element) -> None:
    headings = [node for node in body.iter() if node.tag in HEADINGS]
    shift = 2 - min((int(heading.tag[1]) for heading in headings), default=2)
    for heading in headings:
        heading.tag = f"h{min(int(heading.tag[1]) + shift, 6)}"
        if len(heading):
            heading[-1].tail = (heading[-1].tail or "").rstrip()
        else:
            heading.text = (heading.text or "").rstrip()
