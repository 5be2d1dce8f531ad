"""A report's sentences and table rows, each with what it cites and where it stands."""

import re
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from research.reports import marks
from research.reports.content import MARKER, Content, cited_numbers
from research.reports.links import page_of
from research.reports.sentences import passage_text, passages, sentence_spans
from research.reports.tree import HEADINGS, parse

# Amounts, shares and measurements. Years, versions and the numbers of sections are not figures.
FIGURE = re.compile(
    r"[$€£¥₹] ?\d|\b(?:USD|EUR|GBP|CHF|DKK|SEK|NOK|JPY) ?\d"
    r"|\d ?(?:[%％‰$€£¥₽°×万億亿円元]|(?:x|bn|[kKMB]|[kMGT]Wh?|[KMGT]B|kg|km|mg|ms|Mio|Mrd|млн|млрд"
    r"|USD|EUR|GBP|CHF|DKK|SEK|NOK|Euros?|[Dd]ollars?|Milli(?:on|ard)en|thousand)\b)"
    r"|(?<![\w.,])\d{1,3}(?:[,.\u202f]\d{3}){1,5}(?![.,]?\d)"
    r"|\b(?:per ?cent|Prozent|(?:m|b|tr)illion)\b"
)
_SPACED_MARKER = re.compile(f" ?({MARKER.pattern})")


@dataclass(frozen=True)
class Statement:
    """`start` and `end` count as `marks` does. `citations` has a tuple for each of its markers."""

    text: str
    citations: tuple[tuple[int, ...], ...]
    start: int
    end: int
    has_an_uncited_figure: bool
    is_row: bool

    @property
    def sources(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(number for each in self.citations for number in each))


def of_content(content: Content) -> list[Statement]:
    return in_tree(parse(content).body, content)


def in_tree(body: Element, content: Content) -> list[Statement]:
    """In reading order. A heading is one only if it cites something."""
    listed = {source.number for source in content.sources}
    pages = {page_of(source.url or "") for source in content.sources} - {""}
    starts, wanted = marks.starts(body), set(passages(body))
    # A quotation is cited once, as a whole.
    quotes = (each for each in body.iter("blockquote") if each.find(".//cite") is not None)
    quoted = {node for quote in quotes for node in quote.iter()}
    found: list[Statement] = []
    for node in body.iter():
        if node in wanted or (node.tag in HEADINGS and node.find(".//cite") is not None):
            is_linked = any(page_of(link.attrib["href"]) in pages for link in node.iter("a"))
            found += _in_passage(node, starts[node], listed, is_linked or node in quoted)
    return found


def _in_passage(
    passage: Element, at: int, listed: Collection[int], is_covered: bool
) -> Iterator[Statement]:
    text, prose = passage_text(passage), passage_text(passage, only_prose=True)
    real = deque(cite.text for cite in passage.iter("cite"))
    is_row = passage.tag == "tr"
    for start, end in [(0, len(text))] if is_row else sentence_spans(text):
        citations, parts, done, hidden = [], [], start, 0
        for found in _SPACED_MARKER.finditer(prose, start, end):
            if real and found[1] == real[0]:  # else it is text that only looks like a marker
                hidden += marks.length(real.popleft() or "")
                if numbers := tuple(n for n in cited_numbers(found[1]) if n in listed):
                    citations.append(numbers)
                    parts.append(text[done : found.start()])
                    done = found.end()
        words = "".join([*parts, text[done:end]]).strip(" ·" if is_row else " ")
        size = marks.size(passage) if is_row else marks.length(text[start:end]) - hidden
        is_uncited = not (citations or is_covered) and bool(FIGURE.search(prose, start, end))
        if words or citations:
            yield Statement(words, tuple(citations), at, at + size, is_uncited, is_row)
        at += size
