from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language import units
from language.quantities import agrees, equal, find, same_kind


def one(text, language=None):
    (found,) = find(text, language)
    return found


@pytest.mark.parametrize(
    ("written", "language", "value", "unit", "per", "bound"),
    [
        ("5 m", "en", "5", "m", "", ""),
        ("$5m", "en", "5e6", "$", "", ""),
        ("3 Mio. USD", "en", "3e6", "USD", "", ""),
        ("2 Billionen Euro", "de", "2e12", "EUR", "", ""),
        ("¥4,900", None, "4900", "¥", "", ""),
        ("$49 CAD", None, "49", "CAD", "", ""),
        ("Fr. 4’200.50", None, "4200.5", "CHF", "", ""),
        ("49,- €", "de", "49", "EUR", "", ""),
        ("1\u202f234,5 kilomètres", "fr", "1234.5", "km", "", ""),
        ("14 Tagen", "de", "14", "days", "", ""),
        ("約840メートル", "ja", "840", "m", "", "about"),
        ("3万5000円", "ja", "35000", "JPY", "", ""),
        ("₹1,50,000", None, "150000", "INR", "", ""),
        ("8€90", "fr", "8.90", "EUR", "", ""),
        ("8 € 90", "fr", "8.90", "EUR", "", ""),
        ("8 € 90 par mois", "fr", "8.90", "EUR", "months", ""),
        ("1.299€05", None, "1299.05", "EUR", "", ""),
        ("3€50/kg", "fr", "3.50", "EUR", "kg", ""),
        ("$1.2 M", "en", "1.2e6", "$", "", ""),
        ("-3.5 °C", "en", "-3.5", "°C", "", ""),
        ("€19/mo", "en", "19", "EUR", "months", ""),
        ("$8 per user per month", "en", "8", "$", "months", ""),
        ("19 euros al mes", "es", "19", "EUR", "months", ""),
        ("0,32 €/kWh", "de", "0.32", "EUR", "kWh", ""),
        ("100K hits a day", "en", "1e5", "", "days", ""),
        ("From €45.50", "en", "45.5", "EUR", "", "above"),
        ("no more than 30%", "en", "30", "%", "", "below"),
        ("500+", "en", "500", "", "", "above"),
        ("twenty-one days", "en", "21", "days", "", ""),
    ],
)
def test_a_quantity_is_read_whole(written, language, value, unit, per, bound):
    found = one(f"({written})", language)
    assert (found.text, found.value) == (written, Decimal(value))
    assert (found.unit, found.per, found.bound) == (unit, per, bound)


@pytest.mark.parametrize(
    "text", ["₹999 M.R.P.: none", "₹999M.R.P", "€999 B-Ware", "$999 T-shirt", "$999 K&N filter"]
)
def test_the_first_letter_of_a_name_is_no_scale(text):
    assert one(text, "en").value == 999


@pytest.mark.parametrize(
    "text",
    [
        "8€10€",
        "8€10%",
        "8€100",
        "8€10,50",
        "€8€10",
        "8 € 10 pods",
        "8 € 90 days",
        "8 € 10 €",
        "8 € 12:30",
    ],
)
def test_the_next_figure_is_no_cents(text):
    assert find(text, "fr")[0].value == 8


@pytest.mark.parametrize("text", ["1.250", "5m"])
def test_two_readings_give_no_value(text):
    assert (one(text).value, len(one(text).readings)) == (None, 2)


@pytest.mark.parametrize(
    "text", ["3.11.2", "4 May 2026", "12:30", "COVID-19 on A4", "the second", "hundreds"]
)
def test_what_is_no_quantity(text):
    assert find(text, "en") == []


@pytest.mark.parametrize("text", ["the 1990s", "5 in a row", "PHP 8", "3 pies", "TOP 10"])
def test_words_are_no_units(text):
    assert one(text, "en").unit == ""


def test_the_ends_of_a_range_share_their_unit_and_scale():
    low, high = find("2–3 million EUR a year", "en")
    assert (low.value, low.unit, low.period, low.opens_a_range) == (2e6, "EUR", "years", True)
    assert high.value == 3e6
    assert [each.unit for each in find("5 EUR 7 USD, EUR 5 USD 7")] == ["EUR", "USD"] * 2


@pytest.mark.parametrize(
    ("first", "second", "is_same_kind", "is_equal"),
    [
        ("8 KiB", "8,192 bytes", True, True),
        ("8 kB", "8192 bytes", True, True),
        ("one minute", "60 seconds", True, True),
        ("18500", "18,500", True, True),
        ("100 °C", "212 °F", True, True),
        ("50 km/h", "50 kilometres per hour", True, True),
        ("$5", "5 US dollars", True, True),
        ("8192 by default", "8192 bytes", True, True),
        ("1000 MB", "1024 MB", True, False),
        ("100K a day", "100K an hour", True, False),
        ("€19 per month", "€19 per year", True, False),
        ("-5%", "5%", True, False),
        ("1000 pages", "1000 kilobytes", False, False),
        ("¥4,900", "4,900 EUR", False, False),
        ("5%", "5 percentage points", False, False),
    ],
)
def test_comparing(first, second, is_same_kind, is_equal):
    for a, b in [(first, second), (second, first)]:
        pair = one(a, "en"), one(b, "en")
        assert (same_kind(*pair), equal(*pair)) == (is_same_kind, is_equal)


def test_the_language_settles_the_decimal_sign():
    assert [one("18.500", code).value for code in ("de", "en")] == [18500, 18.5]


@pytest.mark.parametrize(
    ("claimed", "stated", "expected"),
    [
        ("1.2 million", "1,234,000", True),
        ("1,2 Mio.", "1 200 000", True),
        ("€22.9k", "22.900 €", True),
        ("about 25%", "25.4%", True),
        ("over 30%", "31%", True),
        ("1.6 km", "1 mile", True),
        ("more than 30%", "less than 30%", False),
        ("1.2 billion", "1.2 million", False),
        ("1 million", "1,400,000", False),
        ("in 2000", "2024", False),
        ("103", "10³", False),
    ],
)
def test_rounding(claimed, stated, expected):
    assert agrees(one(claimed), one(stated)) == expected


@pytest.mark.parametrize(
    ("label", "unit"),
    [("Price (EUR a month)", "EUR"), ("Length (m)", "m"), ("Plan B", ""), ("kg or lb", "")],
)
def test_the_unit_of_a_label(label, unit):
    assert units.named_in(label) == unit


@settings(deadline=None)
@given(
    st.lists(st.sampled_from([*"0159.,-–/ $m万+\n٣İ\ud800", "000", "one", "EUR", "per ", "May"])),
    st.sampled_from([None, "en", "de", "ja", "xx"]),
)
def test_any_text_gives_spans_in_order(pieces, language):
    text, done = "".join(pieces), 0
    for each in find(text, language):
        assert done <= each.start < each.end
        assert text[each.start : each.end] == each.text
        assert equal(each, each)
        assert agrees(each, each)
        done = each.end
