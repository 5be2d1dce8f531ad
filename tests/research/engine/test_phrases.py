"""The labels that code adds to a report follow the question's language."""

from string import Formatter

import pytest

from research.engine import phrases
from research.engine.assignment import QUICK, Assignment
from research.reports import remarks


def blanks(said):
    parse = Formatter().parse
    return {name: {part[1] for part in parse(text)} - {None} for name, text in vars(said).items()}


@pytest.mark.parametrize(
    ("question", "undated"),
    [
        ("Quel est le prix d'une pompe à chaleur ?", "sans date"),
        ("¿Cuánto cuesta una bomba de calor?", "sin fecha"),
        ("ヒートポンプの値段はいくらですか", "日付なし"),
        ("Quanto costa una pompa di calore?", "undated"),
    ],
)
def test_labels_follow_the_question_and_keep_their_blanks(question, undated):
    said = phrases.of(Assignment(question, question, QUICK))

    assert (said.undated, blanks(said)) == (undated, blanks(remarks.ENGLISH))
