"""One scan: read the feeds, and choose what goes into the digest."""

import math
import time
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime

from language.ranking import MARGIN
from language.turns import in_turns
from research.providers.contract import Request
from research.providers.description import Connection
from research.providers.feeds import relevance, searches, stories
from research.providers.feeds.digest import Dead, Digest, Entry
from research.providers.feeds.documents import DAY, Item, shorten
from research.providers.feeds.gather import Reading, gather
from research.providers.feeds.lists import labels
from research.providers.feeds.stories import Story
from research.providers.feeds.wanted import Wanted
from research.reports import wording

MAX_NEW = 300
FILLED_TO = 30  # with old matches
MAX_OTHERS = 15  # besides those that came after the last scan
HALF_LIFE = 7 * DAY
SUMMARY_LENGTH = 320
RECENT_DAYS = 30  # an older item is no news, unless it came after the last scan


def scan(request: Request, site: Connection) -> Digest:
    now = time.time()
    unwatched = now - request.last_scan.timestamp() if request.last_scan else 0
    days = max(RECENT_DAYS, math.ceil(unwatched / DAY) + 1)

    def is_old(*items: Item) -> bool:
        return all(item.published and item.published < now - days * DAY for item in items)

    defaults = searches.addresses(
        site.default_feeds, request.text, language=request.language, days=days
    )
    readings = gather(
        request.feeds, defaults, allow_private=site.allow_private_urls, proxy=site.proxy
    )
    own = {item for reading in readings if reading.own for item in reading.items}
    read = [item for reading in readings for item in reading.items]
    wanted = Wanted(request, datetime.fromtimestamp(now, UTC).date())
    allowed = list(filter(wanted, read))
    items = [item for item in allowed if item in own or not is_old(item)]
    repeats, fresh = stories.sift(items, request.already_reported)
    scores = {
        item: round(score, 2) + MARGIN * 0.5 ** (max(now - (item.published or 0), 0) / HALF_LIFE)
        for item, score in relevance.scores(fresh, request.text).items()
    }

    # The person's own feed leads a story, as a news search has no summary and no direct link.
    found = stories.group(sorted(fresh, key=lambda item: (item not in own, -scores.get(item, -1))))
    news, old, retold, unmatched = [], [], [], []
    for story in sorted(found, key=lambda s: -max(scores.get(item, -1) for item in s.items)):
        if scores.keys().isdisjoint(story.items):
            if story.lead in own:
                unmatched.append(story)
        elif story.was_told(request.already_reported):
            retold.append(story)
        elif is_old(*story.items):
            old.append(story)
        else:
            news.append(story)

    # An archive must not take the room of news, however well it matches.
    listed = [*news, *old][: min(max(len(news), FILLED_TO), MAX_NEW)]
    unrelated = _newest_of_each_feed(unmatched, repeats)
    others = [
        story
        for place, story in enumerate(unrelated)
        if place < MAX_OTHERS or (unwatched and (story.lead.published or 0) > now - unwatched)
    ][:MAX_NEW]
    shown = [*listed, *others, *retold[:MAX_NEW]]
    return Digest(
        title=shorten(" ".join(request.text.split()), 100).rstrip("."),
        feeds=len(readings),
        items=len(read),
        repeats=len(repeats),
        matches=[replace(_entry(story), is_old=is_old(*story.items)) for story in listed],
        more_matches=len(news) + len(old) - len(listed),
        more_news=len(news[MAX_NEW:]),
        others=[_entry(story) for story in others],
        more_others=len(unrelated) - len(others),
        retold=[_entry(story) for story in retold[:MAX_NEW]],
        dead=_dead(readings),
        keys=sorted({key for story in shown for key in story.fingerprints()}),
        unwanted=len(read) - len(allowed),
        unclear_time_frame=shorten(wanted.unclear_time_frame, 80),
    )


def _newest_of_each_feed(unmatched: list[Story], repeats: list[Item]) -> list[Story]:
    """Feeds take turns, so a busy one cannot crowd out the rest."""
    feeds = defaultdict(list)
    for story in sorted(unmatched, key=lambda story: -(story.lead.published or 0)):
        feeds[story.lead.feed].append(story)
    # Stop at what was offered before, or a feed's archive would pass for news every night.
    offered: dict[str, int] = defaultdict(int)
    for item in repeats:
        offered[item.feed] = max(offered[item.feed], item.published or 0)
    return in_turns(
        [story for story in queue if (story.lead.published or math.inf) >= offered[feed]]
        for feed, queue in feeds.items()
    )


def _dead(readings: list[Reading]) -> list[Dead]:
    names = labels(each.address for each in readings)

    def url(address: str) -> str:
        holds_no_secret = address.rstrip("/").partition("://")[2] == names[address]
        return address if holds_no_secret else ""

    return [Dead(names[e.address], e.failure, url(e.address)) for e in readings if e.failure]


def _entry(story: Story) -> Entry:
    lead = story.lead
    day = datetime.fromtimestamp(lead.published, UTC) if lead.published else None
    publishers = dict.fromkeys(item.publisher for item in story.items)
    return Entry(
        title=lead.title,
        url=lead.url,
        publisher=lead.publisher,
        also=list(publishers)[1:4],
        date=wording.for_reader().day(day.date()) if day else "",
        summary=shorten(lead.text, SUMMARY_LENGTH) if lead.text != lead.title else "",
        retellings=[_entry(Story([item])) for item in story.retellings()],
    )
