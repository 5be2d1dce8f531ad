"""Tells the apps that export JSON apart, by the shape of their files."""

import json
from collections.abc import Iterator
from typing import Any

from filetext.decoding import decode
from filetext.limits import TOO_COMPLEX
from filetext.pages import Unreadable
from language.translation import gettext_noop
from vault.readers import csl, dayone, keep, limits, roam
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped

_MOST_CONTAINERS = 3_000_000


def read(file: File) -> Iterator[Note | Skipped]:
    export = _load(file.read())
    if isinstance(export, dict) and isinstance(export.get("entries"), list):
        return dayone.notes(_counted(export["entries"]), file)
    if isinstance(export, dict) and export.keys() & keep.TELLING_KEYS:
        return keep.notes(export, file)
    items = export if isinstance(export, list) else [export]
    if any(map(csl.is_item, items)):
        return csl.notes(_counted(items), file)
    if isinstance(export, list) and export and all(map(roam.is_page, export)):
        return roam.notes(_counted(export), file)
    raise Unreadable(
        gettext_noop(
            "It is not a Day One, Google Keep or Roam export, nor CSL-JSON. "
            "Save other JSON as .txt to import it."
        )
    )


def _load(data: bytes) -> Any:
    if data.count(b"{") + data.count(b"[") > _MOST_CONTAINERS:
        raise Unreadable(TOO_COMPLEX)
    try:
        return json.loads(decode(data)[0], strict=False)
    except ValueError as error:
        line = getattr(error, "lineno", 1)
        raise Unreadable(
            gettext_noop("Its JSON is damaged at line %(line)s. Export it again."), line=line
        ) from None


def _counted(notes: list[Any]) -> list[Any]:
    if len(notes) > limits.MAX_NOTES_IN_A_FILE:
        raise Unreadable(limits.TOO_MANY_NOTES)
    return notes
