import base64
import hashlib
import io
import socket
import struct
import tempfile
import zlib
from dataclasses import replace
from zipfile import ZipFile

import pytest
from defusedxml import ElementTree
from pypdf import PdfReader

from research.reports import export as exports
from research.reports.content import Chart, Content, Source
from research.reports.export import FORMATS, Document, ExportError, export, programs
from tests.support import needs_samples

from .pages import SOURCES, soup, texts
from .samples import recorded_with_charts

needs_documents = pytest.mark.skipif(
    not exports.documents_installed(), reason="the documents extra is not installed"
)
EVERY_FORMAT = [
    pytest.param(each, marks=needs_documents if each in ("docx", "pdf") else ())
    for each in FORMATS
    if each not in exports.REFERENCE_LISTS
]

DOT = Chart(
    "image/png",
    base64.b64decode(
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4//8/AAX+Av4N70a4AAAAAElFTkSuQmCC"
    ),
)
TEXT = r"""# Größe der Flut

Прилив costs $5 [cite: 2, 1] and $7 [cite: 1]. Also $A \cap B \otimes C$ and $\nosuch$ [cite: 9].

| Bay | Depth |
|-|-:|
| North | 12 [cite: 1] |
"""
DOCUMENT = Document("Unused", Content(TEXT, SOURCES, (18,)), (DOT,), "By a test", ("Simulated",))


def with_text(text, sources=SOURCES):
    return Document("Fallback", Content(text, sources), (), "By a test")


def word_parts(document):
    with ZipFile(io.BytesIO(export(document, "docx").data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pdf_pages(document):
    return PdfReader(io.BytesIO(export(document, "pdf").data)).pages


def readable(document, format):
    if format == "docx":
        return b"".join(word_parts(document).values()).decode(errors="ignore")
    if format == "pdf":
        return " ".join(" ".join(page.extract_text() for page in pdf_pages(document)).split())
    if format == "zip":
        return ZipFile(io.BytesIO(export(document, format).data)).read("report.md").decode()
    return export(document, format).data.decode()


@pytest.mark.parametrize("format", EVERY_FORMAT)
def test_every_format_has_the_title_notices_text_and_all_sources(format):
    shown = readable(DOCUMENT, format)

    for words in (
        "Größe der Flut",
        "By a test",
        "Simulated",
        "Прилив",
        "North",
        "nosuch",
        "cite: 9",
    ):
        assert words in shown
    assert all(source.title in shown for source in SOURCES)
    assert "Unused" not in shown


@pytest.mark.parametrize("format", exports.REFERENCE_LISTS)
def test_a_reference_list_has_all_sources(format):
    shown = readable(DOCUMENT, format)

    assert all(source.title in shown for source in SOURCES)
    assert shown.count("https://") == sum(str(each.url).startswith("https:") for each in SOURCES)
    assert "/notes/" not in shown  # an address on this site means nothing elsewhere


def test_markdown_has_footnotes_and_embedded_charts():
    shown = readable(DOCUMENT, "md")

    assert r"\$5[^2][^1] and \$7[^1]" in shown
    assert shown.count("[^1]: [Tide tables](https://www.tides.example/tables)") == 1
    assert "![Chart 1](data:image/png;base64," in shown
    assert "| North | 12[^1] |" in shown


def test_html_allows_its_own_style_and_embedded_charts_and_nothing_else():
    page = soup(export(DOCUMENT, "html", stylesheet="p{color:red}</style><b>").data)
    policy = page.find("meta", {"http-equiv": "Content-Security-Policy"})["content"]
    digest = base64.b64encode(hashlib.sha256(page.style.string.encode()).digest()).decode()

    assert policy.startswith(f"default-src 'none'; img-src data:; style-src 'sha256-{digest}'")
    assert "p{color:red}" in page.style.string
    assert page.img["src"].startswith("data:image/png")
    assert not page.select("b, a[href^='/']")


def test_the_given_title_is_used_when_the_text_has_none():
    assert texts(soup(readable(with_text("Just text"), "html")), "h1") == ["Fallback"]


def test_a_chart_that_is_not_a_picture_is_left_out_and_said_to_be():
    shown = readable(replace(DOCUMENT, charts=(Chart("image/png", b"<svg/>"),)), "html")

    assert "<img" not in shown
    assert "A chart was left out" in shown


@needs_documents
def test_word_has_one_real_footnote_for_each_cited_source_and_refers_back_to_it():
    parts = word_parts(DOCUMENT)
    xml = {n: ElementTree.fromstring(d) for n, d in parts.items() if n.endswith((".xml", ".rels"))}
    body = xml["word/document.xml"]

    assert len(body.findall(".//{*}footnoteReference")) == 2
    assert ["".join(field.itertext()) for field in body.findall(".//{*}fldSimple")] == ["2", "2"]
    assert all(body.find(f".//{{*}}{tag}") is not None for tag in ("tbl", "oMath", "drawing"))
    assert "".join(body.itertext()).count(SOURCES[0].url) == 1


@needs_documents
def test_a_tall_chart_takes_half_a_page_in_word_and_keeps_its_shape():
    header = b"IHDR" + struct.pack(">II", 1600, 3200) + DOT.data[24:29]
    tall = DOT.data[:12] + header + struct.pack(">I", zlib.crc32(header)) + DOT.data[33:]

    parts = word_parts(replace(DOCUMENT, charts=(Chart("image/png", tall),)))

    size = ElementTree.fromstring(parts["word/document.xml"]).find(".//{*}extent")
    assert [round(int(size.get(side)) / 360_000, 1) for side in ("cx", "cy")] == [6, 12]


@needs_documents
def test_a_pdf_typesets_maths_shows_charts_and_prints_each_address_at_most_once():
    pages = pdf_pages(DOCUMENT)
    shown = "".join(page.extract_text() for page in pages)

    assert "∩" in shown
    assert "⊗" in shown
    assert sum(len(page.images) for page in pages) == 1
    assert shown.count(SOURCES[0].url) == 1
    assert "grounding-api-redirect" not in shown
    assert "no font" not in shown


@needs_documents
def test_a_pdf_names_the_script_that_it_has_no_font_for():
    letter = "\U00016e40"
    shown = readable(with_text(f"Rare: {letter}"), "pdf")

    assert "no font for: Medefaidrin" in shown
    assert "install a font" in shown


@needs_documents
@pytest.mark.parametrize("format", ["docx", "pdf"])
def test_a_report_cannot_make_an_export_read_a_file_or_a_url(format, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("swordfish")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.png"
        read = f'#read("{secret}")'
        attempts = [
            f"![]({secret}) ![](file://{secret}) ![]({url})",
            f'<img src="{url}"> <iframe src="{secret}"></iframe>',
            f"{read} `{read}`{{=typst}} *a*{read} [cite: 1]({read})",
            f"```{{=typst}}\n{read}\n```",
            rf"$\input{{{secret}}}$ $\includegraphics{{{url}}}$ $\text{{{read}}}$",
            rf"$\phantom{{\text{{\{read}}}}}$ $x\label{{a>{read}}}$",
            "The end",
        ]
        shown = readable(with_text("\n\n".join(attempts), (Source(1, url, f"]{read}"),)), format)

        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert "swordfish" not in shown
    assert "The end" in shown


@needs_documents
def test_a_conversion_that_takes_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr(programs, "TIME_LIMIT_SECONDS", 0)

    with pytest.raises(ExportError, match="took too long"):
        export(DOCUMENT, "docx")


@needs_documents
def test_a_pdf_leaves_no_file_behind_even_when_it_fails(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    broken = Chart("image/png", DOT.data[:30])

    with pytest.raises(ExportError, match="Export it as HTML"):
        export(replace(DOCUMENT, charts=(broken,)), "pdf")
    assert list(tmp_path.iterdir()) == []


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(exports, "find_spec", lambda name: None)

    with pytest.raises(ExportError, match=r"\[documents\]"):
        export(DOCUMENT, "pdf")
    assert export(DOCUMENT, "md").suffix == ".md"


def test_an_unknown_format_is_refused_with_the_known_ones():
    with pytest.raises(ExportError, match="md, html, docx, pdf"):
        export(DOCUMENT, "odt")


@needs_samples
@needs_documents
def test_a_recorded_report_keeps_its_charts_tables_and_sources_in_word():
    content, charts = recorded_with_charts()
    body = word_parts(Document("", content, charts, ""))["word/document.xml"]

    assert body.count(b"<w:drawing>") == 2
    assert body.count(b"<w:tbl>") == 4
    assert body.count(b"<w:footnoteReference ") == len(content.sources)
