from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from xml.sax.saxutils import escape

from research.providers.contract import Request, Task
from research.providers.description import Connection
from research.providers.feeds import FeedClient, reported_keys


def item(title, *, link=None, days=1, summary="", extra=""):
    link = link or f"https://paper.test/{title.encode().hex()}"
    date = format_datetime(datetime.now(UTC) - timedelta(days=days))
    return (
        f"<item><title>{escape(title)}</title><link>{escape(link)}</link><pubDate>{date}</pubDate>"
        f"<description>{escape(summary)}</description>{extra}</item>"
    )


def rss(*items, title="Harbour Post"):
    return f'<rss version="2.0"><channel><title>{title}</title>{"".join(items)}</channel></rss>'


def scan(*feeds, objective="Track heat pump grants", defaults=(), after=(), allow_private=True):
    reported = frozenset().union(*(reported_keys(outcome.raw) for outcome in after))
    request = Request(Task.RESEARCH, "", objective, feeds=feeds, already_reported=reported)
    connection = Connection(default_feeds=defaults, allow_private_urls=allow_private)
    return FeedClient(connection).create(request)


def titles(outcome):
    return [source.title for source in outcome.content.sources]


def news(outcome):
    content = outcome.content
    return [source.title for source in content.sources if source.number not in content.asides]
