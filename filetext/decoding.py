"""Bytes into text."""

from filetext.pages import Unreadable

SAVE_AS_UTF8 = "Open it in an editor, save it as UTF-8, and import it again."
ASSUMED = "windows-1252"


def decode(data: bytes, *, is_html: bool = False) -> tuple[str, tuple[str, ...]]:
    """The text, and a remark that names its encoding if the file did not say."""
    from bs4.dammit import EncodingDetector, UnicodeDammit  # large, and an idle site needs none

    declared = is_html and EncodingDetector.find_declared_encoding(data, is_html=True)
    # A page that says ISO-8859-1 means Windows-1252, and `smart_quotes_to` reads it so.
    decoded = UnicodeDammit(
        data,
        user_encodings=["utf-8", declared or ASSUMED],
        smart_quotes_to="html" if is_html else None,
    )
    text, used = decoded.unicode_markup or "", decoded.original_encoding
    if "\0" in text.rstrip("\0"):
        raise Unreadable("It has NUL bytes, so it does not look like text. Save it as UTF-8 text.")
    stated = decoded.detector.sniffed_encoding or declared
    if text and used not in ("utf-8", decoded.find_codec(stated or ASSUMED)):
        raise Unreadable(f"It is not in UTF-8, and its encoding is unclear. {SAVE_AS_UTF8}")
    remark = f"It was read as Windows-1252. Do its letters look wrong? {SAVE_AS_UTF8}"
    is_assumed = used == ASSUMED and not stated
    return text.replace("\r\n", "\n").replace("\r", "\n"), (remark,) * is_assumed
