"""A document cut into what can be a cell's quote: a sentence, a labelled line or a table's row."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from language import dates, quantities, sentences
from language.cues import Cue
from language.detection import language_of
from language.passages import PAGE_MARK, Span
from research.engine.documents import Document
from research.engine.passages import Passage

WRAPPED = 60  # characters, from which a line may go on in the next
LABEL_WORDS = 6
LONGEST = 900
MAX_CHARACTERS = 400_000  # that are read of one document

_LINE = re.compile(r"^[^\S\n]*+(#{1,6} |[-*•] )?(\S(?:.*\S)?)", re.MULTILINE)
_RULE = re.compile(r"[\W_]*")
_LABELLED = re.compile(r"[^:.,\n]{1,30}[:：]\s")
NUMBERING = re.compile(r"^(?:\(\w{1,4}\)|\W*\w{0,8} ?[\d.]*\d)\W*")
_RUN_IN = re.compile(r"(?:\(\w{1,4}\) )?[A-Z][^.\d]{3,60}[a-z]{3}\. (?=[A-Z])")  # a heading
_CELL = re.compile(r"(?<=\|)[^\S\n]*+((?>\\\||[^|\n])*+)(?=\|)")


@dataclass(frozen=True, slots=True)
class Line:
    start: int
    end: int
    lead: Span | None = None  # the heading or bare label just before it
    header: Span | None = None  # the first row of its table
    is_row: bool = False
    is_label: bool = False
    is_quoted: bool = False  # as a mail quotes what was said before


class Lines:
    def __init__(self, document: Document, keep: Callable[[int], bool] | None = None) -> None:
        """With `keep`, only the lines that start at an offset which it accepts."""
        self.document, self.text = document, document.page.text
        self.language = language_of(self.text[:MAX_CHARACTERS])
        self.all = [each for each in self._lines() if keep is None or keep(each.start)]

    def words(self, span: Span | None) -> str:
        return " ".join(self.text[slice(*span)].split()) if span else ""

    def said(self, line: Line) -> str:
        return self.words((line.start, line.end))

    def cells(self, span: Span) -> list[Span]:
        found = _CELL.finditer(self.text, *span)
        return [(each.start(1), each.start(1) + len(each[1].rstrip())) for each in found]

    def passage(self, line: Line, *, with_lead: bool = False) -> Passage:
        start = line.lead[0] if with_lead and line.lead else line.start
        return Passage(self.document, start, line.end, header=line.header)

    def _lines(self) -> Iterator[Line]:
        lead: Span | None = None
        header: Span | None = None
        done = 0
        for start, end, is_heading in self._paragraphs():
            if self.text.startswith("|", start):
                header = header if "\n\n" not in self.text[done:start] else None
                if not _RULE.fullmatch(self.text, start, end):
                    yield Line(start, end, header=header, is_row=True)
                    header = header or (start, end)
                lead, done = None, end
                continue
            header = None
            if _RULE.fullmatch(self.text, start, end):
                continue
            if is_heading and not _has_a_figure(self.text[start:end]):
                lead = None  # it opens a section, and is no value of the heading above
            for first, last in self._sentences(start, end, is_heading):
                is_label = is_heading or _is_label(self.text[first:last])
                yield Line(first, last, lead, is_label=is_label, is_quoted=self.text[start] == ">")
                lead = (first, last) if is_label else None

    def _sentences(self, start: int, end: int, is_heading: bool) -> Iterator[Span]:
        said = self.text[start:end].replace("\n", " ")
        spans = [(0, len(said))] if is_heading else sentences.spans(said, self.language or "en")
        for first, last in spans:
            if last < len(said) and not NUMBERING.sub("", said[first:last]):
                continue
            title = _RUN_IN.match(said, first, last)
            if title and _is_label(title[0].strip()):
                yield start + first, start + title.end() - 1
                first = title.end()
            while last - first > LONGEST:
                cut = said.rfind(" ", first + LONGEST // 2, first + LONGEST) + 1 or first + LONGEST
                yield start + first, start + cut
                first = cut
            yield start + first, start + last

    def _paragraphs(self) -> Iterator[tuple[int, int, bool]]:
        """Lines that were only wrapped are joined."""
        found: tuple[int, int, bool] | None = None
        may_go_on = False
        for line in _LINE.finditer(self.text, 0, MAX_CHARACTERS):
            words, mark = line[2], line[1] or ""
            is_plain = not (mark or words.startswith(("|", ">")) or PAGE_MARK.match(words))
            goes_on = may_go_on and is_plain and not _LABELLED.match(words)
            if found and goes_on and self.text.count("\n", found[1], line.start()) == 1:
                found = found[0], line.end(2), False
            else:
                if found:
                    yield found
                found = None if PAGE_MARK.match(words) else (*line.span(2), mark.startswith("#"))
            may_go_on = len(words) >= WRAPPED and words[0] != "|" and not mark.startswith("#")
        if found:
            yield found


def _has_a_figure(heading: str) -> bool:
    """Unlike "2. Methods"."""
    found = quantities.find(heading)
    return any(each.unit for each in found) or any(each.month for each in dates.find(heading))


def _is_label(text: str) -> bool:
    """Such as "Delivery time:" or "12. Governing Law.", which say what follows and no more."""
    words = NUMBERING.sub("", text).split()
    is_a_title = all(word[0].isupper() or len(word) < 4 for word in words)
    is_a_title &= not Cue.IS.is_in(" ".join(words[1:-1]))  # "Ihr Berater ist Jens Harms."
    return (
        0 < len(words) <= LABEL_WORDS
        and not any(map(str.isdigit, "".join(words)))
        and not _LABELLED.match(text)
        and (is_a_title or not text.endswith((".", "!", "?", "。", ",")))
        # "Warranty 24 Months" is not numbered, as "Section 24 Notices" is.
        and not (text[0].isalpha() and any(map(str.isdigit, text)) and _has_a_figure(text))
    )
