"""Research without a key: a scan of RSS, Atom and JSON feeds."""

from research.providers.feeds.client import FeedClient, reported_keys
from research.providers.feeds.lists import MAX_FEEDS, FeedListError, read_feed_list, read_opml

__all__ = [
    "MAX_FEEDS",
    "FeedClient",
    "FeedListError",
    "read_feed_list",
    "read_opml",
    "reported_keys",
]
