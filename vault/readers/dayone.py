"""Day One's JSON export."""

import datetime
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from zoneinfo import ZoneInfo

from filetext.limits import TOO_MUCH_TEXT
from filetext.pages import Unreadable
from language.markdown import ESCAPE, LINK
from language.translation import gettext as _
from language.translation import gettext_noop
from vault.readers import limits
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped
from vault.readers.text import string_in, with_fields
from vault.readers.titles import first_line


def notes(entries: list[Any], file: File) -> Iterator[Note | Skipped]:
    for number, entry in enumerate(entries, 1):
        try:
            yield _note(entry if isinstance(entry, dict) else {}, file)
        except Unreadable as error:
            name = _("entry %(number)s") % {"number": number}
            yield Skipped(f"{file.name}: {name}", str(error))


def _note(entry: dict[str, Any], file: File) -> Note:
    text = string_in(entry, "text")
    if len(text) > limits.MAX_RECORD_BYTES:
        raise Unreadable(TOO_MUCH_TEXT)
    text = LINK.sub(lambda link: "" if "](dayone-moment:" in link[0] else link[0], text)
    text = ESCAPE.sub(r"\1", text).strip()
    if not text:
        raise Unreadable(
            gettext_noop("It has no text, and photos and recordings are not read. Add a caption.")
        )
    tags = entry.get("tags")
    place = [
        string_in(entry.get("location"), key) for key in ("placeName", "localityName", "country")
    ]
    fields = [
        ("tags", ", ".join(map(str, tags)) if isinstance(tags, list) else string_in(entry, "tags")),
        ("place", ", ".join(dict.fromkeys(filter(None, place)))),
    ]
    uuid, body = string_in(entry, "uuid"), with_fields(text, fields)
    key = uuid or f"{file.identity}:{string_in(entry, 'creationDate')}"
    return Note(f"dayone:{key}", first_line(text), body, _date(entry), True, has_id=bool(uuid))


def _date(entry: dict[str, Any]) -> datetime.date:
    """The day where the entry was written. The export gives the moment in UTC."""
    zone = _zone(string_in(entry, "timeZone") or string_in(entry.get("location"), "timeZoneName"))
    try:
        moment = datetime.datetime.fromisoformat(string_in(entry, "creationDate"))
        return (moment.astimezone(zone) if zone and moment.tzinfo else moment).date()
    except (ValueError, OverflowError):
        raise Unreadable(
            gettext_noop(
                "Its creationDate is missing or not ISO 8601. Export the journal from Day One "
                "again, as JSON."
            )
        ) from None


def _zone(name: str) -> datetime.tzinfo | None:
    with suppress(ValueError):
        return datetime.datetime.strptime(name, "%Z%z").tzinfo  # such as GMT+0200
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError, TypeError, RecursionError):
        raise Unreadable(
            gettext_noop(
                "Its time zone is unknown, so its day is too. Set the entry's time zone in Day One."
            )
        ) from None
