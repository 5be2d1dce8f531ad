"""Which differences between two copies are told, and which are minor."""

from datetime import timedelta

import pytest

from filetext.web.data import read_json, read_xml
from research.engine.documents import Document
from research.tracking import differences
from tests.research.tracking.shop_pages import (
    ABOUT,
    NOW,
    PRICE,
    URL,
    card,
    followed,
    page,
    told,
)


@pytest.mark.parametrize(
    "layout",
    [
        card("Desk", "{}") + card("Stool", "{}"),
        card("Desk", "€9", "{}", link=False) + card("Stool", "€9", "{}", link=False),
        "<dl><dt>Desk</dt><dd>{}</dd><dt>Stool</dt><dd>{}</dd></dl>",
    ],
)
def test_two_things_that_swap_their_values_have_changed(layout):
    states = ["In stock", "Sold out"]
    old, new = (page(PRICE.format(84) + layout.format(*each)) for each in (states, states[::-1]))

    assert told(old, new) == [("In stock", "Sold out"), ("Sold out", "In stock")]


@pytest.mark.parametrize(
    "noise",
    [
        "<div><span>Sponsored</span><p>{word} chairs for €{n}9</p></div>",
        '<div aria-label="Advertisement"><p>{word} chairs for €{n}9</p></div>',
        '<div><a rel="sponsored" href="/{n}">{word} chairs</a><p>€{n}9</p></div>',
        "<p>12{n} reviews</p>",
        "<p>4.5 stars (12{n} reviews)</p>",
        "<p>1{n} people are viewing this</p>",
        "<p>Ends in 0{n}:14:0{n}</p>",
        "<p>Ends in {n}h 14m</p>",
        "<p>Page generated in 0.01{n} seconds with 1{n} queries</p>",
        "<p>Seite in {n}4 ms erstellt</p>",
        "<p>Rendered in 0.0{n}10s</p>",
        "<p>il y a {n} minutes</p>",
        "<p>2026-05-04 0{n}:15</p>",
        "<h2>You may also like</h2><ul><li>{word} desk, €{n}9</li></ul>",
        "<div><h2>Katso myös</h2>"
        + card("{word}-A", "€{n}9")
        + card("{word}-B", "€{n}1")
        + "</div>",
    ],
)
def test_noise_is_minor_and_is_kept(noise):
    old, new = (
        page(PRICE.format(84) + noise.format(n=n, word=word))
        for n, word in [(3, "Garden"), (2, "Winter")]
    )

    changes, minor = differences.between(old, new)

    assert (changes, bool(minor), all(each.place for each in minor)) == ([], True, True)
    assert followed(old, new) == ["84 EUR"] * 2


@pytest.mark.parametrize(
    "line",
    [
        "<p>{} seats at once</p>",
        "<p>Only {} left</p>",
        "<p>Pictures are generated in {} seconds</p>",
        "<p>The lap record is 58.12{} seconds</p>",
        "<p>Ships in {} days</p>",
        "<p>Doors open on 1{} June 2026, 19:00</p>",
        '<p class="rating">Grade {}</p>',
        "<header><p>Day ticket €{}</p></header>",
        "<aside><p>The fee rises to {} per cent.</p></aside>",
        "<select><option>Slot {}</option></select>",
        f'<div>{ABOUT * 3}<p>Our mark: {{}}</p><a rel="sponsored" href="/buy">Buy</a></div>',
        "<h2>You may also like</h2><ul><li>A desk</li></ul><h2>Terms</h2><p>{} years</p>",
    ],
)
def test_what_only_resembles_noise_is_told(line):
    assert len(told(page(line.format(3)), page(line.format(2)))) == 1


def test_other_quotation_marks_are_no_change():
    said = (
        "<p>Lund, Ida. {0}A Lamp for the North. Notes on Light.{1} Oslo, in the spring of 2019.</p>"
    )

    assert told(page(said.format('"', '"')), page(said.format("”", "”"))) == []


def test_the_order_of_keys_and_attributes_is_no_change():
    texts = [
        '{"name": "Fjord Lamp", "price": 84.0, "tags": {"a": 1, "b": [true]}}',
        '{"tags": {"b": [true], "a": 1}, "price": 84, "name": "Fjord Lamp"}',
        '{"tags": {"b": [true], "a": 1}, "price": 74.5, "name": "Fjord Lamp"}',
    ]
    first, same, other = (Document(read_json(each, URL), NOW) for each in texts)
    xml = [b'<p a="1" b="2"><n>A</n><v>8</v></p>', b'<p b="2" a="1">\n<v>8</v><n>A</n></p>']

    assert (first, told(same, other)) == (same, [("price: 84", "price: 74.5")])
    assert followed(first, other) == ["84", "74.5"]
    assert read_xml(xml[0], URL) == read_xml(xml[1], URL) != read_xml(b"<p><v>9</v></p>", URL)


@pytest.mark.parametrize(
    ("line", "old", "new", "minutes", "is_told"),
    [
        ("Today we close at {}", "18:00", "13:00", 1440, True),
        ("Today we close at {}", "18:00", "19:00", 60, True),
        ("Today we close at {}", "18:00:00", "13:00:00", 60, True),
        ("On 4 May 2026 we close at {}", "18:00", "13:00", 60, True),
        ("Updated: we close at {}", "18:00", "13:00", 60, True),
        ("The train leaves at {}", "18:00", "18:07", 1440, True),
        ("Current time: {}", "08:00", "09:00", 60, False),
        ("Helsinki {}", "09:00", "10:37", 97, False),
        ("Monday, 4 May 2026, {}", "05:30", "06:15", 60, False),
        ("Prices last updated today at {}", "05:30", "06:15", 60, False),
    ],
)
def test_a_time_is_a_clock_only_on_good_grounds(line, old, new, minutes, is_told):
    first = NOW.replace(hour=6, minute=0)
    visits = [(old, first), (new, first + timedelta(minutes=minutes))]
    copies = (Document(page(f"<p>{line.format(time)}</p>").page, at) for time, at in visits)

    assert bool(told(*copies)) == is_told
