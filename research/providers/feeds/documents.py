"""Reads a downloaded page: as a feed, or as a site that points to one."""

import calendar
import contextlib
import html
import io
import re
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote, urljoin, urlsplit
from xml.sax import SAXException

import feedparser
from bs4 import BeautifulSoup
from feedparser.encodings import convert_to_utf8

from filetext.text import INVISIBLE, one_line
from language import sentences
from language.translation import gettext as _
from openweb.fetch import Download
from research.providers.feeds import json_feed
from research.providers.feeds.trimming import trimmed
from research.reports.links import without_sign_in

MAX_ITEMS = 200  # of those with a date
MAX_TEXT = 2000
DAY = 86400
FEED_TYPE = re.compile(r"application/(?:(?:rss|atom|rdf)\+xml|feed\+json)", re.IGNORECASE)
USUAL_PLACES = ("/feed", "/rss.xml", "/feed.xml", "/atom.xml", "/index.xml")
BLOCKS = ("p", "br", "div", "li", "td", "th", "h1", "h2", "h3", "h4", "blockquote")
LONG_ENTITY = re.compile(rb'<!ENTITY\s+\w+\s+"[^"]{16}')
FEED_FOOTER = re.compile(r"\s*(?:The post .{1,300} appeared first on .{1,100}|Read more\W*)$")


class DeadFeed(Exception):
    """The cause as a sentence for the digest. It never quotes the address."""


@dataclass(frozen=True)
class Item:
    """All of it is plain text."""

    feed: str
    id: str
    title: str
    url: str | None
    publisher: str
    published: int | None
    text: str
    tags: str
    shares_url: bool  # as when every episode of a podcast links to its home page
    site: str = ""  # the publisher's address, where `url` is a news search's redirect


def read_feed(page: Download) -> list[Item] | None:
    """None if the page is not a feed."""
    is_json = page.data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    if (parsed := json_feed.parse(page.data) if is_json else _parse_xml(page)) is None:
        return None
    feed, entries = parsed
    publisher = _field(feed, "title") or urlsplit(page.url).hostname or ""
    dated = sorted(filter(_published, entries), key=lambda entry: -(_published(entry) or 0))
    chosen = [*dated[:MAX_ITEMS], *(entry for entry in entries if not _published(entry))]
    by_link, by_id = defaultdict(set), defaultdict(set)
    for entry in entries:
        told = (entry.get("id"), entry.get("title_detail", {}).get("value"))
        by_link[entry.get("link")].add(told)
        by_id[entry.get("id")].add(told)
    items = []
    for entry in chosen:
        item = _item(entry, page, publisher, len(by_link[entry.get("link")]) > 1)
        items.append(replace(item, id="") if len(by_id[entry.get("id")]) > 1 else item)
    return [item for item in items if item.title]


def _parse_xml(page: Download) -> tuple[Any, list[Any]] | None:
    data = convert_to_utf8({"content-type": page.content_type}, page.data, {})
    # feedparser expands the entities that a feed declares, however much memory that takes.
    if LONG_ENTITY.search(re.split(rb"<\w", data, maxsplit=1)[0]):
        raise DeadFeed(_("It declares XML entities that are too long to expand safely."))
    stream = io.BytesIO(trimmed(data))  # feedparser would try bytes as a file name
    parsed = feedparser.parse(stream, sanitize_html=False, resolve_relative_uris=False)
    if not parsed.get("version"):
        return None
    if not parsed.entries and isinstance(parsed.get("bozo_exception"), SAXException):
        raise DeadFeed(_("Its XML is broken."))
    return parsed.feed, parsed.entries


def is_opml(page: Download) -> bool:
    return b"<opml" in page.data[:2000].lower()


def feed_addresses(page: Download) -> list[str]:
    """Where the feed of this site may be, likeliest first."""
    soup = BeautifulSoup(io.BytesIO(page.data), "html.parser")
    base = soup.find("base", href=True)
    links = [str(link["href"]).strip() for link in soup.find_all("link", type=FEED_TYPE, href=True)]
    links.sort(key=lambda link: "comments" in link)
    addresses = []
    for link in links[:3] or USUAL_PLACES:
        with contextlib.suppress(ValueError):
            addresses.append(urljoin(urljoin(page.url, str(base["href"]) if base else ""), link))
    return addresses


def shorten(text: str, limit: int) -> str:
    """Cut at the end of a sentence, or failing that of a word."""
    if len(text) <= limit:
        return text
    ends = [end for __, end in sentences.spans(text[: limit + 100]) if end <= limit]
    if ends and ends[-1] > limit / 3:
        return text[: ends[-1]]
    return re.sub(r"[\s,;:–-]+\S{0,30}$", "", text[:limit]) + "…"


def _item(entry: Any, page: Download, publisher: str, shares_url: bool) -> Item:
    title = _field(entry, "title")
    content = entry.get("content") or [{}]
    text = FEED_FOOTER.sub("", _field(entry, "summary") or _plain(content[0]))
    # News searches name the real publisher, and repeat it after the title and as the summary.
    if source := one_line(entry.get("source", {}).get("title", "")):
        publisher, title = source, title.removesuffix(f" - {source}")
    if title and text.startswith(title) and len(text) <= len(title) + len(publisher) + 3:
        text = ""
    return Item(
        feed=page.url,
        id=entry.get("id", ""),
        title=shorten(title, 200) or shorten(text, 100),
        url=_link(entry, page),
        publisher=shorten(re.split(r" [-–—|] ", publisher)[0], 60),
        published=_published(entry),
        text=text,
        tags=" ".join(tag.get("term") or "" for tag in entry.get("tags", []))[:MAX_TEXT],
        shares_url=shares_url,
        site=entry.get("source", {}).get("href", "") if source else "",
    )


def _link(entry: Any, page: Download) -> str | None:
    link = entry.get("link", "").strip()
    # feedparser passes off any bare id as the link.
    if not link or link.startswith("#") or (link == entry.get("id") and "/" not in link):
        link = next((each.get("href", "").strip() for each in entry.get("enclosures", ())), "")
    if not link:
        return None
    try:
        parts = urlsplit(urljoin(page.url, link))
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return None
    url = INVISIBLE.sub("", without_sign_in(parts.geturl()))
    return re.sub(r'[\s<>"\\]', lambda match: quote(match[0]), url)


def _published(entry: Any) -> int | None:
    for name in ("published_parsed", "updated_parsed"):
        if name in entry and entry[name] and 1970 < entry[name].tm_year < 9999:
            stamp = calendar.timegm(entry[name])
            # A date in the future would stay the freshest for ever.
            if stamp < time.time() + DAY:
                return stamp
    return None


def _field(node: Any, name: str) -> str:
    return _plain(node.get(f"{name}_detail", {}))


def _plain(detail: Any) -> str:
    text = detail.get("value", "")[: 10 * MAX_TEXT]
    if "html" in detail.get("type", ""):
        text = _strip_tags(text) if "<" in text else html.unescape(text)
    return one_line(text)[:MAX_TEXT]


def _strip_tags(markup: str) -> str:
    soup = BeautifulSoup(
        re.sub(rf"(?i)(?=</?(?:{'|'.join(BLOCKS)})\b)", " ", markup), "html.parser"
    )
    for caption in soup.find_all("figcaption"):
        caption.clear()
    return soup.get_text()
