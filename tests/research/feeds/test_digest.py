import hashlib
import html
import json
import re

import markdown
import pytest
import time_machine

from language import models
from research.providers.contract import Request, Status, Task
from research.providers.description import Connection
from research.providers.feeds import FeedClient, relevance
from research.reports.content import cited_numbers
from tests.research.feeds.making import item, news, rss, scan, titles
from tests.support import SAMPLES, needs_samples


@time_machine.travel("2031-03-10 12:00 +0000")
def test_items_are_ranked_by_relevance_and_freshness_and_cited(site):
    feed = rss(
        item("Ferry timetable changes", days=0),
        item("Village pump restored"),
        item("Heat pump grants paused", days=90),
        item("Heat pump grants doubled", days=2, summary="<p>From <b>May</b>.</p><p>Apply</p>"),
    )
    outcome = scan(site.serve("/a", feed))
    text = outcome.content.text
    assert titles(outcome) == [
        "Heat pump grants doubled",
        "Heat pump grants paused",
        "Ferry timetable changes",
        "Village pump restored",
    ]
    assert text.startswith("# Track heat pump grants\n")
    assert "*Harbour Post · 8 March 2031*\n\nFrom May. Apply [cite: 1]" in text
    assert "Ferry" in text.partition("## Also in your feeds")[2]
    assert cited_numbers(text) == [1, 2, 3, 4]


def test_a_default_feed_is_searched_by_subject_and_gives_only_matches(site):
    search = site.serve("/search", rss(item("Wärmepumpen boomen"), item("Ferry news")))
    outcome = scan(
        objective="Deep dive: track the latest news on Wärmepumpen in New York",
        defaults=[search + "?q={query}"],
    )
    assert site.requests[0][0] == "/search?q=W%C3%A4rmepumpen%20New%20York"
    assert titles(outcome) == ["Wärmepumpen boomen"]


def test_one_story_from_several_feeds_is_told_once(site):
    title = "Denmark doubles heat pump grants"
    own = rss(item(title, link="https://paper.test/1?id=7"))
    search = rss(
        item("Grants up", link="http://www.paper.test/1/?utm_source=x&id=7&fbclid=1"),
        item(f"{title} today - Wire", extra='<source url="https://wire.test">Wire</source>'),
        item("Sweden doubles heat pump grants", link="https://paper.test/1?id=8"),
        title="Search",
    )
    outcome = scan(site.serve("/a", own), defaults=[site.serve("/b", search)])
    assert sorted(news(outcome)) == [title, "Sweden doubles heat pump grants"]
    assert titles(outcome)[2:] == [f"{title} today"]
    assert cited_numbers(outcome.content.text.partition("today")[2])[0] == 3
    assert "also in Wire" in outcome.content.text


def test_a_later_scan_reports_only_what_is_new(site):
    old = item("Denmark doubles heat pump grants")
    first = scan(site.serve("/a", rss(old)))
    copy = rss(item("Denmark Doubles Heat-Pump Grants!"), title="Wire")
    second = scan(site.serve("/b", copy), after=[first])
    third = scan(site.serve("/a", rss(old, item("Grants run out"))), after=[first, second])

    assert (second.status, news(second), len(titles(second))) == (Status.FINISHED, [], 1)
    assert "Nothing new." in second.content.text
    assert titles(third) == ["Grants run out"]


def test_a_column_that_keeps_its_title_and_link_is_new_each_time(site):
    issues = [item("Heat pump market notes", days=n, extra=f"<guid>{n}</guid>") for n in range(3)]
    first = scan(site.serve("/a", rss(*issues[1:])))
    second = scan(site.serve("/a", rss(*issues)), after=[first])
    assert (len(titles(first)), len(titles(second))) == (2, 1)


def test_a_busy_feed_neither_crowds_out_a_quiet_one_nor_passes_off_its_archive_as_news(site):
    busy = site.serve("/a", rss(*(item(f"Ferry {n}", days=n) for n in range(40))))
    quiet = site.serve("/b", rss(item("Lighthouse", days=99)))
    first = scan(busy, quiet)
    assert titles(first)[:3] == ["Ferry 0", "Lighthouse", "Ferry 1"]
    assert titles(scan(busy, quiet, after=[first])) == []


@pytest.mark.parametrize(
    ("title", "link"),
    [
        ("Borealis buys heat pump maker Aira", None),
        ("Aira never buys heat pump maker Borealis", None),
        ("Aira buys no heat pump maker Borealis", None),
        ("Aira sells heat pump maker Borealis", "https://paper.test/1"),
    ],
)
def test_an_item_that_resembles_an_old_one_is_news_once(site, title, link):
    old = site.serve(
        "/a", rss(item("Aira buys heat pump maker Borealis", link="https://paper.test/1"))
    )
    first = scan(old)
    feeds = [site.serve("/b", rss(item(title, link=link), title="Wire")), *[old] * (not link)]
    second = scan(*feeds, after=[first])
    assert (news(second), titles(scan(*feeds, after=[first, second]))) == ([title], [])


def test_the_fingerprints_that_earlier_releases_stored_still_match(site):
    def key(*parts):
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]

    stored = frozenset([key("link", "paper.test/1?#"), key("title", "grant", "heat", "pump")])
    feed = rss(item("Pump prices", link="https://paper.test/1"), item("Heat pump grants"))
    request = Request(
        Task.RESEARCH, "", "Pumps", feeds=(site.serve("/a", feed),), already_reported=stored
    )
    outcome = FeedClient(Connection(allow_private_urls=True)).create(request)
    assert (titles(outcome), news(outcome)) == (["Heat pump grants"], [])


UNRELATED = ["Ferry timetable changes", "Mayor opens a school", "Storm closes the bridge"]


@pytest.mark.parametrize("with_models", [False, True])
def test_an_objective_without_a_subject_keeps_the_newest_items(site, request, with_models):
    if with_models:
        request.getfixturevalue("small_models")
    feed = site.serve("/a", rss(*[item(t, days=n) for n, t in enumerate(UNRELATED)][::-1]))
    for objective in ("the most important news", "Tell me what is new in my feeds"):
        assert news(scan(feed, objective=objective)) == UNRELATED
    for objective in ("heat pump grants", "The most important news on fish feeds"):
        assert news(scan(feed, objective=objective)) == []


def test_items_are_found_by_meaning_and_only_so_many_are_embedded(site, small_models, monkeypatch):
    embedded, embed = [], models.embed
    monkeypatch.setattr(models, "embed", lambda texts: embedded.extend(texts) or embed(texts))
    monkeypatch.setattr(relevance, "EMBEDDED", 4)
    wanted = "Zuschüsse für Wärmepumpen steigen"
    older = (item(f"Ferry {n}", days=9) for n in range(9))
    feed = site.serve("/a", rss(*older, *map(item, [*UNRELATED, wanted])))
    assert (news(scan(feed)), len(embedded)) == ([wanted], 1 + 4)


def test_matches_that_do_not_fit_are_counted_and_come_in_the_next_scan(site, monkeypatch):
    monkeypatch.setattr("research.providers.feeds.scan.MAX_NEW", 30)
    feed = site.serve("/a", rss(*(item(f"Grant {n}", days=n / 2) for n in range(32))))
    assert "32 new items match" in scan(feed).content.text
    assert titles(scan(feed, after=[scan(feed)])) == ["Grant 30", "Grant 31"]


@pytest.mark.parametrize(
    "words",
    [
        r"# pump [cite: 9] ![a](https://x.test) <img src=x> *b* _c_ `d` $e$ \(f\) &lt; a_b",
        "2031. A pump",
        "- pump",
    ],
)
def test_feed_text_stays_text(site, words):
    feed = rss(item("Pump", link="javascript:alert(1)", summary=html.escape(words)))
    content = scan(site.serve("/a", feed)).content
    page = markdown.markdown(content.text)
    assert set(re.findall(r"<(\w+)", page)) == {"h1", "h2", "h3", "p", "em"}
    assert words in html.unescape(page)
    assert cited_numbers(content.text) == [1]
    assert content.sources[0].url is None


def test_a_scan_without_feeds_fails_but_an_empty_feed_is_no_change(site):
    assert scan(site.serve("/a", rss())).status == Status.FINISHED
    assert scan().status == Status.FAILED
    assert "no feeds" in scan().detail


def test_a_stored_scan_can_be_read_again(site):
    outcome = scan(site.serve("/a", rss(item("Heat pumps"))), site.url + "/gone")
    client = FeedClient(Connection())
    assert client.parse(json.loads(json.dumps(outcome.raw))) == outcome
    assert client.parse({}).status == Status.UNREADABLE


@needs_samples
def test_real_feeds_give_a_digest_and_then_no_repeats(site):
    paths = (SAMPLES / "feeds").iterdir()
    feeds = [site.serve(f"/{path.name}", path.read_bytes()) for path in paths]
    first = scan(*feeds, objective="Track credential privacy")
    second = scan(*feeds, objective="Track credential privacy", after=[first])
    assert "Credential" in titles(first)[0]
    assert first.usage["dead_feeds"] == 0
    assert set(titles(first)).isdisjoint(titles(second))
