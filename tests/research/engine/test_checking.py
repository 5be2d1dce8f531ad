"""What becomes of each sentence of a model's draft."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filetext.pages import Page
from language.passages import LONGEST
from language.support import Passage, Sentence
from research.engine import passages
from research.engine.documents import Document
from research.engine.writing import charts, quoting
from research.engine.writing.checking import Checker
from research.reports import remarks
from research.reports.content import Content, cited_numbers
from research.reports.render import render
from research.tracking import in_drafts

TEXTS = [
    "The Borealis heat pump costs 9,400 EUR, and it has sold 1,243,000 units in the north.",
    "The warranty of the Cirrus lasts for seven years. Its manual is at https://cirrus.example/m.",
]


def document(text):
    return Document(Page("https://example.org/", "Pumps", text), datetime(2027, 1, 1, tzinfo=UTC))


def check(draft):
    shown = {n: next(passages.split(document(text))) for n, text in enumerate(TEXTS, 1)}
    brief = "Which pump suits our 140 m² house?"
    return Checker(shown, brief, remarks.ENGLISH, in_drafts.quote_for).check(draft).text


@pytest.mark.parametrize(
    ("draft", "kept"),
    [
        ("It costs 9,400 EUR [1].", "It costs 9,400 EUR [cite: 1]."),
        ("It costs €9400.[1]", "It costs €9400. [cite: 1]"),
        ("It sold 1.2 million units【1†source】.", "It sold 1.2 million units [cite: 1]."),
        ("Its warranty is 7 years (Passage 2).", "Its warranty is 7 years [cite: 2]."),
        ("Both are sold [1], [2].", "Both are sold [cite: 1, 2]."),
        ("Both are sold [1-2].", "Both are sold [cite: 1, 2]."),
        ("Use `pumps[1]` for it [1].", "Use `pumps[1]` for it [cite: 1]."),
        ("Use `pumps[1](x)` for it [1](#p).", "Use `pumps[1](x)` for it [cite: 1]."),
        ("So it suits your 140 m² house.", "So it suits your 140 m² house."),
        ("They cost 9,400 × 12 = 112,800 [1].", "They cost 9,400 × 12 = 112,800 [cite: 1]."),
        (
            "Buyers of a Cirrus are covered for ages [2].",
            "Buyers of a Cirrus are covered for ages [cite: 2].",
        ),
        # repaired
        ("The Borealis costs 9,400 EUR.", "The Borealis costs 9,400 EUR [cite: 1]."),
        ("The Borealis costs 9,400 EUR [2].", "The Borealis costs 9,400 EUR [cite: 1]."),
        ("The Borealis costs 9,400 EUR [9].", "The Borealis costs 9,400 EUR [cite: 1]."),
        # marked
        ("It costs 490 EUR [1].", "It costs 490 EUR [cite: 1] *(not in the sources: 490 EUR)*."),
        (
            "They cost 9,400 × 12 = 9,412 [1].",
            "They cost 9,400 × 12 = 9,412 [cite: 1] *(no source found for this)*.",
        ),
        ("- Expect 31% more.", "- Expect 31% more *(not in the sources: 31%)*."),
        (
            "It is the choice of the Danish Energy Agency.",
            "It is the choice of the Danish Energy Agency *(no source found for this)*.",
        ),
        (
            "The queen opened a bridge over the river [1].",
            "The queen opened a bridge over the river *(no source found for this)*.",
        ),
        (
            'They call the Borealis "the finest heat pump ever sold in the north" [1].',
            'They call the Borealis "the finest heat pump ever sold in the north" [cite: 1] '
            "*(not a verbatim quote)*.",
        ),
        # taken out
        ("> The warranty lasts [2].", "The warranty lasts [cite: 2]."),
        ("See https://cirrus.example/m [2].", "See `https://cirrus.example/m` [cite: 2]."),
        ("See [the manual](https://evil.example) [2].", "See the manual [cite: 2]."),
        ('It lasts [2] <cite url="https://evil.example"/>.', "It lasts [cite: 2] ."),
        ("# Title\n\n## Empty\n\n## Full\nIt lasts [2].", "## Full\n\nIt lasts [cite: 2]."),
        ("[2] Pumps (example.org)\nIt lasts [2].", "It lasts [cite: 2]."),
        ("[1] It costs 9,400 EUR.", "It costs 9,400 EUR. [cite: 1]"),
        ("<number of passages>\nIt lasts [2].", "It lasts [cite: 2]."),
        ("It lasts [2].\n\n**References:**\n[3] A book", "It lasts [cite: 2]."),
        (
            "The Cirrus warranty lasts for years [2]. " * 9,
            "The Cirrus warranty lasts for years [cite: 2].",
        ),
        ("It lasts [2]. " + "and so on " * 50, "It lasts [cite: 2]."),
    ],
)
def test_a_sentence_is_kept_repaired_marked_or_taken_out(draft, kept):
    assert check(draft) == kept


UNBORNE = "*(no source found for this)*"


@pytest.mark.parametrize(
    ("header", "row", "kept"),
    [
        ("Price", "Borealis | €9400 [1]", "Borealis | €9400 [cite: 1]"),
        ("Price (EUR)", "Borealis [1] | **9,400**", "Borealis | **9,400** [cite: 1]"),
        ("Price", "Borealis | 9,400 EUR [2]", "Borealis [cite: 2] | 9,400 EUR [cite: 1]"),
        ("Warranty", "Cirrus | 7 years [1, 2]", "Cirrus [cite: 1] | 7 years [cite: 2]"),
        ("Warranty", "Cirrus | yes [2]", "Cirrus | yes [cite: 2]"),
        ("Kind", "Borealis | Heat pump [1]", "Borealis | Heat pump [cite: 1]"),
        (
            "Dozen",
            "Borealis | 9,400 × 12 = 112,800 [1]",
            "Borealis | 9,400 × 12 = 112,800 [cite: 1]",
        ),
        # no value of a source
        ("Noise", "Borealis | not found [1]", "Borealis [cite: 1] | not found"),
        ("Verdict", "Borealis | Our `a|b` pick [0]", "Borealis | Our `a|b` pick"),
        # not borne out
        ("Maker", "Borealis | Acme [1]", f"Borealis [cite: 1] | Acme {UNBORNE}"),
        ("Cooling", "Borealis | yes [1]", f"Borealis [cite: 1] | yes {UNBORNE}"),
        ("Price (USD)", "Borealis | 9,400 [1]", f"Borealis [cite: 1] | 9,400 {UNBORNE}"),
        ("Sold", "Borealis | 1.2 million [1]", f"Borealis [cite: 1] | 1.2 million {UNBORNE}"),
        (
            "Price",
            "Cirrus | 9,400 EUR [2]",
            "Cirrus [cite: 2] | 9,400 EUR *(not in the sources: 9,400 EUR)*",
        ),
    ],
)
@pytest.mark.parametrize("bar", ["|", ""])
def test_a_cell_cites_only_a_passage_that_bears_its_value(header, row, kept, bar):
    table = check(f"{bar}Pump | {header}{bar}\n{bar}---|---{bar}\n{bar}{row}{bar}")

    assert table.split("\n")[-1] == f"| {kept} |"


@pytest.mark.parametrize("source", ["[1]", "– [1]"])
def test_a_finding_beside_a_column_of_sources_is_checked(source):
    def is_marked(price):
        return "*(" in check(f"Finding | Source\n-|-\nThe Borealis costs {price} EUR | {source}")

    assert (is_marked("9,400"), is_marked("5,555")) == (False, True)


PRICES = (
    "| Pump | Price | Fitting |\n| Borealis | 9,400 EUR | 8,100 EUR |\n| Cirrus | 7,900 EUR | |"
)
IN_PROSE = "The Borealis costs 9,400 EUR. The Cirrus costs 7,900 EUR."


@pytest.mark.parametrize(
    ("page", "wrong"), [(PRICES, "7,900 EUR"), (PRICES, "8,100 EUR"), (IN_PROSE, "7,900 EUR")]
)
def test_a_cell_cannot_take_the_value_of_another_row_or_column(page, wrong):
    def is_cited(cell):
        shown = {1: next(passages.split(document(page)))}
        checker = Checker(shown, "", remarks.ENGLISH, in_drafts.quote_for)
        return "EUR [cite" in checker.check(f"Pump | Price\n-|-\nBorealis | {cell} [1]").text

    assert (is_cited("9,400 EUR"), is_cited(wrong)) == (True, False)


PIECES = [
    *("[1]", "[9]", "[cite: 7]", "[cite:", " 44]", "[x]", "(", ")", "`", "```", "\n", "\n\n", "|"),
    *("## ", "- ", "> ", "https://evil.example", "http", "://evil.example", "<a>", "[](x)", " "),
    *("<cite url='", "'>", "|---|---|\n", "The warranty lasts.", "!", "<", ">", "\\", "*"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_draft_can_cite_what_it_was_not_shown_or_make_a_link(draft):
    text = check(draft)

    assert set(cited_numbers(text)) <= {1, 2}
    assert "href" not in render(Content(text)).html


@pytest.mark.parametrize(
    ("claim", "evidence", "agrees"),
    [
        ("1.2 million", "1,200,000", True),
        ("1,2 Mio.", "1 200 000", True),
        ("€22.9k", "22.900 €", True),
        ("about 25%", "25.4%", True),
        ("version 3.11.2", "3.11.2", True),
        ("on 5 March 2024", "2024-03-05", True),
        ("490", "49", False),
        ("1.2 billion", "1.2 million", False),
        ("1 million", "1,400,000", False),
        ("3.11.2", "3.11.4", False),
        ("in 2023", "2024", False),
        ("103", "10³", False),
    ],
)
def test_figures_are_compared_as_values(claim, evidence, agrees):
    assert (Sentence.of(claim).lacking([Passage(evidence)]) == []) == agrees


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("Price", ["€9,400", "€900", "€12,100"], [9400, 900, 12100]),
        ("Change (%)", ["-2.5", "4", "10.25"], [-2.5, 4, 10.25]),
        ("Sales", ["1.2 million units", "800,000 units", "3 million units"], [1.2e6, 8e5, 3e6]),
        ("Founded", ["1961", "1987", "2004"], None),
        ("Price", ["9 EUR", "10 USD", "11 EUR"], None),
        ("Price", ["9 EUR", "10–12 EUR", "11 EUR"], None),
        ("Mass", ["1.125 kg", "2.5 kg", "3 kg"], None),
    ],
)
def test_a_chart_needs_plain_figures_in_one_unit(header, cells, values):
    rows = "".join(f"| Pump {n} | {cell} [cite: 1] |\n" for n, cell in enumerate(cells))
    found = list(charts.series(f"| Pump | {header} |\n|---|---|\n{rows}"))

    assert [[bar.value for bar in each.bars] for each in found] == ([values] if values else [])


@given(
    st.lists(
        st.sampled_from(["# ", "- ", "| a |", "```", "\n", "\n\n", "Word. ", "x" * 400, ":", " "])
    )
)
def test_whatever_the_page_its_quotes_are_slices_of_it(pieces):
    text = "".join(pieces)
    for passage in passages.split(document(text)):
        assert all(quote in text for quote in passage.quotes)
        assert passage.end - passage.start <= LONGEST


def test_a_listing_that_names_its_language_is_quoted_as_code():
    (passage,) = passages.split(document("```python\nrows = [1]\n\nprint(rows)\n```"))

    assert passage.quotes == ["rows = [1]\n\nprint(rows)"]
    assert "> ```\n> rows = [1]\n" in quoting.quotes([passage], {passage: 1}, remarks.ENGLISH)


def test_a_model_that_cites_by_itself_gets_no_citation_for_its_own_conclusion():
    conclusion = "So the Borealis heat pump it is."
    cited = " ".join(f"{opening} it costs 9,400 EUR [1]." for opening in "ABCDE")

    assert check(conclusion) == "So the Borealis heat pump it is [cite: 1]."
    assert check(f"{cited}\n\n{conclusion}").endswith(f"\n\n{conclusion}")


def test_a_notes_heading_does_not_name_the_rest_of_its_section():
    text = "## Prices\n\n### Note\n\nThey may change.\n\nThe pump costs 9,400 EUR."

    assert {each.heading for each in passages.split(document(text))} == {"Prices"}
