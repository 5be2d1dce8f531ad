from datetime import UTC, datetime
from decimal import Decimal

import pytest

from filetext.pages import Page
from missions.cell_states import CellState
from research.engine.documents import Document
from research.tracking import typed, values
from research.tracking.in_pages import TrackedPage
from research.tracking.naming import Names
from research.tracking.results import Sighting, Value, shortened
from research.tracking.tables import NO_TABLE, Column, Row, TableError, Type

PRICE = Column("Price", Type.NUMBER, "EUR")
COUNT, DAY = Column("Staff", Type.NUMBER), Column("Launch", Type.DATE)
TABLE = typed.read("Name, Price (EUR), Employees, Launch, Stage\nAira\nAira Pro\nBorealis")


@pytest.mark.parametrize(
    "text",
    ["22,900", "22.900 €", "€22.9k", "EUR 22 900", "22900.00", "22.900,00 EUR (2026)", "~€22,900"],
)
@pytest.mark.parametrize("language", ["", "en", "de"])
def test_a_price_is_one_value_however_it_is_spelled(text, language):
    value = values.read(text, PRICE, language=language)

    assert (value.key, value.text, values.shown(value, PRICE)) == ("22900", text, "22,900 EUR")


@pytest.mark.parametrize(
    ("text", "column", "doubt"),
    [
        ("$22,900", PRICE, "It is in $, not in EUR."),
        ("20,000–25,000 €", PRICE, values.RANGE),
        ("22,900 or 19,900", PRICE, values.SEVERAL),
        ("over 20,000 €", PRICE, values.BOUND),
        ("1.250", COUNT, values.TWO_READINGS),
        ("04/05/2026", DAY, values.TWO_READINGS),
        ("31 February 2026", DAY, "There is no such day."),
        ("4 May", DAY, "It has no year."),
    ],
)
def test_what_cannot_be_compared_is_kept_as_written_and_never_guessed(text, column, doubt):
    value = values.read(text, column)

    assert (value.number, value.doubt, values.shown(value, column)) == (None, doubt, text)


@pytest.mark.parametrize(
    ("texts", "column", "key"),
    [
        (
            ["4 May 2026", "May 4th, 2026", "2026-05-04", "04.05.2026", "4. Mai 2026"],
            DAY,
            "2026-05-04",
        ),
        (["May 2026", "in Mai 2026"], DAY, "2026-05"),
        (["Yes", "ja", "✓", "yes, since 2024"], Column("API", Type.YESNO), "yes"),
        (["No", "✗", "not included"], Column("API", Type.YESNO), "no"),
        (["Series B", "series  b.", "Series-B"], Column("Stage"), "series b"),
        (["€1.2bn", "1,200"], Column("Revenue", Type.NUMBER, "million EUR"), "1200"),
        (["-3.5 %", "−3.50%"], Column("Growth", Type.NUMBER, "%"), "-3.5"),
        (["2000", "2,000 people"], COUNT, "2000"),
    ],
)
def test_other_types_are_compared_as_values_too(texts, column, key):
    assert {values.read(text, column).key for text in texts} == {key}


@pytest.mark.parametrize("text", ["", "–", "n/a", "Not found", "not disclosed (2026)", "unknown"])
@pytest.mark.parametrize("type", Type)
def test_a_blank_is_no_value(text, type):
    assert values.read(text, Column("Any", type)) is None


@pytest.mark.parametrize(
    "text",
    [
        "Company, Price (EUR), Launch (date), Stage\nAira\nBorealis",
        "Company,Price (number, EUR),Launch,Stage\r\nAira\r\n\r\nBorealis\r\n",
        "\tPrice [EUR]\tLaunch\tStage\nAira\t22.900\t04.05.2026\tSeries B\nBorealis\t\t\t",
        "Our rivals\n\nCompany;Price (EUR);Launch;Stage\nAira;9.900,00;2026;Seed\n;;;\nBorealis;;;",
        "| Name | Price (EUR) | Launch | Stage |\n|-|-|-|-|\n| Aira | n/a | | |\n|Borealis||||",
        "```csv\nName,Price （EUR）,Launch,Stage\nAira\nBorealis\n```",
    ],
)
def test_a_table_is_the_same_however_it_was_typed_or_pasted(text):
    table = typed.read(text)

    assert [row.name for row in table.rows] == ["Aira", "Borealis"]
    assert [(c.name, c.type, c.unit) for c in table.columns] == [
        ("Price", "number", "EUR"),
        ("Launch", "date", ""),
        ("Stage", "text", ""),
    ]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Company;Price\nAira, Inc.\nTern, Ltd.", ["Aira, Inc.", "Tern, Ltd."]),
        ("Company\tPrice\nAira, Inc.\nTern, Ltd.\nAuk", ["Aira, Inc.", "Tern, Ltd.", "Auk"]),
        ("Company, Price\nAira; Sons\nTern", ["Aira; Sons", "Tern"]),
        ("Company, Price (number; EUR)\nAira\nTern", ["Aira", "Tern"]),
        ("Rivals, in March\nCompany;Price\nAira;1,5\nTern;2", ["Aira", "Tern"]),
    ],
)
def test_a_mark_within_a_name_separates_no_cells(text, rows):
    table = typed.read(text)

    assert [each.name for each in (*table.columns, *table.rows)] == ["Price", *rows]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Aira\nBorealis", "Name the columns"),
        ("Name, Price", "Name the columns"),
        ("Name, Price\nAira\nAIRA", "Two rows are called"),
        ("Name, Price\n" + "\n".join(f"R{n}" for n in range(101)), "100 rows"),
        ('Name, "Price\nAira', "never closed"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(text, cause):
    with pytest.raises(TableError, match=cause):
        typed.read(text)


@pytest.mark.parametrize(("last", "rows"), [("2,230.50", 2), ("1,100", 3), ("", 3)])
def test_a_row_of_totals_is_not_tracked_but_a_firm_called_total_is(last, rows):
    table = typed.read(f"Firm;Price\nAira;1,250.50\nBorealis;980\nTotal;{last}")

    assert [each.name for each in table.rows] == ["Aira", "Borealis", "Total"][:rows]


def test_a_new_row_does_not_take_the_history_of_one_that_was_renamed():
    table = NO_TABLE.with_parts([Row("Aira")], [PRICE])
    renamed = table.with_parts([Row("Aira AB", table.rows[0].key)], table.columns)

    both = renamed.with_parts([Row("Aira"), Row("aira ab")], table.columns)

    assert [row.key for row in both.rows] == ["aira+", "aira"]


def found(text, title="Heat pumps"):
    page = TrackedPage(Document(Page("", title, text), datetime.now(UTC)), Names(TABLE))
    finds = page.finds()
    assert all(find.value.doubt or find.value.text in find.passage.text for find in finds)
    return {(f.row.name, f.column.name): f.value.key or f.value.doubt for f in finds}


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (
            "| Model | Price | Weight |\n| Aira | €22,900 | 90 kg |\n| Cirrus | €7,900 | 70 kg |",
            "A",
        ),
        ("| | Aira | Cirrus |\n| List price (EUR) | 22,900 | 7,900 |\n| Weight | 90 | 70 |", "A"),
        ("| Weight | 90 kg |\n| Price | 22.900 € |", "The Aira"),
        ("## Aira\n\n- Price: 22,900 EUR\n- Weight: 90 kg\n\n## Cirrus\n\n- Price: 7,900 EUR", "A"),
        ("In 2026 the Aira costs €22,900 and weighs 90 kg. A Cirrus is cheaper.", "A"),
        ("Price: 22,900 EUR\n\nThe Aira used to cost 25,000 EUR.", "Aira"),
    ],
)
def test_a_value_is_taken_from_a_table_a_label_or_a_plain_sentence(text, title):
    assert found(text, title) == {("Aira", "Price"): "22900"}


@pytest.mark.parametrize(
    "text",
    [
        "The Aira and the Borealis cost 22,900 EUR and 19,900 EUR.",
        "The Aira costs 3,000 EUR less than it did.",
        "The Aira does not cost 22,900 EUR.",
        "Price: 22,900 EUR",
        "The Aira won a grant of 22,900 EUR.",
    ],
)
def test_a_figure_that_may_be_of_something_else_is_left(text):
    assert found(text) == {}


def test_each_row_and_column_gets_its_own_value():
    text = (
        "The Aira Pro costs 30,000 EUR. Borealis employs 500 people, and launched on 4 May 2026."
        "\n\nThe Aira costs 22,900 EUR. The Aira costs 19,900 EUR."
    )

    assert found(text) == {
        ("Aira Pro", "Price"): "30000",
        ("Borealis", "Employees"): "500",
        ("Borealis", "Launch"): "2026-05-04",
        ("Aira", "Price"): "The page gives several values.",
    }


def test_only_a_price_that_could_be_that_of_fuel_has_two_readings():
    assert values.read("9.400 €", PRICE, language="en").key == "9400"
    assert values.read("1.799 €", PRICE, language="en").doubt == values.TWO_READINGS


@pytest.mark.parametrize(("text", "unit"), [("¥4,900", "¥"), ("3 Mio. USD", "USD"), ("5 m", "m")])
def test_another_currency_or_a_length_is_no_price(text, unit):
    assert values.read(text, PRICE).doubt == f"It is in {unit}, not in EUR."


def test_a_label_is_not_the_answer():
    assert values.read("Available: no", Column("Stock", Type.YESNO)).key == "no"


@pytest.mark.parametrize(
    ("column", "old", "new"), [(Column("Rating"), "AA+", "AA-"), (PRICE, "€19/month", "€19 a year")]
)
def test_a_sign_or_a_period_makes_a_change(column, old, new):
    one, other = values.read(old, column), values.read(new, column)

    assert not values.are_same(one, other)
    assert values.shown(one, column) != values.shown(other, column)


@pytest.mark.parametrize(
    ("column", "stored"),
    [
        (COUNT, Value("5 m", "5000000", Decimal(5000000))),
        (COUNT, Value("8 KiB", "8", Decimal(8), "kB")),
        (COUNT, Value("HK$5", "5", Decimal(5), "$")),
        (PRICE, Value("€19/month", "19", Decimal(19), "EUR")),
        (DAY, Value("3 mars 2026", "2026")),
        (Column("Rating"), Value("AA+", "aa")),
        (Column("Stock", Type.YESNO), Value("Available: no", "yes")),
    ],
)
def test_words_that_an_earlier_release_read_otherwise_are_no_change(column, stored):
    now = datetime.now(UTC)
    before = CellState("a", "b").with_value(Sighting("a", "b", stored), now)
    fresh = values.read(stored.text, column)

    after = before.after([Sighting("a", "b", fresh)], now)

    assert (after.present.value, after.before, after.others) == (fresh, None, ())


def test_in_a_column_without_a_unit_another_currency_is_no_change():
    now, column = datetime.now(UTC), Column("Price", Type.NUMBER)
    euros, pounds = (Sighting("a", "b", values.read(each, column)) for each in ("€80", "£70"))

    after = CellState("a", "b").with_value(euros, now).after([pounds], now)

    assert after.present == euros
    assert [each.value.shown_doubt for each in after.others] == ["It is in GBP, not in EUR."]


def test_a_long_quote_without_spaces_keeps_its_start():
    assert shortened("| 本体価格は税込みで一万円です |", 5) == "本体価格は…"
