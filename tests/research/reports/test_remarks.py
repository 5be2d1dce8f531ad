"""What code says in a report is no sentence that lacks a source."""

import pytest

from research.reports import remarks, statements
from research.reports.content import Content


def lacking(text):
    said = statements.of_content(Content(text))
    return [each.text for each in said if each.cites_nothing or each.has_an_uncited_figure]


@pytest.mark.parametrize("said", remarks.BY_LANGUAGE.values(), ids=remarks.BY_LANGUAGE)
def test_our_own_remarks_need_no_source(said):
    blocks = [
        f"*{said.no_model} {said.by_words_alone}*",
        f"*{said.model_failed.format(cause='It took 60 seconds.')} {said.no_model}*",
        f"**{said.no_clear_answer}**",
        f"*{said.nothing_found}*",
        f"*{said.section_of_quotes}*",
        f"- {said.no_passage_on.format(question='Find pumps for 900 EUR. Be brief.')}",
        f"- {said.never_mentioned.format(words='“pump”')}",
        "The pump is quiet.",
    ]

    assert lacking("\n\n".join(blocks)) == ["The pump is quiet."]


def test_an_older_preface_is_a_remark_and_what_follows_one_is_not():
    older = (
        "*Evidence brief: no model wrote this. These are the passages that match best, word for "
        "word, chosen by a program that does not understand them.*"
    )

    assert lacking(older) == []
    assert "It costs 9 EUR." in lacking(f"{remarks.ENGLISH.nothing_found} It costs 9 EUR.")
