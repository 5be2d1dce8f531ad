"""The note made of a page, a PDF, an office file, a book or an email."""

import datetime
from collections.abc import Iterable, Iterator

from filetext import converters
from filetext.pages import Unreadable
from filetext.scans import Scan
from language.translation import gettext as _
from vault.readers.dates import UNDATED, find_date, is_ambiguous
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped
from vault.readers.text import EMPTY
from vault.readers.titles import name_of


def read(file: File) -> Iterator[Note | Skipped]:
    found = converters.convert(file.suffix, file.read())
    yield from as_note(file, found.markdown, found.title, remarks=found.remarks, day=found.day)


def as_note(
    file: File,
    body: str,
    title: str = "",
    *,
    remarks: Iterable[str] = (),
    day: datetime.date | None = None,
    scans: tuple[Scan, ...] = (),
) -> Iterator[Note | Skipped]:
    """`day` is the document's own. Without one, a file named by a date is a journal entry."""
    if not body:
        raise Unreadable(EMPTY)
    name = name_of(file)
    named = None if day else find_date(name)
    yield Note(
        file.identity, title or name, body, day or named, is_journal=named is not None, scans=scans
    )
    if not day and is_ambiguous(name):
        yield Skipped(file.name, _(UNDATED))
    yield from (Skipped(file.name, remark) for remark in remarks)
