"""Lists the files in a zip, trusting nothing that the zip says about itself."""

import stat
import zipfile
import zlib
from functools import partial
from pathlib import PurePosixPath

from vault.readers import limits
from vault.readers.files import LINK, Content, File, as_stream, clean_path, is_clutter, unwrap
from vault.readers.outcomes import ImportRefused, Unreadable

_DAMAGED = "The zip is damaged or incomplete. Create it again."
_UNPACK = "Unpack the zip and import the files themselves."
_DIRECTORY_ENTRY = b"PK\x01\x02"
_MOST_ENTRIES = 5 * limits.MAX_FILES  # folders and clutter included
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError)


def list_zip(data: Content) -> list[File]:
    if has_too_many_entries(data):
        raise ImportRefused(limits.TOO_MANY_FILES)
    archive = open_zip(data)
    files, clutter = [], []
    for member in archive.infolist():
        path = clean_path(_name(member) or member.filename)
        if is_clutter(path):
            clutter.append(path)
        elif not member.filename.endswith(("/", "\\")):
            files.append(_file(archive, member, path))
    return unwrap(sorted(files, key=lambda file: file.name), clutter)


def has_too_many_entries(data: Content) -> bool:
    """Asked first, because ZipFile builds an object for each entry before it can be asked."""
    chunks = iter(partial(as_stream(data).read, limits.MB), b"")
    return sum(chunk.count(_DIRECTORY_ENTRY) for chunk in chunks) > _MOST_ENTRIES


def open_zip(data: Content) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(as_stream(data))
    except _ZIP_ERRORS:
        raise Unreadable(_DAMAGED) from None


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Never unpacks more than the declared size. A member that is larger fails its checksum."""
    if member.flag_bits & _ENCRYPTED:
        raise Unreadable(f"The zip has a password. {_UNPACK}")
    # zipfile puts no bound on what the other methods unpack in one step.
    if member.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise Unreadable(f"The zip uses an unusual compression. {_UNPACK}")
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)
    except _ZIP_ERRORS:
        raise Unreadable(_DAMAGED) from None


def _file(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: PurePosixPath) -> File:
    if stat.S_ISLNK(member.external_attr >> 16):
        return File.unreadable(path, LINK)
    if _name(member) is None:
        cause = f"Its name is in an older encoding, and the zip does not say which. {_UNPACK}"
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
