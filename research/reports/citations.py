"""Turning each vendor's way of citing into `[cite: n]` markers and one numbered list."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from research.reports.content import MARKER, Content, Source, cited_numbers, marker
from research.reports.links import domain_of

_LIST_LABEL = re.compile(r"^\*\*Sources:\*\*[ \t]*\r?\n", re.MULTILINE)
_LIST_ITEM = re.compile(r"(\d{1,4})\. +(.+)")
_CITE_TAG = re.compile(r'`+[^`]*`+|<cite url="([^"<>\s]+)" ?/?>(?:</cite>)?')


@dataclass(frozen=True)
class Citation:
    """A source, cited at `start:end` in characters. The marker replaces that stretch.

    An empty stretch inserts a marker. Without a position, the source is only listed.
    """

    url: str | None
    title: str = ""
    start: int | None = None
    end: int = 0

    @property
    def identity(self) -> str:
        return self.url or self.title


def after(text: str, end: int | None, url: str | None, title: str = "") -> Citation:
    """A citation of the claim that ends at `end`."""
    if end is None or not 0 < end <= len(text):
        return Citation(url, title)
    # A marker after a line break or a table's closing bar would start a line or cell of its own.
    tail = text[max(0, end - 20) : end]
    end -= len(tail) - len(tail.rstrip(" \t\r\n|"))
    return Citation(url, title, end, end)


def character_offsets(text: str, byte_offsets: Iterable[int]) -> dict[int, int]:
    """Maps UTF-8 offsets to characters, leaving out any outside the text or inside a character."""
    data, found, previous, characters = text.encode(), {}, 0, 0
    for offset in sorted(set(byte_offsets)):
        if 0 <= offset <= len(data) and (offset == len(data) or data[offset] & 0xC0 != 0x80):
            characters += len(data[previous:offset].decode())
            found[offset], previous = characters, offset
    return found


def split_source_list(text: str) -> tuple[str, list[Source]]:
    """Takes Deep Research's closing list off the text. Anything else there stays in the text."""
    labels = list(_LIST_LABEL.finditer(text))
    if not labels:
        return text, []
    sources: dict[int, Source] = {}
    rest = []
    for line in text[labels[-1].end() :].splitlines():
        item = _LIST_ITEM.fullmatch(line.strip())
        if item and int(item[1]) not in sources:
            title, link, url = item[2].rpartition("](")
            if link and title.startswith("[") and url.endswith(")"):
                sources[int(item[1])] = Source(int(item[1]), url[:-1], title[1:])
            else:
                sources[int(item[1])] = Source(int(item[1]), None, item[2])
        elif line.strip():
            rest.append(line)
    if not sources:
        return text, []
    return "\n\n".join([text[: labels[-1].start()].rstrip(), *rest]), list(sources.values())


def infer_sources(text: str, on_markers: Sequence[Citation]) -> list[Source]:
    """Works out which number is which source from annotations that cover markers.

    The annotations on `[cite: 1, 2]` come in no particular order, so a number is matched with
    the source that all of its markers share.
    """
    by_marker: defaultdict[tuple[int | None, int], dict[str, Citation]] = defaultdict(dict)
    for citation in on_markers:
        by_marker[citation.start, citation.end][citation.identity] = citation
    options: dict[int, dict[str, Citation]] = {}
    for (start, end), cited in by_marker.items():
        for number in cited_numbers(text[start:end]):
            shared = {key: each for key, each in options.get(number, cited).items() if key in cited}
            options[number] = shared or options[number]
    taken: set[str] = set()
    sources = []
    for number, cited in sorted(options.items(), key=lambda pair: len(pair[1])):
        choice = next(
            (c for key, c in cited.items() if key not in taken), next(iter(cited.values()))
        )
        taken.add(choice.identity)
        sources.append(Source(number, choice.url, choice.title))
    return sources


def cite_tags(text: str) -> list[Citation]:
    """Models asked to cite with `<cite url="…">` do so, and then give no other sources."""
    return [Citation(tag[1], "", *tag.span()) for tag in _CITE_TAG.finditer(text) if tag[1]]


def assemble(
    text: str,
    citations: Iterable[Citation],
    known: Sequence[Source] = (),
    chart_positions: Sequence[int] = (),
) -> Content:
    """Number the cited sources after the `known` ones, and write their markers into the text."""
    sources = {source.number: source for source in known}
    numbers = {source.url or source.title: source.number for source in known}
    highest = max([0, *sources, *cited_numbers(text)])
    stretches: defaultdict[tuple[int, int], dict[int, None]] = defaultdict(dict)
    for cited in sorted(citations, key=lambda each: (each.start is None, each.start or 0)):
        if not cited.identity:
            continue
        if cited.identity not in numbers:
            highest = numbers[cited.identity] = highest + 1
            sources[highest] = Source(highest, cited.url, cited.title)
        if cited.start is not None:
            stretches[cited.start, cited.end][numbers[cited.identity]] = None

    pieces, ends, growth, done = [], [], [0], 0
    for (start, end), cited_here in sorted(stretches.items()):
        start, end = max(start, done), max(end, done)
        space = " " if start == end and text[start - 1 : start].strip() else ""
        written = space + marker(sorted(cited_here))
        pieces += [text[done:start], written]
        ends.append(end)
        growth.append(len(written) - (end - start))
        done = end
    result = "".join([*pieces, text[done:]])
    shifts = list(accumulate(growth))
    moved = (at + shifts[bisect_right(ends, at)] for at in chart_positions)
    return Content(
        text=result,
        sources=tuple(_titled(source) for _, source in sorted(sources.items())),
        chart_positions=tuple(max(0, min(at, len(result))) for at in moved),
    )


def is_marker(text: str, start: int | None, end: int | None) -> bool:
    return start is not None and end is not None and bool(MARKER.fullmatch(text, start, end))


def with_source_list(content: Content) -> str:
    """The whole report as Markdown, closing with its sources as Deep Research writes them."""
    lines = [
        f"{s.number}. [{s.title}]({s.url})" if s.url else f"{s.number}. {s.title}"
        for s in content.sources
    ]
    return "\n".join([content.text, "", "**Sources:**", *lines, ""]) if lines else content.text


def _titled(source: Source) -> Source:
    if source.title:
        return source
    title = domain_of(source) or f"Source {source.number}"
    return Source(source.number, source.url, title)
