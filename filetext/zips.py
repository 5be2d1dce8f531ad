"""Opening a zip, trusting nothing that it says about itself."""

import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import IO, NoReturn
from xml.parsers import expat

from filetext import limits
from filetext.pages import Unreadable
from language.translation import gettext_noop

Content = bytes | IO[bytes]

MOST_ENTRIES = 100_000  # folders and clutter included
MOST_XML_BYTES = 50 * limits.MB

# How the names of an office file's parts start, for what is not read.
_UNREAD_PARTS = {
    "chart": ("word/charts/chart", "xl/charts/chart"),
    "diagram": ("word/diagrams/data",),
    "embedded file": ("word/embeddings/oleObject",),
    "picture": ("word/media/", "xl/media/"),
    "comment list": ("ppt/comments/",),
}
_DAMAGED = gettext_noop("The zip is damaged or incomplete. Create it again.")
_DIRECTORY_ENTRY = b"PK\x01\x02"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = 0x1
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError)


def as_stream(content: Content) -> IO[bytes]:
    """At its start."""
    stream = io.BytesIO(content) if isinstance(content, bytes) else content
    stream.seek(0)
    return stream


def has_too_many_entries(data: Content) -> bool:
    """Asked first, because ZipFile builds an object for each entry before it can be asked."""
    chunks = iter(partial(as_stream(data).read, limits.MB), b"")
    return sum(chunk.count(_DIRECTORY_ENTRY) for chunk in chunks) > MOST_ENTRIES


def open_zip(data: Content) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(as_stream(data))
    except _ZIP_ERRORS:
        raise Unreadable(_DAMAGED) from None


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    return b"".join(member_in_chunks(archive, member, member.file_size + 1))


def member_in_chunks(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, size: int = limits.MB
) -> Iterator[bytes]:
    """Never unpacks more than the declared size. A member that is larger fails its checksum."""
    if member.flag_bits & _ENCRYPTED:
        raise Unreadable(
            gettext_noop("The zip has a password. Unpack the zip and import the files themselves.")
        )
    # zipfile puts no bound on what the other methods unpack in one step.
    if member.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise Unreadable(
            gettext_noop(
                "The zip uses an unusual compression. Unpack the zip and import the files "
                "themselves."
            )
        )
    try:
        with archive.open(member) as stream:
            yield from iter(partial(stream.read, size), b"")
    except _ZIP_ERRORS:
        raise Unreadable(_DAMAGED) from None


@contextmanager
def office_file(
    data: bytes, *, damaged: str, suffix: str, most_tags: int
) -> Iterator[dict[str, bytes]]:
    """Its parts by name, of which all but the XML are empty. Any failure inside is explained."""
    if data.startswith(_OLD_OFFICE):
        raise Unreadable(
            gettext_noop(
                "It has a password or is in an old format. Save it as %(suffix)s, with no password."
            ),
            suffix=suffix,
        )
    parts = text_parts(data, (".xml", ".rels"), damaged)
    if sum(part.count(b"<") for part in parts.values()) > most_tags:
        raise Unreadable(limits.TOO_COMPLEX)
    try:
        for xml in filter(None, parts.values()):
            parser = expat.ParserCreate()
            parser.StartDoctypeDeclHandler = _refuse_doctype
            parser.Parse(xml)
        yield parts
    except (Unreadable, RecursionError):
        raise
    except Exception:  # these libraries have no error of their own
        raise Unreadable(damaged) from None


def unread_in(parts: Mapping[str, bytes]) -> Counter[str]:
    files = [name for name in parts if not name.endswith("/")]
    return Counter(
        {thing: sum(name.startswith(at) for name in files) for thing, at in _UNREAD_PARTS.items()}
    )


def text_parts(data: bytes, endings: tuple[str, ...], damaged: str) -> dict[str, bytes]:
    """Every member by its name. Those with other endings are not unpacked, and are empty."""
    if has_too_many_entries(data):
        raise Unreadable(limits.TOO_COMPLEX)
    try:
        archive = open_zip(data)
        wanted = [each for each in archive.infolist() if each.filename.lower().endswith(endings)]
        if sum(member.file_size for member in wanted) <= MOST_XML_BYTES:
            texts = {member.filename: read_member(archive, member) for member in wanted}
            return dict.fromkeys(archive.namelist(), b"") | texts
    except Unreadable:
        raise Unreadable(damaged) from None
    raise Unreadable(limits.TOO_COMPLEX)


def packed(parts: Mapping[str, bytes]) -> io.BytesIO:
    """The libraries unzip without a bound and expand XML entities, so they get a checked copy."""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return copy


def _refuse_doctype(*declaration: object) -> NoReturn:
    raise Unreadable(
        gettext_noop("It declares XML entities, which office programs never do. Save it again.")
    )
