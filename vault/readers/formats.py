"""Which module reads which kind of file."""

from collections.abc import Iterator
from importlib import import_module

from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped, Unreadable

# Each has a `read(file)`. They are named, not imported, because their libraries load slowly.
_READERS = {
    ".md": "plain",
    ".markdown": "plain",
    ".mdown": "plain",
    ".txt": "plain",
    ".text": "plain",
    ".html": "pages",
    ".htm": "pages",
    ".xhtml": "pages",
    ".pdf": "pdf",
    ".docx": "word",
    ".json": "dayone",
    ".enex": "evernote",
}
SUFFIXES = (*_READERS, ".zip")

_ADVICE = {
    ".zip": "It is a zip inside a folder or another zip. Import it by itself.",
    **dict.fromkeys(
        [".doc", ".odt", ".pages", ".rtf"], "This format is not read. Save it as Word (.docx)."
    ),
}
_UNKNOWN = "Only Markdown, text, HTML, PDF, Word, Day One and Evernote files are read."


def read(file: File) -> Iterator[Note | Skipped]:
    if file.problem:
        raise Unreadable(file.problem)
    if file.suffix not in _READERS:
        raise Unreadable(
            _ADVICE.get(file.suffix, f"{_UNKNOWN} Save any text in it as one of them.")
        )
    yield from import_module(f"{__package__}.{_READERS[file.suffix]}").read(file)
