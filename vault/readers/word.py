"""Word documents."""

import io
import zipfile
from collections.abc import Iterator
from typing import NoReturn
from xml.parsers import expat

import mammoth

from vault.readers import archives, documents, limits, markup
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped, Unreadable

_MOST_XML_BYTES = 50 * limits.MB
_MOST_TAGS = 500_000
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_DAMAGED = "It is damaged or not a Word document. Open it and save it again as .docx."


def read(file: File) -> Iterator[Note | Skipped]:
    data = file.read()
    if data.startswith(_OLD_OFFICE):
        raise Unreadable("It has a password or is an old .doc. Save it as .docx, with no password.")
    parts = _xml_parts(data)
    try:
        html = mammoth.convert_to_html(
            _repacked(parts), convert_image=lambda image: [], include_embedded_style_map=False
        ).value
    except (Unreadable, RecursionError):
        raise
    except Exception:  # mammoth has no error of its own
        raise Unreadable(_DAMAGED) from None
    yield from documents.as_note(file, markup.convert(html).markdown)


def _xml_parts(data: bytes) -> dict[str, bytes]:
    if archives.has_too_many_entries(data):
        raise Unreadable(limits.TOO_COMPLEX)
    try:
        archive = archives.open_zip(data)
        members = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        is_small = sum(member.file_size for member in members) <= _MOST_XML_BYTES
        parts = {m.filename: archives.read_member(archive, m) for m in members if is_small}
    except Unreadable:
        raise Unreadable(_DAMAGED) from None
    if not is_small or sum(part.count(b"<") for part in parts.values()) > _MOST_TAGS:
        raise Unreadable(limits.TOO_COMPLEX)
    return parts


def _repacked(parts: dict[str, bytes]) -> io.BytesIO:
    """mammoth unzips without a bound and expands XML entities, so it gets a checked copy."""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as archive:
        for name, xml in parts.items():
            parser = expat.ParserCreate()
            parser.StartDoctypeDeclHandler = _refuse_doctype
            parser.Parse(xml)
            archive.writestr(name, xml)
    return copy


def _refuse_doctype(*declaration: object) -> NoReturn:
    raise Unreadable("It declares XML entities, which Word never does. Save it again from Word.")
