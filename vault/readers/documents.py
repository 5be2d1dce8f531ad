"""The note made of a page, a PDF or a Word file, none of which has fields of its own."""

from collections.abc import Iterator

from vault.readers.dates import UNDATED, find_date, is_ambiguous
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped, Unreadable
from vault.readers.text import EMPTY


def as_note(file: File, body: str, title: str = "") -> Iterator[Note | Skipped]:
    if not body:
        raise Unreadable(EMPTY)
    stem = file.path.stem
    yield Note(file.identity, title or stem, body, find_date(stem))
    if is_ambiguous(stem):
        yield Skipped(file.name, UNDATED)
