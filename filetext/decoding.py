"""Bytes into text."""

from codecs import BOM_UTF32_BE, BOM_UTF32_LE

from filetext.pages import Unreadable
from language.translation import gettext_noop

# Imports store this remark in English, so that they can tell it from the others.
READ_AS = gettext_noop(
    "It was read as %(encoding)s. Do its letters look wrong? Open it in an editor, save it as "
    "UTF-8, and import it again."
)
_WESTERN = "https://example.fr/"  # so that a short text which leaves doubt is read as Windows-1252


def as_text(data: bytes, charset: str = "", *, is_html: bool = False) -> tuple[str, str, bool]:
    """As a browser reads it: the text, its encoding, and whether that is only a guess."""
    from w3lib.encoding import html_body_declared_encoding, html_to_unicode, resolve_encoding

    if data.startswith((BOM_UTF32_LE, BOM_UTF32_BE)):  # which browsers do not know
        return data.decode("utf-32", "replace"), "utf-32", False
    if _is_valid(data, "utf-8") and not (charset and data.isascii()):
        charset = "utf-8"  # whatever is declared, since nothing else is valid as UTF-8 by chance
    used, text = html_to_unicode(f"charset={charset}", data, url=_WESTERN)
    declared = resolve_encoding(charset) or (is_html and html_body_declared_encoding(data))
    return text, used, not declared and not used.startswith("utf")


def decode(data: bytes, charset: str = "", *, is_html: bool = False) -> tuple[str, tuple[str, ...]]:
    """A person's file, which must read whole, and a remark if its encoding was guessed."""
    text, used, is_guessed = as_text(data, charset, is_html=is_html)
    if "\0" in text.rstrip("\0"):
        raise Unreadable(
            gettext_noop("It has NUL bytes, so it does not look like text. Save it as UTF-8 text.")
        )
    if "\ufffd" in text and not _is_valid(data, used):
        raise Unreadable(
            gettext_noop(
                "It is not in UTF-8, and its encoding is unclear. Open it in an editor, save it as "
                "UTF-8, and import it again."
            )
        )
    name = used.replace("cp125", "Windows-125")
    remark = READ_AS % {"encoding": name}
    return text.replace("\r\n", "\n").replace("\r", "\n"), (remark,) * is_guessed


def guessed_encoding(remark: str) -> str:
    """The one that a remark of `decode` names. Empty for any other remark."""
    opening = READ_AS.partition("%")[0]
    return remark.removeprefix(opening).partition(". ")[0] if remark.startswith(opening) else ""


def _is_valid(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeError:
        return False
    return True
