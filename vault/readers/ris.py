"""RIS, as Zotero, EndNote and publishers write it."""

import re
from collections.abc import Iterator
from itertools import product
from string import ascii_uppercase, digits
from urllib.parse import unquote

import rispy

from vault.readers.files import File
from vault.readers.references import Reference, keywords

_TAGS = {a + b: a + b for a, b in product(ascii_uppercase, ascii_uppercase + digits)}
_LOOSE_TAG = re.compile(r"^[^\S\n]*([A-Z][A-Z0-9])[^\S\n]*-(?:[^\S\n]|$)", re.MULTILINE)
_RETYPED_TAG = re.compile(r"^([A-Z][A-Z0-9])[^\S\n]{2}[-–](?:[^\S\n]|$)", re.MULTILINE)
_START, _END = "\nTY  -", "\nER  - \n"


def entries(text: str, file: File) -> Iterator[Reference]:
    text = _RETYPED_TAG.sub(r"\1  - ", f"\n{text}")
    if _START not in text:
        text = _LOOSE_TAG.sub(r"\1  - ", text)
    # rispy would drop an entry whose end is missing, and keep one value of most tags.
    records = rispy.loads(
        text.replace(_START, _END + _START) + _END,
        mapping=_TAGS,
        list_tags=_TAGS,
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    )
    return map(_reference, records)


def _reference(record: dict[str, list[str]]) -> Reference:
    def every(*tags: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(line for tag in tags for line in record.get(tag, ()) if line))

    def first(*tags: str) -> str:
        return next(filter(None, ("\n".join(record.get(tag, ())).strip() for tag in tags)), "")

    paths = (each for each in every("L1", "L4") if not each.startswith(("http:", "https:")))
    return Reference(
        title=first("TI", "T1", "CT", "BT"),
        authors=tuple(re.sub(r", ?", ", ", name).strip(", ") for name in every("AU", "A1")),
        editors=every("ED", "A2"),
        date=first("PY", "Y1", "DA"),
        venue=first("T2", "JF", "JO", "JA", "J2", "BT"),
        volume=first("VL"),
        issue=first("IS"),
        pages="-".join(every("SP", "EP")),
        publisher=first("PB"),
        doi=first("DO"),
        url=next(iter(every("UR")), ""),
        keywords=keywords(every("KW")),
        key=first("ID"),
        abstract=first("AB", "N2"),
        notes=(first("N1"), first("RN")),
        files=tuple(unquote(p) if "://" in p else p for p in paths if p.lower().endswith(".pdf")),
    )
