from datetime import date

import pytest

from research.engine.sources.contract import Hit, Results, SourceFailed
from tests.support import needs_samples

URL = "https://ens.test/grants"


def test_searxng_is_sent_plain_words_and_no_date(service):
    service.answer({"results": []})
    words = "!!g !wp :fr <3 ?ddg ！bing site:ens.dk -gas C++ 3.11 COVID-19 OR हिन्दी"

    service.search("searxng", words, "da", since=date(2026, 1, 1))

    assert service.requests[0].params == {
        "q": "g wp fr 3 ddg bing site ens.dk gas C++ 3.11 COVID-19 or हिन्दी",
        "format": "json",
        "language": "da",
    }


def found(*urls):
    return {"results": [{"url": url} for url in urls]}


@pytest.mark.parametrize(
    ("filters", "operators"),
    [
        ({"include_domains": ("ens.test", "a.test/ref")}, "site:ens.test OR site:a.test/ref"),
        ({"exclude_domains": ("a.test", "b.test")}, "-site:a.test -site:b.test"),
    ],
)
def test_searxng_searches_within_the_site_filter(service, filters, operators):
    service.answer(found(URL))

    assert [hit.url for hit in service.search("searxng", **filters).hits] == [URL]
    assert [each.params["q"] for each in service.requests] == [f"heat pumps {operators}"]


@pytest.mark.parametrize("misread", [found(), found("https://other.test/site")])
def test_engines_that_know_no_site_operator_are_asked_for_more_plain_results(service, misread):
    others = [f"https://other.test/{number}" for number in range(30)]
    for reply in (misread, found(*others[:20]), found(*others[20:], URL)):
        service.answer(reply)
    service.answer(status=500)

    hits = service.search("searxng", include_domains=("ens.test",)).hits

    assert hits[0].url == URL
    asked = [(each.params["q"], each.params.get("pageno")) for each in service.requests[1:]]
    assert asked == [("heat pumps", None), ("heat pumps", "2"), ("heat pumps", "3")]


def test_a_long_query_is_cut_between_words(service):
    service.answer({"results": []})

    service.search("searxng", "heating " * 100)

    assert service.requests[0].params["q"].split() == ["heating"] * 37


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("<b>Heat</b>\n\x00 pumps &amp; <a href='x'>grants</a>", "Heat pumps & grants"),
        ("<p>One</p><p>two</p>", "One two"),
        ("if x<y and z>3, p < 0.05", "if x<y and z>3, p < 0.05"),
        ("10<sup>6</sup> &lt;i&gt;E. coli&lt;/i&gt;", "10^6 E. coli"),
        ("x" * 9000, "x" * 299 + "…"),
        ("\ud800", "?"),
        (None, URL),
    ],
)
def test_a_title_is_one_short_plain_line(service, given, shown):
    service.answer({"results": [{"url": URL, "title": given}]})

    assert service.search("searxng").hits == (Hit(URL, shown),)


@pytest.mark.parametrize(("source", "limit"), [("searxng", 20), ("tavily", 10)])
def test_hits_without_a_web_address_are_dropped_and_the_rest_are_limited(service, source, limit):
    bad = ["javascript:alert(1)", "magnet:?x", "/grants", "http://", "http://[", "http://a\nb", 7]
    good = [f"{URL}/{number}" for number in range(30)]
    service.answer({"results": [None, "text", *({"url": url} for url in bad + good)]})

    assert [hit.url for hit in service.search(source).hits] == good[:limit]


@pytest.mark.parametrize(
    ("given", "day"),
    [
        ("2025-01-30T10:00:00", date(2025, 1, 30)),
        ("Thu, 30 Jan 2025 10:00:00 GMT", date(2025, 1, 30)),
        ("2999-01-01", None),
        ("last week", None),
    ],
)
def test_a_date_is_read_unless_it_lies_ahead(service, given, day):
    service.answer({"results": [{"url": URL, "publishedDate": given, "published_date": given}]})

    assert service.search("searxng").hits[0].published == day
    assert service.search("tavily").hits[0].published == day


def test_engines_that_did_not_answer_are_a_warning_even_without_hits(service):
    service.answer({"results": [], "unresponsive_engines": [["brave", "timeout"], "bing", [], 4]})

    warning = "Some of SearXNG's engines did not answer: brave (timeout), bing."
    assert service.search("searxng") == Results((), warning)


@pytest.mark.parametrize(
    ("source", "status", "cure"),
    [
        ("searxng", 403, "add json to search.formats in settings.yml"),
        ("searxng", 429, "server.limiter"),
        ("tavily", 401, "TAVILY_API_KEY"),
        ("tavily", 432, "plan"),
        ("tavily", 433, "pay-as-you-go"),
        ("openalex", 429, "OPENALEX_API_KEY"),
    ],
)
def test_a_known_refusal_names_its_cure(service, source, status, cure):
    service.answer(status=status)

    with pytest.raises(SourceFailed) as failure:
        service.search(source)

    assert cure in failure.value.cure


def test_tavily_is_sent_its_key_and_the_filters_in_use(service):
    service.answer({"results": []})
    filters = {"include_domains": ("ens.dk",), "exclude_domains": ("old.ens.dk",)}

    service.search("tavily")
    service.search("tavily", since=date(2026, 3, 9), **filters)

    bare, filtered = service.requests
    assert bare.headers["Authorization"] == "Bearer secret-key"
    assert bare.body == {
        "query": "heat pumps",
        "max_results": 10,
        "search_depth": "basic",
        "include_published_date": True,
    }
    assert filtered.body == bare.body | {
        "include_domains": ["ens.dk"],
        "exclude_domains": ["old.ens.dk"],
        "start_date": "2026-03-09",
    }


@needs_samples
def test_searxngs_recording(service):
    service.replay("searxng-unresponsive.json")

    results = service.search("searxng")

    assert len(results.hits) == 6
    assert results.hits[0].url.startswith("https://www.reddit.com/")
    assert all(name in results.warning for name in ("brave", "duckduckgo (CAPTCHA)", "startpage"))


@needs_samples
def test_tavilys_recording(service):
    service.replay("tavily-basic.json")

    hits = service.search("tavily").hits

    assert hits[0].title == "Pydantic AI: Agent Framework"
    assert all(0 < len(hit.snippet) <= 500 and hit.published is None for hit in hits)
