"""CSL-JSON, as Zotero, Pandoc and doi.org write it. The format names no files."""

from collections.abc import Iterator
from typing import Any

from vault.readers import references
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped
from vault.readers.text import list_in

_TELLING_KEYS = {"issued", "accessed", "container-title", "citation-key", "DOI", "ISBN", "URL"}
_TELLING_TYPES = ("article-journal", "book", "chapter", "paper-conference", "thesis", "webpage")


def is_item(item: Any) -> bool:
    has_type = isinstance(item, dict) and "type" in item
    return has_type and (item["type"] in _TELLING_TYPES or bool(item.keys() & _TELLING_KEYS))


def notes(items: list[Any], file: File) -> Iterator[Note | Skipped]:
    return (references.as_note(_reference(item), file) for item in items)


def _reference(item: Any) -> references.Reference:
    issued = item.get("issued") if isinstance(item, dict) else None
    dates = [_text(issued, name) for name in ("date-parts", "raw", "literal")]
    return references.Reference(
        title=_text(item, "title"),
        authors=tuple(filter(None, map(_name, list_in(item, "author")))),
        editors=tuple(filter(None, map(_name, list_in(item, "editor")))),
        date=" ".join([*dates, _text(item, "issued")]),
        venue=_text(item, "container-title"),
        volume=_text(item, "volume"),
        issue=_text(item, "issue"),
        pages=_text(item, "page"),
        publisher=_text(item, "publisher"),
        doi=_text(item, "DOI"),
        url=_text(item, "URL"),
        keywords=references.keywords([_text(item, "keyword")]),
        key=_text(item, "citation-key"),
        abstract=_text(item, "abstract"),
        notes=(_text(item, "note"), _text(item, "annote")),
    )


def _name(person: Any) -> str:
    if isinstance(person, str):
        return person
    family = f"{_text(person, 'non-dropping-particle')} {_text(person, 'family')}".strip()
    given = f"{_text(person, 'given')} {_text(person, 'dropping-particle')}".strip()
    parts = filter(None, [family, _text(person, "suffix"), given])
    return ", ".join(parts) or _text(person, "literal") or _text(person, "name")


def _text(mapping: Any, key: str) -> str:
    """Numbers stand for texts, and Crossref puts titles in lists."""
    value = mapping.get(key) if isinstance(mapping, dict) else None
    while isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() if isinstance(value, str | int) else ""
