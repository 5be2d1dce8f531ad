import gzip

import pytest

from openweb import addresses
from research.providers.contract import Status
from research.providers.feeds import gather
from tests.research.feeds.making import item, rss, scan, titles

FEED = rss(item("Heat pump grants return"))
FOUND = ["Heat pump grants return"]
GZIP = {"Content-Encoding": "gzip"}


def test_a_site_leads_to_the_feed_that_it_announces(site):
    site.serve("/blog/posts", FEED)
    links = (f'<link type="application/rss+xml" href="{to}">' for to in ("comments", "posts"))
    site.serve("/blog/comments", rss(item("Nice post")))
    assert titles(scan(site.serve("/blog/", "".join(links)))) == FOUND


def test_a_site_that_announces_nothing_is_tried_in_the_usual_places(site):
    site.serve("/feed.xml", gzip.compress(FEED.encode()), headers=GZIP)
    assert titles(scan(site.serve("/", "<html>Welcome</html>"))) == FOUND


def test_an_opml_address_stands_for_its_feeds_but_not_for_further_lists(site):
    outlines = f'<opml><outline xmlUrl="{site.serve("/a", FEED)}"/>'
    outlines += f'<outline xmlUrl="{site.url}/inner"/></opml>'
    site.serve("/inner", outlines)
    outcome = scan(site.serve("/outer", outlines))
    assert titles(outcome) == FOUND
    assert outcome.usage == {"feeds": 2, "dead_feeds": 1, "items": 1, "reported": 1}


def test_dead_feeds_are_named_without_their_secrets_and_the_rest_count(site):
    bomb = gzip.compress(b" " * (gather.MAX_BYTES + 1))
    entity = f'<!DOCTYPE rss [\n<!ENTITY a "{"x" * 99}">\n]>{FEED}'
    dead = {
        site.url.replace("//", "//ann:hunter2@") + "/gone?key=hunter2": "/gone**: There is nothing",
        site.url + "/private/hunter2hunter2hunter2.xml": "nothing at this address (HTTP 404)",
        "http://unknown.test": "host name was not found",
        "file:///feed.xml": "must start with http",
        site.redirect("/loop", "/loop"): "redirects more than 5 times",
        site.redirect("/file", "file:///feed.xml"): "leads to something that is not a web",
        site.serve("/bomb", bomb, headers=GZIP): "larger than 25 MB",
        site.serve("/entity", entity): "XML entities",
        site.serve("/broken", '<rss version="2.0"><channel><tit'): "XML is broken",
    }
    outcome = scan(site.serve("/good", FEED), *dead)
    assert titles(outcome) == FOUND
    assert [cause for cause in dead.values() if cause not in outcome.content.text] == []
    assert "hunter2" not in str(outcome.raw)


def test_a_page_that_names_a_local_file_does_not_open_it(site, tmp_path):
    (tmp_path / "feed.xml").write_text(FEED)
    outcome = scan(site.serve("/page", str(tmp_path / "feed.xml")))
    assert outcome.status == Status.FAILED
    assert "not an RSS, Atom or JSON feed" in outcome.detail


@pytest.mark.parametrize("limit", ["FETCH_SECONDS", "SCAN_SECONDS"])
def test_a_dripping_server_is_given_up(site, monkeypatch, limit):
    monkeypatch.setattr(gather, limit, 0.1)
    outcome = scan(site.serve("/drip", None))
    assert outcome.status == Status.FAILED
    assert "time" in outcome.detail


def test_a_private_feed_needs_the_setting(site):
    feed = site.serve("/a", FEED)
    assert "ALLOW_PRIVATE_URLS" in scan(feed, allow_private=False).detail
    assert site.requests == []
    assert titles(scan(feed, allow_private=True)) == FOUND


def test_each_hop_is_looked_up_once_and_checked(site, monkeypatch, lookups):
    monkeypatch.setattr(addresses, "is_public", lambda address: str(address) == "127.0.0.1")
    outward = site.redirect("/out", site.serve("/a", FEED))
    inward = site.redirect("/in", site.url.replace("news", "private") + "/a")

    assert titles(scan(outward, allow_private=False)) == FOUND
    assert "ALLOW_PRIVATE_URLS" in scan(inward, allow_private=False).detail
    assert lookups == ["news.test"] * 3 + ["private.test"]
    assert {headers["Host"] for _, headers in site.requests} == {site.url.removeprefix("http://")}


def test_credentials_reach_only_their_own_host_and_no_link(site):
    site.serve("/a", rss(item("Heat pumps", link="/story")))
    site.redirect("/same", site.url + "/a")
    site.redirect("/away", site.url.replace("news", "other") + "/a")
    signed_in = site.url.replace("//", "//ann:pw@")

    assert scan(signed_in + "/same").content.sources[0].url == site.url + "/story"
    scan(signed_in + "/away")

    sent = [headers["Authorization"] for _, headers in site.requests]
    assert sent == ["Basic YW5uOnB3"] * 3 + [None]
