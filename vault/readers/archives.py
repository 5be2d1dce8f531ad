"""Lists the files in a zip."""

import io
import stat
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from filetext.pages import Unreadable
from filetext.zips import (
    Content,
    has_too_many_entries,
    member_in_chunks,
    open_zip,
    read_member,
)
from language.translation import gettext as _
from vault.readers import limits
from vault.readers.files import LINK, File, clean_path, is_clutter, unwrap
from vault.readers.outcomes import ImportRefused

SUFFIXES = (".zip", ".bear2bk", ".textpack")
MOST_INNER_ZIPS = 200

# Keeps an inner zip's bytes where they can be read in any order.
Spool = Callable[[Iterable[bytes]], IO[bytes]]

_UTF8_NAME = 0x800


def in_memory(chunks: Iterable[bytes]) -> IO[bytes]:
    return io.BytesIO(b"".join(chunks))


def list_zip(data: Content, spool: Spool | None = None) -> list[File]:
    """With `spool`, the zips inside are opened too, but none inside those."""
    if has_too_many_entries(data):
        raise ImportRefused(_(limits.TOO_MANY_FILES))
    archive = open_zip(data)
    limits.check_totals(files=0, size=sum(each.file_size for each in _inner_zips(archive)))
    inner = _inner_zips(archive)[:MOST_INNER_ZIPS] if spool else []
    files, clutter = [], []
    for member in archive.infolist():
        path = clean_path(_name(member) or member.filename)
        if is_clutter(path):
            clutter.append(path)
        elif spool and member in inner:
            files += _inside(path, partial(spool, member_in_chunks(archive, member)))
            limits.check_totals(files=len(files), size=0)
        elif not member.filename.endswith(("/", "\\")):
            files.append(_file(archive, member, path))
    return unwrap(sorted(files, key=lambda file: file.name), clutter)


def _inner_zips(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [each for each in archive.infolist() if each.filename.lower().endswith(SUFFIXES)]


def _inside(path: PurePosixPath, content: Callable[[], Content]) -> list[File]:
    """As if it had been unpacked where it lies. Notion splits one export into such parts."""
    try:
        files = list_zip(content())
    except Unreadable as error:
        return [File.unreadable(path, str(error))]
    folder = path.parent if "-part-" in path.name.lower() else path.with_suffix("")
    return [replace(f, name=f"{path}/{f.name}", path=folder / f.path, source=()) for f in files]


def _file(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: PurePosixPath) -> File:
    if stat.S_ISLNK(member.external_attr >> 16):
        return File.unreadable(path, LINK)
    if _name(member) is None:
        cause = _(
            "Its name is in an older encoding, and the zip does not say which. Unpack the zip and "
            "import the files themselves."
        )
        return File.unreadable(path, cause)
    return File.at(path, member.file_size, partial(read_member, archive, member))


def _name(member: zipfile.ZipInfo) -> str | None:
    """None unless the zip has it in UTF-8, which macOS writes without the flag that says so."""
    is_from_unicode_field = member.filename != member.orig_filename
    if member.flag_bits & _UTF8_NAME or is_from_unicode_field:
        return member.filename
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return None
