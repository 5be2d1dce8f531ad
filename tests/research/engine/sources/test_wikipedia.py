from datetime import date

import pytest

from filetext.pages import Unreadable
from openweb.identity import user_agent
from research.engine.sources import wikipedia
from research.engine.sources.catalogue import Access, connect
from research.engine.sources.contract import Hit, Query, SourceFailed
from research.providers.filters import Filters
from tests.research.engine.sources.test_pacing import Waits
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
        "\N{WORD JOINER}# 1 was built in 1856.",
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


def test_a_search_brings_its_best_article_and_no_article_is_asked_for_twice(service):
    listed = [{"title": "Pump"}, {"title": "Boiler"}]
    service.answer({"query": article("It pumps.")["query"] | {"search": listed}})
    service.answer(article("It boils."))
    source = service.connect("wikipedia")

    hits = source.search(Query("heat")).hits

    assert [source.open(hit).text for hit in hits * 2] == ["It pumps.", "It boils."] * 2
    assert [each.params.get("titles") for each in service.requests] == [None, "Boiler"]
    assert service.requests[0].params["gsrsearch"] == "heat"


def test_the_site_filter_chooses_the_edition_or_spares_the_request(service):
    """The server on loopback is the proxy, so the address is never looked up."""
    service.answer({"query": {"search": []}})
    source = connect("wikipedia", Access("http://{language}.wiki.test", proxy=service.url))

    for site in ("ens.test", "de.wiki.test", "wiki.test/wiki/Pump"):
        source.search(Query("heat", "en", Filters((site,))))
    source.search(Query("heat", "en", Filters(exclude_domains=("wiki.test",))))

    assert [each.headers["Host"] for each in service.requests] == ["de.wiki.test", "en.wiki.test"]


@pytest.mark.parametrize(
    ("contact", "at_once"), [("", 10), ("Ada", 10), ("a@b.test", 12), ("https://b.test", 12)]
)
def test_only_an_address_as_the_contact_lifts_the_limit(service, monkeypatch, contact, at_once):
    monkeypatch.setattr(wikipedia, "MAX_WAIT_SECONDS", 1)
    service.answer({"query": {"search": []}})
    source, cures = service.connect("wikipedia", user_agent=user_agent(contact)), []

    for _ in range(12):
        try:
            source.search(Query("heat"))
        except SourceFailed as failure:
            cures.append(failure.cure)

    assert len(service.requests) == at_once
    assert ["ENGINE_CONTACT" in cure for cure in cures] == [True] * (12 - at_once)


def test_wikipedia_s_retry_after_is_waited_out(service):
    service.answer(status=429, Retry_After="39")
    service.answer({"query": {"search": [FOUND]}})

    hits = service.connect("wikipedia").search(Query("heat", stop=(waits := Waits()))).hits

    assert (len(hits), waits.noted) == (1, [0, pytest.approx(39, abs=10)])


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
