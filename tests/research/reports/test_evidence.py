import pytest

from research.reports.content import Content, Source
from research.reports.evidence import examine
from research.reports.links import domain_of
from research.reports.sentences import sentences

from .pages import SOURCES

REDIRECT = SOURCES[1].url


def test_each_source_comes_with_the_sentences_that_cite_it():
    text = (
        "Tides **turn** [cite: 1]. Kelp grows. It sways. [cite: 1, 2] Use `a[cite: 3]`.\n\n"
        "| Bay | Depth |\n|-|-|\n| North | deep [cite: 2] |"
    )

    assert [(s.domain, s.sentences) for s in examine(Content(text, SOURCES)).sources] == [
        ("tides.example", ("Tides turn.", "It sways.")),
        ("kelp.example", ("It sways.", "North · deep")),
        ("", ()),
        ("", ()),
    ]


def test_domains_are_counted_most_first_and_the_redirect_is_not_one():
    more = (Source(5, "http://KELP.example:80/", "Kelp"), Source(6, REDIRECT, "Link"))

    assert examine(Content("", SOURCES + more)).domains == (
        ("kelp.example", 2),
        ("tides.example", 1),
    )
    assert domain_of(more[1]) == ""


def test_figures_need_a_citation_but_years_and_code_are_not_figures():
    flagged = ["It rose 12%.", "Es kostet 1.200 €.", "Some 4,500 boats [cite: 9].", "約3億人"]
    passed = [
        "It rose 12% [cite: 1].",
        "It costs $5 ([table](https://tides.example/tables)).",
        "In 2021, version 3.5 came out.",
        "Set `width: 50%` at https://a.example/1%20b.",
    ]

    assert examine(Content("\n\n".join(flagged + passed), SOURCES)).uncited_figures == tuple(
        flagged
    )


def test_links_that_are_not_among_the_sources_are_listed_once():
    text = (
        "[Same](http://tides.example/tables/?utm_source=x#top), https://new.example/a, "
        'https://new.example/a <cite url="https://other.example/">'
    )

    assert examine(Content(text, SOURCES)).uncited_links == (
        "https://new.example/a",
        "https://other.example/",
    )


@pytest.mark.parametrize(
    ("entry", "broken"),
    [
        ("sea-wiki.example", True),
        (" WWW.Sea-Wiki.example ", True),
        ("https://sea-wiki.example/", True),
        ("*.sea-wiki.example", True),
        ("sea-wiki.example/pages", True),
        ("The Sea Wiki", True),
        (".example", True),
        ("wiki.example", False),
        ("sea-wiki.example/page", False),
        ("Sea", False),
        ("", False),
    ],
)
def test_the_avoid_list_is_read_as_people_type_it(entry, broken):
    source = Source(1, "https://de.sea-wiki.example/pages/kelp", "Kelp")

    assert examine(Content("", (source,)), [entry]).avoided == (
        ((source, entry),) if broken else ()
    )


def test_a_redirected_source_is_judged_by_its_label():
    avoided = examine(Content("", SOURCES), ["Google", "kelp.example/shop"]).avoided

    assert avoided == ((SOURCES[1], "kelp.example/shop"),)


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Ames paid $3.50, e.g. in the U.S. market [cite: 1].", "Why?", "It was 2020.", "Yes"],
        ["Am 3. Mai kamen z. B. ca. 5 Mio. Gäste.", "Über die Hälfte blieb. [cite: 2]", "Gut."],
        ["潮が満ちる [cite: 1]。", "「船が出る。」", "本当？"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_headings_and_code_are_not_sentences_but_list_items_are():
    assert sentences("## Head\n- *One*\n- Two\n```\nx = 1. Y\n```") == ["One", "Two"]
