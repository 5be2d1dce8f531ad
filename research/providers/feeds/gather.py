"""Turns addresses into items, many at a time and by one deadline."""

import contextlib
import logging
import threading
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from language.translation import gettext as _
from language.translation import gettext_noop, in_this_language
from openweb.fetch import Download, Downloader, DownloadFailed
from research.providers.feeds.documents import DeadFeed, Item, feed_addresses, is_opml, read_feed
from research.providers.feeds.lists import MAX_FEEDS, NO_FEED, FeedListError, normalise, read_opml

logger = logging.getLogger(__name__)

SCAN_SECONDS = 60.0
FETCH_SECONDS = 15.0
MAX_BYTES = 25_000_000
THREADS = 25
HEADERS = {
    "User-Agent": "Nightbrief (feed reader)",
    "Accept": "application/atom+xml, application/rss+xml, application/feed+json, "
    "application/xml;q=0.9, */*;q=0.8",
}
OUT_OF_TIME = gettext_noop("The scan ran out of time before it was read.")


@dataclass(frozen=True)
class Reading:
    address: str
    own: bool  # the person's, rather than one of the site's default feeds
    items: Sequence[Item] = ()
    listed: Sequence[str] = ()  # the feeds of an OPML file
    failure: str = ""


def gather(
    own: Sequence[str], defaults: Sequence[str], *, allow_private: bool, proxy: str = ""
) -> list[Reading]:
    """One reading for each feed. An OPML file's feeds take its place."""
    reader = _Reader(time.monotonic() + SCAN_SECONDS, allow_private, proxy)
    pool = ThreadPoolExecutor(THREADS)
    readings: dict[str, Reading] = {}
    pending: set[Future[Reading]] = set()

    def start(address: str, *, own: bool, nested: bool) -> None:
        if address not in readings:
            readings[address] = Reading(address, own, failure=_(OUT_OF_TIME))
            pending.add(pool.submit(in_this_language(reader.read), address, own=own, nested=nested))

    for address in (*own, *defaults):
        start(address, own=address in own, nested=False)
    room = MAX_FEEDS + len(defaults)
    while done := wait(pending, reader.deadline - time.monotonic(), FIRST_COMPLETED).done:
        pending -= done
        for reading in (future.result() for future in done):
            if len(readings.keys() | reading.listed) - 1 > room and reading.listed:
                failure = _("Its feeds would take the scan past %(most)s.") % {"most": MAX_FEEDS}
                reading = Reading(reading.address, reading.own, failure=failure)
            readings[reading.address] = reading
            room += bool(reading.listed)
            for address in reading.listed:
                start(address, own=reading.own, nested=True)
    pool.shutdown(wait=False, cancel_futures=True)
    return [reading for reading in readings.values() if not reading.listed]


class _Reader:
    def __init__(self, deadline: float, allow_private: bool, proxy: str) -> None:
        self.deadline = deadline
        self.allow_private, self.proxy = allow_private, proxy
        # Parsing on many threads is no faster, and would starve the downloads until they time out.
        self.parsing = threading.Lock()

    def read(self, address: str, *, own: bool, nested: bool) -> Reading:
        try:
            page = self.fetch(address)
            if (items := self.parse(page)) is not None:
                return Reading(address, own, items=items)
            if not is_opml(page):
                return Reading(address, own, items=self.discover(page))
            if nested:
                raise DeadFeed(_("It is an OPML file listed in another, which is not followed."))
            opml = read_opml(page.data)
            return Reading(address, own, listed=[*opml.feeds, *opml.unusable])
        except (DeadFeed, DownloadFailed, FeedListError) as error:
            return Reading(address, own, failure=str(error))
        except Exception as error:
            # Lenient parsers fail in many ways, and one feed must not end the scan.
            logger.warning("A feed was skipped after a %s", type(error).__name__)
            return Reading(address, own, failure=_("It could not be read."))

    def fetch(self, address: str) -> Download:
        try:
            address = normalise(address)
        except ValueError as error:
            raise DeadFeed(_("Its address %(error)s.") % {"error": error}) from None
        downloader = Downloader(
            headers=HEADERS,
            seconds=min(FETCH_SECONDS, self.seconds_left()),
            max_bytes=lambda __: MAX_BYTES,
            allow_private=self.allow_private,
            proxy=self.proxy,
        )
        return downloader.get(address)

    def parse(self, page: Download) -> list[Item] | None:
        with self.parsing:
            self.seconds_left()
            return read_feed(page)

    def seconds_left(self) -> float:
        """Raises once there are none."""
        if (seconds := self.deadline - time.monotonic()) <= 0:
            raise DeadFeed(_(OUT_OF_TIME))
        return seconds

    def discover(self, page: Download) -> list[Item]:
        with self.parsing:
            addresses = feed_addresses(page)
        for address in addresses:
            with contextlib.suppress(DeadFeed, DownloadFailed):
                if (items := self.parse(self.fetch(address))) is not None:
                    return items
        raise DeadFeed(_(NO_FEED))
