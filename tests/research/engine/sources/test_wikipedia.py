from datetime import date

import pytest

from filetext.pages import Unreadable
from research.engine.sources.contract import Hit, Query, SourceFailed
from tests.support import needs_samples

FOUND = {"title": "C++ & Å?", "snippet": "<span>C</span>", "timestamp": "2025-03-25T15:46:00Z"}
FORMULA = (
    "\n  \n    \n      \n        E\n        =\n      \n    \n    {\\displaystyle E=mc^{2}}\n  \n"
)
EXTRACT = f"""A pump moves heat.
It obeys {FORMULA} at all times.


== Models ==


== History ==


=== Early days ===
# 1 was built in 1856.


== See also ==
Boiler


=== Lists ===
List of boilers


== Legacy ==
It is still used."""


def article(extract):
    return {"query": {"pages": {"7": {"title": "Pump", "extract": extract}}}}


def read(service):
    return service.connect("wikipedia").open(Hit(f"{service.url}/wiki/Pump", "Pump"))


def test_a_hit_is_opened_in_the_edition_that_found_it(service):
    service.answer({"query": {"search": [FOUND, {"title": 3}]}})
    service.answer(article("Tekst."))
    source = service.connect("wikipedia", "/{language}")

    (hit,) = source.search(Query("sprog", "da")).hits
    page = source.open(hit)

    url = f"{service.url}/da/wiki/C%2B%2B_%26_%C3%85%3F"
    assert hit == Hit(url, "C++ & Å?", "C", date(2025, 3, 25))
    assert (page.url, page.text, page.published) == (url, "Tekst.", hit.published)
    assert [each.path for each in service.requests] == ["/da/w/api.php"] * 2
    assert service.requests[1].params["titles"] == "C++ & Å?"


@pytest.mark.parametrize(
    ("language", "edition"), [("pt-BR", "pt"), ("nb", "no"), ("a.test/", "en"), ("", "en")]
)
def test_only_a_language_code_reaches_the_address(service, language, edition):
    service.answer({"query": {"search": []}})

    service.connect("wikipedia", "/{language}").search(Query("heat", language))

    assert service.requests[0].path == f"/{edition}/w/api.php"


def test_a_query_cannot_use_operators(service):
    service.answer({"query": {"search": []}})

    service.search("wikipedia", 'insource:/a.*/ -gas !oil NOT "heat pump"~2 boil*')

    assert service.requests[0].params["srsearch"] == "insource a gas oil not heat pump 2 boil"


def test_an_article_becomes_blocks_without_back_matter_or_empty_sections(service):
    service.answer(article(EXTRACT))

    assert read(service).text.split("\n\n") == [
        "A pump moves heat.",
        "It obeys E=mc^{2} at all times.",
        "## History",
        "### Early days",
        "1 was built in 1856.",
        "## Legacy",
        "It is still used.",
    ]


def test_a_huge_article_is_cut_between_blocks(service):
    service.answer(article(("word " * 200 + "end.\n") * 500))

    page = read(service)

    assert page.is_cut
    assert 398_000 < len(page.text) <= 400_000
    assert page.text.endswith("end.")


@pytest.mark.parametrize(
    "reply", [{"query": {"pages": {"-1": {"missing": ""}}}}, article(7), {"error": {}}, b"<html>"]
)
def test_an_article_without_text_is_unreadable(service, reply):
    service.answer(reply)

    with pytest.raises(Unreadable, match="Wikipedia"):
        read(service)


def test_another_sites_address_is_not_opened(service, other_service):
    with pytest.raises(Unreadable):
        service.connect("wikipedia").open(Hit(f"{other_service.url}/wiki/Pump", "Pump"))

    assert service.requests == other_service.requests == []


def test_an_error_that_comes_with_200_is_a_failure(service):
    service.answer({"error": {"code": "cirrussearch-too-busy-error"}})

    with pytest.raises(SourceFailed, match="error"):
        service.search("wikipedia")


@needs_samples
def test_the_recordings(service):
    service.replay("wikipedia-search.json")
    service.replay("wikipedia-extracts.json")
    source = service.connect("wikipedia")

    hits = source.search(Query("Python")).hits
    page = source.open(hits[0])

    assert len(hits) == 10
    assert hits[0].snippet.startswith("Python is a high-level")
    assert page.url == f"{service.url}/wiki/Python_(programming_language)"
    assert "\n\n## History\n\n" in page.text
    assert "## See also" not in page.text
    assert all(block and "\n" not in block for block in page.text.split("\n\n"))
