from itertools import permutations

import pytest

from research.engine.sources.contract import Hit, Paper
from research.engine.sources.papers import merge

TITLE = "Heat pumps in cold climates"


def paper(name, title=TITLE, authors=("Ada Bergé",), **fields):
    return Hit(f"https://{name}.test/", title, paper=Paper(authors, **fields))


def test_the_article_takes_its_preprints_place_and_keeps_its_open_text():
    page, other = Hit("https://page.test/", TITLE), paper("other", "Boilers")
    preprint = paper(
        "preprint", is_preprint=True, abstract="Old.", full_text_url="https://pdf.test"
    )
    article = paper("article", doi="10.1000/a", abstract="New.")

    assert merge([page, preprint, other, page, article]) == [
        page,
        paper("article", doi="10.1000/a", abstract="New.", full_text_url="https://pdf.test"),
        other,
        page,
    ]


@pytest.mark.parametrize(
    "copy",
    [
        paper("b", "Another title", authors=(), doi="10.1000/a"),
        paper("b", "HEAT-PUMPS in cold climates.", authors=("Bo Dahl", "A. Berge Jr.")),
        paper("b", authors=("Berge, Ada",)),
        paper("b", f"Frosty: {TITLE}", is_preprint=True),
    ],
)
def test_the_same_work_counts_once(copy):
    first = paper("a", doi="10.1000/a")

    assert merge([first, copy]) == [first]


@pytest.mark.parametrize(
    "pair",
    [
        [paper("a"), paper("b", authors=("Ada Dahl",))],
        [paper("a", authors=()), paper("b", authors=())],
        [paper("a", "?"), paper("b", "!")],
        [paper("a"), paper("b", f"Frosty: {TITLE}")],
        [paper("a", is_preprint=True), paper("b", f"Erratum: {TITLE}")],
        [paper("a", f"V1: {TITLE}", is_preprint=True), paper("b", f"V2: {TITLE}")],
    ],
)
def test_different_works_stay_apart(pair):
    assert merge(pair) == pair


def test_a_copy_joins_two_that_share_nothing_in_any_order():
    copies = [paper("a", "Early title", doi="10.1000/a"), paper("b"), paper("c", doi="10.1000/a")]

    assert {len(merge(order)) for order in permutations(copies)} == {1}


@pytest.mark.parametrize(
    "copy",
    [
        paper("b", is_preprint=True, is_retracted=True),
        paper("b", f"RETRACTED: {TITLE}", is_preprint=True),
        paper("b", f"[Retracted] {TITLE}", is_preprint=True),
        paper("b", f"Retraction Note: {TITLE}"),
    ],
)
def test_a_retraction_on_any_copy_holds(copy):
    assert merge([copy, paper("a")]) == [paper("a", is_retracted=True)]


def test_a_lone_title_is_marked_only_by_its_prefix():
    hits = [paper("a", "RETRACTED ARTICLE: Boilers"), paper("b", "Retracted papers: a survey")]

    assert [hit.paper.is_retracted for hit in merge(hits)] == [True, False]
