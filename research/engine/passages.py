"""Cutting a page into passages, which are what is ranked, shown to the model and quoted."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from research.engine.documents import Document
from research.reports.sentences import sentence_spans

SIZE = 700  # characters: a paragraph, or a few sentences of a long one
TABLE_SIZE = 1000
LABEL_SIZE = 160

Span = tuple[int, int]

_BLOCK = re.compile(r"[^\n]+(?:\n[^\n]+)*")
_LINE = re.compile(r"[^\n]+")
_HEADING = re.compile(r"^#{1,6} (.+)", re.MULTILINE)
# The heading of a box inside a section, which goes on after the box.
_ASIDE = re.compile(r"(?i:note|tip|caution|warning|important|hinweis|tipp|achtung):?")
_CODE = re.compile(r"^```\n(.*?)\n```$", re.MULTILINE | re.DOTALL)
_ENDS_A_SENTENCE = re.compile(r"[.!?。！？][\"'”’)\]]*$")


@dataclass(frozen=True, eq=False, slots=True)
class Passage:
    """A span of a document's text. The rows of a table know where their header is."""

    document: Document
    start: int
    end: int
    heading: str = ""
    label: str = ""  # the last one above it, such as the term that it defines
    header: Span | None = None

    @property
    def text(self) -> str:
        whole = self.document.page.text
        header = f"{whole[slice(*self.header)]}\n" if self.header else ""
        return header + whole[self.start : self.end]

    @property
    def section(self) -> str:
        return " › ".join(filter(None, (self.heading, self.label)))

    @property
    def quotes(self) -> list[str]:
        """The same as slices of the page's own words, without our marks for lists and code."""
        found = []
        for is_code, part in enumerate(_CODE.split(self.text)):
            lines = [part] if is_code % 2 else part.split("\n")
            found += [line.removeprefix("- ").strip() for line in lines]
        return list(filter(None, found))

    @property
    def page_number(self) -> int:
        """In a PDF. Otherwise 0."""
        return bisect_right(self.document.page.page_starts, self.start)


def split(document: Document) -> Iterator[Passage]:
    """A label, such as a defined term or a line that ends in a colon, stays with what follows."""
    text = document.page.text
    heading = label = ""
    lead: Span | None = None
    signposts = {*_HEADING.findall(text), *(link.text for link in document.page.links)}
    for block in _BLOCK.finditer(text):
        words = block[0]
        title = _HEADING.fullmatch(words)
        if title or _is_navigation(words, signposts):
            if lead:
                yield Passage(document, *lead, heading)
            lead = None
            if title and not _ASIDE.fullmatch(title[1]):
                heading, label = title[1][:LABEL_SIZE], ""
            continue
        if _is_label(words) and not words.endswith(":") and ". " not in words:
            label = words
        for start, end, header in _pieces(block):
            if lead and not header and end - lead[0] <= TABLE_SIZE:
                start = lead[0]
            elif lead:
                yield Passage(document, *lead, heading)
            lead = None
            if end == block.end() and end - start < SIZE and _leads_on(words):
                lead = start, end
            else:
                above = "" if label in text[start:end] else label
                yield Passage(document, start, end, heading, above, header)
    if lead:
        yield Passage(document, *lead, heading)


def _is_navigation(block: str, signposts: set[str]) -> bool:
    """A table of contents or a list of links has every word of a subject, and says nothing."""
    lines = [line.removeprefix("- ") for line in block.split("\n")]
    return 2 * sum(line in signposts for line in lines) > len(lines)


def _is_label(block: str) -> bool:
    is_line = "\n" not in block and not block.startswith(("- ", "| "))
    return is_line and len(block) <= LABEL_SIZE and not _ENDS_A_SENTENCE.search(block)


def _leads_on(block: str) -> bool:
    return _is_label(block) or block.endswith(":")


def _pieces(block: re.Match[str]) -> Iterator[tuple[int, int, Span | None]]:
    text = block.string
    if block[0].startswith("```\n"):
        if len(block[0]) <= TABLE_SIZE:  # a piece of a longer listing would mislead
            yield *block.span(), None
        return
    lines = [line.span() for line in _LINE.finditer(text, *block.span())]
    if block[0].startswith("| ") and all(end - start <= TABLE_SIZE for start, end in lines):
        for start, end in _grouped(lines, TABLE_SIZE):
            yield start, end, None if start == block.start() else lines[0]
        return
    units = (unit for line in lines for unit in _short_enough(text, *line))
    for start, end in _grouped(list(units), SIZE):
        yield start + text.startswith(" ", start), end, None


def _short_enough(text: str, start: int, end: int) -> Iterator[Span]:
    """The line, or else its sentences, or else runs of its words."""
    if end - start <= SIZE:
        yield start, end
        return
    for first, last in sentence_spans(text[start:end]):
        first, last = start + first, start + last
        while last - first > TABLE_SIZE:
            cut = max(text.rfind(" ", first + SIZE // 2, first + SIZE), 0) or first + SIZE
            yield first, cut
            first = cut
        yield first, last


def _grouped(units: list[Span], size: int) -> Iterator[Span]:
    start, end = units[0]
    for first, last in units[1:]:
        if last - start > size:
            yield start, end
            start = first
        end = last
    yield start, end
