"""What an HTML page declares about itself. Nothing is guessed from its text."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

import trafilatura
from lxml.html import Element, HtmlElement

from filetext.names import find_doi, real_names
from filetext.text import MAX_TITLE, one_line
from language import dates

DATE_NAMES = (
    "citation_publication_date", "citation_date", "citation_online_date", "article:published_time",
    "og:article:published_time", "datepublished", "prism.publicationdate", "dcterms.issued",
    "dc.date.issued", "dc.date", "dcterms.date", "dcterms.created", "parsely-pub-date",
    "sailthru.date", "pubdate", "publishdate", "publish-date", "publish_date", "publication_date",
    "originalpublicationdate", "date",
)  # fmt: skip
DOI_NAMES = (
    "citation_doi", "bepress_citation_doi", "prism.doi", "doi", "dc.identifier",
    "dc.identifier.doi", "dcterms.identifier",
)  # fmt: skip
VENUE_NAMES = ("citation_journal_title", "citation_conference_title", "prism.publicationname")
# Dates in these belong to other articles or to readers' comments.
OWN_TIMES = (
    "//time[@datetime][not(ancestor::*[self::aside or self::nav or self::li or self::td or self::a"
    " [not(@rel='bookmark')] or contains(@class, 'comment') or contains(@id, 'comment')"
    " or contains(@class, 'related')][not(.//h1)])]"
)


@dataclass(frozen=True)
class Metadata:
    title: str
    published: date | None
    authors: tuple[str, ...]
    doi: str
    venue: str


def read_metadata(tree: HtmlElement, url: str) -> Metadata:
    tags: dict[str, list[str]] = defaultdict(list)
    for tag in tree.iter("meta"):
        name = tag.get("name") or tag.get("property") or tag.get("itemprop") or ""
        if content := one_line(tag.get("content", "")):
            tags[name.lower()].append(content)
    general = trafilatura.extract_metadata(_declarations(tree), url, extensive=False)
    # Trafilatura would split "Curie, Marie" into two people.
    authors = tags["citation_author"] or tags["dc.creator"] or (general.author or "").split(";")
    site = (general.sitename or "").casefold()
    declared = (
        *(value for name in DATE_NAMES[:5] for value in tags[name]),
        *(str(item.get("datePublished", "")) for item in linked_data(tree)),
        *(value for name in DATE_NAMES[5:] for value in tags[name]),
        *_marked_dates(tree),
    )
    return Metadata(
        title=one_line(next(iter(tags["citation_title"]), general.title or ""))[:MAX_TITLE],
        published=next(filter(None, map(_past_date, declared)), None),
        authors=real_names(name for name in authors if name.strip().casefold() != site),
        doi=find_doi(value for name in DOI_NAMES for value in tags[name]),
        venue=next((value for name in VENUE_NAMES for value in tags[name]), "")[:MAX_TITLE],
    )


def _declarations(tree: HtmlElement) -> HtmlElement:
    """The page without its text, in which Trafilatura would take any class "author" for a name."""
    page, head, body = Element("html"), Element("head"), Element("body")
    page.extend([head, body])
    wanted = "//meta | (//title[not(ancestor::svg)])[1] | //script[@type='application/ld+json']"
    head.extend(map(deepcopy, tree.xpath(wanted)))
    body.extend(map(deepcopy, tree.xpath("(//h1)[position() < 10]")))
    for element in (*head, *body):
        element.tail = None
    return page


def linked_data(tree: HtmlElement) -> Iterator[dict[str, Any]]:
    """The top-level items of the JSON-LD. Nested ones describe other things, such as reviews."""
    for script in tree.iterfind(".//script[@type='application/ld+json']"):
        with suppress(ValueError, RecursionError):
            data = json.loads(script.text or "", strict=False)
            items = data.get("@graph", data) if isinstance(data, dict) else data
            for item in items if isinstance(items, list) else [items]:
                if isinstance(item, dict) and item.get("@type") not in ("Comment", "WebSite"):
                    yield item


def _marked_dates(tree: HtmlElement) -> list[str]:
    times = tree.xpath(OWN_TIMES)
    for time in times:
        if re.search("publish|pubdate", str(time.attrib), re.IGNORECASE):
            return [time.get("datetime")]
    # One in the middle of a sentence is the date of an event. Many are the dates of a listing.
    bylines = [
        time.get("datetime")
        for time in times
        if len(one_line(time.getparent().text_content())) < 100 or time.getparent().tag != "p"
        if not re.search("modified|updated", str(time.attrib), re.IGNORECASE)
    ]
    return bylines[:1] if len(set(bylines)) <= 2 else []


def _past_date(value: str) -> date | None:
    """A year or a month without its day counts as its first day."""
    found = written.first if (written := dates.parse(value)) else None
    today = datetime.now(UTC).date()
    # East of Greenwich it can be tomorrow already. An unset field holds the first day of 1970.
    if not found or found > today + timedelta(days=1):
        return None
    return None if found == date(1970, 1, 1) else min(found, today)
