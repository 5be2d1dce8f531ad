"""A passage of a note: its text with page numbers, and a link that opens the note at it."""

import re
import zlib
from collections.abc import Iterable, Sequence

from language.passages import PAGE_MARK, Passage, Span

GAP = "\n\n…\n\n"

_PLACE = re.compile(r"((?:\d{1,8}-\d{1,8}\.){1,40})([0-9a-f]{4})")


def page_at(body: str, offset: int) -> int:
    """0 unless the note came from a PDF of several pages."""
    marks = PAGE_MARK.findall(body, 0, offset)
    return int(marks[-1]) if marks else 0


def excerpt(body: str, spans: Sequence[Span]) -> str:
    """Each part follows the mark of its page."""
    text, page = "", 0
    for start, end in spans:
        own = page_at(body, start)
        opening = f"\n\n[Page {own}]\n\n" if own != page else GAP
        text += (opening if text or own else "") + body[start:end].strip()
        page = page_at(body, end)
    return text.lstrip("\n")


def link_to(body: str, spans: Sequence[Span]) -> str:
    """What follows the note's address. A checksum tells if the text has moved since."""
    if not (body and spans):
        return ""
    return f"?at={''.join(f'{a}-{b}.' for a, b in spans)}{_checksum(body, spans)}#place"


def spans_of(body: str, passages: Iterable[Passage]) -> list[Span]:
    """In the order of the text, with the first rows of their tables, and neighbours joined."""
    joined: list[Span] = []
    for start, end in apart(s for each in passages for s in (each.span, each.header) if s):
        if joined and not body[joined[-1][1] : start].strip():
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def apart(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined


def spans_in(body: str, at: str) -> list[Span]:
    """Empty if the link is malformed, or the note no longer has these words there."""
    if not (found := _PLACE.fullmatch(at)):
        return []
    spans = [(int(a), int(b)) for a, b in re.findall(r"(\d+)-(\d+)", found[1])]
    ends = [end for span in spans for end in span]
    return spans if ends == sorted(ends) and _checksum(body, spans) == found[2] else []


def _checksum(body: str, spans: Sequence[Span]) -> str:
    words = "".join(body[start:end] for start, end in spans)
    return f"{zlib.crc32(words.encode(errors='replace')) & 0xFFFF:04x}"
