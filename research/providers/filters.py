"""Limits on which sources research may use."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from urllib.parse import urlsplit


class Filter(StrEnum):
    INCLUDE_DOMAINS = "the sites to use"
    EXCLUDE_DOMAINS = "the sites to leave out"
    SINCE = "the start date"
    SCHOLARLY = "scholarly sources only"


@dataclass(frozen=True)
class Filters:
    """Domains are in lower-case ASCII, and cover their subdomains."""

    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    since: date | None = None
    scholarly: bool = False

    @property
    def in_use(self) -> tuple[Filter, ...]:
        return tuple(each for each in Filter if getattr(self, each.name.lower()))

    def allows_site(self, url: str) -> bool:
        try:
            host = "." + (urlsplit(url).hostname or "").rstrip(".").encode("idna").decode()
        except ValueError:
            return False

        def is_among(domains: tuple[str, ...]) -> bool:
            return any(host.endswith(f".{domain}") for domain in domains)

        is_included = not self.include_domains or is_among(self.include_domains)
        return is_included and not is_among(self.exclude_domains)

    def allows_date(self, published: date | None) -> bool:
        """An undated page passes, and is marked as undated wherever it is cited."""
        return not (self.since and published and published < self.since)


NO_FILTERS = Filters()
