"""PDFs and photographs. They are read as the engine reads them, in a child process."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from filetext import causes
from filetext.limits import MAX_SCANS, TOO_COMPLEX, TOO_MUCH_TEXT
from filetext.pages import Page, Unreadable
from filetext.pool import ParserPool
from language.passages import PAGE_MARK
from language.translation import gettext as _
from language.translation import gettext_noop
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped

# A few bytes of PDF can draw the same costly page over and over, so size is no bound on work.
MAX_CPU_SECONDS = 60
_FIRST_ROW = re.compile(r"(?:\A|(?<=\n\n))\| .* \|(?=\n\|)")
_ADVICE = {
    causes.PASSWORD: gettext_noop("It has a password. Save a copy without one."),
    causes.DAMAGED: gettext_noop(
        "It is damaged, or not what its name says. Save or download it again."
    ),
    causes.TOO_SLOW: TOO_COMPLEX,
}

_this_import = threading.local()


def read(file: File) -> Iterator[Note | Skipped]:
    from vault.readers import documents  # it loads Beautiful Soup

    if not hasattr(_this_import, "pool"):
        _this_import.pool = ParserPool(MAX_CPU_SECONDS)
    format = "picture" if file.is_picture else "whole pdf"
    on_scan = getattr(_this_import, "on_scan", None)
    try:
        page = _this_import.pool.parse(
            file.read(), url="", format=format, charset="", on_scan=on_scan
        )
    except Unreadable as error:
        raise Unreadable(_ADVICE.get(error.message, str(error))) from None
    if page.is_cut:
        raise Unreadable(TOO_MUCH_TEXT)
    remarks = []
    if count := page.scanned_pages:
        remark = _(
            "The text went in, but %(count)s of its pages had only pictures, from which no text "
            "was read. Up to %(most)s scanned pages of one file are recognised."
        )
        remarks.append(remark % {"count": count, "most": MAX_SCANS})
    yield from documents.as_note(file, _with_page_numbers(page), remarks=remarks, scans=page.scans)


@contextmanager
def one_import(on_scan: Callable[[], None] | None) -> Iterator[None]:
    """Its files share the child processes, which end with it."""
    _this_import.on_scan = on_scan
    try:
        yield
    finally:
        del _this_import.on_scan
        if pool := vars(_this_import).pop("pool", None):
            pool.close()


def without_page_marks(passage: str) -> tuple[str, tuple[int, ...]]:
    """Its text, and where each page starts in it, as a `Page` has them."""
    text, *rest = PAGE_MARK.split(passage)
    starts: list[int] = []
    for number, more in zip(rest[::2], rest[1::2], strict=True):
        starts += [len(text)] * (int(number) - len(starts))
        text += more.lstrip("\n")
    return text, tuple(starts)


def _with_page_numbers(page: Page) -> str:
    starts = page.page_starts or (0,)
    texts = [page.text[a:b].strip() for a, b in zip(starts, [*starts[1:], None], strict=True)]
    texts = [_FIRST_ROW.sub(_with_ruling, text) for text in texts]
    if len(texts) == 1:
        return texts[0]
    return "\n\n".join(f"[Page {number}]\n\n{text}" for number, text in enumerate(texts, 1) if text)


def _with_ruling(row: re.Match[str]) -> str:
    return f"{row[0]}\n|{' --- |' * (row[0].count('|') - 1)}"
