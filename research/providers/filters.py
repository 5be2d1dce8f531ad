"""Limits on which sources research may use."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from urllib.parse import unquote, urlsplit

from language.translation import gettext_noop


class Filter(StrEnum):
    INCLUDE_DOMAINS = gettext_noop("the sites to use")
    EXCLUDE_DOMAINS = gettext_noop("the sites to leave out")
    SINCE = gettext_noop("the start date")
    SCHOLARLY = gettext_noop("scholarly sources only")


@dataclass(frozen=True)
class Filters:
    """A site is a domain in lower-case ASCII, which covers its subdomains, and perhaps a path."""

    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    since: date | None = None
    scholarly: bool = False
    undated: bool = False  # whether a page without a date passes the start date

    @property
    def in_use(self) -> tuple[Filter, ...]:
        return tuple(each for each in Filter if getattr(self, each.name.lower()))

    @property
    def hosts_to_use(self) -> list[str]:
        """For a service that takes no paths. These let more through than the filter does."""
        return list(dict.fromkeys(site.partition("/")[0] for site in self.include_domains))

    @property
    def hosts_to_leave_out(self) -> list[str]:
        return [site for site in self.exclude_domains if "/" not in site]

    @property
    def allows_undated(self) -> bool:
        return self.undated or not self.since

    def without_paths(self, *lists: Filter) -> tuple[Filter, ...]:
        """Those of these lists of sites that a service can enforce by their hosts alone."""
        return tuple(each for each in lists if "/" not in "".join(getattr(self, each.name.lower())))

    def allows_site(self, url: str) -> bool:
        if not (place := _place(url)):
            return False
        if place[1] == "/robots.txt/":  # it must be read for any page of its site
            return self.allows_part_of(url)
        is_included = not self.include_domains or _is_among(place, self.include_domains)
        return is_included and not _is_among(place, self.exclude_domains)

    def allows_part_of(self, url: str) -> bool:
        """Whether any page of this address's host could pass."""
        if not (place := _place(url)):
            return False
        is_included = not self.include_domains or _is_among(place, self.hosts_to_use)
        return is_included and not _is_among(place, self.hosts_to_leave_out)

    def allows_date(self, published: date | None) -> bool:
        """A search result without a date passes, since its page may give one."""
        return not (self.since and published and published < self.since)


NO_FILTERS = Filters()


def _place(url: str) -> tuple[str, str] | None:
    """Its host after a dot, and its path between slashes, as a server would understand it."""
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").rstrip(".").encode("idna").decode()
    except ValueError:
        return None
    path = posixpath.normpath("/" + unquote(parts.path).lstrip("/"))
    return f".{host}", f"{path.rstrip('/').casefold()}/"


def _is_among(place: tuple[str, str], sites: Iterable[str]) -> bool:
    places = filter(None, (_place(f"//{site}") for site in sites))
    return any(place[0].endswith(host) and place[1].startswith(path) for host, path in places)
