"""The date that a document gives in a line of its own, such as a byline, in any language."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime

from filetext.text import FENCE
from language import dates

BLOCKS = 10  # how far below the title a byline can stand
MAX_LINE = 120
MAX_LIST = 5
_SENTENCE_END = re.compile(r"[.!?。](?:\s|$)")


def dateline(blocks: Iterable[str], language: str | None = None) -> date | None:
    """The earlier of up to two, as beside "published" and "updated". More are a list of events."""
    today = datetime.now(UTC).date()
    days = {
        day
        for line in _lines(blocks)
        for found in dates.find(line[: 2 * MAX_LINE], language)
        if found.month and (day := found.first) and day <= today and _stands_alone(line, found)
    }
    return min(days) if 0 < len(days) <= 2 else None


def _lines(blocks: Iterable[str]) -> Iterator[str]:
    for block in blocks:
        if not block.startswith(("# ", "| ", FENCE)) and block.count("\n") < MAX_LIST:
            yield from (line.lstrip("#- ") for line in block.splitlines())


def _stands_alone(line: str, found: dates.Date) -> bool:
    """A date in a sentence is that of an event, unless the sentence is a mere label for it."""
    before, (after, *rest) = line[: found.start], _SENTENCE_END.split(line[found.end :])
    if not found.day:
        return len(f"{before} {line[found.end :]}".split()) <= 1
    if not rest:
        return len(line) <= MAX_LINE and _small_words(f"{before} {after}") <= 4
    return len(before.split()) <= 2 and len(after.split()) <= 4 and _small_words(after) <= 1


def _small_words(text: str) -> int:
    """Those that are neither names nor numbers."""
    return sum(word[0].islower() for word in text.split())
