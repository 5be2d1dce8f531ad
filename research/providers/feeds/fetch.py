"""Downloads one feed within the time that its scan has left."""

import time

from language.translation import gettext as _
from openweb.fetch import Download, Downloader, DownloadFailed

FETCH_SECONDS = 15.0
MAX_BYTES = 25_000_000
HEADERS = {
    "User-Agent": "Nightbrief (feed reader)",
    "Accept": "application/atom+xml, application/rss+xml, application/feed+json, "
    "application/xml;q=0.9, */*;q=0.8",
}


class DeadFeed(Exception):
    """The cause as a sentence for the digest. It never quotes the address."""


def fetch(address: str, *, deadline: float, allow_private: bool, proxy: str) -> Download:
    """`deadline` is on the monotonic clock."""
    seconds = min(FETCH_SECONDS, deadline - time.monotonic())
    if seconds <= 0:
        raise DeadFeed(_("The scan ran out of time before reaching it."))
    downloader = Downloader(
        headers=HEADERS,
        seconds=seconds,
        max_bytes=lambda __: MAX_BYTES,
        allow_private=allow_private,
        proxy=proxy,
    )
    try:
        return downloader.get(address)
    except DownloadFailed as failure:
        raise DeadFeed(str(failure)) from None
