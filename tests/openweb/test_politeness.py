import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from filetext.pages import Unreadable
from openweb import pacing, robots
from openweb import reader as reading
from tests.openweb.conftest import ARTICLE, cause, new_reader

FORBIDDEN = "Its site's robots.txt does not allow reading it."


@pytest.fixture
def robots_clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(robots, "time", clock)
    return clock


def test_the_rules_for_nightbrief_are_obeyed_at_every_hop(reader, site, other_site):
    site.robots("User-agent: *\nDisallow: /\n\nUser-agent: nightbrief\nDisallow: /*?secret")
    assert reader.read(site.serve()).title == "Alder"
    assert cause(reader, site.url + "/page?secret") == FORBIDDEN
    assert cause(reader, other_site.redirect("/go", site.url + "/page?secret")) == FORBIDDEN
    assert site.paths == ["/robots.txt", "/page"]


def test_a_refused_robots_file_allows_everything(reader, site):
    site.robots("User-agent: *\nDisallow: /", status=403)
    assert reader.read(site.serve()).title == "Alder"


def test_a_failing_robots_file_allows_nothing_until_it_is_back(reader, site, robots_clock):
    site.robots("", status=503)
    assert "HTTP 503 when asked for robots.txt" in cause(reader, site.serve())
    assert site.paths == ["/robots.txt"]

    site.robots("")
    robots_clock.now += 61
    assert reader.read(site.serve()).title == "Alder"


def test_only_the_start_of_an_oversized_robots_file_counts(reader, site):
    site.robots("User-agent: *\nDisallow: /early\n" + "#" * robots.MAX_BYTES + "\nDisallow: /")
    assert cause(reader, site.url + "/early") == FORBIDDEN
    assert reader.read(site.serve()).title == "Alder"


def test_robots_is_fetched_once_an_hour_however_many_ask(reader, site, robots_clock):
    with ThreadPoolExecutor(20) as threads:
        pages = list(threads.map(reader.read, [site.serve()] * 20))
    assert {page.title for page in pages} == {"Alder"}
    assert site.paths.count("/robots.txt") == 1

    site.robots("User-agent: *\nDisallow: /")
    robots_clock.now += 3601
    assert cause(reader, site.serve()) == FORBIDDEN


def test_the_rules_of_the_least_recent_site_are_forgotten(reader, site, other_site, monkeypatch):
    monkeypatch.setattr(robots, "MAX_ORIGINS", 1)
    for each in (site, other_site, site):
        reader.read(each.serve())
    assert site.paths.count("/robots.txt") == 2


def test_a_crawl_delay_beyond_the_limit_skips_the_page(reader, site):
    site.robots("User-agent: *\nCrawl-delay: 16")
    assert "more than 15 seconds between pages" in cause(reader, site.serve())


def test_a_crawl_delay_holds_back_its_own_site_only(reader, site, other_site, monkeypatch):
    monkeypatch.setattr(pacing, "MAX_WAIT_SECONDS", 0.05)
    site.robots("User-agent: *\nCrawl-delay: 15")
    assert cause(reader, site.serve()) == pacing.TOO_MANY_WAITING
    assert site.paths == ["/robots.txt"]
    assert reader.read(other_site.serve()).title == "Alder"


def test_a_start_waits_for_the_pace(monkeypatch):
    monkeypatch.setattr(pacing, "MAX_WAIT_SECONDS", 0.05)
    pacer = pacing.Pacer()
    with pacer.turn("a.test", 30), pacer.turn("b.test", 30):
        pass
    with pytest.raises(Unreadable, match="waiting"), pacer.turn("a.test", 30):
        pass


def test_a_host_gets_two_requests_at_once_and_no_third(reader, site, monkeypatch):
    monkeypatch.setattr(pacing, "MAX_WAIT_SECONDS", 0.05)
    arrived, release = threading.Barrier(3, timeout=20), threading.Event()

    def held():
        arrived.wait()
        release.wait(20)
        return ARTICLE

    with ThreadPoolExecutor(2) as threads:
        pages = threads.map(reader.read, [site.serve(held, "/held")] * 2)
        arrived.wait()
        third = cause(reader, site.serve())
        release.set()
        assert [page.title for page in pages] == ["Alder"] * 2
    assert third == pacing.TOO_MANY_WAITING
    assert reader.read(site.serve()).title == "Alder"


def test_waiting_for_a_turn_does_not_make_a_page_slow(site, monkeypatch):
    monkeypatch.setattr(reading, "FETCH_SECONDS", 1.0)
    with new_reader(pace_seconds=1.3) as reader:
        assert reader.read(site.serve()).title == "Alder"
