"""Feeds as publishers really write them."""

import json
from datetime import UTC, date, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from missions.models import Run
from research.providers.contract import Request, Task
from research.providers.description import Connection
from research.providers.feeds import FeedClient, read_opml
from research.providers.feeds.time_frames import days_of
from research.providers.filters import Filters
from tests.research.feeds.making import item, rss, scan, titles

STORIES = ["Heat pump grants open", "Village buys a heat pump", "Grants run out early"]


def bare(title, more=""):
    return f"<item><title>{title}</title>{more}</item>"


@pytest.mark.parametrize(
    "shared",
    [
        "<guid>same</guid><link>https://a.test/{n}</link>",
        "<link>https://a.test/</link>",
        "<guid>same</guid><link>https://a.test/</link>",
        '<guid isPermaLink="false">same</guid>',
    ],
)
def test_items_that_share_an_id_or_a_link_are_each_reported_once(site, shared):
    items = [bare(title, shared.format(n=n)) for n, title in enumerate(STORIES)]
    first = scan(site.serve("/feed", rss(items[0])))
    second = scan(site.serve("/feed", rss(*items)), after=[first])

    assert (titles(first), sorted(titles(second))) == (STORIES[:1], sorted(STORIES[1:]))
    assert titles(scan(site.url + "/feed", after=[first, second])) == []


@pytest.mark.parametrize(
    "part",
    [
        "<author><name>A. B.</name><title>Editor</title></author>",
        "<image><title>Logo</title><link>https://a.test/logo</link><description>x</description></image>",
    ],
)
@pytest.mark.parametrize("is_first", [True, False])
def test_the_title_of_an_items_part_is_not_its_headline(site, part, is_first):
    own = (
        f"<title>{STORIES[0]}</title><link>https://a.test/1</link><description>a<br>b</description>"
    )
    feed = rss(f"<item>{part + own if is_first else own + part}</item>")

    (source,) = scan(site.serve("/feed", feed)).content.sources

    assert (source.title, source.url) == (STORIES[0], "https://a.test/1")


@pytest.mark.parametrize("count", [300, 2500])
def test_the_end_of_a_long_undated_feed_is_read(site, count):
    feed = rss(*(bare(f"Tide {n}") for n in range(count)), bare(STORIES[0]))
    assert titles(scan(site.serve("/feed", feed)))[0] == STORIES[0]


def test_a_podcasts_large_archive_links_to_its_recordings(site):
    notes = f"<description>{'Show notes. ' * 1000}</description>"
    episodes = (
        bare(f"Heat pump talk {n}", f'{notes}<enclosure url="/{n}.mp3"/>')
        for n in range(500, 0, -1)
    )

    source = scan(site.serve("/feed", rss(*episodes))).content.sources[0]

    assert (source.title, source.url) == ("Heat pump talk 500", f"{site.url}/500.mp3")


def test_a_json_feed_is_found_and_read(site):
    today = datetime.now(UTC)
    entry = {
        "id": 1,
        "url": "https://a.test/1",
        "title": STORIES[0],
        "date_published": today.isoformat(),
    }
    entry["content_html"] = "<p>Apply <b>now</b>.</p>"
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": "Post", "items": [entry, None]}
    site.serve("/f.json", json.dumps(feed))

    content = scan(site.serve("/", '<link type="application/feed+json" href="/f.json">')).content

    assert [source.url for source in content.sources] == ["https://a.test/1"]
    assert f"Post · {today.day} {today:%B %Y}*\n\nApply now." in content.text


def test_an_opml_entry_that_is_no_address_is_named_and_the_rest_are_taken(site, ada, settings):
    settings.ALLOW_PRIVATE_URLS = True
    feeds = [site.serve(f"/{n}", rss(item(STORIES[0]))) for n in range(2)]
    opml = "".join(f'<outline xmlUrl="{url}"/>' for url in [*feeds, "mailto:news@a.test"])
    many = "".join(f'<outline xmlUrl="https://a.test/{n}"/>' for n in range(400))
    upload = SimpleUploadedFile("a.opml", f"<opml>{opml}</opml>".encode())

    page = ada.mission_form(provider="feeds", opml=upload)
    digest = scan(site.serve("/list", f"<opml>{opml}</opml>"))

    assert "no web address were left out" in page.text
    assert Run.objects.get().mission.brief.feeds == tuple(feeds)
    assert (titles(digest), len(digest.content.unread)) == (STORIES[:1], 1)
    assert len(read_opml(many.encode()).feeds) == 400


def test_a_scan_keeps_to_the_time_frame_and_leaves_out_sources_to_avoid(site, ada, work, settings):
    settings.ALLOW_PRIVATE_URLS = True
    via_a_search = '<source url="https://www.gossip.test">Gossip</source>'
    items = [
        item(STORIES[0]),
        item(STORIES[1], days=9),
        item(STORIES[2], link="https://forum.gossip.test/1"),
        item("Heat pump rumours", extra=via_a_search),
        item("Heat pump scare", extra='<source url="https://d.test">Daily Scare</source>'),
    ]
    feed = site.serve("/feed", rss(*items))
    limits = {"provider": "feeds", "feeds": feed, "avoid": "gossip.test, daily scare"}
    missions = [
        ada.start_mission(time_frame=t, **limits) for t in ("Last 7 days", "the good years")
    ]
    work.until_idle()

    kept, unclear = (each.runs.get().report_job.report.content for each in missions)
    assert [source.title for source in kept.sources] == STORIES[:1]
    assert ("wanted: 4" in kept.text, kept.notices) == (True, ())
    assert (len(unclear.sources), "was not understood" in unclear.notices[0]) == (2, True)


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        ("Last 7 days", "2026-03-08", None),
        ("in the past two weeks", "2026-03-01", None),
        ("die letzten 3 Monate", "2025-12-15", None),
        ("24h", "2026-03-14", None),
        ("7d", "2026-03-08", None),
        ("letzte Woche", "2026-03-08", None),
        ("past month", "2026-02-15", None),
        ("le mois dernier", "2026-02-15", None),
        ("février 2026", "2026-02-01", "2026-02-28"),
        ("this year", "2026-01-01", None),
        ("since 1.2.2026", "2026-02-01", None),
        ("seit Januar 2026", "2026-01-01", None),
        ("2024-2025", "2024-01-01", "2025-12-31"),
        ("February 2026", "2026-02-01", "2026-02-28"),
        ("from 2026-01-05 to 2026-01-09", "2026-01-05", "2026-01-09"),
    ],
)
def test_a_time_frame_is_read_as_it_was_typed(typed, first, last):
    days = (date.fromisoformat(first), last and date.fromisoformat(last))
    assert days_of(typed, date(2026, 3, 15)) == days


@pytest.mark.parametrize(
    "typed", ["", "next 7 days", "before 2020", "since 01/02/2026", "before 2026-01-05"]
)
def test_a_time_frame_that_is_unclear_is_not_guessed(typed):
    assert days_of(typed, date(2026, 3, 15)) is None


@pytest.mark.parametrize("undated", [False, True])
def test_an_undated_item_passes_a_start_date_only_if_allowed(site, undated):
    feed = site.serve("/feed", rss(item(STORIES[0]), bare(STORIES[1])))
    filters = Filters(since=date(2020, 1, 1), undated=undated)
    request = Request(Task.RESEARCH, "", "Track heat pumps", feeds=(feed,), filters=filters)

    outcome = FeedClient(Connection(allow_private_urls=True)).create(request)

    assert [story in outcome.content.text for story in STORIES[:2]] == [True, undated]


def test_two_digests_are_compared_by_their_items(site, ada, work, settings):
    settings.ALLOW_PRIVATE_URLS = True
    mission = ada.start_mission(provider="feeds", feeds=site.serve("/feed", rss(item(STORIES[0]))))
    work.until_idle()
    site.serve("/feed", rss(*map(item, STORIES)))
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()

    page = ada.read(f"/missions/{mission.pk}/compare/", run=[run.pk for run in mission.runs.all()])

    assert "Items: 2 only in the later digest, 1 only in the earlier one, and 0 in both." in page
