"""A watched table that another program has saved."""

from datetime import UTC, datetime

import pytest

from filetext import delimited
from filetext.pages import Page
from research.engine.documents import Document
from research.tracking import differences


def copy(cell):
    text = delimited.read(f"Name;Value;Colour\nAuk;{cell};red\nTern;5;blue".encode()).markdown
    return Document(Page("https://shop.example/a.csv", "List", text), datetime.now(UTC))


@pytest.mark.parametrize(
    ("old", "new", "is_told"),
    [
        ("980", "980.0", False),
        ("1250.50", "1.250,50", False),
        ("1250.50", "1,250.50", False),
        ("2021-03-14", "14.03.2021", False),
        ("2021-03-14", "14 Mar 2021", False),
        ("2021-03-14", "15.03.2021", True),
        ("2021-03-04", "03/04/2021", True),
        ("1250", "1.250", True),
        ("125.05", "1250.5", True),
        ("980", "-980", True),
        ("3.1", "3.10", True),
        ("980 EUR", "980 USD", True),
    ],
)
def test_a_value_in_another_spelling_is_a_minor_difference(old, new, is_told):
    told, minor = differences.between(copy(old), copy(new))

    assert [(each.old, each.new) for each in (told if is_told else minor)] == [(old, new)]
    assert not (minor if is_told else told)


@pytest.mark.parametrize(("value", "expected"), [("980", []), ("990", [("980", "990")])])
def test_columns_in_another_order_are_no_change_and_hide_none(value, expected):
    text = delimited.read(f"Name,Colour,Value\nAuk,red,{value}\nTern,blue,5".encode()).markdown
    moved = Document(Page("https://shop.example/a.csv", "List", text), datetime.now(UTC))

    told, __ = differences.between(copy("980"), moved)

    assert [(each.old, each.new) for each in told] == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("40,Auk 15,Tern", "15,Auk 8,Tern", [("Auk", "40", "15"), ("Tern", "15", "8")]),
        ("1,Auk 2,Tern", "2,Auk 1,Tern", [("Auk", "1", "2"), ("Tern", "2", "1")]),
        ("1,Auk 2,Tern", "1,Auk 2,Gull", [("2", "Tern", "Gull")]),
    ],
    ids=["a count", "a rank", "an id"],
)
def test_rows_are_known_by_the_column_that_stays(old, new, expected):
    texts = (delimited.read(f"N,Bird {e}".replace(" ", "\n").encode()).markdown for e in (old, new))
    copies = (Document(Page("https://a.example/", "List", e), datetime.now(UTC)) for e in texts)

    told, __ = differences.between(*copies)

    assert [(each.text.split(" › ")[1], each.old, each.new) for each in told] == expected
