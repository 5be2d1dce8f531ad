"""Joins a PDF's lines into paragraphs, headings and lists, by their places and sizes."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from filetext import text
from language.words import is_stop_word

BULLET = re.compile(r"[•◦▪●‣\uf0b7] ?|[-–] ")
SENTENCE_END = re.compile(r"[.!?:。][\"'”’)]?$")
DOT_LEADER = re.compile(r"(?:\. ?){4}\d+$")
HEADING_SCALE = 1.15
ENTRY_WORDS = 4  # on either side of its colon


@dataclass(frozen=True)
class Line:
    text: str
    left: float
    right: float
    bottom: float
    size: float
    is_row: bool = False  # of a table
    is_field: bool = False
    is_recognised: bool = False  # its size is then too unsure to tell a heading by


def write_pages(pages: list[list[Line]]) -> tuple[list[str], list[int]]:
    """The document's blocks, and the offset in their text at which each page starts."""
    pages = _without_running_lines(pages)
    sizes: Counter[float] = Counter()
    words: set[str] = set()
    for page in pages:
        for line in page:
            sizes[line.size] += len(line.text)
            words.update(re.findall(r"\w+(?:-\w+)*", line.text.lower()))
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    steps = [
        (above.bottom - below.bottom) / body_size
        for page in pages
        for above, below in pairwise(page)
        if above.size == below.size == body_size > 0 and above.bottom - below.bottom > body_size / 2
        if not SENTENCE_END.search(above.text) and len(above.text) > 30
    ]
    leading = median_low(steps) if steps else 1.3
    blocks: list[str] = []
    starts, offset = [], 0
    for page in pages:
        new = _blocks(_paragraphs(page, leading), body_size, words)
        start = offset
        if blocks and new and _goes_on(blocks[-1], new[0]):
            before, rest = blocks[-1], new.pop(0)
            blocks[-1] = _join(before, rest, words)
            offset += len(blocks[-1]) - len(before)
            start = offset - 2 - len(rest)
        starts.append(start)
        blocks += new
        offset += sum(len(block) + 2 for block in new)
    return blocks, starts


def _goes_on(last: str, first: str) -> bool:
    """Whether a sentence runs over the end of a page."""
    is_open = len(last) > 50 and not last.startswith(("#", "| ")) and not SENTENCE_END.search(last)
    return is_open and first[0].islower()


def _without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """Drops page numbers, and the headers and footers that repeat at the same height."""

    def shape(line: Line) -> tuple[str, int]:
        # Only a number at either end can be the page's.
        return re.sub(r"^\d+\b|\b\d+(?: ?(?:of|/) ?\d+)?$", "", line.text), round(line.bottom)

    def edges(page: list[Line]) -> list[Line]:
        heights = [line.bottom for line in page]
        top, bottom = max(heights, default=0), min(heights, default=0)
        return [line for line in page if not bottom + 2 < line.bottom < top - 2]

    counts = Counter(each for page in pages for each in set(map(shape, edges(page))))
    kept = []
    for page in pages:
        running = {line for line in edges(page) if counts[shape(line)] > 2 and not line.is_row}
        kept.append([line for line in page if line not in running] or page)
    return kept


def _paragraphs(page: list[Line], leading: float) -> list[list[Line]]:
    paragraphs = [[line] for line in page[:1]]
    for index, (above, line) in enumerate(pairwise(page)):
        column = [
            other
            for other in page[max(0, index - 4) : index + 5]
            if other.left < above.right and above.left < other.right
        ]
        margin = max(other.right for other in [above, *column])
        if _starts_paragraph(above, line, leading, margin):
            paragraphs.append([])
        paragraphs[-1].append(line)
    return paragraphs


def _starts_paragraph(above: Line, line: Line, leading: float, margin: float) -> bool:
    step, size = above.bottom - line.bottom, max(above.size, line.size)
    if above.is_row or line.is_row:
        return not (above.is_row and line.is_row and 0 < step < 4 * size)
    if above.is_field or line.is_field:
        return True
    if abs(step) < 0.7 * size and line.left >= above.right - size:
        return False  # the same line goes on, as after a raised figure
    if BULLET.match(line.text) or abs(above.size - line.size) > 0.12 * size:
        return True
    ends_sentence = bool(SENTENCE_END.search(above.text))
    is_mid_sentence = line.text[0].islower() and not ends_sentence
    if step > (1.4 if is_mid_sentence else 1.2) * leading * size or DOT_LEADER.search(above.text):
        return True
    if is_mid_sentence:
        return False
    if step < 0:  # the top of the next column
        return True
    is_open = above.text.endswith((",", "-", ":")) or is_stop_word(above.text.split()[-1])
    if not is_open and (_is_an_entry(above) or _is_an_entry(line)):
        return True  # in a list of these, the longest would pass for a full line
    first_word = (line.right - line.left) * (len(line.text.split()[0]) + 1) / len(line.text)
    had_room = margin - above.right > first_word + 2 * size
    return had_room or (ends_sentence and size / 2 < line.left - above.left < 5 * size)


def _is_an_entry(line: Line) -> bool:
    """Such as "Colour: dark red"."""
    label, _, value = (part.split() for part in line.text.partition(": "))
    is_short = 0 < len(label) <= ENTRY_WORDS and 0 < len(value) <= ENTRY_WORDS
    return is_short and line.text[0].isupper()


def _blocks(paragraphs: list[list[Line]], body_size: float, words: set[str]) -> list[str]:
    blocks: list[str] = []
    for lines in paragraphs:
        if lines[0].is_row:
            blocks.append("\n".join(line.text for line in lines))
            continue
        joined = lines[0].text
        for line in lines[1:]:
            joined = _join(joined, line.text, words)
        joined = re.sub(r" (?=[⁰¹²³⁴-⁹⁻])", "", joined)  # PDFium can break the line before these
        is_large = lines[0].size > HEADING_SCALE * body_size and not lines[0].is_recognised
        if (bullet := BULLET.match(joined)) and (item := joined[bullet.end() :]):
            if blocks and blocks[-1].startswith("- "):
                blocks[-1] += f"\n- {item}"
            else:
                blocks.append(f"- {item}")
        elif is_large and len(joined) < 200:
            blocks.append(f"## {joined}")
        else:
            blocks.append(text.paragraph(joined))
    return blocks


def _join(start: str, rest: str, words: set[str]) -> str:
    """A hyphen at a line's end goes, unless the document shows that it belongs to the word."""
    before = re.search(r"([\w-]*\w)-$", start[-60:])
    after = re.match(r"\w+", rest)
    if not before or not after:
        return f"{start} {rest}"
    head, tail = before[1].lower(), after[0].lower()
    if head + tail in words and not head[-1].isdigit():
        return start[:-1] + rest
    is_compound = f"{head}-{tail}" in words or "-" in head
    is_broken = head[-1].isalpha() and rest[0].islower() and not is_compound
    return (start[:-1] if is_broken else start) + rest
