"""PDFs whose drawing order or spacing says something other than the page does."""

import io

import pytest
import typst
from pypdf import PdfWriter
from pypdf.annotations import Text
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    NameObject,
    RectangleObject,
    TextStringObject,
)

from tests.openweb.test_pdf import pdf
from tests.vault.readers.builders import note
from vault import places
from vault.readers import pdf as reader

ROWS = [("Port", "Fee", "Depth"), ("Holm Quay", "", "3 m"), ("Vik", "1,200", "12 m")]


def at(x, y, text):
    return f"/F 10 Tf 1 0 0 1 {x} {y} Tm ({text}) Tj"


@pytest.mark.parametrize("order", [lambda r, c: (r, c), lambda r, c: (c, r), lambda r, c: (c, -r)])
def test_a_table_has_its_rows_in_whatever_order_it_was_drawn(order):
    places = sorted(((r, c) for r in range(3) for c in range(3)), key=lambda each: order(*each))
    drawn = [at(72 + 90 * c, 700 - 14 * r, ROWS[r][c]) for r, c in places if ROWS[r][c]]

    assert note("a.pdf", pdf([at(72, 760, "The fees."), *drawn])).body.split("\n") == [
        *("The fees.", "", "| Port | Fee | Depth |", "| --- | --- | --- |"),
        *("| Holm Quay |  | 3 m |", "| Vik | 1,200 | 12 m |"),
    ]


def test_two_columns_are_read_one_after_the_other_around_a_table():
    paragraphs = [
        f"Paragraph {n} " + "tells of the tides in the bay and " * 6 + "ends." for n in range(8)
    ]
    table = "#table(columns: 2, stroke: none, [Port], [Fee], [Holm], [4], [Vik], [12])"
    source = "\n\n".join([*paragraphs[:2], table, *paragraphs[2:]])
    setup = "#set page(columns: 2, height: 16cm)\n#set par(justify: true)\n"

    body = " ".join(note("a.pdf", typst.compile((setup + source).encode())).body.split())

    rows = "| Port | Fee | | --- | --- | | Holm | 4 | | Vik | 12 |"
    assert body == " ".join([*paragraphs[:2], rows, *paragraphs[2:]])


@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        (["/F 10 Tf [(Tar)-125(the)-125(old)-125(hull)] TJ"], "Tar the old hull"),
        (["/F 10 Tf [(W)70(a)20(ter)-20(pr)15(oo\\146ing)] TJ"], "Waterproofing"),
        (["/F 10 Tf 1.2 Tc (HARBOURMASTER) Tj"], "HARBOURMASTER"),
        ([at(72, 700, "Sum 790"), at(72.3, 700, "Sum 790")], "Sum 790"),
        (
            [at(72, 700, "3"), at(95, 700, "Method"), at(72, 680, "3.1"), at(99, 680, "Data")],
            "3 Method\n\n3.1 Data",
        ),
    ],
    ids=["tight", "kerned", "spaced", "overprinted", "headings"],
)
def test_words_are_as_they_look(drawn, text):
    assert note("a.pdf", pdf(drawn)).body.split() == text.split()


def test_filled_fields_stand_beside_their_labels_and_comments_follow():
    writer = PdfWriter(io.BytesIO(pdf([at(72, 700, "Length:"), at(72, 600, "Insured")])))

    def field(name, y, **more):
        entries = {"/Subtype": NameObject("/Widget"), "/T": TextStringObject(name)}
        entries |= {"/Rect": RectangleObject([150, y - 5, 250, y + 15])}
        entries |= {f"/{key}": value for key, value in more.items()}
        widget = DictionaryObject({NameObject(key): value for key, value in entries.items()})
        return writer.add_annotation(0, widget).indirect_reference

    yes = NameObject("/Yes")
    looks = DictionaryObject({NameObject("/N"): DictionaryObject({yes: DictionaryObject()})})
    fields = [
        field("length", 700, FT=NameObject("/Tx"), V=TextStringObject("7,5 m")),
        field("insured", 600, FT=NameObject("/Btn"), V=yes, AS=yes, AP=looks),
    ]
    form = DictionaryObject({NameObject("/Fields"): ArrayObject(fields)})
    writer.root_object[NameObject("/AcroForm")] = form
    writer.add_annotation(0, Text(rect=(9, 9, 20, 20), text="Measure again"))
    writer.write(data := io.BytesIO())

    assert note("a.pdf", data.getvalue()).body.split("\n\n") == [
        "Length: 7,5 m",
        "Insured [x]",
        "Comment: Measure again",
    ]


def test_a_passage_from_the_middle_of_a_page_knows_its_number():
    body = note("a.pdf", pdf(["Ebb."], [], ["Flood.", "", "Slack water."], ["Neap."])).body
    passage = body[body.index("Slack") :]

    at = body.index(passage)
    text, starts = reader.without_page_marks(places.excerpt(body, [(at, at + len(passage))]))

    assert (text, starts) == ("Slack water.\n\nNeap.", (0, 0, 0, 14))
