"""Turns the fields of a reply, which may hold anything, into those of a hit."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from itertools import islice
from urllib.parse import quote, unquote, urlsplit

from filetext.names import DOI
from filetext.snippets import without_markup
from filetext.text import one_line
from language import dates
from language.sentences import clipped
from research.engine.sources.contract import Hit, Paper
from research.providers.replies import text

HITS = 10
MAX_TITLE = 300
MAX_SNIPPET = 500
MAX_ABSTRACT = 10_000
MAX_NAME = 100
MAX_AUTHORS = 100
MAX_URL = 2000
MAX_IDS = 30

_ESCAPED_STYLE = re.compile(r"&lt;(/?(?:i|b|em|strong|sub|sup))&gt;")
IDS = {
    "arxiv": re.compile(
        r"(?:\barxiv\.org/(?:abs|pdf)/|\b10\.48550/arxiv\.)([a-z.-]+/\d{7}|\d{4}\.\d{4,5})"
    ),
    "pmid": re.compile(r"\b(?:pubmed\.ncbi\.nlm\.nih\.gov|europepmc\.org/article/med)/(\d+)"),
    "doi": re.compile(r"(?:^|\bdoi\.org/|\bdoi: ?)(10\.\d{4,9}/\S{0,199}[^\s.])"),
}


def line(value: object, limit: int) -> str:
    """Plain text on one line."""
    marked = _ESCAPED_STYLE.sub(r"<\1>", text(value)[: limit * 20])
    return clipped(one_line(without_markup(marked)), limit)


def web_address(value: object) -> str:
    """Empty unless it is an http or https address."""
    url = text(value).strip().replace(" ", "%20")
    with suppress(ValueError):
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if is_web and url.isprintable() and len(url) <= MAX_URL:
            return url
    return ""


def past_date(value: object) -> date | None:
    """Indexes give the date of a journal's coming issue, which is no date of publication yet."""
    found = dates.parse(text(value))
    day = found.first if found and found.day else None
    return day if day and day <= datetime.now(UTC).date() else None


def doi(value: object) -> str:
    found = DOI.search(given := text(value).strip().lower()[:300])
    return found[0] if found and found.end() == len(given) and found[0].isprintable() else ""


def doi_link(doi: str) -> str:
    return f"https://doi.org/{quote(doi, safe='/():;')}" if doi else ""


def ids(mentions: Iterable[object], own_doi: str) -> tuple[str, ...]:
    """The works that addresses, DOIs and references name, as `Paper.ids` has them."""
    lines = (unquote(text(each)[:MAX_URL]).lower() for each in (own_doi, *mentions))
    matches = ((kind, form.search(each)) for each in lines for kind, form in IDS.items())
    found = dict.fromkeys(f"{kind}:{match[1]}" for kind, match in matches if match)
    return tuple(each for each in found if each != f"doi:{own_doi}")[:MAX_IDS]


def year(*values: object) -> int | None:
    """Of the first number or ISO date that has one."""
    found = (re.match(r"[12][0-9]{3}(?![0-9])", str(value)) for value in values)
    return next((int(each[0]) for each in found if each), None)


def names(values: Iterable[object]) -> tuple[str, ...]:
    return tuple(islice(filter(None, (line(each, MAX_NAME) for each in values)), MAX_AUTHORS))


def hit(
    url: object, title: object, snippet: object, published: object, paper: Paper | None = None
) -> Hit | None:
    if not (address := web_address(url)):
        return None
    name = line(title, MAX_TITLE) or address[:MAX_TITLE]
    return Hit(address, name, line(snippet, MAX_SNIPPET), past_date(published), paper)


def best(hits: Iterable[Hit | None], limit: int = HITS) -> tuple[Hit, ...]:
    return tuple(islice(filter(None, hits), limit))
