"""Reads the text layer of a PDF."""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import accumulate

import pypdfium2 as pdfium

from openweb.pages import Page, Unreadable
from openweb.parsing import causes, text
from openweb.parsing.names import find_doi, real_names
from openweb.parsing.pdf_layout import Line, write_pages

MAX_PAGES = 300
LINE_END_HYPHEN = "\ufffe"  # PDFium writes it in place of the hyphen and the line break
LINE = re.compile(rf"[^\r\n{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?")
LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
NOT_A_TITLE = re.compile(
    r"^(?:untitled|microsoft word|powerpoint presentation|document\d*$|\W*$)"
    r"|\.(?:docx?|pdf|dvi|tex|indd|qxd|pptx?|rtf|odt)$",
    re.IGNORECASE,
)


def read_pdf(data: bytes, url: str) -> Page:
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            info = {key: text.one_line(value) for key, value in _info(document).items()}
            lines = list(_pages(document))
            has_more = len(lines) < len(document)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
        raise Unreadable(causes.PASSWORD if is_locked else causes.DAMAGED) from None
    blocks, starts = write_pages(lines)
    written, is_cut = text.within_limit(blocks)
    if not any(re.search(r"[^\W\d]", block) for block in written):
        raise Unreadable(causes.SCANNED)
    whole = "\n\n".join(written)
    return Page(
        url=url,
        title=_title(info["Title"], written[0], url),
        text=whole,
        authors=real_names(_split_names(info["Author"])),
        doi=find_doi([info["Subject"], info["Keywords"], info["doi"]]),
        page_starts=tuple(start for start in starts if start < len(whole)),
        is_cut=is_cut or has_more,
    )


def _info(document: pdfium.PdfDocument) -> dict[str, str]:
    info = dict.fromkeys(["Title", "Author", "Subject", "Keywords", "doi"], "")
    for key in info:
        with suppress(UnicodeError):
            info[key] = document.get_metadata_value(key)
    return info


def _pages(document: pdfium.PdfDocument) -> Iterator[list[Line]]:
    size = 0
    for number in range(min(len(document), MAX_PAGES)):
        with closing(document[number]) as page, closing(page.get_textpage()) as layer:
            lines = list(_lines(layer))
        yield lines
        size += sum(len(line.text) for line in lines)
        if size > text.MAX_CHARACTERS:
            return


def _lines(layer: pdfium.PdfTextPage) -> Iterator[Line]:
    whole = layer.get_text_range(errors="replace")
    # PDFium counts in UTF-16 units, and has more characters than it puts in the text.
    positions = list(accumulate((1 + (ord(each) > 0xFFFF) for each in whole), initial=0))

    def index(offset: int) -> int:
        return pdfium.raw.FPDFText_GetCharIndexFromTextIndex(layer, positions[offset])

    def raise_figure(match: re.Match[str]) -> str:
        """Otherwise 10³ would read 103, and a footnote's mark would join the figure before it."""
        offset = match.start()
        before = offset - 1
        while before > 0 and whole[before].isspace():
            before -= 1
        if offset and _is_raised(layer, index(offset), index(before), before in raised):
            raised.add(offset)
            return match[0].translate(text.SUPERSCRIPTS)
        return match[0]

    raised: set[int] = set()
    for match in LINE.finditer(re.sub(r"[0-9−-]", raise_figure, whole)):
        words = text.one_line(match[0].replace(LINE_END_HYPHEN, "-").translate(LIGATURES))
        first, last = index(match.start()), index(match.start() + len(match[0].rstrip()) - 1)
        if words and min(first, last) >= 0:
            boxes = [layer.get_charbox(each, loose=True) for each in (first, last)]
            sizes = sorted(_size(layer, each) for each in (first, (first + last) // 2, last))
            yield Line(words, boxes[0][0], boxes[1][2], min(boxes[0][1], boxes[1][1]), sizes[1])


def _is_raised(layer: pdfium.PdfTextPage, index: int, before: int, before_is_raised: bool) -> bool:
    if min(index, before) < 0:
        return False
    size, size_before = _size(layer, index), _size(layer, before)
    if size > 0.85 * size_before and not (before_is_raised and size == size_before):
        return False
    box, box_before = (layer.get_charbox(each, loose=True) for each in (index, before))
    lift = (box[1] - box_before[1]) / (size_before or 1)
    is_next_to_it = abs(box[0] - box_before[2]) < size / 2
    return is_next_to_it and (abs(lift) < 0.1 if before_is_raised else 0.2 < lift < 0.9)


def _size(layer: pdfium.PdfTextPage, index: int) -> float:
    """Some producers set every font at one point and scale it with the matrix."""
    matrix = pdfium.raw.FS_MATRIX()
    pdfium.raw.FPDFText_GetMatrix(layer, index, matrix)
    scale = abs(complex(matrix.c, matrix.d)) or 1
    return round(pdfium.raw.FPDFText_GetFontSize(layer, index) * scale, 1)


def _title(declared: str, first_block: str, url: str) -> str:
    if not NOT_A_TITLE.search(declared):
        return declared[: text.MAX_TITLE]
    first_line = first_block.partition("\n")[0].lstrip("#- ")
    return first_line if 3 < len(first_line) <= 200 else text.file_name(url)


def _split_names(names: str) -> list[str]:
    """A comma parts "Ada Byron, Ben Okri" but not "Byron, Ada"."""
    found: list[str] = []
    for group in re.split(r";|,? and ", names):
        parts = group.split(",")
        found += parts if all(" " in part.strip() for part in parts) else [group]
    return found
