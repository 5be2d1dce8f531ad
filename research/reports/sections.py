"""The parts of a report that can be revised one at a time: its opening, and each "## " section."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from research.reports.content import without_markers
from research.reports.layout import in_code
from research.reports.plain import plain_text
from research.reports.sentences import sentences


@dataclass(frozen=True)
class Section:
    heading: str  # as plain text, and empty for the opening
    start: int  # of what stands below the heading
    end: int


def of(text: str) -> list[Section]:
    """The opening is always the first, although it may be empty."""
    found, heading, at = [], "", 0
    start = text.find("\n") + 1 if text.startswith("# ") else 0
    lines = text.splitlines(keepends=True)
    for line, is_code in zip(lines, in_code(lines), strict=True):
        if line.startswith("## ") and not is_code:
            found.append(Section(heading, start, at))
            heading, start = plain_text(line[3:]).strip() or "…", at + len(line)
        at += len(line)
    return [*found, Section(heading, start, len(text))]


def words_of(text: str, number: int) -> str:
    section = of(text)[number]
    return text[section.start : section.end].strip()


def differences(old: str, new: str) -> list[tuple[str, str]]:
    """The sentences that went, as "del", and those that came, as "ins"."""
    before, after = (list(map(without_markers, sentences(text))) for text in (old, new))
    found: list[tuple[str, str]] = []
    for tag, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if tag != "equal":
            found += [*(("del", s) for s in before[a:b]), *(("ins", s) for s in after[c:d])]
    return found
