"""What stands on a PDF's page: its lines of text, its filled fields and its comments."""

import ctypes
import re
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from statistics import median_low
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from filetext import text
from filetext.pdf_paragraphs import BULLET, Line

LINE_END_HYPHEN = "\ufffe"  # PDFium writes it in place of the hyphen and the line break
LINE = re.compile(rf"[^\r\n{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?")
LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
# In font sizes: the least gap that parts two cells, and that parts two words.
CELL_GAP, WORD_GAP = 0.8, 0.1
SUSPECT_LENGTH = 12  # of a word that may be several, set too tightly for PDFium to part them
FIELD_SIZE = 10

_ITEM_MARK = re.compile(rf"(?:{BULLET.pattern}|[-–*]|\(?\w{{1,2}}[.)]|\[\d+\]) ?")
_SHORT_FORM = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)


class TextLayer:
    def __init__(self, layer: pdfium.PdfTextPage) -> None:
        self.layer = layer
        self.whole = layer.get_text_range(errors="replace")
        # PDFium counts in UTF-16 units, and has more characters than it puts in the text.
        self.positions = list(accumulate((1 + (ord(c) > 0xFFFF) for c in self.whole), initial=0))
        self.raised: set[int] = set()
        self._box = raw.FS_RECTF()

    def lines(self) -> Iterator[list[Line]]:
        """Each line as its pieces, which wide gaps separate."""
        self.whole = re.sub(r"[0-9−-]", self._raise_figure, self.whole)
        for line in LINE.finditer(self.whole):
            words = [(line.start() + w.start(), w[0]) for w in re.finditer(r"\S+", line[0])]
            if words and (pieces := self._pieces(words)):
                yield pieces

    def _pieces(self, words: list[tuple[int, str]]) -> list[Line]:
        first, last = words[0][0], words[-1][0] + len(words[-1][1]) - 1
        if min(self._index(first), self._index(last)) < 0:
            return []
        size = sorted(self._size(each) for each in (first, (first + last) // 2, last))[1]
        pieces: list[Line] = []
        for start, word in words:
            left, right, bottom = self._edges(start)
            right, end_bottom = self._edges(start + len(word) - 1)[1:]
            if len(word) >= SUSPECT_LENGTH or len(words) == 1:
                word = self._with_spaces(start, word, size)
            piece = Line(word, left, right, min(bottom, end_bottom), size)
            if pieces and (
                left - pieces[-1].right < CELL_GAP * size
                or (len(pieces) == 1 and _ITEM_MARK.fullmatch(pieces[0].text))
            ):
                before = pieces.pop()
                piece = Line(f"{before.text} {word}", before.left, right, before.bottom, size)
            pieces.append(piece)
        cleaned = (
            (text.one_line(each.text.replace(LINE_END_HYPHEN, "-").translate(LIGATURES)), each)
            for each in pieces
        )
        return [Line(said, p.left, p.right, p.bottom, size) for said, p in cleaned if said]

    def _with_spaces(self, start: int, word: str, size: float) -> str:
        if len(word) < 4 or not all(c < "\u0590" or not c.isalpha() for c in word):
            return word  # scripts that join their letters, or have no spaces
        edges = [self._edges(start + n) for n in range(len(word))]
        gaps = [after[0] - before[1] for before, after in pairwise(edges)]
        least = max(0, median_low(gaps)) + WORD_GAP * size  # beyond any spacing of letters
        spaced = (
            f" {c}" if gap > least and c.isalnum() and not before.isdigit() * c.isdigit() else c
            for before, c, gap in zip(word, word[1:], gaps, strict=False)
        )
        return word[0] + "".join(spaced)

    def _raise_figure(self, match: re.Match[str]) -> str:
        """Otherwise 10³ would read 103, and a footnote's mark would join the figure before it."""
        offset = match.start()
        before = offset - 1
        while before > 0 and self.whole[before].isspace():
            before -= 1
        if offset and self._is_raised(offset, before):
            self.raised.add(offset)
            return match[0].translate(text.SUPERSCRIPTS)
        return match[0]

    def _is_raised(self, offset: int, before: int) -> bool:
        if min(self._index(offset), self._index(before)) < 0:
            return False
        size, size_before, goes_on = self._size(offset), self._size(before), before in self.raised
        if size > 0.85 * size_before and not (goes_on and size == size_before):
            return False
        (left, _, bottom), (_, right_before, bottom_before) = map(self._edges, (offset, before))
        lift = (bottom - bottom_before) / (size_before or 1)
        is_next_to_it = abs(left - right_before) < size / 2
        return is_next_to_it and (abs(lift) < 0.1 if goes_on else 0.2 < lift < 0.9)

    def _index(self, offset: int) -> int:
        return raw.FPDFText_GetCharIndexFromTextIndex(self.layer.raw, self.positions[offset])

    def _edges(self, offset: int) -> tuple[float, float, float]:
        """Left, right and bottom."""
        raw.FPDFText_GetLooseCharBox(self.layer.raw, self._index(offset), self._box)
        return self._box.left, self._box.right, self._box.bottom

    def _size(self, offset: int) -> float:
        """Some producers set every font at one point and scale it with the matrix."""
        matrix, index = raw.FS_MATRIX(), self._index(offset)
        raw.FPDFText_GetMatrix(self.layer.raw, index, matrix)
        scale = abs(complex(matrix.c, matrix.d)) or 1
        return round(raw.FPDFText_GetFontSize(self.layer.raw, index) * scale, 1)


def annotations(page: pdfium.PdfPage, form: Any) -> tuple[list[Line], list[str]]:
    """The values of its fields, where they stand, and its comments."""
    fields, comments = [], []
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kind, box = raw.FPDFAnnot_GetSubtype(annotation), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, box)
        if kind == raw.FPDF_ANNOT_WIDGET:
            if value := _value(annotation, form):
                bottom = max(box.bottom, box.top - 2 * FIELD_SIZE)
                bottom += max(0, box.top - bottom - 1.2 * FIELD_SIZE) / 2
                fields.append(Line(value, box.left, box.right, bottom, FIELD_SIZE, is_field=True))
        elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            comments.append(_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
        raw.FPDFPage_CloseAnnot(annotation)
    return fields, list(filter(None, comments))


def _value(widget: Any, form: Any) -> str:
    if not form:
        return _string(raw.FPDFAnnot_GetStringValue, widget, b"V")
    if raw.FPDFAnnot_GetFormFieldType(form, widget) in _SHORT_FORM:
        return "[x]" if raw.FPDFAnnot_IsChecked(form, widget) else "[ ]"
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _string(get: Callable[..., int], *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(size := get(*arguments, None, 0))
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return text.one_line(buffer.raw.decode("utf-16-le", "replace"))
