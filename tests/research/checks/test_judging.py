import pytest

from filetext.pages import Page
from research.checks.facts import Facts
from research.checks.judging import judge
from research.checks.pages import CitedPage

FILLER = "The harbour office is open on weekdays, and it is closed when the tide is out."


def judged(sentence, *texts, unread=(), language="en", **page):
    pages = {
        n: CitedPage(Page("https://pages.example/", "Facts", text, **page))
        for n, text in enumerate(texts, 1)
    }
    missed = dict(enumerate(unread, len(pages) + 1))
    claim = judge(Facts.of(sentence, language), (*pages, *missed), pages, missed)
    for quote in claim.quotes:
        assert texts[quote.source - 1][quote.start :].startswith(quote.text)
    return claim


@pytest.mark.parametrize(
    ("written", "given"),
    [
        ("1.2 million passengers", "1,200,000 passengers"),
        ("1,200,000 passengers", "1.2\u00a0million passengers"),
        ("1.2 million passengers", "1,234,567 passengers"),
        ("1.2M passengers", "1 200 000 passengers"),
        ("about 500 passengers", "487 passengers"),
        ("over 260,000 passengers", "268,400 passengers"),
        ("20,000 passengers", "19,900 passengers"),
        ("twelve passengers", "12 passengers"),
        ("21 passengers", "twenty-one passengers"),
        ("31% more passengers", "31.4 percent more passengers"),
        ("goods worth €49", "goods worth 49.00 EUR"),
        ("goods worth 49 USD", "goods worth $49"),
        ("goods worth 1.2 million EUR", "goods worth 1.2 to 1.5 million euros"),
        ("passengers on 4 May 2026", "passengers on May 4th, 2026"),
        ("passengers in May 2026", "passengers on 2026-05-04"),
        ("passengers on May 4, 2026", "passengers on 04.05.2026"),
    ],
)
def test_the_same_value_matches_however_it_is_spelled(written, given):
    claim = judged(f"The ferry carried {written}.", f"{FILLER} In all, the ferry carried {given}.")

    assert (claim.verdict, claim.quotes[0].text) == (
        "matches",
        f"In all, the ferry carried {given}.",
    )


@pytest.mark.parametrize(
    ("written", "given"),
    [
        ("490 EUR", "49 EUR"),
        ("49 USD", "49 EUR"),
        ("£49", "$49"),
        ("49 kg", "49 tonnes"),
        ("5 percent", "5 percentage points"),
        ("1.2 billion", "1.2 million"),
        ("1.3 million", "1,234,567"),
        ("22,900 EUR", "22,940 EUR"),
        ("1.2 EUR", "1,200 EUR"),
        ("over 500 EUR", "487 EUR"),
        ("2025", "2026"),
        ("5 May", "4 May"),
    ],
)
def test_another_value_unit_or_currency_differs_and_both_are_named(written, given):
    claim = judged(f"The ferry's figure is {written}.", f"{FILLER} The ferry's figure is {given}.")

    assert (claim.verdict, claim.conflict) == ("differs", given)
    assert written.removeprefix("over ") in claim.reason


def test_german_figures_agree_with_english_ones():
    page = "Die Fähre hat in diesem Jahr 1,2 Mio. Gäste für je 1.490 € über den See gebracht."
    right = "In diesem Jahr hat die Fähre 1.200.000 Gäste für 1490 EUR über den See gebracht."

    assert judged(right, page, language="de").verdict == "matches"
    assert judged(right.replace("1490", "1,49"), page, language="de").verdict == "differs"
    assert judged("The ferry took 1.2 million guests.", page).verdict == "unclear"
    assert judged("The ferry took 2.1 million guests.", page).verdict == "differs"


@pytest.mark.parametrize(
    "page",
    [
        "The Basic plan costs 49 EUR a month. The Fleet plan costs 490 EUR a month.",
        "The Basic plan costs 49 EUR a month, and the Fleet plan costs 490 EUR a month.",
        "| Plan | Seats | Costs a month (EUR) |\n| Basic | 3 | 49 |\n| Fleet | 30 | 490 |",
    ],
)
def test_the_figure_of_something_else_on_the_page_is_no_match(page):
    assert judged("The Basic plan costs 49 EUR a month.", page).verdict == "matches"
    assert judged("The Fleet plan costs 490 EUR a month.", page).verdict == "matches"
    assert judged("The Basic plan costs 490 EUR a month.", page).verdict == "differs"
    assert judged("The Basic plan costs 49 USD a month.", page).verdict == "differs"


def test_a_row_is_quoted_with_its_header_whose_scale_counts():
    page = "| Line | Revenue (million EUR) |\n| North | 12.4 |\n| South | 8.1 |"

    claim = judged("South · €8.1 million", page)

    assert (claim.verdict, claim.quotes[0].text) == ("matches", "| South | 8.1 |")
    assert claim.quotes[0].header == "| Line | Revenue (million EUR) |"


@pytest.mark.parametrize(
    ("sentence", "page"),
    [
        ("The warranty covers the compressor.", "The warranty does not cover the compressor."),
        ("The warranty doesn't cover the compressor.", "The warranty covers the compressor."),
        ("Ferry bookings rose by 12% in spring.", "Ferry bookings fell by 12% in spring."),
    ],
)
def test_the_opposite_differs(sentence, page):
    claim = judged(sentence, f"{FILLER} {page}")

    assert (claim.verdict, claim.reason) == ("differs", "The page says the opposite.")


def test_a_denial_of_something_else_does_no_harm():
    page = "The warranty covers the compressor, but it does not cover the pipes."

    assert judged("The warranty covers the compressor.", page).verdict == "matches"


def test_another_sign_or_another_year_of_the_same_day_is_no_match():
    cold = "The pump keeps working down to -25 °C outside."
    dated = "The ferry was launched on 4 May 2025. Its sister ferry followed in 2026."

    assert judged("The pump works down to 25 °C outside.", cold).verdict == "unclear"
    assert judged("The ferry was launched on 4 May 2026.", dated).verdict != "matches"


def test_a_name_that_the_page_lacks_is_named():
    claim = judged("The pump is made by Delta Works.", "The pump is made by Fjord Motors in Oslo.")

    assert (claim.verdict, claim.reason) == ("differs", "The page does not name “Delta Works”.")


def test_a_paraphrase_is_unclear_and_shows_the_nearest_passage():
    claim = judged(
        "Owners adore this whisper-soft pump.", f"{FILLER} The pump is quiet and popular."
    )

    assert (claim.verdict, claim.quotes[0].text) == ("unclear", "The pump is quiet and popular.")


def test_several_pages_carry_a_sentence_together():
    sentence = "Borealis costs 9,400 EUR, while Cirrus costs 7,900 EUR."
    borealis, cirrus = "Borealis costs 9,400 EUR.", "Cirrus costs 7,900 EUR."

    both = judged(sentence, borealis, cirrus)

    assert (both.verdict, {quote.source for quote in both.quotes}) == ("matches", {1, 2})
    assert judged(sentence, borealis).verdict == "differs"


def test_what_was_not_read_never_differs():
    sentence = "Cirrus costs 7,900 EUR."

    alone = judged(sentence, unread=["It needs a login."])

    assert (alone.verdict, alone.reason, alone.quotes) == ("unreadable", "It needs a login.", ())
    assert judged(sentence, FILLER, unread=["It is gone."]).verdict == "unclear"
    assert judged(sentence, FILLER, is_cut=True).verdict == "unclear"
    assert judged(sentence, FILLER).verdict == "differs"


@pytest.mark.parametrize(
    ("sentence", "page"),
    [
        ("Choose GIN to search documents.", "GIN is made to search documents."),
        (
            "A range has 128 blocks by default.",
            "A range has blocks (Section 7). The default is 128.",
        ),
        (
            "The pump needs a plug outside Europe.",
            "If you are not in Europe, the pump needs a plug.",
        ),
    ],
)
def test_an_opening_word_a_sections_number_and_a_condition_raise_no_doubt(sentence, page):
    assert judged(sentence, f"{FILLER} {page}").verdict == "matches"


def test_with_only_some_passages_no_other_words_of_the_page_are_quoted():
    rows = ["| Plan | Price (EUR) |", "| Basic | 49 |", "| Fleet | 490 |"]
    text = "\n".join(["Fleet is private.", "Fleet has a price.", "Fleet is new.", "", *rows])
    page = CitedPage(Page("", "", text), ["Fleet is private.", "Fleet is new.", rows[0], rows[2]])

    claim = judge(Facts.of("Fleet is private and new, at a price of €490."), (1,), {1: page}, {})

    assert {(quote.text, quote.header) for quote in claim.quotes} == {
        ("Fleet is private.", ""),
        ("Fleet is new.", ""),
        (rows[2], rows[0]),
    }
