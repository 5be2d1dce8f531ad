"""Small files of each format, and short ways to read them."""

import io
import json
import zipfile

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from vault.readers import Note, Skipped, open_uploads

WORD_XML = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def outcomes(batch):
    return [outcome for per_file in batch for outcome in per_file]


def read(name, content):
    return outcomes(open_uploads([(name, as_bytes(content))]))


def note(name, content):
    (only,) = read(name, content)
    assert isinstance(only, Note), only
    return only


def cause(name, content):
    (only,) = read(name, content)
    assert isinstance(only, Skipped), only
    return only.cause


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def with_first_entry(packed, *, flags=None, size=None):
    """The zip, with other claims about its first file."""
    data = bytearray(packed)
    entry = data.index(b"PK\x01\x02")
    if flags is not None:
        data[6:8] = data[entry + 8 : entry + 10] = flags.to_bytes(2, "little")
    if size is not None:
        data[entry + 24 : entry + 28] = size.to_bytes(4, "little")
    return bytes(data)


def docx(body, prolog=""):
    xml = f'{prolog}<w:document xmlns:w="{WORD_XML}"><w:body>{body}</w:body></w:document>'
    return zip_of({"word/document.xml": xml})


def paragraph(text, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'


def pdf(*pages, password=None):
    """A page is its text, or None for a scan."""
    writer = PdfWriter()
    for text in pages:
        page = writer.add_blank_page(200, 200)
        if text is None:
            picture = DecodedStreamObject()
            picture.set_data(b"200 0 0 200 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI")
            page.replace_contents(picture)
            continue
        font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
        font = DictionaryObject({NameObject(key): NameObject(name) for key, name in font.items()})
        page["/Resources"][NameObject("/Font")] = DictionaryObject({NameObject("/F1"): font})
        content = DecodedStreamObject()
        content.set_data(f"BT /F1 12 Tf 10 100 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    written = io.BytesIO()
    writer.write(written)
    return written.getvalue()


def journal(*entries):
    usual = {"creationDate": "2024-06-01T12:00:00Z", "timeZone": "Europe/Berlin", "text": "Swam."}
    numbered = [usual | {"uuid": f"U{number}"} | entry for number, entry in enumerate(entries)]
    return json.dumps({"metadata": {"version": "1.0"}, "entries": numbered})


def notebook(*notes, doctype='<!DOCTYPE en-export SYSTEM "export.dtd">'):
    return f'<?xml version="1.0" encoding="UTF-8"?>{doctype}<en-export>{"".join(notes)}</en-export>'


def evernote(title, html, created="20240601T120000Z", extra=""):
    content = f'<?xml version="1.0"?><!DOCTYPE en-note SYSTEM "enml.dtd"><en-note>{html}</en-note>'
    return (
        f"<note><title>{title}</title><content><![CDATA[{content}]]></content>"
        f"<created>{created}</created>{extra}</note>"
    )
