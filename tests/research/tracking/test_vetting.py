"""A weak chat model makes no cell worse, and a strong one keeps what it finds."""

import json
from types import SimpleNamespace

import pytest

from research.engine.assignment import STANDARD, Assignment, Kit
from research.engine.steps import NoJournal
from research.tracking import typed
from research.tracking.reading import CellReader
from research.tracking.rereading import RowReader
from tests.research.tracking.test_cells import key, read
from tests.research.tracking.test_misfits import document

ON_REQUEST = "Angebot Otter AG\n\nPreis auf Anfrage. Die Anfahrt kostet 70 €."
PUMP = "Angebot Reiher\n\nDie Pumpe kostet 2.490,- EUR. Versandkosten: 90 EUR.\nEs gilt 2 Monate."
QUOTATION = "Quotation from Tern Ltd\n\nThe total price is £2,100.\n\nDelivery takes 12 days."
DISCOUNT = "Angebot\n\nListenpreis: 3.000,00 €\n\nIhr Preis nach Rabatt: 2.700,00 €\n\nFarbe: rot"
ITEMS = "Pump 900.00 EUR\n\nHose 100.00 EUR\n\nTo pay: 1,000.00 EUR"


def row(text, columns, answer):
    """The values, and the number of calls. `answer` is given the prompt's passages."""
    asked = []

    def complete(prompt, stop):
        asked.append(prompt)
        said = json.dumps({"answer": answer(prompt.material), "passage": 1})
        return SimpleNamespace(text=said, is_cut=False, input_tokens=1, output_tokens=1)

    model = SimpleNamespace(complete=complete, context_tokens=lambda: 8000)
    reader = CellReader(Assignment("", "", STANDARD), Kit(NoJournal(), model), len(columns))
    found = RowReader(reader, ()).read(document("", text), list(map(typed.column_named, columns)))
    return [each.value and each.value.text for each, __ in found], len(asked)


@pytest.mark.usefixtures("small_models")
@pytest.mark.parametrize(
    ("text", "column", "answer"),
    [
        (ON_REQUEST, "Preis (money)", "70 €"),
        ("Price: 900 EUR\nShipping: 20 EUR", "Price (money)", "20 EUR"),
        (ITEMS, "Price (money)", "900.00 EUR"),
        (PUMP, "Garantie", "Angebot Reiher"),
        (ON_REQUEST, "Lieferzeit", "Otter AG"),
        (QUOTATION, "Warranty", "Quotation from Tern Ltd"),
        (QUOTATION, "Lieferzeit", "The total price is £2,100"),
        (QUOTATION, "Warranty", "£2,100"),
        ("Hello.\n\nWe offer 20 chairs.", "Delivery time", "20"),
    ],
)
def test_a_value_that_the_text_speaks_against_leaves_the_cell_as_code_has_it(text, column, answer):
    with_it, without = read(text, column, {"answer": answer, "passage": 1}), read(text, column)
    assert with_it.value == without.value
    assert (with_it.passage and with_it.passage.text) == (without.passage and without.passage.text)


@pytest.mark.usefixtures("small_models")
@pytest.mark.parametrize(
    ("text", "column", "answer"),
    [
        (PUMP, "Preis (money)", "2.490,- EUR"),
        (DISCOUNT, "Preis (money)", "2.700,00 €"),
        ("Price: 900 EUR\n\nWe could come down to 800 EUR.", "Price (money)", "800 EUR"),
        ("Hello.\n\nWith delivery it comes to 940 EUR.", "Price (money)", "940 EUR"),
        (QUOTATION, "Lieferzeit", "12 days"),
        (QUOTATION, "Supplier", "Tern Ltd"),
        (QUOTATION, "Title", "Quotation from Tern Ltd"),
        ("Reiher Pumpenbau\n\nWir liefern bald.", "Anbieter", "Reiher Pumpenbau"),
        ("Angebot\n\nSofort ab Lager lieferbar.", "Lieferzeit", "Sofort ab Lager"),
        ("Flat\n\nWe hold £900 until you leave.", "Deposit (text)", "£900"),
    ],
)
def test_a_right_value_that_code_would_not_take_is_kept(text, column, answer):
    assert read(text, column, {"answer": answer, "passage": 1}).value.text == answer


def test_a_model_that_takes_the_first_sum_it_sees_fills_nothing():
    def first(passages):
        return min(["3.000,00 €", "2.700,00 €"], key=passages.index)

    assert row(DISCOUNT, ["Preis (money)"], first) == ([None], 2)


def test_a_value_that_is_tied_to_its_column_is_asked_for_once():
    text = "Hello.\n\nOur warranty is for life."
    assert row(text, ["Warranty"], lambda passages: "for life") == (["for life"], 1)


def test_the_second_answer_may_cut_the_words_differently():
    answers = iter(["within 9 days", "9 days"])
    found = row("Hello.\n\nIt ships within 9 days.", ["Delivery time"], lambda __: next(answers))
    assert found == (["within 9 days"], 2)


def test_another_columns_label_and_value_are_no_value():
    text = "Lieferzeit: 4 Wochen"
    assert row(text, ["Lieferzeit", "Garantie"], lambda passages: text)[0] == ["4 Wochen", None]


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("Angebot\n\nGarantie 24 Monate", "Garantie", "24 monate"),
        ("Offer\n\nWarranty 2 Years", "Warranty", "2 years"),
        ("Section 4 Warranty\n\n2 years", "Warranty", "2 years"),
    ],
)
def test_a_short_word_before_a_figure_is_no_numbering(text, column, expected):
    assert key(text, column) == expected


@pytest.mark.parametrize(
    ("text", "basis"),
    [
        ("Gern bieten wir Ihnen die Pumpe zum Preis von 900 Euro an.", ""),
        ("Gern bieten wir Ihnen die Pumpe zum Preis von 900 Euro netto an.", "netto"),
        ("Wir können Ihnen die Pumpe zum Preis von 900 Euro anbieten.", ""),
        ("Der Preis für die Pumpe ist 900 Euro ohne Kosten.", "ohne Kosten"),
    ],
)
def test_the_rest_of_a_verb_says_nothing_about_a_sum(text, basis):
    reading = read(text, "Preis (money)")
    assert (reading.value.number, reading.basis) == (900, basis)


@pytest.mark.usefixtures("small_models")
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The warranty covers parts and labour for 5 years.", "5 years"),
        ("The warranty covers repairs for 24 months.", "24 months"),
        ("The warranty includes towing for 1 year.", None),
        ("The warranty excludes parts and labour for 5 years.", None),
        ("The warranty covers no parts for 5 years.", None),
        ("The warranty covers parts for 5 years and labour for 1 year.", None),
        ("The warranty requires receipts for 5 years.", None),
        ("The warranty suspends cover for 2 months.", None),
    ],
)
def test_what_a_warranty_covers_is_no_part_of_the_question(text, expected):
    assert key(text, "Warranty") == expected
