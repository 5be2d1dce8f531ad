"""Whole jobs against services that have their real limits, and under filters."""

import json
import math
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from openweb import pacing
from research.engine.gathering import reading
from research.engine.sources import wikipedia
from research.providers.filters import Filters
from research.worker.journal import Journal
from tests.research.engine.sources.test_scholarly import RECORD, WORK, records
from tests.research.feeds.conftest import lookups  # noqa: F401 (every name leads to loopback)

ALL = "What does a heat pump cost with installation?"
ARTICLES = {
    f"Heat pump {n}": f"The heat pump of type {n} costs {n},400 EUR with installation."
    for n in range(1, 31)
}


class LimitedWikipedia(BaseHTTPRequestHandler):
    """Ten requests in its server's `minute`, and one whole article in each."""

    def do_GET(self):
        asked, server, now = dict(parse_qsl(urlsplit(self.path).query)), self.server, time.time()
        with server.lock:
            recent = [at for at in server.served if at > now - server.minute]
            (server.served if len(recent) < 10 else server.refused).append(now)
        if len(recent) >= 10:
            self.send_response(429)
            self.send_header("Retry-After", math.ceil(recent[0] + server.minute - now))
            self.end_headers()
            return
        start = len(asked.get("srsearch", "")) % 20
        listed = list(ARTICLES)[start : start + 10]
        title = asked.get("titles", listed[0])
        found = {
            "search": [{"title": each, "snippet": ARTICLES[each]} for each in listed],
            "pages": {"1": {"title": title, "extract": ARTICLES[title]}},
        }
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"query": found}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def limited(settings):
    with ThreadingHTTPServer(("127.0.0.1", 0), LimitedWikipedia) as server:
        server.lock, server.served, server.refused = threading.Lock(), [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.SOURCE_URLS = {"wikipedia": f"http://127.0.0.1:{server.server_port}"}
        settings.SEARCH_SOURCES = ["wikipedia"]
        yield server
        server.shutdown()


@pytest.mark.parametrize("ours", [1.2, 0], ids=["paced", "told to wait"])
def test_a_first_question_is_answered_within_wikipedia_s_limit(
    research, limited, monkeypatch, ours
):
    limited.minute = 1
    monkeypatch.setattr(wikipedia, "MINUTE", ours)
    said = []
    monkeypatch.setattr(Journal, "say", lambda self, heading, text: said.append(text))

    job = research(ALL, provider="engine-quick")

    assert len(limited.served) > 10
    assert (job.status, "400 EUR" in job.text, "Skipped: 0." in job.trail) == (
        "completed",
        True,
        True,
    )
    assert job.notices == []
    assert any(wikipedia.SLOW in each for each in said)


def test_set_up_says_what_a_contact_gains(operator, settings):
    without = operator.read("/first-run/")
    settings.ENGINE_CONTACT = "ops@example.org"

    assert "200 requests a minute" in without
    assert ("ENGINE_CONTACT" in without, "ENGINE_CONTACT" in operator.read("/first-run/")) == (
        True,
        False,
    )


def test_a_path_limits_a_run_to_that_part_of_a_site(research, web):
    urls = [f"{web.url}/{path}" for path in ("ref/pumps", "reference", "blog/ref/pumps")]
    for number, url in enumerate(urls):
        web.serve(url, f"<p>A heat pump costs {number + 7},400 EUR with installation.</p>")
        web.list(url, "Heat pump cost", ALL)

    assert research(ALL, includeDomains=[f"{web.url}/ref/"]).urls == web.fetched == urls[:1]
    assert sorted(research(ALL, excludeDomains=[f"{web.url}/ref/*"]).urls) == sorted(urls[1:])


@pytest.mark.parametrize(
    ("url", "passes"),
    [
        ("https://a.test/ref", True),
        ("https://www.a.test/R%65f/x?y", True),
        ("https://www.a.test/robots.txt", True),
        ("https://a.test/ref/../blog", False),
        ("https://a.test/ref//old/x", False),
        ("https://a.test/?/ref", False),
        ("https://b.test/robots.txt", False),
    ],
)
def test_a_path_is_understood_as_a_server_would(url, passes):
    assert Filters(("a.test/ref",), ("a.test/ref/old",)).allows_site(url) == passes


@pytest.mark.parametrize(
    ("only", "never", "is_refused"),
    [
        ("a.test", "www.A.test", True),
        ("docs.a.test/ref", "a.test", True),
        ("a.test", "docs.a.test", False),
        ("a.test", "a.test/ads", False),
    ],
)
def test_a_site_cannot_be_both_used_and_left_out(ada, only, never, is_refused):
    body = {"query": ALL, "includeDomains": [only], "excludeDomains": [never]}
    answers = [
        ada.api("POST", "/research/async", body),
        ada.mission_form(include_domains=only, exclude_domains=never),
        ada.mission_form(include_domains=only, avoid=never),
    ]

    assert ["is also left out" in each.text for each in answers] == [is_refused] * 3


def test_a_start_date_leaves_out_undated_pages_and_old_bylines(research, web, pumps):
    web.publish(
        "Old", "Published on 3 March 2019", "A heat pump costs 5,000 EUR with installation."
    )

    job = research(ALL, since="2025-01-01")

    assert job.urls == [pumps.borealis]
    assert "It was published on 2019-03-03" in job.trail
    assert reading.UNDATED in job.trail


def test_pages_wait_for_their_site_s_crawl_delay(research, web, monkeypatch):
    monkeypatch.setattr(pacing, "MAX_WAIT_SECONDS", 0.1)
    monkeypatch.setattr(reading, "ASK_AGAIN_SECONDS", 0.05)
    web.serve(f"{web.url}/robots.txt", "User-agent: *\nCrawl-delay: 0.08")
    urls = [web.publish(title, text, listed=False) for title, text in list(ARTICLES.items())[:10]]

    assert "Pages read: 10. Skipped: 0." in research(ALL, urls=urls).trail


@pytest.mark.usefixtures("lookups")
@pytest.mark.parametrize("finder", ["europepmc", "openalex"])
def test_an_open_paper_is_read_whole_whoever_found_it(research, service, settings, finder):
    full = "Our heat pump cost 8,123 EUR with installation, as the invoices in the annex show."
    paper = {"title": ALL, "abstractText": "On costs.", "pmcid": "PMC7", "isOpenAccess": "Y"}
    copy = {"pdf_url": "https://europepmc.org/articles/pmc7?pdf=render"}
    work = WORK | {"title": ALL, "best_oa_location": copy}
    mine = {"europepmc": records(RECORD | paper), "openalex": records() | {"results": [work]}}
    service.answer({"results": []} | mine[finder])
    service.routes["/PMC7/fullTextXML"] = f"<article><body><p>{full}</p></body></article>".encode()
    settings.SOURCE_URLS = dict.fromkeys(mine, service.url)
    settings.SEARCH_SOURCES = list(mine)

    [cited] = research(ALL, scholarly=True).citations

    assert (cited["url"], cited["quotes"]) == ("https://europepmc.org/articles/PMC7", [full])
