"""Which module reads which kind of file."""

from collections.abc import Iterator
from importlib import import_module

from filetext import converters
from filetext.pages import Unreadable
from filetext.scans import PICTURE_SUFFIXES
from language.translation import gettext_noop
from vault.readers import archives, bibliographies, pdf
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped

# Each has a `read(file)`. They are named, not imported, because their libraries load slowly.
_READERS = {
    ".md": "plain",
    ".markdown": "plain",
    ".mdown": "plain",
    ".txt": "plain",
    ".text": "plain",
    **dict.fromkeys(converters.MODULES, "documents"),
    ".json": "json_exports",
    ".enex": "evernote",
}
SUFFIXES = (*_READERS, ".pdf", *PICTURE_SUFFIXES, *bibliographies.PARSERS, *archives.SUFFIXES)

_ADVICE = {
    **dict.fromkeys(
        archives.SUFFIXES, gettext_noop("It is a zip that lies too deep. Import it by itself.")
    ),
    **dict.fromkeys(
        [".xls", ".ods", ".numbers"], gettext_noop("This format is not read. Save it as .xlsx.")
    ),
    **dict.fromkeys(
        [".ppt", ".odp", ".key"], gettext_noop("This format is not read. Save it as .pptx.")
    ),
    **dict.fromkeys(
        [".heic", ".tif", ".tiff", ".webp"],
        gettext_noop("This format is not read. Save it as .jpg."),
    ),
    **dict.fromkeys(
        [".msg", ".mbox"], gettext_noop("This format is not read. Save each email as .eml.")
    ),
    **dict.fromkeys(
        [".doc", ".odt", ".pages", ".rtf"],
        gettext_noop("This format is not read. Save it as Word (.docx)."),
    ),
}
_UNKNOWN = gettext_noop(
    "This kind of file is not read. Save any text in it as Markdown, Word or PDF."
)


def read(file: File, pdfs: pdf.Reader) -> Iterator[Note | Skipped]:
    if file.problem:
        raise Unreadable(file.problem)
    if file.suffix == ".pdf" or file.is_picture:
        return pdfs.read(file)
    if file.suffix not in _READERS:
        raise Unreadable(_ADVICE.get(file.suffix, _UNKNOWN))
    return import_module(f"{__package__}.{_READERS[file.suffix]}").read(file)
