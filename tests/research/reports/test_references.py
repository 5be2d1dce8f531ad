import json
from datetime import date

import bibtexparser
import pytest
import rispy

from research.reports.content import Source
from research.reports.export.as_references import as_bibtex, as_csl, as_ris
from research.reports.names import Name, split_name

ARTICLE = Source(
    1,
    "https://j.test/1",
    "Moss",
    published=date(2019, 12, 30),
    doi="10.1000/a",
    names=(Name("Ruiz Soto", "Ana"), Name("Food, Soil and Water Agency")),
    year=2020,
    venue="Moss & Fern",
    volume="6",
    pages="10-19",
)


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Marie Curie", Name("Curie", "Marie")),
        ("Curie, Marie S.", Name("Curie", "Marie S.")),
        ("Ludwig van der Berg", Name("van der Berg", "Ludwig")),
        ("Martin L. King, Jr.", Name("King", "Martin L.", "Jr.")),
        ("Reuters", Name("Reuters")),
        (",", Name("")),
    ],
)
def test_a_name_is_split_where_its_family_name_starts(written, name):
    assert split_name(written) == name


def test_each_format_has_the_authors_in_parts_and_the_journal():
    [ris], [csl] = rispy.loads(as_ris([ARTICLE])), json.loads(as_csl([ARTICLE]))
    [bib] = bibtexparser.parse_string(as_bibtex([ARTICLE])).entries

    assert ris["authors"] == ["Ruiz Soto, Ana", "Food Soil and Water Agency"]
    assert (ris["secondary_title"], ris["year"], ris["end_page"]) == ("Moss & Fern", "2020", "19")
    assert bib["author"] == "Ruiz Soto, Ana and {Food, Soil and Water Agency}"
    assert (bib["journal"], bib["year"], bib["pages"]) == (r"Moss \& Fern", "2020", "10--19")
    assert csl == {
        "id": "source1",
        "type": "article-journal",
        "title": "Moss",
        "author": [
            {"family": "Ruiz Soto", "given": "Ana"},
            {"literal": "Food, Soil and Water Agency"},
        ],
        "container-title": "Moss & Fern",
        "volume": "6",
        "page": "10-19",
        "issued": {"date-parts": [[2020]]},
        "DOI": "10.1000/a",
        "URL": "https://j.test/1",
    }


def test_a_page_and_a_preprint_are_not_journal_articles():
    page = Source(1, "https://a.test/", "A", authors=("Marie Curie", "World Health Organization"))
    preprint = Source(2, None, "B", doi="10.1000/b", venue="arXiv", remarks=("preprint",))

    first, second = rispy.loads(as_ris([page, preprint]))

    assert first["authors"] == ["Curie, Marie", "World Health Organization"]
    assert (first["type_of_reference"], second["type_of_reference"]) == ("ELEC", "UNPB")
