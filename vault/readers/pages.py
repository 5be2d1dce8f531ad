"""Saved web pages and notes exported as HTML."""

from collections.abc import Iterator

from vault.readers import documents, markup
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped
from vault.readers.text import decode


def read(file: File) -> Iterator[Note | Skipped]:
    page = markup.convert(decode(file.read(), is_html=True))
    yield from documents.as_note(file, page.markdown, page.title)
