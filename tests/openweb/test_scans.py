import io
import socket
import time

import psutil
import pypdf
import pytest
from PIL import Image

from filetext import causes, pdf, recognition
from filetext.pages import Unreadable
from filetext.scans import Scan, Spot, locate
from tests.openweb.conftest import new_reader
from tests.openweb.test_pdf import pdf as typeset
from tests.pictures import INVOICE, picture, saved, scanned

TEXT = "\n\n".join(filter(None, INVOICE))


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(recognition, "DETECT_PIXELS", 300_000)


def text_of(data):
    return recognition.read_picture(data, "").text


def _sideways_with_a_tag():
    (tags := Image.Exif())[0x0112] = 6
    return saved(picture().rotate(90, expand=True), "JPEG", exif=tags)


def _transparent():
    image = Image.new("RGBA", picture().size)
    image.putalpha(picture().convert("L").point(lambda value: 255 - value))
    return saved(image)


FORMS = {
    "tagged as turned": _sideways_with_a_tag,
    "sideways": lambda: saved(picture().rotate(270, expand=True)),
    "upside down": lambda: saved(picture().rotate(180)),
    "slanted": lambda: saved(picture().rotate(5, Image.BICUBIC, expand=True, fillcolor="white")),
    "transparent": _transparent,
    "16 bits": lambda: saved(
        picture().convert("L").convert("I").point(lambda v: v * 200 + 9000).convert("I;16")
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_picture_is_read_however_it_was_saved(form):
    assert text_of(FORMS[form]()).split() == TEXT.split()


def test_nothing_is_fetched(monkeypatch):
    recognition._engine.cache_clear()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("A look-up"))
    assert text_of(saved(picture())) == TEXT


def test_entries_of_about_one_length_stay_lines_of_their_own():
    lines = ["Colour: dark green", "Made on: 4 May 2027", "Spare key 12 EUR", "Weight: 40 kg"]
    assert text_of(saved(picture(lines))).split("\n\n") == lines


def test_columns_are_read_in_turn_and_a_table_by_rows():
    sides = ["north", "south"]
    rows = [
        "\t".join(f"the {side} side has {n} tall green trees and" for side in sides) for n in "2345"
    ]
    columns = text_of(saved(picture(rows, width=1000)))
    assert [word for word in columns.split() if word in sides] == sorted(sides * 4)

    table = text_of(saved(picture(["Pump\t4,200", "Labour\t950"])))
    assert table == "| Pump | 4,200 |\n| Labour | 950 |"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (lambda: saved(picture([])), causes.NOT_RECOGNISED),
        (
            lambda: saved(Image.linear_gradient("L").rotate(90).resize((9000, 1))),
            causes.NOT_RECOGNISED,
        ),
        (lambda: saved(picture())[:900], causes.DAMAGED),
        (lambda: saved(picture(), "BMP"), causes.DAMAGED),
        (lambda: saved(Image.new("1", (9000, 9000))), "more than 64 million pixels"),
    ],
)
def test_a_picture_without_text_has_a_cause(data, expected):
    with pytest.raises(Unreadable, match=expected):
        text_of(data())


def test_a_stamp_does_not_hide_a_scan_and_pages_beyond_the_limit_are_counted(monkeypatch):
    monkeypatch.setattr(pdf, "MAX_SCANS", 1)
    monkeypatch.setattr(recognition, "scale_for", lambda *size: 1)
    writer = pypdf.PdfWriter(io.BytesIO(typeset(["Typed words stay as they are."])))
    writer.append(io.BytesIO(scanned(INVOICE, ["This page is one too many."])))
    stamp = pypdf.PdfReader(io.BytesIO(typeset(["Scanned"]))).pages[0]
    writer.pages[1].merge_scaled_page(stamp, 0.02)
    writer.write(file := io.BytesIO())
    assert pdf.read_pdf(file.getvalue(), "").text.endswith("Scanned")

    page = pdf.read_pdf(file.getvalue(), "", on_scan=lambda: None)

    assert page.text.startswith("Typed words stay as they are.")
    assert page.text[page.page_starts[1] :].startswith(INVOICE[0])
    assert ([scan.page for scan in page.scans], page.scanned_pages) == ([2], 1)


def test_a_quote_is_found_on_its_pages():
    first, second, third = (Spot(t, 0, 0, 1, 1) for t in ["It was men-", "ded in May.", "Total 9"])
    scans = [Scan(1, 9, 9, "", (first,)), Scan(2, 9, 9, "", (second, third))]

    assert locate(scans, ["was mended in"]) == {1: [first], 2: [second]}
    assert locate(scans, ["[Page 2]\n\n| Total | 9 |"]) == {2: [third]}
    assert locate(scans, ["Total 8", "", "…"]) == {}


@pytest.mark.processes
def test_scans_on_the_web_are_read_by_a_process_that_ends_when_idle(site):
    earlier = set(psutil.Process().children())
    with new_reader() as reader:
        photo = reader.read(site.serve(saved(picture(), "JPEG"), "/a.jpg", type="image/jpeg"))
        [scanner] = set(psutil.Process().children()) - earlier
        document = reader.read(site.serve(scanned(INVOICE), type="application/pdf"))
        assert (photo.title, photo.text, document.text) == ("a.jpg", TEXT, TEXT)

        deadline = time.monotonic() + 60
        while scanner.is_running() and scanner.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert reader.read(f"{site.url}/a.jpg").text == TEXT
