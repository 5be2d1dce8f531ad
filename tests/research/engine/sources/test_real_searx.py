import pytest

from research.engine.sources.catalogue import Access, connect
from research.engine.sources.contract import Query, Results, SourceFailed
from research.providers.filters import Filters
from tests.environment import require
from tests.servers import searx

DOCUMENTS = [
    ("http://docs.test/boilers", "Boilers", "A gas boiler gives heat."),
    ("http://docs.test/pumps", "Heat pumps", "Denmark's grant for a heat pump is 27,000 kroner."),
    ("http://docs.test/cpp", "C++ in Århus", "The course covers C++ and Python 3.11."),
]


@pytest.fixture(scope="module")
def source():
    require(searx.is_installed(), "searx")
    with searx.Searx(DOCUMENTS) as server:
        yield connect("searxng", Access(server.url))


def test_a_real_server_gives_the_best_document_first(source):
    results = source.search(Query("heat pump grants Denmark"))

    assert [hit.url for hit in results.hits] == [
        "http://docs.test/pumps",
        "http://docs.test/boilers",
    ]
    assert (results.hits[0].title, results.hits[0].snippet) == DOCUMENTS[1][1:]
    assert results.warning == ""


@pytest.mark.parametrize(
    "words",
    ["C++ 3.11", "Århus", 'NOT "course (x* AND', "!docs :fr <1 ?docs course", "it's e-x C#"],
)
def test_any_words_are_searched_as_words(source, words):
    results = source.search(Query(words, language="da"))

    assert ([hit.title for hit in results.hits], results.warning) == (["C++ in Århus"], "")


def test_a_filtered_search_finds_its_site_s_page(source):
    only = Filters(("docs.test/boilers",))

    assert source.search(Query("heat pump", filters=only)).hits[0].title == "Boilers"


def test_words_that_no_document_has_find_nothing(source):
    assert source.search(Query("zeppelin")) == Results()


def test_a_server_without_the_json_format_is_told_its_cure():
    require(searx.is_installed(), "searx")
    with searx.Searx(DOCUMENTS, json=False) as server, pytest.raises(SourceFailed) as failure:
        connect("searxng", Access(server.url)).search(Query("heat"))

    assert "add json to search.formats in settings.yml" in failure.value.cure
