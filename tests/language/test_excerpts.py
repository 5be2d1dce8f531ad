import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.excerpts import highlight, passage

FILLER = "Nothing happened on that day. " * 40
awkward_text = st.text(st.sampled_from("ab üß.\n\0+#京都\u0308ﬁ½\ud800"), max_size=200)


def test_a_short_text_is_its_own_passage():
    assert passage("One line.\n", "other") == "One line.\n"


def test_a_passage_is_whole_sentences_around_the_match():
    found = passage(f"{FILLER}Die Krankenversicherung wird teurer. {FILLER}", "Versicherung", 200)
    assert "day. Die Krankenversicherung wird teurer. Nothing" in found
    assert found.startswith("Nothing")
    assert found.endswith("day.")


def test_a_passage_prefers_more_of_the_words_to_one_word_repeated():
    text = f"{'A boat. ' * 20}{FILLER}The boat needs paint. {FILLER}"
    assert "The boat needs paint." in passage(text, "boat paint", 150)


def test_a_passage_is_the_start_when_nothing_matches():
    assert passage(f"First things first. {FILLER}", "kayak", 60) == (
        "First things first. Nothing happened on that day."
    )


def test_a_text_without_sentences_is_cut_between_words():
    found = passage("lorem " * 200 + "kayak " + "ipsum " * 200, "kayak", 100)
    assert "kayak" in found
    assert set(found.split()) <= {"lorem", "kayak", "ipsum"}


def test_a_passage_is_found_in_cjk():
    assert "京都に行く" in passage(
        "今日は雨。" * 99 + "京都に行く。" + "今日は雨。" * 99, "京都", 40
    )


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("Die Häuser der Müllers", "das haus mueller", ["Häuser", "Müllers"]),
        ("Frau Mu\u0308ller.", "Müller", ["Mu\u0308ller"]),
        ("zur Krankenversicherung", "Versicherung", ["Krankenversicherung"]),
        ("来年は京都に行く", "京都", ["京都"]),
        ("C++ and C", "c++", ["C++"]),
        ("a boat", "", []),
    ],
)
def test_matching_words_are_highlighted_as_typed(text, query, marked):
    assert [piece for piece, matches in highlight(text, query) if matches] == marked


@settings(deadline=None, database=None)
@given(awkward_text, awkward_text, st.integers(0, 80))
def test_excerpts_never_alter_the_text(text, query, size):
    found = passage(text, query, size)
    assert found in text
    assert len(found) <= size
    assert "".join(piece for piece, _ in highlight(text, query)) == text
