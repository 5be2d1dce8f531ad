import io

import pypdf
import pytest
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from filetext import causes
from tests.openweb.conftest import cause

PDF = "application/pdf"


def pdf(*pages, password=None, **info):
    """Each page is a list of lines: words, or drawing operators if they start with a slash."""
    writer = pypdf.PdfWriter()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    for lines in pages:
        page = writer.add_blank_page(595, 842)
        page["/Resources"][NameObject("/Font")] = DictionaryObject({NameObject("/F"): font})
        drawn = (line if line.startswith("/") else f"/F 10 Tf ({line}) Tj" for line in lines)
        stream = DecodedStreamObject()
        stream.set_data(f"BT 12 TL 72 760 Td {' T* '.join(drawn)} ET".encode())
        page.replace_contents(stream)
    writer.add_metadata({f"/{key}": value for key, value in info.items()})
    if password:
        writer.encrypt(password)
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def test_lines_become_paragraphs_and_broken_words_are_mended(read):
    lines = [
        "/F 18 Tf (Warm lofts) Tj",
        "",
        "A well-kept loft in a cold country needs thick insu-",
        "lation, and every house that we visited had a well-",
        "kept one.",
        "",
        "/F 10 Tf (The tank holds 10) Tj /F 7 Tf 4 Ts (12) Tj /F 10 Tf 0 Ts ( litres.) Tj",
    ]
    page = read(pdf(lines, Title="Microsoft Word - draft.docx"), type=PDF)
    assert page.title == "Warm lofts"
    assert page.text.split("\n\n") == [
        "## Warm lofts",
        "A well-kept loft in a cold country needs thick insulation, and every house that we "
        "visited had a well-kept one.",
        "The tank holds 10¹² litres.",
    ]


def test_each_page_has_its_start_and_running_headers_are_gone(read):
    bodies = ["The first page ends in the middle of a sentence about a", "heat pump.", "Third."]
    pages = [[f"Annual report {number}", "", body] for number, body in enumerate(bodies)]
    page = read(pdf(pages[0], pages[1], [], pages[2]), type=PDF)
    assert page.text == f"{bodies[0]} heat pump.\n\nThird."
    assert [page.text[start:][:5] for start in page.page_starts] == [
        "The f", "heat ", "Third", "Third",
    ]  # fmt: skip


@pytest.mark.parametrize("content_type", [PDF, "application/octet-stream", "text/html", ""])
def test_a_pdf_and_its_metadata_are_read_under_any_likely_type(read, content_type):
    info = {"Title": "Lofts", "Author": "Ada Byron, Ben Okri", "Subject": "doi:10.1000/X1"}
    page = read(pdf(["Some text."], **info), type=content_type)
    assert (page.title, page.authors) == ("Lofts", ("Ada Byron", "Ben Okri"))
    assert (page.doi, page.text, page.is_cut) == ("10.1000/x1", "Some text.", False)


def test_a_long_pdf_is_cut_at_300_pages(read):
    page = read(pdf(*([f"Page {number} is here."] for number in range(301))), type=PDF)
    assert (len(page.page_starts), page.is_cut) == (300, True)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (pdf([]), causes.NO_TEXT),
        (pdf(["Secret."], password="pw"), causes.PASSWORD),
        (b"%PDF-1.7 and nothing more", causes.DAMAGED),
        (b"<p>Please log in to view this paper.</p><input type=password>", causes.LOGIN),
    ],
    ids=["blank", "locked", "damaged", "login"],
)
def test_a_pdf_without_readable_text_has_a_cause(reader, site, body, expected):
    assert cause(reader, site.serve(body, type=PDF)) == expected


def test_a_login_page_in_place_of_a_pdf_is_told_by_its_words_alone(small_models, reader, site):
    url = site.serve(b"<p>Please log in to view this paper.</p>", type=PDF)
    assert cause(reader, url) == causes.LOGIN


def test_the_engine_reads_a_spreadsheet_as_notes_do(read):
    page = read(b"Port;Fee\nHolm;4\nVik;12\n", type="text/csv")
    assert page.text == "| Port | Fee |\n| Holm | 4 |\n| Vik | 12 |"
