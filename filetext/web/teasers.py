"""Counts the signs that a page serves only the start of its text. No single one is enough."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from cssselect import SelectorError
from lxml.etree import XPathError
from lxml.html import HtmlElement

from filetext.pages import Ending
from filetext.web.blocks import Block
from filetext.web.lines import Written
from filetext.web.metadata import linked_data
from filetext.web.roles import has_name, names_of

# Sizes are in bytes, since those say about as much in every script.
LABEL, PARAGRAPH, PITCH, LONG = 20, 60, 700, 4000
BYTES_OF_A_WORD = 6
CLOSING = 8  # blocks
GATES = ("paywall", "pay wall", "regwall", "reg wall")
BESIDE = ("comment", "comments", "related", "cookie", "consent", "newsletter")


@dataclass(frozen=True)
class Promise:
    """What a page declares of its text, taken before its scripts are removed."""

    is_paid: bool
    paid_parts: tuple[str, ...]  # CSS selectors
    words: int

    @classmethod
    def of(cls, tree: HtmlElement) -> Self:
        items = list(linked_data(tree))
        parts = [e for item in items for e in _each(item.get("hasPart")) if isinstance(e, dict)]
        paid = [e for e in (*items, *parts) if _is_closed(e.get("isAccessibleForFree"))]
        marked = tree.xpath(
            "//*[@itemprop='isAccessibleForFree']/@content"
            " | //meta[(@property | @name)='article:content_tier']/@content"
        )
        counts = [str(each.get("wordCount")) for each in items]
        counts += tree.xpath("//*[@itemprop='wordCount']/@content")
        return cls(
            bool(paid) or any(map(_is_closed, marked)),
            tuple(str(e) for item in paid for e in _each(item.get("cssSelector")) if e)[:10],
            next((int(each) for each in counts if each.isdecimal() and len(each) < 7), 0),
        )

    def held_against(self, tree: HtmlElement, blocks: Sequence[Block | Written]) -> Ending:
        """The tree holds only what is seen."""
        start = next((n for n, each in enumerate(blocks) if each.element.tag == "h1"), 0)
        beside, gates = _within(tree, BESIDE, "nav", "footer"), _within(tree, GATES)
        blocks = [each for each in blocks[start:] if each.element not in beside]
        gated = [n for n, each in enumerate(blocks) if each.element in gates]
        # Some sites name the paid text itself a paywall.
        if any(each.size > 2 * PITCH for each in _kinds(blocks, gated)):
            gated = []
        end = _end(_kinds(blocks, sorted({*range(len(blocks))} - {*gated})), gated)
        size = sum(_size(each.text) for each in blocks[: end + 1])
        paid = self._paid_size(tree)
        if paid > 2 * PITCH or 0 < 0.8 * self.words <= _words(blocks[: end + 1]):
            return Ending()
        last = [e.text for e in blocks[max(end - 1, 0) : end + 3] if _size(e.text) > LABEL]
        closing = blocks[end : end + CLOSING]
        signs = [
            self.is_paid,
            bool(self.paid_parts) and paid < PITCH and size < LONG,
            _words(blocks) < self.words / 2,
            any(each.rstrip(" ])»”\"'").endswith(("...", "…")) for each in last),
            any(end < each < end + CLOSING for each in gated),
        ]
        short = (e.text for e in closing if e.element.tag != "h1" and LABEL < _size(e.text) < PITCH)
        return Ending(sum(signs), size < LONG, tuple(short))

    def _paid_size(self, tree: HtmlElement) -> int:
        found: set[HtmlElement] = set()
        for selector in self.paid_parts:
            with suppress(SelectorError, XPathError, ValueError, RecursionError):
                found.update(tree.cssselect(selector))
        # A part around the headline is there whether it is whole or not.
        parts = (e for e in found if found.isdisjoint(e.iterancestors()) and not e.xpath(".//h1"))
        return sum(_size(each.xpath("normalize-space()")) for each in parts)


class _Kind(NamedTuple):
    """Paragraphs that are marked up alike."""

    first: int
    last: int
    size: int


def _kinds(blocks: Sequence[Block | Written], places: list[int]) -> list[_Kind]:
    kinds = defaultdict(list)
    for number in places:
        text, element = blocks[number].text, blocks[number].element
        if _size(text) >= PARAGRAPH and not text.startswith(("#", "- ", "| ")):
            lineage = [element, *element.iterancestors()]
            kinds[len(lineage), *((e.tag, e.get("class")) for e in lineage[:2])].append(number)
    return [_Kind(e[0], e[-1], sum(_size(blocks[n].text) for n in e)) for e in kinds.values()]


def _end(kinds: list[_Kind], gated: list[int]) -> int:
    """The text is the largest kind that begins before a gate, and may go on in another box."""
    before = [each for each in kinds if gated and each.first < gated[0]] or kinds
    largest = sorted(before, key=lambda each: each.size)[-1:]
    return max((e.last for e in kinds if e in largest or e.size > 2 * PITCH), default=0)


def _words(blocks: Sequence[Block | Written]) -> int:
    text = " ".join(each.text for each in blocks)
    return max(len(text.split()), _size(text) // BYTES_OF_A_WORD)  # some scripts have no spaces


def _within(tree: HtmlElement, names: tuple[str, ...], *tags: str) -> set[HtmlElement]:
    """All in the boxes that are so named. One around the headline only describes the page."""
    around = {each for core in tree.xpath("//h1 | //body/*") for each in core.iterancestors()}
    boxes = (e for e in tree.iter("*") if e.tag in tags or has_name(names_of(e), names))
    return {each for box in boxes if box not in around for each in box.iter()}


def _is_closed(said: object) -> bool:
    return str(said).lower().endswith(("false", "locked"))


def _each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
