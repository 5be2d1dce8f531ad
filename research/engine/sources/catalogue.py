"""The search sources and their settings. Settings import this, so clients are loaded late."""

import threading
from dataclasses import dataclass
from pkgutil import resolve_name

from language.translation import gettext_noop
from research.engine.sources.access import Access
from research.engine.sources.contract import Source

__all__ = ["CONTACT_GAIN", "LISTINGS", "Access", "Listing", "connect"]

CONTACT_GAIN = gettext_noop(
    "With a contact, Wikipedia answers 200 requests a minute in place of ten."
)


@dataclass(frozen=True)
class Listing:
    id: str
    name: str
    url_setting: str
    default_url: str = ""
    key_setting: str = ""
    needs_key: bool = False
    is_scholarly: bool = False
    is_general_web: bool = False


LISTINGS = {
    listing.id: listing
    for listing in (
        Listing("searxng", "SearXNG", "SEARXNG_URL", is_general_web=True),
        Listing(
            "tavily",
            "Tavily",
            "TAVILY_BASE_URL",
            "https://api.tavily.com",
            key_setting="TAVILY_API_KEY",
            needs_key=True,
            is_general_web=True,
        ),
        Listing("wikipedia", "Wikipedia", "WIKIPEDIA_BASE_URL", "https://{language}.wikipedia.org"),
        Listing(
            "openalex",
            "OpenAlex",
            "OPENALEX_BASE_URL",
            "https://api.openalex.org",
            key_setting="OPENALEX_API_KEY",
            is_scholarly=True,
        ),
        Listing(
            "arxiv", "arXiv", "ARXIV_BASE_URL", "https://export.arxiv.org/api", is_scholarly=True
        ),
        Listing(
            "europepmc",
            "Europe PMC",
            "EUROPEPMC_BASE_URL",
            "https://www.ebi.ac.uk/europepmc/webservices/rest",
            is_scholarly=True,
        ),
    )
}
_CLIENTS = {
    "searxng": "research.engine.sources.searxng:Searxng",
    "tavily": "research.engine.sources.tavily:Tavily",
    "wikipedia": "research.engine.sources.wikipedia:Wikipedia",
    "openalex": "research.engine.sources.openalex:OpenAlex",
    "arxiv": "research.engine.sources.arxiv:Arxiv",
    "europepmc": "research.engine.sources.europepmc:EuropePmc",
}
_connected: dict[tuple[str, Access], Source] = {}
_lock = threading.Lock()


def connect(id: str, access: Access) -> Source:
    """The same object for the same arguments, so that a process's jobs keep one pace together."""
    with _lock:
        if (id, access) not in _connected:
            _connected[id, access] = resolve_name(_CLIENTS[id])(access)
        return _connected[id, access]
