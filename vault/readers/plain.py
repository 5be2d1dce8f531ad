"""Markdown and text files."""

import datetime
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from vault.readers import front_matter, limits
from vault.readers.dates import find_date
from vault.readers.files import File
from vault.readers.outcomes import Note, Unreadable
from vault.readers.text import EMPTY, decode, with_fields

_OPENING_HEADING = re.compile(r"\s*# +(.+)")
_DATED_FOLDERS = re.compile(r"(?:^|/)(\d{4}[-/]\d\d[-/]\d\d)$")
_SAYS_NOTHING = re.compile(r"(?:index|readme|note|untitled|unbenannt)?[\W\d_]*", re.IGNORECASE)


def read(file: File) -> Iterator[Note]:
    if file.size > limits.MAX_RECORD_BYTES:
        raise Unreadable(limits.TOO_MUCH_TEXT)
    fields, body = front_matter.split(decode(file.read()))
    values = {_key(name): value for name, value in fields}
    title = values.get("title") or values.get("titel", "")
    written = values.get("date") or values.get("datum", "")
    stated, named = find_date(written), _date_in_name(file.path)
    kinds = {values.get("type", "").lower(), values.get("kind", "").lower()}
    # Any value but a plain no counts, since a misread must not make a note shareable.
    never_share = values.get("never_share", "no").lower() not in ("no", "false", "nein", "0")
    # A date that could not be read stays in the text, where the person can still see it.
    used = {"title": title, "titel": title, "never_share": values.get("never_share", "")}
    used |= {"date": written, "datum": written} if stated else {}
    used |= {"type": values["type"]} if values.get("type") in ("note", "journal") else {}
    body = with_fields(body, [field for field in fields if used.get(_key(field[0])) != field[1]])
    if not title and not body.strip():
        raise Unreadable(EMPTY)
    named = None if "note" in kinds else named
    date = stated or named or find_date(values.get("created", ""))
    is_journal = date is not None and (named is not None or "journal" in kinds)
    title = title or _title(file.path.stem, body)
    yield Note(file.identity, title, body, date, is_journal, never_share)


def _key(name: str) -> str:
    return re.sub(r"never[ _-]?share", "never_share", name.lower())


def _date_in_name(path: PurePosixPath) -> datetime.date | None:
    in_folders = _DATED_FOLDERS.search(f"{path.parent}/{path.stem}")
    return find_date(in_folders[1].replace("/", "-") if in_folders else path.stem)


def _title(stem: str, body: str) -> str:
    """The file's name, unless an opening heading says the same better or the name says nothing."""
    heading = _OPENING_HEADING.match(body)
    if heading and (_SAYS_NOTHING.fullmatch(stem) or _letters(stem) in _letters(heading[1])):
        return heading[1]
    return stem


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text[:1000].casefold()))
