"""Which addresses a report may link to, and which site a source belongs to."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, urlsplit

from language.translation import gettext as _
from language.translation import gettext_noop
from research.reports.content import Source

REDIRECT_HOST = "vertexaisearch.cloud.google.com"
REDIRECTS_EXPIRE = gettext_noop(
    "The links are Google's redirects, and may expire. Save any page that you need."
)
NEVER_FOLLOWED = gettext_noop(
    "The link is Google's redirect, and its terms do not let a program follow it."
)
WEB_URL = re.compile(r"https?://[^\s\x00-\x1f\x7f\\/][^\s\x00-\x1f\x7f\\]{0,4000}", re.IGNORECASE)
ADDRESS = re.compile(
    r"(?:(?:\b[a-z][a-z0-9]{1,9}|https?)://|\bwww\.)[^\s<>\"`\]|]*[^\s<>\"`\]|.,;:!?)'*]", re.I
)
NOTE_URL = re.compile(r"/notes/[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/(?:\?at=[\w.-]+#place)?")
HOST = re.compile(r"[\w-]+(?:\.[\w-]+)*\.?|[0-9a-f:.]+")
DOMAIN = re.compile(r"(?:[\w-]{1,63}\.){1,8}[^\W\d_][\w-]{1,62}")
TRACKING = ("utm_", "fbclid", "gclid", "msclkid")


def is_web_url(url: str | None) -> bool:
    return bool(host_of(url))


def is_note_url(url: str | None) -> bool:
    return bool(url and NOTE_URL.fullmatch(url))


def host_of(url: str | None) -> str:
    """The host of an http(s) address, in lower case and without "www."; otherwise ""."""
    if not url or not WEB_URL.fullmatch(url) or not url[:5].isascii():
        return ""
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        return ""
    return host.rstrip(".").removeprefix("www.")


def domain_of(source: Source) -> str:
    """The site that a source is on, or "" where that is unknown."""
    host = host_of(source.url)
    if host != REDIRECT_HOST:
        return host
    # Google hides the address behind its own redirect and names the site in the label.
    label = source.title.strip().lower()
    return label.removeprefix("www.") if DOMAIN.fullmatch(label) else ""


def name_of(source: Source) -> str:
    return " ".join(source.title.split()) or domain_of(source) or _("Untitled source")


def telling_domain(source: Source) -> str:
    """The source's domain, unless its name already says as much."""
    domain = domain_of(source)
    is_said = name_of(source).lower().removeprefix("www.") == domain
    return "" if is_said or source.is_note else domain


def caveat(sources: Iterable[Source]) -> str:
    return _(REDIRECTS_EXPIRE) if any(map(is_redirect, sources)) else ""


def is_redirect(source: Source) -> bool:
    return host_of(source.url) == REDIRECT_HOST


def page_of(url: str, *, loosely: bool = False) -> str:
    """An address without what differs between two links to the same page.

    `loosely` also leaves out a parameter that has no value, although "?123" may name the page.
    """
    if not (host := host_of(url)):
        return ""
    parts = urlsplit(url)
    port = parts.netloc.rpartition("]")[2].partition(":")[2]
    pairs = parse_qsl(parts.query, keep_blank_values=not loosely)
    query = sorted(pair for pair in pairs if not pair[0].startswith(TRACKING))
    return f"{host}:{port}{parts.path.rstrip('/')}{query or ''}"


def without_sign_in(url: str) -> str:
    """A person's own address may hold a name and a password."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
