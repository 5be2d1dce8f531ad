from hypothesis import given, settings
from hypothesis import strategies as st

from language import passages


def cut(text, signposts=()):
    return [(each.section, each.words_in(text)) for each in passages.split(text, signposts)]


def test_a_listing_and_a_list_stay_whole_with_the_line_that_leads_in():
    code, items = "```python\nfirst()\n\n# no heading\nsecond()\n```", "- Oil\n- Gas"

    assert cut(f"# Use\nCall it so:\n\n{code}\n\n## Fuels\n\nIt burns:\n\n{items}") == [
        ("Use", f"Call it so:\n\n{code}"),
        ("Fuels", f"It burns:\n\n{items}"),
    ]


def test_a_later_paragraph_knows_the_term_that_it_defines():
    text = "## Memory\n\nwork_mem (integer)\n\nThe default is 4MB.\n\nIt is set at start."

    assert cut(text)[1] == ("Memory › work_mem (integer)", "It is set at start.")


def test_a_list_item_that_is_only_a_title_ends_the_term_before_it():
    text = "max_size\n\nIt is 1 GB.\n\n- Columns\n\nThey are limited.\n\nThe default is 2000."

    assert cut(text)[1:] == [
        ("", "- Columns\n\nThey are limited."),
        ("Columns", "The default is 2000."),
    ]


def test_each_part_of_a_long_table_has_whole_rows_and_the_header():
    rows = [f"| Pump {number} | {number},000 EUR |" for number in range(200)]

    parts = [text.split("\n") for _, text in cut("\n".join(["| Name | Price |", *rows]))]

    assert len(parts) > 3
    assert {part[0] for part in parts} == {"| Name | Price |"}
    assert [row for part in parts for row in part[1:]] == rows


def test_menus_and_page_marks_are_no_passages():
    text = "[Page 1]\n\n- Oil\n- Gas\n\nOil is dear.\n[Page 2]\nGas is too."

    assert [words for _, words in cut(text, {"Oil", "Gas"})] == ["Oil is dear.", "Gas is too."]


@settings(deadline=None, database=None)
@given(st.lists(st.sampled_from(["word ", "x" * 900, ". ", "。", "\n", "\n\n", "```", "|", ":"])))
def test_no_word_is_lost_or_repeated(pieces):
    text = "".join(pieces)

    found = list(passages.split(text))

    assert "".join("".join(text[e.start : e.end] for e in found).split()) == "".join(text.split())
    assert all(each.end - each.start <= passages.LONGEST for each in found)
