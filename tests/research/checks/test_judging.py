import re

import pytest

from filetext.pages import Page
from language import models, support
from research.checks.judging import Judge
from research.checks.pages import CitedPage

FILLER = "The harbour office is open on weekdays, and it is closed when the tide is out."


def judged(sentence, *texts, unread=(), language="en", brief="", **page):
    pages = {
        n: CitedPage(Page("https://pages.example/", "Facts", text, **page))
        for n, text in enumerate(texts, 1)
    }
    missed = dict(enumerate(unread, len(pages) + 1))
    claim = Judge(pages, missed, language, brief).claim(sentence, (*pages, *missed))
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
        ("8 KiB of data", "8192 bytes of data"),
        ("them over in 60 seconds", "them over in one minute"),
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
def test_the_same_value_matches_however_it_is_spelled(small_models, written, given):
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
        ("100K hits/hour", "100K hits/day"),
        ("9 EUR per year", "9 EUR per month"),
        ("3.11.2", "3.11.4"),
        ("2025", "2026"),
        ("5 May", "4 May"),
    ],
)
def test_another_value_unit_or_currency_differs_and_both_are_named(written, given):
    claim = judged(f"The ferry's figure is {written}.", f"{FILLER} The ferry's figure is {given}.")

    assert (claim.verdict, claim.conflict) == ("differs", given)
    assert written.removeprefix("over ") in claim.reason


def test_other_languages_get_no_verdict_from_the_english_model(small_models, monkeypatch):
    monkeypatch.setattr(models, "entail", None)
    page = "Die Fähre hat in diesem Jahr 1,2 Mio. Gäste für je 1.490 € über den See gebracht."
    right = "In diesem Jahr hat die Fähre 1.200.000 Gäste für 1490 EUR über den See gebracht."

    assert judged(page, page, language="de").verdict == "matches"
    assert judged(right, page, language="de").reason == support.NOT_ENGLISH
    assert judged(right.replace("1490", "1,49"), page, language="de").verdict == "differs"
    translated = judged("This year, the ferry took 1.2 million guests over the lake.", page)
    assert (translated.reason, translated.quotes[0].text) == (support.NOT_ENGLISH, page)


def test_without_the_models_only_the_same_words_match_and_the_reason_says_so():
    page = f"{FILLER} The pump is quiet. It is not true that the pump is cheap."

    assert judged("The pump is quiet.", page).verdict == "matches"
    for sentence in ("The pump is cheap.", "It is a quiet pump."):
        claim = judged(sentence, page)
        assert (claim.verdict, claim.reason) == ("unclear", support.NO_MODELS)
    assert judged("It weighs 15 kg.", "It weighs 1.5 kg.").verdict == "differs"


@pytest.mark.parametrize(
    "page",
    [
        "The Basic plan costs 49 EUR a month. The Fleet plan costs 490 EUR a month.",
        "The Basic plan costs 49 EUR a month, and the Fleet plan costs 490 EUR a month.",
        "| Plan | Seats | Costs a month (EUR) |\n| Basic | 3 | 49 |\n| Fleet | 30 | 490 |",
    ],
)
def test_the_figure_of_something_else_on_the_page_is_no_match(small_models, page):
    assert judged("The Basic plan costs 49 EUR a month.", page).verdict == "matches"
    assert judged("The Fleet plan costs 490 EUR a month.", page).verdict == "matches"
    assert judged("The Basic plan costs 490 EUR a month.", page).verdict == "differs"
    assert judged("The Basic plan costs 49 USD a month.", page).verdict == "differs"


def test_a_bare_number_in_a_row_counts_what_the_row_names(small_models):
    page = "| Item | Limit |\n| seats per ferry | 400 |\n| seats per tender | 12 |"

    assert judged("A tender can have 400 seats.", page).verdict == "differs"
    assert judged("A ferry can have 400 seats.", page).verdict != "differs"


def test_a_row_is_quoted_with_its_header_whose_scale_counts(small_models):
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
        ("Less than 30% of the ferries are late.", "More than 30% of the ferries are late."),
        ("Fjord Motors acquired Delta Works.", "Delta Works acquired Fjord Motors."),
        ("The CDC advises a second dose.", "The WHO advises a second dose."),
        ("The pump is sold in the UK.", "The pump is sold in the US."),
        ("The fee is due per year.", "The fee is due per month."),
        ("A file grows by 1000 kilobytes at a time.", "A file grows by 1000 pages at a time."),
    ],
)
def test_something_else_differs_and_the_reason_gives_the_pages_words(small_models, sentence, page):
    claim = judged(sentence, f"{FILLER} {page}")

    assert (claim.verdict, claim.quotes[0].text) == ("differs", page)
    assert re.search("“(.+?)”", claim.reason)[1] in page


@pytest.mark.parametrize(
    ("sentence", "page"),
    [
        ("The pump is not cheap.", "The pump is not expensive."),
        ("The pump is never sold in the UK.", "The pump is never sold outside the UK."),
        ("A join may have more than 32 tables.", "A join may not have more than 64 tables."),
        ("Members who don't book pay 59 EUR.", "Members who don't book pay 49 EUR."),
        ("Der Tarif für die Fähre kostet 59 EUR.", "Der Tarif für die Fähre kostet nicht 49 EUR."),
    ],
)
def test_a_reason_never_quotes_the_page_without_its_negation(small_models, sentence, page):
    claim = judged(sentence, page)

    assert re.findall("page says(?: instead:)? “(.+?)”", claim.reason) == [page] * (
        claim.verdict == "differs"
    )
    assert claim.verdict != "matches"


def test_a_figure_that_the_page_denies_leaves_another_open():
    assert judged("The plan costs 59 EUR.", "The plan does not cost 49 EUR.").verdict == "unclear"


@pytest.mark.parametrize(
    ("sentence", "page"),
    [
        ("Standard VACUUM needs an exclusive lock.", "VACUUM FULL needs an exclusive lock."),
        (
            "The risk is data corruption, not data loss.",
            "The risk is data loss, not data corruption.",
        ),
        ("The json type supports indexing.", "The jsonb type supports indexing."),
        ("The pump is made by Delta Works.", "The pump is made by Fjord Motors in Oslo."),
        ("Acme sells heat pumps in Denmark.", "Globex sells heat pumps in Denmark."),
        ("The pump is quiet and cheap.", "The pump is quiet."),
        (
            "The council passed the harbour plan unanimously.",
            "The council passed the harbour plan.",
        ),
        ("Episode 3 of season 3 airs in May.", "Season 5 is here. Its episode 3 airs in May."),
    ],
)
def test_nearly_the_same_words_are_no_match(small_models, sentence, page):
    assert judged(sentence, f"{FILLER} {page}").verdict != "matches"


@pytest.mark.parametrize(
    ("sentence", "page"),
    [
        (
            "The engine supports at most 64 tables in a join.",
            "The engine does not support joins containing more than 64 tables.",
        ),
        ("The shop sells pumps and boilers.", "The shop sells boilers and pumps."),
        ("The firm bought its rival last spring.", "Last spring, the firm acquired its rival."),
        ("Ilse Varnek is an engineer.", "Ilse Maria Varnek is an engineer and a painter."),
    ],
)
def test_the_same_in_other_words_matches(small_models, sentence, page):
    assert judged(sentence, f"{FILLER} {page}").verdict == "matches"


def test_if_the_model_sees_no_support_only_the_opening_name_may_be_missing(monkeypatch):
    monkeypatch.setattr(models, "entail", lambda _: [models.Entailment(0.002, 0.002, 0.996)])
    page = "She designed the old lighthouse and the pier."

    assert judged("Varnek designed the old lighthouse.", page).verdict == "matches"
    assert judged("She designed the old lighthouse in Tolsk.", page).verdict == "unclear"


def test_a_figure_must_belong_to_the_subject_and_not_to_the_setting_below():
    page = (
        "work_mem (integer)\n\nSets the memory for a sort. The default value is 4MB.\n\n"
        "maintenance_work_mem (integer)\n\nSets the memory for upkeep. The default value is 64MB."
    )

    wrong = judged("The default value of work_mem is 64MB.", page)

    assert (wrong.verdict, wrong.conflict) == ("differs", "4MB")
    assert judged("The default value of work_mem is 4MB.", page).verdict != "differs"
    assert judged("The default value of maintenance_work_mem is 64MB.", page).verdict != "differs"


def test_a_denial_of_something_else_does_no_harm(small_models):
    page = "The warranty covers the compressor, but it does not cover the pipes."

    assert judged("The warranty covers the compressor.", page).verdict == "matches"


def test_another_sign_or_another_year_of_the_same_day_is_no_match():
    cold = "The pump keeps working down to -25 °C outside."
    dated = "The ferry was launched on 4 May 2025. Its sister ferry followed in 2026."

    assert judged("The pump works down to 25 °C outside.", cold).verdict == "differs"
    assert judged("The ferry was launched on 4 May 2026.", dated).verdict == "differs"


def test_a_passage_is_found_by_its_meaning(small_models):
    page = f"{FILLER} The device makes hardly any noise. Delivery takes a week."

    claim = judged("This machine is almost silent.", page)

    assert claim.quotes[0].text == "The device makes hardly any noise."


def test_several_pages_carry_a_sentence_together(small_models):
    sentence = "Borealis costs 9,400 EUR, while Cirrus costs 7,900 EUR."
    borealis, cirrus = "Borealis costs 9,400 EUR.", "Cirrus costs 7,900 EUR."

    both = judged(sentence, borealis, cirrus)

    assert (both.verdict, {quote.source for quote in both.quotes}) == ("matches", {1, 2})
    assert judged(sentence, borealis).verdict != "matches"


def test_what_was_not_read_never_differs():
    sentence = "Cirrus costs 7,900 EUR."

    alone = judged(sentence, unread=["It needs a login."])

    assert (alone.verdict, alone.reason, alone.quotes) == ("unreadable", "It needs a login.", ())
    other = "Cirrus costs 8,900 EUR."
    assert judged(sentence, other, unread=["It is gone."]).verdict == "unclear"
    assert judged(sentence, other).verdict == "differs"
    assert "Only part of the page" in judged(sentence, FILLER, is_cut=True).reason


@pytest.mark.parametrize(
    ("sentence", "verdict", "words"),
    [
        ("A year comes to 200 × 12 = 2,400.", "matches", "is right"),
        ("That is 200 EUR a month x 12 months = 2,400 EUR.", "matches", "is right"),
        ("With the fee, it is (200 + 50) × 3 = 750 EUR.", "matches", "is right"),
        ("A day costs 200 EUR / 7 ≈ 28.6 EUR.", "matches", "is right"),
        ("The fee is 50 ÷ 200 = 25% of the rent.", "matches", "is right"),
        ("Seven years come to 2,400 × 7 = 18,800.", "differs", "2,400 × 7 is 16,800"),
        ("A year comes to 300 × 12 = 3,600.", "unclear", "no source was found for “300”"),
        ("The rent is 300 EUR a month, and 300 × 12 = 3,600.", "differs", "says “200 EUR a month”"),
        ("With tax, it is 200 EUR + 25% = 250 EUR.", "unclear", "units may account"),
        ("With the fee, the rent is 250 EUR.", "unclear", "may be worked out"),
    ],
)
def test_a_calculation_is_redone_from_its_cited_inputs(sentence, verdict, words):
    page = "The rent is 200 EUR a month. The fee is 50 EUR."

    claim = judged(sentence, page, brief="We need 3 rooms.")

    assert (claim.verdict, claim.basis) == (verdict, "calculation")
    assert words in claim.reason


def test_a_calculation_builds_only_on_sentences_that_were_borne_out():
    def after(first):
        judge = Judge({1: CitedPage(Page("", "", "The rent is 200 EUR."))}, {}, "en")
        judge.remember(judge.claim(f"The rent is {first} EUR.", (1,)))
        return judge.claim(f"So a year is {first} × 12 = {first * 12} EUR.", ()).verdict

    assert (after(200), after(300)) == ("matches", "unclear")


def test_the_brief_never_excuses_a_figure_that_a_page_is_cited_for():
    sentence = "The rent is 300 EUR."

    cited = judged(sentence, "The rent is 200 EUR.", brief=sentence)

    assert (cited.verdict, cited.basis) == ("differs", "source")
    assert judged(sentence, brief=sentence).basis == "brief"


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
def test_an_opening_word_a_sections_number_and_a_condition_raise_no_doubt(
    small_models, sentence, page
):
    assert judged(sentence, f"{FILLER} {page}").verdict == "matches"


def test_with_only_some_passages_no_other_words_of_the_page_are_quoted():
    rows = ["| Plan | Price (EUR) |", "| Basic | 49 |", "| Fleet | 490 |"]
    text = "\n".join(["Fleet is private.", "Fleet has a price.", "Fleet is new.", "", *rows])
    page = CitedPage(Page("", "", text), ["Fleet is private.", "Fleet is new.", rows[0], rows[2]])

    sentence = "Fleet is private and new, at a price of €490."
    claim = Judge({1: page}, {}, "en").claim(sentence, (1,))

    assert {(quote.text, quote.header) for quote in claim.quotes} == {
        ("Fleet is private.", ""),
        ("Fleet is new.", ""),
        (rows[2], rows[0]),
    }


def test_a_row_of_foreign_names_has_the_language_of_its_report():
    assert support.Sentence.of("Casa Blanca Grande · 4,200 EUR", "en").language == "en"
