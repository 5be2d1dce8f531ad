"""Wide tables stay readable in a PDF, and an export speaks its report's language."""

import io
import re
import zipfile
from dataclasses import replace
from itertools import combinations

import pypdfium2 as pdfium
import pytest
from pypdf import PdfReader

from research.models import Report
from research.reports.content import Content, Source
from research.reports.export import Document, export
from research.reports.links import REDIRECT_HOST

CELLS = ["Harbourmaster", "$12,400,000,000", "Responsibilities of the administration", "8%"]
GERMAN = "Die Förderung für Wärmepumpen ist in diesem Jahr gestiegen, und sie gilt auch für Mieter."


def overprinted(pdf):
    count = 0
    for page in pdfium.PdfDocument(pdf):
        layer = page.get_textpage()
        boxes = [layer.get_rect(n) for n in range(layer.count_rects())]
        count += sum(
            min(a[2], b[2]) - max(a[0], b[0]) > 1.5 and min(a[3], b[3]) - max(a[1], b[1]) > 3
            for a, b in combinations(boxes, 2)
        )
        count += sum(box[2] > page.get_width() for box in boxes)
    return count


@pytest.mark.parametrize("columns", [3, 6, 9, 14])
def test_no_cell_of_a_wide_table_is_printed_over_another(columns):
    row = [CELLS[n % 4] for n in range(columns)]
    lines = [row, ["---"] * columns, row, ["Donaudampfschifffahrtsgesellschaftskapitän", *row[1:]]]
    text = "\n".join(f"| {' | '.join(line)} |" for line in lines)

    pdf = export(Document("Ports", Content(text), (), ""), "pdf").data

    words = " ".join(page.get_textpage().get_text_range() for page in pdfium.PdfDocument(pdf))
    assert overprinted(pdf) == 0
    assert words.count("$12,400,000,000") == text.count("$12,400,000,000")


@pytest.mark.parametrize(
    ("said", "code", "heading", "day"),
    [(GERMAN, "de", "Quellen", "10. März 2027"), (None, "en", "Sources", "10 March 2027")],
)
def test_headings_dates_and_the_language_tag_follow_the_report(ada, work, said, code, heading, day):
    job = ada.ask()
    work.until_idle()
    if said:
        report = Report.objects.get()
        report.content = replace(report.content, text=f"{said} [cite: 1]", chart_positions=())
        report.save()

    def file(format):
        return ada.browser.get(f"/research/{job}/export/{format}").content

    word = zipfile.ZipFile(io.BytesIO(file("docx")))
    pdf = PdfReader(io.BytesIO(file("pdf")))
    texts = [file("html").decode(), word.read("word/document.xml").decode()]
    texts.append(" ".join(page.extract_text() for page in pdf.pages))
    assert [(heading in text, day in text) for text in texts] == [(True, True)] * 3
    assert day.replace(".", "") in file("md").decode().replace("\\", "").replace(".", "")
    assert f'<html lang="{code}">' in texts[0]
    assert re.search(f'<w:lang [^>]*w:val="{code}"', word.read("word/styles.xml").decode())
    assert pdf.root_object["/Lang"] == code


@pytest.mark.parametrize(("host", "is_said"), [(REDIRECT_HOST, True), ("tides.example", False)])
def test_googles_links_are_said_to_be_redirects(ada, work, host, is_said):
    job = ada.ask()
    work.until_idle()
    report = Report.objects.get()
    report.content = Content("Tides turn [cite: 1].", (Source(1, f"https://{host}/a", "Tides"),))
    report.save()

    for path in (f"/research/{job}/", f"/research/{job}/export/md"):
        assert ("redirects, and may expire" in ada.read(path)) == is_said
