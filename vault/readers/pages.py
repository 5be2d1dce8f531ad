"""Saved web pages and notes exported as HTML."""

from collections.abc import Iterator

from vault.readers import markup
from vault.readers.dates import find_date
from vault.readers.files import File
from vault.readers.outcomes import Note, Unreadable
from vault.readers.text import EMPTY, decode


def read(file: File) -> Iterator[Note]:
    page = markup.convert(decode(file.read(), is_html=True))
    if not page.markdown:
        raise Unreadable(EMPTY)
    stem = file.path.stem
    yield Note(file.identity, page.title or stem, page.markdown, find_date(stem))
