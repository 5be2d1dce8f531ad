"""Markdown and text files."""

import re
import unicodedata
from collections.abc import Iterator

from filetext.decoding import decode
from filetext.limits import TOO_MUCH_TEXT
from filetext.pages import Unreadable
from language.translation import gettext as _
from vault.readers import exported, front_matter, limits
from vault.readers.dates import UNDATED, find_date, is_ambiguous
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped
from vault.readers.text import EMPTY, with_fields
from vault.readers.titles import name_of

_DATED_FOLDERS = re.compile(r"(?:^|/)(\d{4}[-/]\d\d[-/]\d\d)$")
_SAYS_NOTHING = {"index", "readme", "note", "text", "untitled", "unbenannt"}


def read(file: File) -> Iterator[Note | Skipped]:
    if file.size > limits.MAX_RECORD_BYTES:
        raise Unreadable(TOO_MUCH_TEXT)
    text, remarks = decode(file.read())
    fields, body = front_matter.split(text)
    values = {_key(name): value for name, value in fields}
    title = values.get("title") or values.get("titel", "")
    written, created = values.get("date") or values.get("datum", ""), values.get("created", "")
    kinds = {_letters(values.get(name, "")) for name in ("type", "kind")}
    name = "" if "note" in kinds else _dated_name(file)
    home = exported.home_in(values, file.path.stem)
    stated, named = find_date(written), find_date(name)
    if home:  # its name is only a label
        stated, named = stated or exported.date_in(written), None
    # A date that could not be read stays in the text, where the person can still see it.
    used = {"title": title, "titel": title, "never_share": values.get("never_share", "")}
    used |= {"date": written, "datum": written} if stated else {}
    used |= {name: values.get(name, "") for name in exported.NAMES}
    if _letters(values.get("type", "")) in ("note", "journal", *(["profile"] if home else [])):
        used["type"] = values["type"]
    body = with_fields(body, [field for field in fields if used.get(_key(field[0])) != field[1]])
    if not title and not body.strip():
        raise Unreadable(EMPTY)
    date = stated or named or find_date(created)
    is_journal = date is not None and (named is not None or "journal" in kinds)
    title = title or _title(name_of(file), body)
    never_share = front_matter.says_never_share(text)
    yield Note(file.identity, title, body, date, is_journal, never_share, home)
    if date is None and (written or is_ambiguous(name) or is_ambiguous(created)):
        yield Skipped(file.name, _(UNDATED))
    yield from (Skipped(file.name, remark) for remark in remarks)


def _key(name: str) -> str:
    return re.sub(r"never[ _-]?share", "never_share", name.lower())


def _dated_name(file: File) -> str:
    in_folders = _DATED_FOLDERS.search(f"{file.path.parent}/{file.path.stem}")
    return in_folders[1].replace("/", "-") if in_folders else name_of(file)


def _title(stem: str, body: str) -> str:
    """The file's name, unless an opening heading says the same better or the name says nothing."""
    mark, __, heading = body.lstrip().partition("\n")[0].partition(" ")
    name = _letters(stem)
    if mark == "#" and heading.strip() and (name in _SAYS_NOTHING or name in _letters(heading)):
        return heading
    return stem


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKC", text[:1000]).casefold()))
