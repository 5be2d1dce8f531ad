"""Marking stretches of a report's tree, such as a doubtful sentence or a reader's correction.

Places count the characters of the text without its spaces and citations. A browser's selection can
be counted the same way, however the lines were wrapped.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice, pairwise, takewhile
from xml.etree.ElementTree import Element

from research.reports.spans import element, printable
from research.reports.tree import contents, refill, text_of
from research.reports.wording import Wording

CONTEXT = 40  # the characters before a reader's words that tell them from the same words elsewhere
MOST_PLACES = 2000
_WHOLE = ("a", "code", "tex")  # marked altogether or not at all
_WORDLESS = ("cite", "pre", "figure", "br")


class MarkKind(StrEnum):
    HIGHLIGHT = "highlight"
    COMMENT = "comment"
    CORRECTION = "correction"


@dataclass(frozen=True)
class Mark:
    """A reader's. It names its words and not their place, so a better renderer cannot move it.

    It is stored, so new fields need defaults.
    """

    kind: MarkKind
    words: str = field(repr=False)
    before: str = field(default="", repr=False)
    text: str = field(default="", repr=False)  # the comment, or the right words
    sentence: str = field(default="", repr=False)
    id: str = ""


@dataclass(frozen=True)
class Stretch:
    start: int
    end: int
    attributes: dict[str, str]
    after: Element | None = None
    tag: str = "mark"


def length(text: str) -> int:
    return len(squeezed(text))


def squeezed(text: str) -> str:
    return "".join(text.split())


def size(node: Element) -> int:
    return sum(map(len, _letters(node)))


def starts(body: Element) -> dict[Element, int]:
    found: dict[Element, int] = {}

    def visit(node: Element, at: int) -> int:
        found[node] = at
        if _is_whole(node):
            return at + size(node)
        for part in contents(node):
            at = at + length(part) if isinstance(part, str) else visit(part, at)
        return at

    visit(body, 0)
    return found


def letters(body: Element) -> str:
    return "".join(_letters(body))


def find(text: str, words: str, before: str) -> tuple[int, int] | None:
    """Where `words` stand in a report's `letters`, after the best likeness of `before`."""
    words, backwards = squeezed(words), squeezed(before)[-CONTEXT:][::-1]

    def likeness(at: int) -> int:
        pairs = zip(text[max(0, at - CONTEXT) : at][::-1], backwards, strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    if not words:
        return None
    if (at := text.find(backwards[::-1] + words)) >= 0:
        return at + len(backwards), at + len(backwards) + len(words)
    places = list(islice(_occurrences(text, words), MOST_PLACES))
    return (at := max(places, key=likeness), at + len(words)) if places else None


def of_reader(
    body: Element, marks: Sequence[Mark], wording: Wording, strikes: bool = False
) -> list[Stretch]:
    """With `strikes`, corrected words are `del` elements, which need no stylesheet."""
    text = letters(body) if marks else ""
    stretches = []
    for mark in marks:
        if span := find(text, mark.words, mark.before):
            after = None
            if mark.kind == MarkKind.CORRECTION:
                correction = f" [{wording.correction.format(printable(mark.text))}]"
                after = element("strong", correction, {"class": "added"})
            tag = "del" if strikes and after is not None else "mark"
            stretches.append(Stretch(*span, {"class": mark.kind, "data-mark": mark.id}, after, tag))
    return stretches


def paint(body: Element, stretches: Sequence[Stretch]) -> None:
    """Put each piece of a stretch into a `mark` element, and its `after` behind the last."""
    if stretches:
        _Painter(stretches).visit(body)


class _Painter:
    def __init__(self, stretches: Sequence[Stretch]) -> None:
        self.waiting = sorted(stretches, key=lambda each: each.start, reverse=True)
        self.cuts = sorted({at for each in stretches for at in (each.start, each.end)})
        self.open: list[Stretch] = []
        self.at = 0

    def visit(self, node: Element) -> None:
        parts: list[Element | str] = []
        for part in list(contents(node)):
            if isinstance(part, str):
                parts += [each for piece in self._pieces(part) for each in self._marked(piece)]
            elif _is_whole(part):
                parts += self._marked(part)
            else:
                self.visit(part)
                parts.append(part)
        refill(node, parts)

    def _pieces(self, text: str) -> list[str]:
        """Cut where a stretch starts or ends. The spaces at a cut are a piece of their own."""
        places = [n for n, letter in enumerate(text) if not letter.isspace()]
        first, last = (
            bisect_left(self.cuts, self.at),
            bisect_right(self.cuts, self.at + len(places)),
        )
        edges = {0, len(text)}
        for count in (cut - self.at for cut in self.cuts[first:last]):
            edges |= {places[count - 1] + 1 if count else 0, *places[count : count + 1]}
        return [text[start:end] for start, end in pairwise(sorted(edges))]

    def _marked(self, piece: Element | str) -> list[Element | str]:
        count = length(piece) if isinstance(piece, str) else size(piece)
        if not count:
            return [piece]
        self.at += count
        while self.waiting and self.waiting[-1].start < self.at:
            self.open.append(self.waiting.pop())
        for stretch in reversed(self.open):
            wrapper = Element(stretch.tag, stretch.attributes)
            refill(wrapper, [piece])
            piece = wrapper
        ended = [each for each in reversed(self.open) if each.end <= self.at]
        self.open = [each for each in self.open if each.end > self.at]
        return [piece, *(each.after for each in ended if each.after is not None)]


def _is_whole(node: Element) -> bool:
    return node.tag in _WHOLE or node.tag in _WORDLESS


def _letters(node: Element) -> Iterator[str]:
    if node.tag in _WHOLE:
        holder = Element("p")
        holder.append(element(node.tag, node.text or "", node.attrib))  # without its tail
        yield squeezed(text_of(holder))
    elif node.tag not in _WORDLESS:
        for part in contents(node):
            yield from [squeezed(part)] if isinstance(part, str) else _letters(part)


def _occurrences(text: str, words: str) -> Iterator[int]:
    at = -1
    while (at := text.find(words, at + 1)) >= 0:
        yield at
