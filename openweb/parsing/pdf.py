"""Reads the text layer of a PDF."""

import re
from collections.abc import Iterator
from contextlib import closing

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
    pages = write_pages(lines)
    written, is_cut = text.within_limit(block for page in pages for block in page)
    if not any(re.search(r"[^\W\d]", block) for block in written):
        raise Unreadable(causes.SCANNED)
    whole = "\n\n".join(written)
    starts, offset = [], 0
    for page in pages:
        if offset < len(whole):
            starts.append(offset)
        offset += sum(len(block) + 2 for block in page)
    return Page(
        url=url,
        title=_title(info["Title"], written[0], url),
        text=whole,
        authors=real_names(_split_names(info["Author"])),
        doi=find_doi([info["Subject"], info["Keywords"], info["doi"]]),
        page_starts=tuple(starts),
        is_cut=is_cut or has_more,
    )


def _info(document: pdfium.PdfDocument) -> dict[str, str]:
    info = dict.fromkeys(["Title", "Author", "Subject", "Keywords", "doi"], "")
    for key in info:
        try:
            info[key] = document.get_metadata_value(key)
        except UnicodeError:
            continue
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
    position = counted = 0
    for match in LINE.finditer(whole):
        # PDFium counts in UTF-16 units.
        position += len(whole[counted : match.start()].encode("utf-16-le")) // 2
        counted = match.start()
        words = text.one_line(match[0].replace(LINE_END_HYPHEN, "-").translate(LIGATURES))
        span = len(match[0].rstrip().encode("utf-16-le")) // 2
        first, last = (
            pdfium.raw.FPDFText_GetCharIndexFromTextIndex(layer, index)
            for index in (position, position + span - 1)
        )
        if words and min(first, last) >= 0:
            boxes = [layer.get_charbox(index, loose=True) for index in (first, last)]
            sizes = sorted(_size(layer, index) for index in (first, (first + last) // 2, last))
            yield Line(words, boxes[0][0], boxes[1][2], min(boxes[0][1], boxes[1][1]), sizes[1])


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
    found = []
    for group in re.split(r";|,? and ", names):
        parts = group.split(",")
        found += parts if all(" " in part.strip() for part in parts) else [group]
    return found
