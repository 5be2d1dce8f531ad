"""Reading filters and pages as people type them, for forms and for the API."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from urllib.parse import quote, unquote, urlsplit

from django.utils import timezone
from django.utils.translation import gettext as _

from plumbing.errors import Refusal
from research.providers.description import Provider
from research.providers.filters import Filters
from research.reports.links import HOST

MAX_DOMAINS = 100
MAX_URLS = 50


def read_domains(entries: Iterable[str]) -> tuple[str, ...]:
    """Takes "Example.org", "*.gov", "https://www.example.org/docs/" and lists of them."""
    words = " ".join(entries).replace(",", " ").replace(";", " ").split()
    typed = [word for word in words if word.strip("\"'-•")]
    if len(typed) > MAX_DOMAINS:
        raise Refusal(_("A filter takes up to %(most)s sites.") % {"most": MAX_DOMAINS})
    for word in typed:
        if not site_in(word):
            raise Refusal(
                _("“%(word)s” is not a site. Write one such as example.org.") % {"word": word[:80]}
            )
    return tuple(dict.fromkeys(map(site_in, typed)))


def site_in(word: str) -> str:
    """Its host, and its path if it has one. Empty if it is no site."""
    word = word.strip("\"'<>()").removeprefix("site:")
    try:
        parts = urlsplit(word if "://" in word else f"//{word}")
        host = (parts.hostname or "").lstrip("*").strip(".").removeprefix("www.")
        host = host.encode("idna").decode()
        path = quote(unquote(parts.path.rstrip("*/.")))
    except ValueError:
        return ""
    return host + path if HOST.fullmatch(host) and ":" not in host else ""


def refuse_contradictions(filters: Filters, avoid: Iterable[str] = ()) -> None:
    never = Filters(exclude_domains=with_avoided(filters, avoid).exclude_domains)
    for site in filters.include_domains:
        if not never.allows_site(f"//{site}"):
            raise Refusal(
                _(
                    "“%(site)s” is among the sites to use, but is also left out. Take it "
                    "off one of the lists."
                )
                % {"site": site[:80]}
            )


def with_avoided(filters: Filters, avoid: Iterable[str]) -> Filters:
    """A site among the sources to avoid is left out, like one in the filter."""
    avoided = filter(None, (site_in(entry) for entry in avoid if "." in entry))
    return replace(
        filters, exclude_domains=tuple(dict.fromkeys([*filters.exclude_domains, *avoided]))
    )


def read_since(day: date | None) -> date | None:
    if day and day > timezone.localdate():
        raise Refusal(_("The start date lies in the future, so no source could pass it."))
    return day


def read_urls(entries: Iterable[str]) -> tuple[str, ...]:
    from research.providers.feeds import read_feed_list

    text = "\n".join(entries)
    too_many = Refusal(_("Up to %(most)s pages can be named.") % {"most": MAX_URLS})
    if text.count("://") > 2 * MAX_URLS:
        raise too_many
    if len(urls := read_feed_list(text)) > MAX_URLS:
        raise too_many
    return tuple(urls)


def guidance(filters: Filters, urls: Iterable[str] = ()) -> dict[str, str]:
    """The same as lines of a brief, for a provider that has no field for them."""
    return {
        "Use only these sites": ", ".join(filters.include_domains),
        "Never use these sites": ", ".join(filters.exclude_domains),
        "Use nothing published before": str(filters.since or ""),
        "Use only this kind of source": "scholarly papers" if filters.scholarly else "",
        "Read these pages": " ".join(re.sub(r"(?<=://)[^/]*@", "", url) for url in urls),
    }


def caveat(provider: Provider, filters: Filters) -> str:
    """Says which filters this provider is not bound by. Empty if there are none."""
    loose = ", ".join(
        _(each.value) for each in filters.in_use if each not in provider.enforced(filters)
    )
    if loose and provider.scans_feeds:
        return _("A feed scan does not apply these filters: %(loose)s.") % {"loose": loose}
    return loose and _("For %(provider)s, these filters are only a request: %(loose)s.") % {
        "provider": provider.shown_label,
        "loose": loose,
    }
