"""Reads the text layer of a PDF, and has the pages without one recognised."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import date
from typing import NamedTuple

import pypdfium2 as pdfium

from filetext import causes, datelines, limits, pdf_tables, text
from filetext.names import find_doi, real_names
from filetext.pages import Page, Unreadable
from filetext.pdf_lines import TextLayer, annotations
from filetext.pdf_paragraphs import Line, write_pages
from filetext.scans import Scan


class Limits(NamedTuple):
    pages: int
    characters: int
    scans: int


class _Page(NamedTuple):
    lines: list[Line]
    is_unread: bool = False
    scan: Scan | None = None


MAX_PAGES = 300
MAX_SCANS = 10
WHOLE = Limits(10_000, limits.MAX_TEXT_BYTES, limits.MAX_SCANS)
STAMP = 100  # characters, such as a scanner's name or a page number
NOT_A_TITLE = re.compile(
    r"^(?:untitled|microsoft word|powerpoint presentation|document\d*$|\W*$)"
    r"|\.(?:docx?|pdf|dvi|tex|indd|qxd|pptx?|rtf|odt)$",
    re.IGNORECASE,
)


def read_pdf(
    data: bytes, url: str, *, is_whole: bool = False, on_scan: Callable[[], None] | None = None
) -> Page:
    """Research needs only a long document's start. A person's own is kept whole.

    With `on_scan`, scanned pages are recognised, and it is called after each.
    """
    most = WHOLE if is_whole else Limits(MAX_PAGES, text.MAX_CHARACTERS, MAX_SCANS)
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            info = {key: text.one_line(value) for key, value in _info(document).items()}
            document.init_forms()
            pages = list(_pages(document, most, on_scan))
            has_more = len(pages) < len(document)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
        raise Unreadable(causes.PASSWORD if is_locked else causes.DAMAGED) from None
    blocks, starts = write_pages([page.lines for page in pages])
    written, is_cut = text.within_limit(blocks, most.characters)
    if not any(re.search(r"[^\W\d]", block) for block in written):
        is_a_scan = any(page.is_unread for page in pages)
        cause = causes.SCANNED if is_a_scan else causes.NO_TEXT
        raise Unreadable(causes.NOT_RECOGNISED if on_scan else cause)
    whole = "\n\n".join(written)
    return Page(
        url=url,
        title=_title(info["Title"], written[0], url),
        text=whole,
        published=_date(written[: datelines.BLOCKS], info["CreationDate"]),
        authors=real_names(_split_names(info["Author"])),
        doi=find_doi([info["Subject"], info["Keywords"], info["doi"]]),
        page_starts=tuple(start for start in starts if start < len(whole)),
        is_cut=is_cut or has_more,
        scanned_pages=sum(page.is_unread for page in pages),
        scans=tuple(page.scan for page in pages if page.scan),
    )


def _info(document: pdfium.PdfDocument) -> dict[str, str]:
    info = dict.fromkeys(["Title", "Author", "Subject", "Keywords", "doi", "CreationDate"], "")
    for key in info:
        with suppress(UnicodeError):
            info[key] = document.get_metadata_value(key)
    return info


def _pages(
    document: pdfium.PdfDocument, most: Limits, on_scan: Callable[[], None] | None
) -> Iterator[_Page]:
    size = scans = 0
    for number in range(min(len(document), most.pages)):
        with closing(document[number]) as page, closing(page.get_textpage()) as layer:
            drawn = list(TextLayer(layer).lines())
            fields, comments = annotations(page, document.formenv and document.formenv.raw)
            lines = pdf_tables.arrange([*drawn, *([field] for field in fields)])
            written = sum(len(piece.text) for pieces in drawn for piece in pieces)
            read = _Page(lines, is_unread=_is_a_scan(page, written))
            if read.is_unread and on_scan and scans < most.scans:
                read = _recognised(page, number + 1, lines)
                scans += 1
                on_scan()
        read.lines.extend(Line(f"Comment: {each}", 0, 0, 0, 0, is_field=True) for each in comments)
        yield read
        size += sum(len(line.text) for line in read.lines)
        if size > most.characters:
            return


def _date(opening: list[str], created: str) -> date | None:
    """What it says comes first, since an old text can be in a file that was made today."""
    stamp = re.match(r"(?:D:)?((?:199|20\d)\d)(\d\d)(\d\d)", created)
    made = ["-".join(stamp.groups())] if stamp else []
    return datelines.dateline(opening) or datelines.dateline(made)


def _is_a_scan(page: pdfium.PdfPage, written: int) -> bool:
    if not written or written > STAMP:
        return not written and next(page.get_objects(), None) is not None
    bounds = (each.get_bounds() for each in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return covered > page.get_width() * page.get_height() / 2


def _recognised(page: pdfium.PdfPage, number: int, lines: list[Line]) -> _Page:
    from filetext import recognition

    picture = page.render(scale=recognition.scale_for(*page.get_size())).to_pil()
    found, scan = recognition.recognise(picture, number)
    # The few words of a slide or a cover are exact, and stay unless the picture has many more.
    if sum(len(line.text) for line in found) > 2 * sum(len(line.text) for line in lines):
        return _Page(found, scan=scan)
    return _Page(lines, is_unread=not lines)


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
