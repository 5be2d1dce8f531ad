"""What the engine may read, and what it says about what it could not."""

import json
from datetime import date

import pytest

from research import engine_settings
from research.engine.sources.contract import Hit, Paper, Results, SourceFailed
from research.models import ProviderSettings
from tests.research.engine.conftest import QUESTION

ALL = "What does a heat pump cost with installation?"


class Index:
    """A scholarly source. The real ones have tests of their own."""

    id, name, is_scholarly = "openalex", "OpenAlex", True

    def __init__(self):
        self.hits, self.failure = [], ""

    def search(self, query):
        if self.failure:
            raise SourceFailed(self.failure)
        return Results(tuple(self.hits))


@pytest.fixture
def index(web, settings, monkeypatch):
    index, real = Index(), engine_settings.source
    settings.SEARCH_SOURCES = ["searxng", "openalex"]
    monkeypatch.setattr(
        engine_settings, "source", lambda each: index if each.is_scholarly else real(each)
    )
    return index


def paper(url, published=date(2025, 3, 1), **facts):
    abstract = "In our trial, a heat pump cost 8,000 EUR with installation."
    facts = {"authors": ("Ida Berg",), "abstract": abstract} | facts
    return Hit(url, "What a heat pump costs with installation", "", published, Paper(**facts))


def test_included_and_excluded_sites_are_enforced_before_any_fetch(research, web, pumps):
    assert research(ALL, includeDomains=["127.0.0.2"]).urls == [pumps.cirrus]
    assert web.fetched == [pumps.cirrus]

    job = research(ALL, excludeDomains=["HTTP://127.0.0.1/", "127.0.0.2"])

    assert job.urls == [pumps.delta]
    assert web.fetched == [pumps.cirrus, pumps.delta]
    assert "They are on sites that the filters leave out" in job.trail


def test_a_redirect_cannot_lead_to_an_excluded_site(research, web, pumps):
    web.serve(hop := f"{web.url}/hop", "", 302, Location=pumps.cirrus)
    web.list(hop, "Heat pump cost", ALL)

    job = research(ALL, excludeDomains=["127.0.0.2"])

    assert pumps.cirrus not in [*job.urls, *web.fetched]
    assert "/hop`: It leads to a site that the filters leave out." in job.trail


def test_a_site_typed_under_sources_to_avoid_is_excluded_too(ada, work, web, pumps):
    ada.start_mission(ALL, provider="engine", avoid="forums, 127.0.0.2")
    work.until_idle()

    assert pumps.delta in web.fetched
    assert pumps.cirrus not in web.fetched


def test_old_pages_are_skipped_and_undated_ones_marked_if_they_are_allowed(research, pumps):
    job = research(ALL, since="2024-01-01", undated=True)

    assert sorted(job.urls) == [pumps.borealis, pumps.delta]
    assert "It was published on 2021-02-01, before the start date." in job.trail
    assert "*Delta heat pump · 127.0.0.3 · undated*" in job.text


def test_scholarly_only_counts_a_preprint_and_its_article_once(research, web, pumps, index):
    index.hits = [
        paper(f"{web.url}/preprint", doi="10.1/pre", is_preprint=True),
        paper(f"{web.url}/article", doi="10.1/article"),
    ]

    job = research(ALL, scholarly=True)

    assert web.queries == []
    [cited] = job.citations
    assert (cited["doi"], cited["authors"]) == ("10.1/article", ["Ida Berg"])
    assert (cited["published"], cited["remarks"]) == ("2025-03-01", ["abstract only"])


def test_without_an_index_scholarly_means_a_page_with_a_doi(research, web, pumps):
    doi = '<meta name="citation_doi" content="10.1234/abc">'
    study = web.publish("Study", "A heat pump costs 8,000 EUR with installation.", head=doi)

    assert research(ALL, scholarly=True).urls == [study]


def test_a_papers_open_copy_is_read_and_a_retraction_shown(ada, research, web, index):
    full = "Our heat pump cost 8,123 EUR with installation, as the invoices in the annex show."
    copy = web.publish("Manuscript", full, listed=False)
    index.hits = [paper(f"{web.url}/doi", full_text_url=copy, is_retracted=True)]

    job = research(ALL)

    assert job.citations[0]["quotes"] == [full]
    assert job.citations[0]["remarks"] == ["retracted"]
    assert job.notices == ["Source 1 has been retracted. Do not rely on what rests on it."]
    assert "Ida Berg · published 2025-03-01 · retracted" in ada.read(f"/research/{job.id}/")


def test_a_source_in_trouble_is_named_and_the_others_carry_on(research, web, pumps, index):
    index.failure = "It is rate-limited."
    web.unresponsive = [["brave", "CAPTCHA"]]

    job = research()

    assert job.urls[0] == pumps.borealis
    assert "OpenAlex: It is rate-limited." in job.notices
    assert any(each.count("SearXNG") == 1 and "brave" in each for each in job.notices)


def test_pages_that_cannot_be_read_are_listed_with_their_causes(research, web, pumps):
    web.serve(f"{web.url}/robots.txt", "User-agent: *\nDisallow: /closed")
    web.serve(f"{web.url}/walled", "Sign in", 403)
    web.serve(f"{web.url}/loop", "", 302, Location="/loop")
    web.serve(f"{web.url}/huge", b"x" * 6_000_000)
    names = ["closed", "walled", "loop", "huge", "gone"]
    for name in names:
        web.list(f"{web.url}/{name}", "Borealis heat pump cost", QUESTION)

    job = research()

    skipped = job.trail.split("### Skipped")[1].split("**Sources")[0].strip().splitlines()
    causes = dict(line.removeprefix(f"- `{web.url}/").split("`: ") for line in skipped)
    assert sorted(causes) == sorted(names)
    assert len(set(causes.values())) == 5
    assert f"{web.url}/closed" not in web.fetched
    assert job.urls[0] == pumps.borealis


def test_the_operators_search_may_be_private_but_not_what_it_returns(
    research, web, pumps, settings
):
    settings.ALLOW_PRIVATE_URLS = False

    job = research()

    assert web.queries
    assert web.fetched == []
    assert "private or local network" in job.error["message"]


@pytest.mark.parametrize("trouble", ["down", "off topic", "none"])
def test_with_no_usable_source_the_job_fails_refunded_and_memory_is_not_used(
    ada, research, web, model, settings, trouble
):
    ProviderSettings.of_all()
    ProviderSettings.objects.filter(pk="engine").update(price=40)
    web.publish("Lemon tart", "Sugar costs little.")
    web.search_status = 500 if trouble == "down" else 200
    settings.SEARCH_SOURCES = [] if trouble == "none" else ["searxng"]

    job = research()

    assert (job.status, job.text) == ("failed", "")
    assert job.error["code"] == {"none": "nowhere_to_look", "down": "search_down"}.get(
        trouble, "no_sources"
    )
    assert job.error["message"].count("SearXNG") == (trouble == "down")
    assert model.asked_to("write") == []
    assert ada.credits() == (5000, 0, 0)


def test_failures_never_pause_the_engine_for_everyone(research, web):
    assert [research().status for _ in range(6)] == ["failed"] * 6


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"includeDomains": ["what?!", "(*)"]}, "is not a site"),
        ({"excludeDomains": ["exa$mple.org"]}, "is not a site"),
        ({"since": "2030-01-01"}, "lies in the future"),
        ({"since": "last week"}, "since"),
        ({"urls": ["ftp://example.org/a"]}, "Line 1"),
        ({"urls": [f"https://example.org/{n}" for n in range(51)]}, "at most 50"),
    ],
)
def test_a_bad_filter_is_refused_with_its_cause(ada, body, words):
    for path, more in (
        ("/research/async", {"query": "Pumps"}),
        ("/missions", {"objective": "Pumps", "depth": "standard"}),
    ):
        response = ada.api("POST", path, body | more)
        assert response.status_code == 422
        assert words in response.json()["error"]["message"]


def test_a_mission_keeps_its_filters_through_the_api_and_the_form(ada):
    aims = {
        "includeDomains": ["*.Example.org", "www.bücher.de"],
        "since": "2025-01-31",
        "scholarly": True,
        "language": "de",
        "urls": ["example.org/a.pdf"],
    }
    made = ada.api("POST", "/missions", {"objective": "Pumps", "depth": "standard", **aims}).json()
    changed = ada.api("PATCH", f"/missions/{made['id']}", {"since": None}).json()

    assert made["includeDomains"] == ["example.org", "xn--bcher-kva.de"]
    assert (made["since"], made["urls"]) == ("2025-01-31", ["https://example.org/a.pdf"])
    assert changed == made | {"since": None}
    assert 'value="example.org, xn--bcher-kva.de"' in ada.read(f"/missions/{made['id']}/edit/")


def test_a_vendor_gets_the_filters_in_words_and_the_reader_is_told(ada, research, sim):
    job = research(provider="gemini-deep-research", excludeDomains=["example.org"])
    preview = ada.mission_form(path="/missions/new/preview/", since="2025-01-31").text

    assert "Never use these sites: example.org" in json.dumps(sim.runs[0].body)
    assert (
        "For Deep Research, these filters are only a request: the sites to leave out."
        in job.notices
    )
    assert "only a request: the start date" in preview


def test_an_idempotency_key_covers_the_filters(ada):
    def send(**body):
        body |= {"query": "Pumps", "provider": "engine"}
        return ada.api("POST", "/research/async", body, Idempotency_Key="one")

    first = send(scholarly=True).json()["taskId"]

    assert send(scholarly=True).json()["taskId"] == first
    assert send().status_code == 409
