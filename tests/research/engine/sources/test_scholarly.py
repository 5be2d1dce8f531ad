import copy
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
import time_machine

from filetext.pages import Unreadable
from research.engine.sources.contract import Hit, Paper, SourceFailed
from research.engine.sources.papers import merge
from research.reports.names import Name
from tests.support import needs_samples

ADA = Name("Berg", "Ada")
SINCE = date(2024, 3, 9)
OPERATORS = 'ti:heat OR (COVID-19) ANDNOT "gas",is_oa:true|x*'
WORK = {
    "id": "https://openalex.test/W1",
    "doi": "https://doi.org/10.1000/AB#1",
    "title": "Heat pumps",
    "type": "preprint",
    "publication_date": "2024-05-08",
    "authorships": [{"author": {"display_name": "Ada Berg"}}],
    "primary_location": {
        "landing_page_url": "https://j.test/1",
        "source": {"display_name": "Heat"},
    },
    "best_oa_location": {"pdf_url": "https://j.test/1.pdf"},
    "open_access": {"oa_url": "https://j.test/open"},
    "abstract_inverted_index": {"heat": [1, 3], "Pumps": [0], "with": [2]},
    "is_retracted": True,
    "biblio": {"volume": "6", "issue": "5", "first_page": "525", "last_page": "535"},
    "locations": [
        {"landing_page_url": "https://doi.org/10.1000/AB%231"},
        {"landing_page_url": "http://arxiv.org/abs/2401.00001v3"},
        {"landing_page_url": "https://pubmed.ncbi.nlm.nih.gov/12"},
    ],
}
COPY = {"availabilityCode": "OA", "documentStyle": "pdf", "url": "https://j.test/1.pdf"}
RECORD = {
    "id": "12",
    "source": "MED",
    "title": "Cold homes",
    "firstPublicationDate": "2024-05-08",
    "authorList": {"author": [{"firstName": "Ada", "lastName": "Berg"}, {"collectiveName": "WHO"}]},
    "journalInfo": {"journal": {"title": "Lancet"}},
    "abstractText": "<h4>Results</h4>Risk fell (p<0.05).<h4>Conclusion</h4>Heat helps.",
    "fullTextUrlList": {
        "fullTextUrl": [COPY | {"availabilityCode": "S", "url": "http://s.test"}, COPY]
    },
    "pubTypeList": {"pubType": ["Journal Article"]},
    "commentCorrectionList": {"commentCorrection": [{"type": "Erratum in"}]},
}


JATS = b"""<!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "JATS-archivearticle1.dtd">
<article><front><article-meta><abstract><p>Heat <italic>helps</italic>.</p></abstract>
</article-meta></front><body><sec><label>1</label><title>Results</title>
<p>Of 10<sup>4</sup> homes, 12<sup><xref ref-type="bibr">3</xref>,<xref ref-type="bibr">4</xref>
</sup> had CO<sub>2</sub> [<xref ref-type="bibr">5</xref>] (<xref ref-type="bibr">Berg 2020</xref>).
<table-wrap><caption><p>Risk by home.</p></caption><table>
<tr><th>Home</th><th colspan="2">Risk</th></tr>
<tr><td rowspan="2">Cold</td><td>4</td><td>5</td></tr>
<tr><td>6</td><td>7</td></tr></table></table-wrap></p>
<sec><title>Limits</title><list><list-item><p>Few homes</p></list-item></list></sec></sec></body>
<back><ref-list><title>References</title></ref-list></back></article>"""


def feed(*entries):
    spaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"'
    return f"<feed {spaces}>{''.join(f'<entry>{each}</entry>' for each in entries)}</feed>".encode()


def records(*found):
    return {"resultList": {"result": found}}


def spoiled(value, wrong):
    """Copies of a JSON value, in each of which one part is replaced."""
    yield wrong
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for part in spoiled(value[key], wrong):
                changed = copy.copy(value)
                changed[key] = part
                yield changed


def test_each_index_is_sent_plain_words_and_the_start_date(service):
    for reply in ({"results": []}, feed(), records()):
        service.answer(reply)

    for source in ("openalex", "arxiv", "europepmc"):
        assert service.search(source, OPERATORS, since=SINCE).hits == ()

    openalex, arxiv, europepmc = (each.params for each in service.requests)
    assert openalex["search"] == "ti heat or COVID-19 andnot gas is oa true x"
    assert openalex["filter"] == "from_publication_date:2024-03-09"
    assert openalex["api_key"] == "secret-key"
    assert arxiv["search_query"].split(" AND ") == [
        *(f"all:{word}" for word in ("ti", "heat", '"COVID-19"', "gas", "is", "oa", "true", "x")),
        "submittedDate:[202403090000 TO 299912312359]",
    ]
    assert europepmc["query"] == (
        '(ti heat "COVID-19" gas is oa true x) AND FIRST_PDATE:[2024-03-09 TO 2999-12-31]'
    )


def test_openalex_describes_a_paper(service):
    service.answer({"results": [WORK, WORK | {"doi": None}, {"id": WORK["id"]}]})

    whole, *others = service.search("openalex").hits

    abstract = "Pumps heat with heat"
    paper = Paper(("Ada Berg",), "10.1000/ab#1", "Heat", abstract, COPY["url"], True, True)
    paper = replace(paper, names=(ADA,), year=2024, volume="6", issue="5", pages="525-535")
    paper = replace(paper, ids=("arxiv:2401.00001", "pmid:12"))
    url = "https://doi.org/10.1000/ab%231"
    assert whole == Hit(url, "Heat pumps", abstract, date(2024, 5, 8), paper)
    assert [hit.url for hit in others] == ["https://j.test/1", WORK["id"]]


def test_the_printed_name_tells_where_a_long_family_name_starts(service):
    author = {"author": {"display_name": "Ana Ruiz Soto"}, "raw_author_name": "Ruiz Soto, A."}
    service.answer({"results": [WORK | {"authorships": [author]}]})

    assert service.search("openalex").hits[0].paper.names == (Name("Ruiz Soto", "Ana"),)


@pytest.mark.parametrize(
    ("link", "works"),
    [
        ({"type": "Preprint of", "source": "MED", "id": "12"}, 1),
        ({"type": "Preprint of", "reference": "Heat. 2024;6:525. doi: 10.1000/AB#1."}, 1),
        ({"type": "Comment on", "source": "MED", "id": "12"}, 2),
    ],
)
def test_ids_tie_preprints_to_an_article_with_another_title(service, link, works):
    links = {"commentCorrectionList": {"commentCorrection": [link]}}
    service.answer(feed("<id>http://arxiv.org/abs/2401.00001v1</id><title>Early</title>"))
    service.answer(records(RECORD | {"source": "PPR", "id": "PPR1"} | links))
    service.answer({"results": [WORK | {"type": "article"}]})

    found = merge(service.search(each).hits[0] for each in ("arxiv", "europepmc", "openalex"))

    paper = found[0].paper
    assert len(found) == works
    assert (paper.doi, paper.venue, paper.is_preprint) == ("10.1000/ab#1", "Heat", False)


def test_europe_pmc_describes_a_paper(service):
    service.answer(records(RECORD))

    (hit,) = service.search("europepmc").hits

    abstract = "Results: Risk fell (p<0.05). Conclusion: Heat helps."
    paper = Paper(("Ada Berg", "WHO"), "", "Lancet", abstract, COPY["url"])
    assert hit.paper == replace(paper, names=(ADA, Name("WHO")), year=2024, ids=("pmid:12",))
    assert (hit.url, hit.published) == ("https://europepmc.org/article/MED/12", date(2024, 5, 8))


@pytest.mark.parametrize(
    "url",
    [
        "https://europepmc.org/articles/pmc77?pdf=render",
        "https://www.ncbi.nlm.nih.gov/pmc/articles/77",
        "https://pmc.ncbi.nlm.nih.gov/articles/PMC77/pdf/a.pdf",
    ],
)
def test_europe_pmc_serves_an_open_paper_s_text_through_its_api(service, url):
    service.answer(JATS)

    page = service.connect("europepmc", "/rest").open(Hit(url, "Cold homes"))

    assert [each.path for each in service.requests] == ["/rest/PMC77/fullTextXML"]
    assert page.url == "https://europepmc.org/articles/PMC77"
    assert page.text.split("\n\n") == [
        "Heat helps.",
        "## Results",
        "Of 10⁴ homes, 12 had CO₂ (Berg 2020).",
        "Risk by home.",
        "| Home | Risk | Risk |\n| Cold | 4 | 5 |\n| Cold | 6 | 7 |",
        "### Limits",
        "- Few homes",
    ]


@pytest.mark.parametrize(
    "reply",
    [
        (b"", 404),
        (b"<html>",),
        (b"<article><front/></article>",),
        (b'<!DOCTYPE a [<!ENTITY a "b">]><article><body><p>&a;</p></body></article>',),
        (b"<article><body>" + b"<sec>" * 5000 + b"</sec>" * 5000 + b"</body></article>",),
    ],
    ids=["missing", "broken", "no body", "entity", "deep"],
)
def test_a_paper_without_a_usable_text_is_unreadable(service, reply):
    service.answer(*reply)

    with pytest.raises(Unreadable, match="Europe PMC"):
        service.connect("europepmc").open(Hit("https://europepmc.org/articles/PMC77", ""))


@pytest.mark.parametrize(
    ("fields", "marks"),
    [
        ({"source": "PPR"}, (True, False)),
        ({"pubTypeList": {"pubType": ["Retracted Publication"]}}, (False, True)),
        (
            {"commentCorrectionList": {"commentCorrection": {"type": "Retraction in"}}},
            (False, True),
        ),
    ],
)
def test_europe_pmc_marks_preprints_and_retractions(service, fields, marks):
    service.answer(records(RECORD | fields))

    (hit,) = service.search("europepmc").hits

    assert (hit.paper.is_preprint, hit.paper.is_retracted) == marks


@pytest.mark.parametrize("wrong", [None, -1, 10**30, "", "\x00<", [[]], {"a": {}}])
def test_a_field_of_the_wrong_type_spoils_at_most_its_own_hit(service, wrong):
    for source, good in (("openalex", WORK), ("europepmc", RECORD)):
        for bad in spoiled(good, wrong):
            service.answers.clear()
            service.answer({"results": [bad, good]} | records(bad, good))

            assert service.search(source).hits[-1].title == good["title"]


def test_arxiv_describes_a_preprint_and_skips_an_empty_entry(service):
    entry = """<id>http://arxiv.org/abs/2401.00001v2</id><title>Heat
      pumps</title><summary>They work.</summary><published>2024-01-02T10:00:00Z</published>
      <link href="https://arxiv.org/pdf/2401.00001v2" rel="related" title="pdf"/>
      <author><name>Ada Berg</name></author><author/>"""
    later = "<arxiv:doi>10.1000/A</arxiv:doi><arxiv:comment>It has been withdrawn</arxiv:comment>"
    service.answer(feed("", entry, entry + later))

    plain, withdrawn = service.search("arxiv").hits

    pdf = "https://arxiv.org/pdf/2401.00001v2"
    paper = Paper(("Ada Berg",), "10.48550/arxiv.2401.00001", "arXiv", "They work.", pdf, True)
    paper = replace(paper, names=(ADA,), year=2024, ids=("arxiv:2401.00001",))
    assert (plain.title, plain.published, plain.paper) == ("Heat pumps", date(2024, 1, 2), paper)
    assert (withdrawn.paper.doi, withdrawn.paper.is_retracted) == ("10.1000/a", True)


@pytest.mark.parametrize(
    "reply",
    [
        feed("<id>https://arxiv.org/api/errors#bad</id><title>Error</title>"),
        b'<!DOCTYPE feed [<!ENTITY a "b">]>' + feed("<title>&a;</title>"),
        b'<?xml version="1.0" encoding="unknown"?>' + feed(),
    ],
)
def test_arxivs_errors_and_odd_xml_are_failures(service, reply):
    service.answer(reply)

    with pytest.raises(SourceFailed, match="arXiv"):
        service.search("arxiv")


@needs_samples
def test_openalexs_recordings(service):
    service.replay("openalex-search.json")
    service.replay("openalex-title-search-full.json")

    found, pair = service.search("openalex").hits, service.search("openalex").hits

    assert len(merge(found)) == 5
    assert (found[0].paper.doi, found[0].paper.authors[0]) == (
        "10.1007/s41095-022-0271-y",
        "Meng-Hao Guo",
    )
    assert all(len(hit.paper.abstract) > 100 for hit in found)
    assert [hit.paper.is_preprint for hit in pair] == [False, True]
    assert pair[1].paper.full_text_url == "https://arxiv.org/pdf/2304.05376"
    [work] = merge(pair)
    assert [work] == merge(reversed(pair))
    assert (work.url, work.paper.year, work.paper.arxiv_id) == (pair[0].url, 2024, "2304.05376")


@needs_samples
def test_arxivs_recordings(service):
    service.replay("arxiv-query.xml")
    service.replay("arxiv-error-400.xml", 400)
    service.replay("arxiv-error-400.xml", 200)

    hits = service.search("arxiv").hits

    assert len(merge(hits)) == 10
    assert (hits[0].url, hits[0].published) == (
        "https://arxiv.org/abs/2202.12139v1",
        date(2022, 2, 24),
    )
    assert hits[0].paper.doi == "10.1109/icstw55395.2022.00035"
    for _ in range(2):
        with pytest.raises(SourceFailed, match="rejected"):
            service.search("arxiv")


@needs_samples
@time_machine.travel(datetime(2025, 7, 10, tzinfo=UTC))
def test_europe_pmcs_recording(service):
    service.replay("europepmc-core.json")

    hits = service.search("europepmc").hits

    assert len(merge(hits)) == 9
    assert (hits[0].published, hits[5].published) == (None, date(2025, 7, 1))
    assert hits[0].paper.authors[0] == "Jonathan D Schoenfeld"
    assert hits[5].paper.full_text_url == "https://europepmc.org/articles/PMC12120539"
    assert hits[1].paper.full_text_url.startswith("https://doi.org/")
    assert hits[8].url == "https://europepmc.org/article/MED/39038316"
    assert not any("<h4>" in hit.paper.abstract or hit.paper.is_retracted for hit in hits)
