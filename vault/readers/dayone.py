"""Day One's JSON export."""

import datetime
import json
import re
from collections.abc import Iterator
from typing import Any
from zoneinfo import ZoneInfo

from vault.readers import limits
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped, Unreadable
from vault.readers.text import decode, with_fields

_MOST_CONTAINERS = 3_000_000
_ATTACHMENT = re.compile(r"!\[[^\[\]]*\]\(dayone-moment:[^()\s]*\)")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
_FIXED_ZONE = re.compile(r"(?:GMT|UTC)([+-]\d\d:?\d\d)")
_TITLE_LENGTH = 80
_EXPORT_AGAIN = "Export the journal from Day One again, as JSON."


def read(file: File) -> Iterator[Note | Skipped]:
    for number, entry in enumerate(_entries(file.read()), 1):
        try:
            yield _note(entry if isinstance(entry, dict) else {}, file)
        except Unreadable as error:
            yield Skipped(f"{file.name}: entry {number}", str(error))


def _entries(data: bytes) -> list[Any]:
    if data.count(b"{") + data.count(b"[") > _MOST_CONTAINERS:
        raise Unreadable(limits.TOO_COMPLEX)
    try:
        export = json.loads(decode(data), strict=False)
    except ValueError as error:
        line = getattr(error, "lineno", 1)
        raise Unreadable(f"Its JSON is damaged at line {line}. {_EXPORT_AGAIN}") from None
    entries = export.get("entries") if isinstance(export, dict) else None
    if not isinstance(entries, list):
        raise Unreadable("It is not a Day One export. Save other JSON as .txt to import it.")
    if len(entries) > limits.MAX_NOTES_IN_A_FILE:
        raise Unreadable(limits.TOO_MANY_NOTES)
    return entries


def _note(entry: dict[str, Any], file: File) -> Note:
    text = _string(entry, "text")
    if len(text) > limits.MAX_RECORD_BYTES:
        raise Unreadable(limits.TOO_MUCH_TEXT)
    text = _ESCAPED.sub(r"\1", _ATTACHMENT.sub("", text)).strip()
    if not text:
        raise Unreadable("It has no text, and photos and recordings are not read. Add a caption.")
    tags = entry.get("tags")
    place = [
        _string(entry.get("location"), key) for key in ("placeName", "localityName", "country")
    ]
    fields = [
        ("tags", ", ".join(map(str, tags)) if isinstance(tags, list) else _string(entry, "tags")),
        ("place", ", ".join(dict.fromkeys(filter(None, place)))),
    ]
    key = _string(entry, "uuid") or f"{file.identity}:{_string(entry, 'creationDate')}"
    return Note(f"dayone:{key}", _title(text), with_fields(text, fields), _date(entry), True)


def _string(mapping: Any, key: str) -> str:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value.strip() if isinstance(value, str) else ""


def _title(text: str) -> str:
    line = text.partition("\n")[0].lstrip("#> ").strip()
    if len(line) <= _TITLE_LENGTH:
        return line
    return line[:_TITLE_LENGTH].rsplit(" ", 1)[0] + "…"


def _date(entry: dict[str, Any]) -> datetime.date:
    """The day where the entry was written. The export gives the moment in UTC."""
    zone = _zone(_string(entry, "timeZone") or _string(entry.get("location"), "timeZoneName"))
    try:
        moment = datetime.datetime.fromisoformat(_string(entry, "creationDate"))
        return (moment.astimezone(zone) if zone and moment.tzinfo else moment).date()
    except (ValueError, OverflowError):
        raise Unreadable(f"Its creationDate is missing or not ISO 8601. {_EXPORT_AGAIN}") from None


def _zone(name: str) -> datetime.tzinfo | None:
    try:
        if fixed := _FIXED_ZONE.fullmatch(name):
            return datetime.datetime.strptime(fixed[1], "%z").tzinfo
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError, TypeError, RecursionError):
        raise Unreadable(
            "Its time zone is unknown, so its day is too. Set the entry's time zone in Day One."
        ) from None
