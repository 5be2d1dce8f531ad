"""Google Keep's notes, as Google Takeout gives them: one JSON file for each."""

import re
from collections.abc import Iterator
from typing import Any

from filetext.pages import Unreadable
from vault.readers.companions import IN_THE_TRASH
from vault.readers.dates import day_at
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped
from vault.readers.text import EMPTY, list_in, string_in, with_fields
from vault.readers.titles import first_line

TELLING_KEYS = {"textContent", "listContent", "userEditedTimestampUsec"}


def notes(note: dict[str, Any], file: File) -> Iterator[Note | Skipped]:
    if note.get("isTrashed") is True:
        raise Unreadable(IN_THE_TRASH)
    items = (
        f"- [{'x' if item.get('isChecked') is True else ' '}] {text}"
        for item in list_in(note, "listContent")
        if (text := string_in(item, "text"))
    )
    title, text = string_in(note, "title"), "\n".join([string_in(note, "textContent"), *items])
    if not (title or text.strip()):
        raise Unreadable(EMPTY)
    listed = {
        "tags": ("labels", "name"),
        "links": ("annotations", "url"),
        "attachments, not imported": ("attachments", "filePath"),
    }
    fields = [
        (label, ", ".join(filter(None, (string_in(each, key) for each in list_in(note, name)))))
        for label, (name, key) in listed.items()
    ]
    moment = note.get("createdTimestampUsec") or note.get("userEditedTimestampUsec")
    day = day_at(moment, per_second=10**6)
    yield Note(
        file.identity,
        title or first_line(re.sub(r"^- \[.\] ", "", text.strip())),
        with_fields(text, fields),
        day,
    )
