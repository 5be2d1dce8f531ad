"""An entry of a reference manager, whatever format it came in, and the note that it becomes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from filetext.names import find_doi
from filetext.snippets import without_markup
from language.translation import gettext as _
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped
from vault.readers.text import with_fields

_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")


@dataclass(frozen=True)
class Reference:
    title: str = ""
    authors: tuple[str, ...] = ()
    editors: tuple[str, ...] = ()
    date: str = ""
    venue: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    publisher: str = ""
    doi: str = ""
    url: str = ""
    keywords: tuple[str, ...] = ()
    key: str = ""
    abstract: str = ""
    notes: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # as the entry names them, and so never paths to open


def as_note(entry: Reference, file: File) -> Note | Skipped:
    """It is known by its title, first author and year, since exports renumber their keys."""
    title, people = _plain(entry.title), entry.authors or entry.editors
    year = found[0] if (found := _YEAR.search(entry.date)) else ""
    fields = {
        "authors": "; ".join(entry.authors),
        "editors": "; ".join(entry.editors),
        "year": year,
        "published in": _plain(entry.venue),
        "volume": entry.volume,
        "issue": entry.issue,
        "pages": re.sub(r" ?[-–]+ ?", "–", entry.pages),
        "publisher": entry.publisher,
        "doi": find_doi([entry.doi]) or entry.doi,
        "url": entry.url,
        "tags": ", ".join(entry.keywords),
        "citation key": entry.key,
    }
    details = with_fields("", ((name, " ".join(value.split())) for name, value in fields.items()))
    body = "\n\n".join(filter(None, [details, *map(_plain, [entry.abstract, *entry.notes])]))
    if not (title or people or entry.doi or entry.url or entry.abstract):
        name = f"{file.name}: {entry.key}".removesuffix(": ")
        return Skipped(name, _("An entry has no title, author, abstract or address."))
    title = title or " ".join([*people[:1], year]).strip() or entry.key or entry.doi or entry.url
    has_id = bool(entry.title and people and year)
    work = "".join(filter(str.isalnum, f"{title}{people[:1]}{year}".casefold()))
    return Note(f"{'reference' if has_id else file.identity}:{work}", title, body, has_id=has_id)


def keywords(values: Iterable[str]) -> tuple[str, ...]:
    words = (word.strip() for value in values for word in re.split(r"[,;]", value))
    return tuple(filter(None, words))


def _plain(text: str) -> str:
    """Reference managers keep italics, and whole notes, as HTML."""
    paragraphs = (
        " ".join(each.split()) for each in re.split(r"\n[^\S\n]*\n", without_markup(text))
    )
    return "\n\n".join(filter(None, paragraphs))
