import math
from dataclasses import replace

import pytest

from language import passages, texts, vectors
from language.ranking import Query, queries_in
from language.texts import Text, Texts

NOTES = {
    "mother": "Mother takes Ramipril for hypertension.",
    "boiler": "Our oil boiler is from 1998.",
    "quote": "The roofer wants 18,500 EUR.",
    "lease": "The rent is due monthly.\n\nPets are not allowed.\n\nNotice is three months.",
    "salary": "My salary is 91,000 EUR",
    "market": "The usual salary in Berlin is 75,000 EUR",
    "first": "Invoice INV-2024-0917 for the garden fence is paid.",
    "second": "Invoice INV-2024-0719 is an invoice that is still open, like invoice 0917.",
    "dishwasher": "The dishwasher leaks from the door seal.",
    "tart": "Bake the pastry for twenty minutes, then add the lemon curd.",
}


def searcher(stored):
    known = Texts()
    known.add(stored.items())

    def search(brief):
        asked = queries_in(brief)
        keys = (key for query in asked for key in known.likeliest(query, 5, bool))
        return [each.key for each in texts.find(asked, {key: stored[key] for key in keys})]

    return search


@pytest.fixture
def by_words():
    return searcher({key: Text("", body) for key, body in NOTES.items()})


@pytest.fixture
def by_meaning(small_models):
    plain = {key: Text("", body) for key, body in NOTES.items()}
    return searcher({key: replace(t, vectors=t.embed(math.inf)[0]) for key, t in plain.items()})


def test_notes_are_found_in_other_words_and_languages(by_meaning):
    wanted = {
        "What medication does my mum need for high blood pressure?": ["mother"],
        "How old is the oil burner in our house?": ["boiler"],
        "Wie alt ist unsere Ölheizung?": ["boiler"],
        "Can I keep a dog?": ["lease"],
        "What did the roofer charge?": ["quote"],
        "Which kitchen appliance is broken?": ["dishwasher"],
        "What is my salary compared with the market?": ["salary", "market"],
        "Who won the battle of Hastings?": [],
        "How do I tune a violin?": [],
    }

    assert {question: by_meaning(question) for question in wanted} == wanted


@pytest.mark.parametrize("way", ["by_words", "by_meaning"])
def test_an_exact_figure_name_or_code_comes_first(way, request):
    search = request.getfixturevalue(way)
    wanted = {
        "18500": "quote",
        "18.500": "quote",
        "Ramipril": "mother",
        "INV-2024-0917": "first",
        "Is INV-2024-0917 open?": "first",
    }

    assert {query: search(query)[0] for query in wanted} == wanted


def test_without_the_models_one_common_word_finds_nothing(by_words):
    assert by_words("When is the garden party for the neighbours?") == []
    assert by_words("When was the garden fence built?") == ["first"]


def test_a_text_that_is_not_embedded_yet_is_embedded_on_the_spot(small_models):
    found = texts.find([Query("Can I keep a dog?")], {"lease": Text("Lease", NOTES["lease"])})

    assert NOTES["lease"][slice(*found[0].passages[0].span)] == "Pets are not allowed."


def test_a_long_text_is_embedded_in_turns(small_models):
    text, turns = Text("Log", "\n\n".join(f"Day {n} was dry." for n in range(20))), []
    while not (turns and turns[-1]):
        stored, is_all = text.embed(until=0)
        text = replace(text, vectors=stored)
        turns.append(is_all)

    assert turns == [False, False, True]
    assert len(text.vectors) == 20 * vectors.ROW_BYTES
    assert list(vectors.unpack(text.vectors)) == [each.span for each in passages.split(text.body)]
