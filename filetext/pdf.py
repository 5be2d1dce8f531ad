"""Reads the text layer of a PDF."""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import date
from typing import NamedTuple

import pypdfium2 as pdfium

from filetext import causes, datelines, limits, pdf_tables, text
from filetext.names import find_doi, real_names
from filetext.pages import Page, Unreadable
from filetext.pdf_lines import TextLayer, annotations
from filetext.pdf_paragraphs import Line, write_pages


class Limits(NamedTuple):
    pages: int
    characters: int


MAX_PAGES = 300
WHOLE = Limits(10_000, limits.MAX_TEXT_BYTES)
NOT_A_TITLE = re.compile(
    r"^(?:untitled|microsoft word|powerpoint presentation|document\d*$|\W*$)"
    r"|\.(?:docx?|pdf|dvi|tex|indd|qxd|pptx?|rtf|odt)$",
    re.IGNORECASE,
)


def read_pdf(data: bytes, url: str, *, is_whole: bool = False) -> Page:
    """Research needs only a long document's start. A person's own is kept whole."""
    most = WHOLE if is_whole else Limits(MAX_PAGES, text.MAX_CHARACTERS)
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            info = {key: text.one_line(value) for key, value in _info(document).items()}
            document.init_forms()
            pages = list(_pages(document, most))
            has_more = len(pages) < len(document)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
        raise Unreadable(causes.PASSWORD if is_locked else causes.DAMAGED) from None
    blocks, starts = write_pages([lines for lines, _ in pages])
    written, is_cut = text.within_limit(blocks, most.characters)
    if not any(re.search(r"[^\W\d]", block) for block in written):
        raise Unreadable(causes.SCANNED)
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
        scanned_pages=sum(is_scan for _, is_scan in pages),
    )


def _info(document: pdfium.PdfDocument) -> dict[str, str]:
    info = dict.fromkeys(["Title", "Author", "Subject", "Keywords", "doi", "CreationDate"], "")
    for key in info:
        with suppress(UnicodeError):
            info[key] = document.get_metadata_value(key)
    return info


def _pages(document: pdfium.PdfDocument, most: Limits) -> Iterator[tuple[list[Line], bool]]:
    """Each one's lines, and whether it has only pictures."""
    size = 0
    for number in range(min(len(document), most.pages)):
        with closing(document[number]) as page, closing(page.get_textpage()) as layer:
            drawn = list(TextLayer(layer).lines())
            fields, comments = annotations(page, document.formenv and document.formenv.raw)
            is_scan = not drawn and next(page.get_objects(), None) is not None
        lines = pdf_tables.arrange([*drawn, *([field] for field in fields)])
        lines += [Line(f"Comment: {each}", 0, 0, 0, 0, is_field=True) for each in comments]
        yield lines, is_scan
        size += sum(len(line.text) for line in lines)
        if size > most.characters:
            return


def _date(opening: list[str], created: str) -> date | None:
    """What it says comes first, since an old text can be in a file that was made today."""
    stamp = re.match(r"(?:D:)?((?:199|20\d)\d)(\d\d)(\d\d)", created)
    made = ["-".join(stamp.groups())] if stamp else []
    return datelines.dateline(opening) or datelines.dateline(made)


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
