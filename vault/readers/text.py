"""Bytes into text, and labelled values into lines that search can find."""

from collections.abc import Iterable

from bs4.dammit import UnicodeDammit

from vault.readers.outcomes import Unreadable

EMPTY = "It has no text. Add some, or leave it out."


def decode(data: bytes, *, is_html: bool = False) -> str:
    """By the byte-order mark, else UTF-8, else what a page declares or Windows would have used."""
    encodings = ["utf-8"] if is_html else ["utf-8", "windows-1252"]
    text = UnicodeDammit(data, user_encodings=encodings, is_html=is_html).unicode_markup or ""
    if "\0" in text.rstrip("\0"):
        raise Unreadable("It has NUL bytes, so it does not look like text. Save it as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def with_fields(body: str, fields: Iterable[tuple[str, str]]) -> str:
    """The fields go last, so that an excerpt from the start shows the note itself."""
    lines = "\n".join(f"{name}: {value}" if name else value for name, value in fields if value)
    return f"{body.rstrip()}\n\n{lines}".strip("\n")
