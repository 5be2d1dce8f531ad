"""Cuts a text into passages, which are what is ranked, shown to a model and quoted.

A passage is a whole paragraph, list, listing or part of a table, with the line that leads into it.
"""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from language import sentences
from language.detection import language_of

SIZE = 700  # characters: a paragraph, or a few sentences of a long one
LONGEST = 1200  # of what is kept whole
LABEL_SIZE = 160
SAMPLE = 400  # characters that tell the language, which is slow to tell for each paragraph

Span = tuple[int, int]

PAGE_MARK = re.compile(r"^\[Page (\d{1,5})\]$", re.MULTILINE)
BLOCK = re.compile(
    r"^(?P<code>```[^\n`]*\n(?:(?!```).*\n)*```$)|^#{1,6} +(?P<heading>.+)"
    r"|^(?P<mark>\[Page \d+\])$"
    r"|^[^\S\n]*\S.*(?:\n(?!#{1,6} |```|\[Page \d+\]$)[^\S\n]*\S.*)*",
    re.MULTILINE,
)
LINE = re.compile(r".+")
# Manuals set their boxes under such headings, and the section goes on after the box.
_BOXES = {"note", "tip", "caution", "warning", "important", "hinweis", "tipp", "achtung"}


@dataclass(frozen=True, slots=True)
class Passage:
    start: int
    end: int
    heading: str = ""
    label: str = ""  # the last one above it, such as the term that it defines
    header: Span | None = None  # the first row of its table
    is_cut_code: bool = False

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def section(self) -> str:
        return " › ".join(filter(None, (self.heading, self.label)))

    def words_in(self, text: str) -> str:
        header = f"{text[slice(*self.header)]}\n" if self.header else ""
        return header + text[self.start : self.end]


def split(
    text: str, signposts: Container[str] = (), menus: Container[int] = ()
) -> Iterator[Passage]:
    """Menus are left out: the blocks that start at `menus`, and those that are mostly `signposts`.

    Those are the page's headings and links.
    """
    heading = label = ""
    lead: Span | None = None
    language = None
    for block in BLOCK.finditer(text):
        words = block[0]
        is_menu = block.start() in menus or _is_menu(words, signposts)
        if block["heading"] or block["mark"] or is_menu:
            if block["mark"] or (lead and is_menu):  # the label stood over the menu
                label = ""
            if lead:
                yield Passage(*lead, heading)
            lead, title = None, (block["heading"] or "").strip()
            if title and title.rstrip(":").casefold() not in _BOXES:
                heading, label = title[:LABEL_SIZE], ""
            continue
        if _is_label(words) and not any(each in f"{words} " for each in (": ", ". ")):
            label = words.removeprefix("- ")
        if len(words) > SIZE:
            language = language or language_of(words[:SAMPLE]) or "en"
        for start, end, header in _pieces(block, language):
            is_cut_code = bool(block["code"]) and (start, end) != block.span()
            if lead and not (header or is_cut_code) and end - lead[0] <= LONGEST:
                start = lead[0]
            elif lead:
                yield Passage(*lead, heading)
            lead = None
            leads_on = _is_label(words) or words.endswith(":")
            if leads_on and end == block.end() and end - start < SIZE:
                lead = start, end
            else:
                above = "" if label in text[start:end] else label
                yield Passage(start, end, heading, above, header, is_cut_code)
    if lead:
        yield Passage(*lead, heading)


def _is_menu(block: str, signposts: Container[str]) -> bool:
    lines = [line.removeprefix("- ") for line in block.split("\n")]
    return 2 * sum(line in signposts for line in lines) > len(lines)


def _is_label(block: str) -> bool:
    is_line = "\n" not in block and not block.startswith("|")
    is_sentence = block.rstrip("\"'”’)] ").endswith(tuple(".!?。！？"))
    return is_line and len(block) <= LABEL_SIZE and not is_sentence


def _pieces(block: re.Match[str], language: str | None) -> Iterator[tuple[int, int, Span | None]]:
    text = block.string
    lines = [line.span() for line in LINE.finditer(text, *block.span())]
    if len(block[0]) <= (SIZE if len(lines) == 1 else LONGEST):
        yield *block.span(), None
    elif block[0].startswith("|") and all(end - start <= LONGEST for start, end in lines):
        for start, end in _grouped(lines):
            yield start, end, None if start == block.start() else lines[0]
    else:
        units = [unit for line in lines for unit in _short_enough(text, *line, language)]
        for start, end in _grouped(units):
            yield start, end, None


def _short_enough(text: str, start: int, end: int, language: str | None) -> Iterator[Span]:
    """The line, or else its sentences, or else runs of its words."""
    if end - start <= SIZE:
        yield start, end
        return
    for first, last in sentences.spans(text[start:end], language):
        first, last = start + first, start + last
        while last - first > LONGEST:
            cut = text.rfind(" ", first + SIZE // 2, first + SIZE) + 1 or first + SIZE
            yield first, cut
            first = cut
        yield first, last


def _grouped(units: list[Span]) -> Iterator[Span]:
    start, end = units[0] if units else (0, 0)
    for first, last in units[1:]:
        if last - start > SIZE:
            yield start, end
            start = first
        end = last
    if units:
        yield start, end
