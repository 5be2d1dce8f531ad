"""Bytes into text, and labelled values into lines that search can find."""

from collections.abc import Iterable

from bs4.dammit import UnicodeDammit

from vault.readers.outcomes import Unreadable

EMPTY = "It has no text. Add some, or leave it out."


def decode(data: bytes, *, is_html: bool = False) -> str:
    """By the byte-order mark, as UTF-8, or as a page declares.

    The library goes on to guess, but the old encodings cannot be told apart in a short note: "ø"
    in a Danish one is "ř" in a Czech one. So a guess is refused.
    """
    # A page that says ISO-8859-1 means Windows-1252, and `smart_quotes_to` reads it so.
    decoded = UnicodeDammit(data, user_encodings=["utf-8"], is_html=is_html, smart_quotes_to="html")
    text = decoded.unicode_markup or ""
    if "\0" in text.rstrip("\0"):
        raise Unreadable("It has NUL bytes, so it does not look like text. Save it as UTF-8 text.")
    stated = ("utf-8", decoded.detector.sniffed_encoding, decoded.declared_html_encoding)
    is_guess = decoded.original_encoding not in [decoded.find_codec(s) for s in stated if s]
    if text and (is_guess or decoded.contains_replacement_characters):
        raise Unreadable(
            "It is not in UTF-8, and does not say which older encoding it is in. "
            "Open it in an editor and save it as UTF-8."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def with_fields(body: str, fields: Iterable[tuple[str, str]]) -> str:
    """The fields go last, so that an excerpt from the start shows the note itself."""
    lines = "\n".join(f"{name}: {value}" if name else value for name, value in fields if value)
    return f"{body.rstrip()}\n\n{lines}".strip("\n")
