"""Roam Research's JSON export: a list of pages, each a tree of blocks."""

import re
from collections.abc import Iterator
from typing import Any

from filetext.limits import TOO_COMPLEX
from filetext.pages import Unreadable
from language import dates
from vault.readers import limits
from vault.readers.dates import day_at, find_date
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped
from vault.readers.text import list_in, string_in

_PAGE_KEYS = {"children", "uid", "edit-time", "create-time"}
_DEEPEST = 100
_BOX = re.compile(r"\{\{(?:\[\[)?(TODO|DONE)(?:\]\])?\}\}")
_REFERENCE = re.compile(r"\(\(([\w-]{1,40})\)\)")


def is_page(page: Any) -> bool:
    has_title = isinstance(page, dict) and isinstance(page.get("title"), str)
    return has_title and (len(page) == 1 or bool(page.keys() & _PAGE_KEYS))


def notes(pages: list[dict[str, Any]], file: File) -> Iterator[Note | Skipped]:
    """A page without blocks is only the target of links, and makes no note."""
    quoted = {string_in(b, "uid"): string_in(b, "string") for p in pages for _, b in _blocks(p)}
    room = limits.MAX_UNPACKED_BYTES

    def quote(reference: re.Match[str]) -> str:
        nonlocal room
        text = quoted.get(reference[1]) or reference[0]
        if (room := room - len(text)) < 0:
            raise Unreadable(TOO_COMPLEX)
        return text

    for page in pages:
        lines = []
        for depth, block in _blocks(page):
            text = _REFERENCE.sub(quote, string_in(block, "string"))
            text = _BOX.sub(lambda box: "[x]" if box[1] == "DONE" else "[ ]", text)
            if text:
                lines.append(f"{'  ' * depth}- " + text.replace("\n", "\n" + "  " * (depth + 1)))
        title = page["title"]
        is_a_date = (found := dates.parse(title)) and found.text == title
        named = find_date(title) if is_a_date else None
        day = named or day_at(page.get("create-time"), per_second=1000)
        if lines:
            uid, body = string_in(page, "uid"), "\n".join(lines)
            yield Note(
                f"roam:{uid or title}", title, body, day, named is not None, has_id=bool(uid)
            )


def _blocks(parent: Any, depth: int = 0) -> Iterator[tuple[int, Any]]:
    if depth > _DEEPEST:
        raise Unreadable(TOO_COMPLEX)
    for block in list_in(parent, "children"):
        yield depth, block
        yield from _blocks(block, depth + 1)
