"""PDFs and photographs. They are read as the engine reads them, in a child process."""

from collections.abc import Callable, Iterator

from filetext import causes
from filetext.limits import MAX_SCANS, TOO_COMPLEX, TOO_MUCH_TEXT
from filetext.pages import Page, Unreadable
from filetext.pool import ParserPool
from language.passages import PAGE_MARK
from language.translation import gettext as _
from language.translation import gettext_noop
from vault.readers import documents
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped

# A few bytes of PDF can draw the same costly page over and over, so size is no bound on work.
MAX_CPU_SECONDS = 60
_ADVICE = {
    causes.PASSWORD: gettext_noop("It has a password. Save a copy without one."),
    causes.DAMAGED: gettext_noop(
        "It is damaged, or not what its name says. Save or download it again."
    ),
    causes.TOO_SLOW: TOO_COMPLEX,
}
_UNREAD = gettext_noop(
    "The text went in, but %(count)s of its pages had only pictures, from which no text "
    "was read. Up to %(most)s scanned pages of one file are recognised."
)


class Reader:
    """The files of one import share its child processes, which end when it is closed."""

    def __init__(self, on_scan: Callable[[], None] | None) -> None:
        self._pool, self._on_scan = ParserPool(MAX_CPU_SECONDS), on_scan

    def close(self) -> None:
        self._pool.close()

    def read(self, file: File) -> Iterator[Note | Skipped]:
        format = "picture" if file.is_picture else "whole pdf"
        try:
            page = self._pool.parse(
                file.read(), url="", format=format, charset="", on_scan=self._on_scan
            )
        except Unreadable as error:
            raise Unreadable(_ADVICE.get(error.message, str(error))) from None
        if page.is_cut:
            raise Unreadable(TOO_MUCH_TEXT)
        counts = {"count": page.scanned_pages, "most": MAX_SCANS}
        remarks = [_(_UNREAD) % counts] if page.scanned_pages else []
        return documents.as_note(file, _with_page_numbers(page), remarks=remarks, scans=page.scans)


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
    texts = ["\n\n".join(map(_with_ruling, text.split("\n\n"))) for text in texts]
    if len(texts) == 1:
        return texts[0]
    return "\n\n".join(f"[Page {number}]\n\n{text}" for number, text in enumerate(texts, 1) if text)


def _with_ruling(block: str) -> str:
    """Markdown wants one under a table's first row."""
    header, __, rows = block.partition("\n")
    is_a_table = header.startswith("| ") and rows.startswith("|")
    return f"{header}\n|{' --- |' * (header.count('|') - 1)}\n{rows}" if is_a_table else block
