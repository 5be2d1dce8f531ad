"""One cell from one text, by code and by a model whose answer code checks."""

import json
from datetime import UTC, datetime
from types import SimpleNamespace
from unittest import mock

import pytest

from filetext.pages import Page
from language.models import calls
from research.engine.assignment import STANDARD, Assignment, Kit
from research.engine.documents import Document
from research.engine.steps import NoJournal
from research.tracking import named_things, proposals, typed
from research.tracking.lines import Lines
from research.tracking.reading import CellReader
from research.tracking.rereading import RowReader
from research.tracking.tables import Row, RowsFrom

ITEMS = "| Item | Total price |\n|---|---|\n| Boiler | 9,000 EUR |\n| Fitting | 2,305 EUR |"
ONE_ITEM = "| Supplier | Price | Colour |\n|---|---|---|\n| Tern | 90.50 | red |"
SHEET = (
    "Couleur : blanc\nDélai de livraison : 3 semaines\nDélai de rétractation : 14 jours\n"
    "Prix : 549,00 €"
)
WRAPPED = (
    "14. Governing Law.\nThis lease, and all that follows from it for either side, is governed"
    " by the\nlaws of New South Wales. Notices go to Acme Holdings."
)


def read(text, column, answer=None, about=""):
    def complete(prompt, stop):
        said = json.dumps(answer)
        return SimpleNamespace(text=said, is_cut=False, input_tokens=1, output_tokens=1)

    model = answer and SimpleNamespace(complete=complete, context_tokens=lambda: 8000)
    reader = CellReader(Assignment("", "", STANDARD), Kit(NoJournal(), model), 1)
    lines = Lines(Document(Page("", "Paper", text), datetime.now(UTC)))
    return reader.read([lines], typed.column_named(column), about)


def key(*arguments):
    value = read(*arguments).value
    return value and value.key


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        (f"{ITEMS}\n\nGrand total 11,305 EUR", "Total price (money)", "11305"),
        (ITEMS, "Total price (money)", None),
        ("Net price: 100.00 EUR\n\nTax: 19.00 EUR\n\nTo pay: 119.00 EUR", "Price (money)", "119"),
        (
            "Net price: 100.00 EUR\n\nTax: 19.00 EUR\n\nTo pay: 119.00 EUR",
            "Net price (money)",
            "100",
        ),
        ("Net price: 100.00 EUR\n\nTax: 19.00 EUR\n\nTo pay: 119.00 EUR", "Tax (money)", "19"),
        ("Net price: 100.00 EUR\n\nTax: 19.00 EUR\n\nTo pay: 119.00 EUR", "Deposit (money)", None),
        ("Price per desk: 300 EUR\nPrice for 4 desks: 1,200 EUR", "Price (money)", "1200"),
        (
            "A deposit of 30% of the total price, 4,380 EUR, is due.\n\nIt comes to 14,600 EUR.",
            "Total price (money)",
            None,
        ),
        (
            "Our earlier total price was 16,900 EUR.\n\nThe new sum is 15,700 EUR.",
            "Total price (money)",
            "15700",
        ),
        ("We ask 17,900 EUR all told.", "Total price (money)", None),
        ("A deposit of €500 is due on signing.", "Price (money)", None),
        ("Deposit: €500", "Price (money)", None),
        ("Price on request. The price of a spare key is €50.", "Price (money)", None),
        ("Lentil soup\n\nThe ingredients cost about €6.", "Price (money)", None),
        ("Offer for a boiler\n\nThe boiler costs €900.", "Price (money)", "900"),
        ("Price: £11,500 £9,950", "Price (money)", None),
        ("Price: ~~£11,500~~ £9,950", "Price (money)", "9950"),
        ("Price: £9,950 (was £11,500)", "Price (money)", "9950"),
        ("Our old price was €14,900. The new price is €13,250.", "Price (money)", "13250"),
        ("The warranty was 2 years and has now been extended to 12 years.", "Warranty", None),
        ("The warranty was 2 years. It is now 36 months.", "Warranty", None),
        ("The rent was £900. It is now £950.", "Rent (money)", None),
        ("The sample size was 120 adults. The dose was 3 mg.", "Sample size", "120 adults"),
        ("An earlier, much smaller trial had a sample size of 60 adults.", "Sample size", None),
        ("Offer for a roof\n\nDate: 3 March 2026", "Offer date (date)", "2026-03-03"),
        ("Offer for a roof\n\nDate: 3 March 2026", "Expiry date (date)", None),
        ("Mietangebot: 3-Zimmer-Wohnung", "Miete (money)", None),
        ("We can go lower.\n\n> Rent: 1,200 EUR", "Rent (money)", None),
        ("Pet deposit: $300\nSecurity deposit: none", "Deposit (money)", None),
        ("An earlier trial had a sample size of 500.", "Sample size (number)", None),
        ("It is available from 1 February 2027.", "Available from", "1 february 2027"),
        ("Viewings are available from 8 January 2027.", "Available from", None),
        ("Flat to let\n\nFlat viewings available from: 8 May 2027", "Available from (date)", None),
        (
            "Flat to let\n\nViewings are available from 8 January 2027. "
            "The flat is available from 1 March 2027.",
            "Available from (date)",
            "2027-03-01",
        ),
        ("Interviews start on 8 January 2027.", "Start date (date)", None),
        ("The rent is £900, and we take a deposit of £1,400.", "Deposit (money)", "1400"),
        ("The rent goes from £900 to £950.", "Rent (money)", None),
        ("給与：300,000円", "給与 (money)", "300000"),
        ("Tea RM4.90\nBun RM3.00\nTo pay RM7.90", "Total (money)", "7.9"),
        (
            "Tea 60.00\nBuns 40.00\nTotal 100.00\nTax 19.00\nTotal with tax 119.00",
            "Total (money)",
            "119",
        ),
        ("Total tax 3.51\nTotal items 70\nTotal due 62.00\nCard 62.00", "Total (money)", "62"),
        ("Price in oak: 200 EUR\nPrice in pine: 100 EUR", "Price (money)", None),
        ("Total 30.00\nCard 30.00\nTotal 45.00\nCard 45.00", "Total (money)", None),
        ("| Colour | Size |\n|---|---|\n| red | S |\n| blue | M |", "Colour", None),
        ("| Supplier | Price | Colour |\n|---|---|---|", "Supplier", None),
        ("| Supplier | Tern |\n|---|---|", "Supplier", "tern"),
        (f"{ONE_ITEM}\n| Total | 90.50 | |", "Supplier", "tern"),
        (f"{ONE_ITEM}\n| Total | 90.50 | |", "Price (money)", "90.5"),
        (f"{ONE_ITEM}\n| Total | 90.50 | |", "Total (money)", "90.5"),
        (f"{ONE_ITEM}\n| Auk | 90.50 | |", "Supplier", None),
        ("Check-in: 3 pm\nCheck-out: 11 am", "Check-out", "11 am"),
        ("Valid from: 4 May 2026", "Valid until (date)", None),
        ("Valid from: 4 May 2026\nValid until: 9 June 2026", "Valid until (date)", "2026-06-09"),
        ("Shipping is 15 EUR.", "Price (money)", None),
        ("Phone: 040 1234\n\nGesamtpreis: 6.900 €", "Preis (money)", "6900"),
        (
            "Total ........ 88.50\nCash ........ 100.00\nChange ........ 11.50",
            "Total (money)",
            "88.5",
        ),
        ("Bill 7\n\nOrder date: 14-03-2026\n\nBill date: 19-03-2026", "Date (date)", "2026-03-19"),
        ("Start: 1 May 2026\n\nEnd: 3 June 2027", "Date (date)", None),
        ("Signed on 4 May 2026.", "Expiry date (date)", None),
        ("Price incl. VAT: 40 EUR Delivery time: max. 10 days", "Delivery time", "max 10 days"),
        ("## Notice period\n\nthree months", "Notice period", "three months"),
        ("Our delivery time is now 12 working days.", "Delivery time", "12 working days"),
        (WRAPPED, "Governing law", "new south wales"),
        (
            "(a) Governing Law and Venue. This Lease shall be read under the laws of Peru.",
            "Governing law",
            "peru",
        ),
        ("Section 9 (Governing Law; Venue) outlasts this Lease.", "Governing law", None),
        ("State: used, with scratches", "State (one of: new, used)", "used"),
        ("State: not new", "State (one of: new, used)", None),
        ("Heat output: 7,500 W", "Under 10 kW (condition)", "yes"),
        ("It gives 12 kW.", "Under 10 kW (condition)", "no"),
        ("It gives 12 kW, and draws 3 kW.", "Under 10 kW (condition)", None),
        ("It weighs 8 kg.", "Under 10 kW (condition)", None),
    ],
)
def test_code_takes_a_value_only_where_the_text_leaves_no_doubt(text, column, expected):
    assert key(text, column) == expected


@pytest.mark.parametrize(
    ("text", "basis"),
    [
        ("Price: 900 EUR", ""),
        ("Price excl. VAT: 900 EUR", "Price excl. VAT"),
        ("Price: 900 EUR net, as agreed", "net"),
        ("The price is 900 EUR plus VAT. Thank you.", "plus VAT"),
        ("Price per desk: 900 EUR", "Price per desk"),
        ("Date: 12 March 2026 Price: EUR 900 Delivery time: 5 weeks", ""),
        ("Price: €900 £780", ""),
    ],
)
def test_a_sum_keeps_the_words_that_say_what_it_is(text, basis):
    reading = read(text, "Price (money)")
    assert (reading.value.number, reading.basis) == (900, basis)


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("The price in oak is €200. The price in pine is €150.", "Price (money)"),
        ("Datum: 04.03.2026", "Offer date (date)"),
    ],
)
def test_a_doubt_quotes_the_values_that_it_is_about(text, column):
    reading = read(text, column)
    assert (reading.value, reading.passage.text) == (None, text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Price: 90 EUR", ["90", None]), ("Price: 90 EUR Total: 90 EUR", ["90", "90"])],
)
def test_the_same_words_fill_one_column_at_most(text, expected):
    reader = CellReader(Assignment("", "", STANDARD), Kit(NoJournal(), None), 2)
    columns = [typed.column_named("Price"), typed.column_named("Total")]
    found = RowReader(reader, ()).read(Document(Page("", "", text), datetime.now(UTC)), columns)
    assert [each.value and each.value.key for each, __ in found] == expected


def test_a_mails_own_words_are_nearer_than_what_it_quotes():
    reading = read("We can come down to €800.\n\n> Price: €900", "Price (money)")
    assert reading.passage.text == "We can come down to €800."


def test_an_empty_cell_has_the_nearest_passage():
    reading = read("Hello.\n\nWe cannot name a delivery time yet.", "Delivery time")
    assert (reading.value, reading.passage.text) == (None, "We cannot name a delivery time yet.")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ({"answer": "15,700 EUR", "passage": 2}, "15700"),
        ({"answer": "€15700", "passage": 1}, "15700"),
        ({"answer": "15,000 EUR", "passage": 2}, None),
        ({"answer": "5,700 EUR", "passage": 2}, None),
        ({"answer": "soon", "passage": 99}, None),
        ({"answer": "unknown", "passage": 0}, None),
    ],
)
def test_a_models_value_must_stand_in_its_quote(answer, expected):
    text = "The price was 16,900 EUR.\n\nThe new sum is 15,700 EUR."
    reading = read(text, "Price (money)", answer)

    assert (reading.value and reading.value.key) == expected
    assert reading.passage.text == ("The new sum is 15,700 EUR." if expected else text)


@pytest.mark.usefixtures("small_models")
@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("Lieferzeit: 14 Tage", "Delivery time", "14 tage"),
        (SHEET, "Delivery time", "3 semaines"),
        (SHEET, "Colour", "blanc"),
        (SHEET, "Deposit (money)", None),
        ("Planta: 5\nSuperficie: 82 m²", "Size (number, m²)", "82"),
        ("Hausgeld: 240 €\nKeller: 8 m²", "Size (number, m²)", None),
        ("Nebenkosten: 210 €", "Rent (money)", None),
        ("Delivery address: Hafenstrasse 12, 24103 Kiel", "Delivery time", None),
        ("Delivery address: Quay Street", "Delivery time", None),
        ("This lease is dated as of 4 May 2026.", "Effective date (date)", "2026-05-04"),
        ("This lease is dated as of 4 May 2026.", "Payment due date (date)", None),
        ("It is sold in Denmark and Sweden.", "Is sold in Denmark (condition)", "yes"),
        ("It is not sold in Denmark.", "Is sold in Denmark (condition)", "no"),
        ("We deliver in 6 weeks.", "Delivery time", "6 weeks"),
        ("Journey time: 2 hours", "Travel time", "2 hours"),
        ("Peak power: 900 W", "Rated power", None),
        ("Check-out time: 11 am", "Check-in time", None),
        ("Shipping time: 3 weeks", "Delivery time", "3 weeks"),
        ("Payment time: 10 days", "Delivery time", None),
        ("Maximum term: 2 years", "Minimum term", None),
        ("Gross weight: 5 kg", "Net weight", None),
        ("This offer is valid for 30 days.", "Delivery time", None),
        ("It keeps for 3 days.", "Warranty", None),
        ("The trial period is 3 months.", "Notice period", None),
        ("It was sold in Denmark until 2021.", "Is sold in Denmark (condition)", None),
        ("It will be sold in Denmark from 2040.", "Is sold in Denmark (condition)", None),
        ("It has been sold in Denmark since 2021.", "Is sold in Denmark (condition)", "yes"),
        ("The deposit is two months' rent.", "Monthly rent", None),
        ("We followed 4,310 nurses.", "Dose", None),
        ("Specifies that a deposit is required.", "Requires a passport (yes/no)", None),
        ("| Line | Dogs | Cars |\n| Tern | Allowed | No |", "Allows cars (yes/no)", None),
        ("It requires a passport.", "Requires a passport (yes/no)", "yes"),
        ("Keep away from pets.", "Pets allowed (yes/no)", None),
        ("They got 10 mg each night.", "Under 10 kW (condition)", None),
        ("It is quiet.", "Is sold in Denmark (condition)", None),
    ],
)
def test_the_small_models_find_other_words(text, column, expected):
    assert key(text, column) == expected


@pytest.mark.parametrize(
    ("brief", "rows_from", "expected"),
    [
        (
            "Compare all offers in one table by price and delivery time",
            "documents",
            ["Price (money)", "Delivery time (text)"],
        ),
        (
            "We are moving. What is the notice period in each of my contracts?",
            "documents",
            ["Notice period (text)"],
        ),
        (
            "Vergleiche Gesamtpreis und Garantie aller Angebote",
            "documents",
            ["Gesamtpreis (money)", "Garantie (text)"],
        ),
        (
            "total, due date, weight (kg)",
            "documents",
            ["Total (money)", "Due date (date)", "Weight (number, kg)"],
        ),
        (
            "Find every heat pump under 10 kW that is sold in Denmark, with its price",
            "web",
            ["Price (money)", "Under 10 kW (condition)", "Is sold in Denmark (condition)"],
        ),
        (
            "Find every ferry, with whether it takes cars and its price",
            "web",
            ["Takes cars (yes/no)", "Price (money)"],
        ),
        ("Kaltmiete und Mietbeginn", "documents", ["Kaltmiete (money)", "Mietbeginn (date)"]),
        ("Find every ferry and whether it costs extra", "web", ["Costs extra (yes/no)"]),
        (
            "Preis, und ob es Rabatt bietet",
            "documents",
            ["Preis (money)", "Rabatt bietet (yes/no)"],
        ),
    ],
)
def test_columns_are_proposed_from_the_brief(brief, rows_from, expected):
    columns = proposals.table_for(brief, RowsFrom(rows_from)).columns
    assert list(map(typed.label_of, columns)) == expected


@pytest.mark.usefixtures("small_models")
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The North Gate requires a ticket.", "yes"),
        ("A town may choose to open the north gate to all but require a ticket by night.", None),
    ],
)
def test_a_yes_is_said_of_the_row_itself(text, expected):
    assert key(text, "Requires a ticket (yes/no)", None, "North Gate") == expected


def test_a_rows_own_name_is_no_value():
    assert key("Size: BLOB", "Size", None, "Blob") is None


def test_a_proposal_that_nobody_reviews_does_not_wait_for_the_small_models():
    with mock.patch.object(calls, "_run", side_effect=AssertionError):
        table = proposals.table_for("Lieferdatum, Anzahl Zimmer, Hersteller", RowsFrom.DOCUMENTS)
    assert [each.type for each in table.columns] == ["date", "number", "text"]


@pytest.mark.usefixtures("small_models")
@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("We deliver in 6 weeks.", "Delivery time (text)"),
        ("It is sold in Peru.", "Is sold in Peru (yes/no)"),
    ],
)
def test_whichever_call_to_the_small_models_fails_the_reading_says_so(text, column):
    run = calls._run
    with mock.patch.object(calls, "_run", wraps=run) as counted:
        assert not read(text, column).has_failed
    assert counted.call_count > 2

    for failing in range(counted.call_count):
        answers = [*[mock.DEFAULT] * failing, calls.Unavailable("It died.")]
        with mock.patch.object(calls, "_run", wraps=run, side_effect=answers):
            assert read(text, column).has_failed


def test_a_garbled_answer_is_a_failure_and_no_finding():
    assert read("It takes a while.", "Delivery time", ["?"]).has_failed
    assert not read("It takes a while.", "Delivery time", {"answer": "unknown"}).has_failed


def test_names_of_one_thing_are_merged_and_others_are_not():
    names = [
        "Tern Breeze 8",
        "TERN Breeze-8 heat pump",
        "Breeze 8",
        "Tern Breeze 80",
        "Tern Breeze 8 Pro",
        "Auk A8",
        "Auk A-8+",
    ]
    rows = named_things.merged([Row("Auk A 8", "old")], names, "heat pump")

    assert sorted(row.name for row in rows) == [
        "Auk A 8",
        "Auk A-8+",
        "Tern Breeze 8",
        "Tern Breeze 8 Pro",
        "Tern Breeze 80",
    ]
    assert (rows[0].key, rows[0].also) == ("old", ("Auk A8",))


@pytest.mark.parametrize(
    "brief", ["weight (in kg as weighed at the port of arrival)", "state (one of new)"]
)
def test_brackets_that_make_no_column_are_part_of_its_name(brief):
    (column,) = proposals.table_for(brief, RowsFrom.DOCUMENTS).columns
    assert (column.name, column.type) == (brief.capitalize(), "text")


@pytest.mark.parametrize(
    ("text", "column", "answer", "expected"),
    [
        ("| To pay | 31-40 |", "Total (money)", "31.40", "31.4"),
        ("To pay 31 .40", "Total (money)", "31.40", "31.4"),
        ("To pay 31. 40", "Total (money)", "31. 40", "31.4"),
        ("To pay\n\n31.40", "Total (money)", "31.40", "31.4"),
        ("To pay 131-40", "Total (money)", "31.40", None),
        ("Paid on 31-10-2026", "Total (money)", "31.10", None),
        ("Signed\nMay 6th\n, 2027, in Leeds", "Start (date)", "May 6th, 2027", "2027-05-06"),
        ("Signed\nMay 6th\n, 2027, in Leeds", "Start (date)", "May 7th, 2027", None),
    ],
)
def test_a_models_value_is_found_where_a_scan_has_torn_it(text, column, answer, expected):
    assert key(text, column, {"answer": answer, "passage": 2}) == expected


@pytest.mark.parametrize(
    ("header", "cell", "column", "expected"),
    [
        ("Due date", "46146", "Due date (date)", "2026-05-04"),
        ("Postcode", "46146", "Due date (date)", None),
        ("Due date", "12345", "Due date (date)", None),
        ("Count", "1.5E+03", "Count (number)", "1500"),
        ("Count", "1,234E-02", "Count (number)", "0.01234"),
        ("Count", "2 × 10^6", "Count (number)", "2000000"),
    ],
)
def test_a_spreadsheets_own_spellings_are_read(header, cell, column, expected):
    assert key(f"| Name | {header} |\n|---|---|\n| Tern | {cell} |", column) == expected
