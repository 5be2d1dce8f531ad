"""A value that answers another question leaves its cell empty."""

from datetime import UTC, datetime

import pytest

from filetext.pages import Page
from research.engine.assignment import STANDARD, Assignment, Kit
from research.engine.documents import Document
from research.engine.steps import NoJournal
from research.tracking import proposals, typed
from research.tracking.in_pages import TrackedPage
from research.tracking.lines import Lines
from research.tracking.naming import Names
from research.tracking.reading import CellReader
from research.tracking.tables import RowsFrom
from tests.research.tracking.test_cells import key, read


def document(title, text):
    return Document(Page("https://boats.example/", title, text), datetime.now(UTC))


def reader():
    return CellReader(Assignment("", "", STANDARD), Kit(NoJournal(), None), 1)


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("It is valid for two weeks from 4 May 2027.", "Valid until (date)", None),
        ("It is valid from 4 May 2027.", "Valid until (date)", None),
        ("Valid from: 4 May 2027", "Valid until (date)", None),
        ("Valid from: 4 May 2027", "Valid until (text)", None),
        ("Gültig ab: 04.05.2027", "Gültig bis (date)", None),
        ("Open until: 4 May 2027", "Open from (date)", None),
        ("It is due 10 working days after 4 May 2027.", "Due date (date)", None),
        ("Valid from: 4 May 2027\nValid until: 9 June 2027", "Valid until (date)", "2027-06-09"),
        ("Valid from: 4 May 2027\nValid until: 9 June 2027", "Valid from (date)", "2027-05-04"),
        ("It is valid through 4 May 2027.", "Valid until (date)", "2027-05-04"),
        ("Valid for 14 days from 4 May 2027", "Valid from (date)", "2027-05-04"),
        ("Term: 2 years Signed: 4 May 2027", "Signed (date)", "2027-05-04"),
    ],
)
def test_a_day_at_the_other_end_of_a_span_is_no_value(text, column, expected):
    reading = read(text, column)
    assert (reading.value and reading.value.key, bool(reading.passage)) == (expected, True)


@pytest.mark.parametrize(
    ("title", "opening"),
    [
        ("High-yield barley on dry soils", "# {}\n\n## Summary"),
        ("High-yield barley on dry soils", "{}\n\nSummary"),
        ("Yield gaps: a field study", "# {}"),
        ("Barley", "# {}\n\n## Yield\n\n### Background"),
        ("Barley", "# {}\n\n## Why farmers distrust yield forecasts\n\nA survey"),
    ],
)
def test_a_title_is_no_label_and_a_heading_is_no_value(title, opening):
    text = f"{opening.format(title)}\n\nWe sowed in March. The yield was 6 tonnes."
    reading = reader().read([Lines(document(title, text))], typed.column_named("Yield"))
    assert reading.value.text == "6 tonnes"


def test_a_heading_can_still_be_a_sum():
    assert key("## Price\n\n### €49", "Price (money)") == "49"


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("It costs €900.", {"Tern Two": "900"}),
        ("It currently costs €900.", {"Tern Two": "900"}),
        ("This canoe costs €900.", {"Tern Two": "900"}),
        ("It seats two and costs €900.", {"Tern Two": "900"}),
        ("The Tern Two, which costs €900, is light.", {"Tern Two": "900"}),
        ("In Norway the Tern Two costs €900.", {"Tern Two": "900"}),
        ("The Auk One costs €700.", {"Auk One": "700"}),
        ("Nobody knows its price yet. A spare paddle costs €60.", {}),
        ("A paddle for the Tern Two costs €60.", {}),
        ("It follows the Tern Solo, which cost €650.", {}),
        ("It costs €900, a good deal more than the Auk One.", {}),
        ("It costs €900, unlike the Auk One.", {}),
    ],
)
def test_a_thing_never_gets_its_neighbours_figure(said, expected):
    table = typed.read("Name, Price (money)\nAuk One\nTern Two")
    page = TrackedPage(document("Canoes on test", f"## Tern Two\n\n{said}"), Names(table))
    read = {r: reader().read([page.lines_about(r)], table.columns[0], r.name) for r in table.rows}

    found = {row.name: each.value.key for row, each in read.items() if each.value}
    assert found | {each.row.name: each.value.key for each in page.finds()} == expected


@pytest.mark.parametrize(
    ("text", "basis"),
    [
        ("Price: €900 (was €1,050)", "was €1,050"),
        ("Price: 900 EUR incl. 19% VAT", "incl. 19% VAT"),
        ("Price: 900 EUR for 4 chairs, as agreed", "for 4 chairs"),
    ],
)
def test_the_words_beside_a_sum_are_not_cut_at_a_figure(text, basis):
    assert read(text, "Price (money)").basis == basis


@pytest.mark.parametrize(
    ("brief", "expected"),
    [
        ("Rent and open until", ["Rent (money)", "Open until (date)"]),
        ("Gültig bis, Farbe", ["Gültig bis (date)", "Farbe (text)"]),
        ("Available from and colour.", ["Available from (text)", "Colour (text)"]),
        ("Extract the colour from each leaflet.", ["Colour (text)"]),
    ],
)
def test_a_proposed_column_keeps_the_word_that_says_which_end_is_meant(brief, expected):
    columns = proposals.table_for(brief, RowsFrom.DOCUMENTS).columns
    assert list(map(typed.label_of, columns)) == expected


@pytest.mark.usefixtures("small_models")
@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("List price: 899 EUR", "Selling price (money)", None),
        ("The list price is 899 EUR.", "Selling price (money)", None),
        ("Listenpreis: 899 €", "Verkaufspreis (money)", None),
        ("Unit price: 89 EUR", "Total price (money)", None),
        ("Price per person: €80", "Total price (money)", None),
        ("Peak torque: 60 Nm", "Rated torque", None),
        ("HDL cholesterol: 52 mg/dL", "LDL cholesterol", None),
        ("Vitamin B12: 410 pg/mL", "Vitamin D", None),
        ("Collection date: 4 May 2027", "Report date (date)", None),
        ("Production time: 10 days", "Delivery time", None),
        ("Previous result: 12", "Result", None),
        ("Bruttogehalt: 48.000 €", "Nettogehalt (money)", None),
        ("Mieterhöhung: 25 €", "Miete (money)", None),
        ("Weight limit: 120 kg", "Weight (number, kg)", None),
        ("Width: 160 cm", "Seat width (number, cm)", None),
        ("Delivery: free", "Delivery time", None),
        ("List price: 899 EUR", "Price (money)", "899"),
        ("Price: 899 EUR", "Selling price (money)", "899"),
        ("Price net: 899 EUR", "Price (money)", "899"),
        ("Hepatitis A: negative\nHepatitis B: positive", "Hepatitis B", "positive"),
        ("Kaltmiete: 780 €", "Miete (money)", "780"),
        ("Mietpreis: 780 €", "Miete (money)", "780"),
        ("Lieferfrist: 2 Wochen", "Lieferzeit", "2 wochen"),
        ("Commencement date: 4 May 2027", "Start date (date)", "2027-05-04"),
        ("Delivery: 2 weeks", "Delivery time", "2 weeks"),
    ],
)
def test_a_label_with_another_qualifier_is_another_quantity(text, column, expected):
    assert key(text, column) == expected


@pytest.mark.usefixtures("small_models")
@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("The battery is full after 3 hours.", "Battery life", None),
        ("The battery charges in 2 hours.", "Battery life", None),
        ("Battery life drops after 2 years.", "Battery life", None),
        ("The rent is due within 5 days.", "Rent", None),
        ("Late rent incurs a fee of £50.", "Rent (money)", None),
        ("The fee for early repayment is £200.", "Repayment (money)", None),
        ("Room service costs €15.", "Room price (money)", None),
        ("The weight limit is 120 kg.", "Weight (number, kg)", None),
        ("Glucose was measured after 8 hours of fasting.", "Glucose (number)", None),
        ("Das Gehalt wird nach 6 Monaten überprüft.", "Gehalt", None),
        ("Die Akkulaufzeit sinkt nach 2 Jahren.", "Akkulaufzeit", None),
        ("The battery lasts 12 hours.", "Battery life", "12 hours"),
        ("The rent for the flat is £900.", "Rent (money)", "900"),
        ("The interest rate is fixed at 4.5%.", "Interest rate (number, %)", "4.5"),
        ("Revenue rose to $9 million.", "Revenue (money)", "9000000"),
        ("Die Miete beträgt monatlich 780 €.", "Miete (money)", "780"),
        ("Die Probezeit dauert 6 Monate.", "Probezeit", "6 monate"),
    ],
)
def test_a_sentence_must_state_the_value_and_not_just_share_a_word(text, column, expected):
    reading = read(text, column)
    assert (reading.value and reading.value.key, bool(reading.passage)) == (expected, True)


@pytest.mark.usefixtures("small_models")
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sublease\n\nIt follows from the Master Plan dated as of 4 May 2026.", None),
        ("This licence is made effective as of 4 May 2026.", "2026-05-04"),
    ],
)
def test_a_document_has_its_own_date_and_not_that_of_one_which_it_cites(text, expected):
    assert key(text, "Effective date (date)") == expected


@pytest.mark.usefixtures("small_models")
@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        (
            "THE BOAT COMES WITH NO WARRANTY, WHATEVER ITS AGE, AND IS SOLD AS SEEN.",
            "Warranty",
            None,
        ),
        (
            "THE BOAT COMES WITH NO WARRANTY, WHATEVER ITS AGE, AND IS SOLD AS SEEN.",
            "Garantie",
            None,
        ),
        ("Any liability is borne by You alone.", "Liability", None),
        ("We hire out a boat. We accept no liability for any Boat.", "Liability", None),
        ("Moorings are let under the terms of the Harbour Charter.", "Term", None),
        ("It is sold without warranty, such as a warranty of FITNESS.", "Warranty", None),
        ("It uses a patent held by Tern Marine.", "Patent", None),
        ("APPENDIX: How to apply this License to your own boat", "Licence", None),
        ("copyright law: that is to say, a chart or any part of it", "Copyright", None),
        ("Annex: How to read these terms", "Term", None),
        ("The supplier is IBM.", "Supplier", "ibm"),
        ("The supplier of the boat is Tern Marine.", "Supplier", "tern marine"),
        ("It is governed by the laws of the Isle of Man.", "Governing law", "isle of man"),
        ("WARRANTY: NONE", "Warranty", "none"),
        ("THE WARRANTY IS 2 YEARS.", "Warranty", "2 years"),
    ],
)
def test_a_fragment_of_prose_is_no_value(text, column, expected):
    assert key(text, column) == expected


@pytest.mark.usefixtures("small_models")
@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("The hirer shall give written notice to Tern Marine.", "Notice", None),
        ("This is beside all remedies to which Tern Marine is entitled.", "Remedies", None),
        ("It ends with the termination of Tern Marine.", "Term", None),
        ("It covers any patent Licensable by the yard.", "Patent", None),
        ("It is valid for all purposes as of 4 May 2027.", "Purpose", None),
        ("Frisian is a language of North Holland.", "Language", None),
        ("The yard was founded in Port Ellen.", "Founder", None),
        ("The yard was founded on 3 June 1895.", "Founder", None),
        ("Rot has been found in 12 boats.", "Founder", None),
        ("Company\n(Signature)", "Company", None),
        ("The yard produces 12 boats.", "Producer", None),
        ("The yard lies in downtown Port Ellen.", "Owner", None),
        ("Tern Publishing House (Polish: Rybitwa) prints charts.", "Publisher", None),
        ("Company\nSignature:", "Company", None),
        ("Remedies\n(a) Arbitration", "Remedies", None),
        ("Title: Harbour Master", "Company", None),
        ("Supply agreement\n\nThis agreement is dated 3 March 2026.", "Supplier", None),
        ("Supply agreement\n\nSecond draft", "Supplier", None),
        ("This offer is valid until 30 April 2026.", "Lieferdatum", None),
        ("The mooring starts on 15 May 2026.", "Mietbeginn", None),
        ("Wir freuen uns auf Sie. Mietbeginn ist der 1. Mai 2026.", "Miete (text)", None),
        ("Wir schreiben Ihnen heute. Die Mieterhöhung beträgt 50 Euro.", "Miete", None),
        ("Wir schreiben Ihnen heute. Die Miete beträgt 950 Euro.", "Miete", "950"),
        ("Wir freuen uns auf Sie. Ihr Berater ist Jens Harms.", "Berater", "jens harms"),
        ("The yard was founded in 2014 by Tern Marine.", "Founder", "tern marine"),
        ("The yard is located at 144 Pier Road.", "Location", None),
        ("The yard is located at 11-16 South Quay.", "Location", None),
        ("Vendor: Tern Marine", "Supplier", "tern marine"),
        ("The yard was founded by Tern Marine.", "Founder", "tern marine"),
        ("The yard was founded on 3 June 1895.", "Founded", "3 june 1895"),
        ("The yard is located in Port Ellen.", "Location", "port ellen"),
        ("Its headquarters are in Port Ellen.", "Headquarters", "port ellen"),
        ("Der Lieferant bleibt die Tern Marine.", "Lieferant", "tern marine"),
    ],
)
def test_a_text_needs_the_role_that_its_column_asks_for(text, column, expected):
    assert key(text, column) == expected


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("Katalogpreis: 820,00 €\nGesamtpreis netto: 700,00 €", "Preis (money)", "700"),
        ("List price: 820 EUR\nTotal price: 700 EUR", "Price (money)", "700"),
        ("Total price: 820 EUR\nReduced price: 700 EUR", "Price (money)", None),
        ("Gesamtpreis netto: 700,00 €\nGesamtpreis brutto: 833,00 €", "Preis (money)", None),
        ("Total price in oak: 820 EUR\nTotal price in pine: 700 EUR", "Price (money)", None),
    ],
)
def test_of_several_prices_the_last_is_taken_if_it_alone_is_the_total(text, column, expected):
    assert key(text, column) == expected
