from datetime import date

import pytest

from language import dates
from language.dates import spaced


@pytest.mark.parametrize(
    ("written", "language", "iso"),
    [
        ("March 3rd, 2026", "en", "2026-03-03"),
        ("3. März 2026", None, "2026-03-03"),
        ("3rd day of March, 2026", "en", "2026-03-03"),
        ("1er février 2026", None, "2026-02-01"),
        ("3 de marzo de 2026", "es", "2026-03-03"),
        ("3 марта 2026", "ru", "2026-03-03"),
        ("3 marca 2026", "pl", "2026-03-03"),
        ("2026年3月4日", None, "2026-03-04"),
        ("04.05.2026", "en", "2026-05-04"),
        ("04/05/2026", "fr", "2026-05-04"),
        ("05/13/2026", None, "2026-05-13"),
        ("Sept. 2026", "en", "2026-09"),
        ("2026-09", None, "2026-09"),
        ("1998", None, "1998"),
    ],
)
def test_a_date_is_found_with_its_place_and_precision(written, language, iso):
    (found,) = dates.find(f"Xy {written}, xy.", language)
    assert (found.text, found.start, found.iso) == (written, 3, iso)


@pytest.mark.parametrize("language", [None, "en"])
def test_an_ambiguous_date_is_not_guessed(language):
    found = dates.parse("04/05/2026", language)
    assert (found.is_ambiguous, found.first, found.iso) == (True, None, None)


@pytest.mark.parametrize(
    "text", ["These 3 may fail", "5 out of 7", "€1999", "3.2019 or 1999.50", "Order 20240315", ""]
)
def test_words_and_other_numbers_are_no_dates(text):
    assert dates.find(text, "en") == []


@pytest.mark.parametrize(
    "field", ["Tue, 05 Mar 2024 23:00:00 -0800", "20240305T1000", "5_maerz_2024", "5 Mrz 2024"]
)
def test_a_field_is_read_as_written(field):
    assert dates.parse(field).first == date(2024, 3, 5)


def test_first_and_last_days():
    assert dates.parse("february 2024").last == date(2024, 2, 29)
    assert [dates.parse(text).first for text in ("31 February 2026", "4 May")] == [None, None]


def test_only_a_date_gets_its_lost_spaces_back():
    others = "Summer2024, Win10, March2026.pdf"

    assert spaced(f"1 March2026. 3.Mai2026, {others}") == f"1 March 2026. 3. Mai 2026, {others}"
