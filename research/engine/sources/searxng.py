"""SearXNG, the operator's own search server, which asks the large engines on our behalf."""

from contextlib import suppress
from dataclasses import replace

from language.translation import gettext as _
from language.translation import gettext_noop
from research.engine.sources import fields, words
from research.engine.sources.access import Access
from research.engine.sources.contract import Query, Results, SourceFailed
from research.engine.sources.http import Params, Service, endpoint
from research.engine.sources.pacing import Pace
from research.providers.filters import Filters

HITS = 20
MAX_SITES = 12  # the large engines ignore the end of a longer query
MAX_PAGES = 3
ENOUGH_HITS = 5
MAX_NAMED_ENGINES = 10
REFUSALS = {
    403: (
        gettext_noop("SearXNG refused to answer in JSON."),
        gettext_noop(
            "On the SearXNG server, add json to search.formats in settings.yml, and restart it."
        ),
    ),
    429: (
        gettext_noop("SearXNG's limiter refused the search."),
        gettext_noop(
            "The limiter allows only 4 JSON requests an hour. Set server.limiter to false in "
            "SearXNG's settings.yml, or add this machine to pass_ip in its limiter.toml."
        ),
    ),
}


class Searxng:
    id = "searxng"
    name = "SearXNG"
    is_scholarly = False

    def __init__(self, access: Access) -> None:
        self.url = endpoint(access.base_url, "/search")
        direct = replace(access, proxy="")  # a proxy to the internet cannot reach a private server
        self.service = Service(self.name, "SEARXNG_URL", direct, Pace(access, at_once=4), REFUSALS)

    def search(self, query: Query) -> Results:
        """The start date is not sent, since `time_range` skips the engines that lack it."""
        if not (plain := " ".join(words.plain(query.words))):
            return Results()
        if not (sites := _site_operators(query.filters)):
            return self._sift(query, plain, Results())
        found = self._page(query, f"{plain} {sites}")
        if found.hits and all(query.filters.allows_site(hit.url) for hit in found.hits):
            return found
        return self._sift(query, plain, found)

    def _sift(self, query: Query, plain: str, earlier: Results) -> Results:
        """For engines that do not know `site:`: plain results, until enough pass the filters."""
        allows, first = query.filters.allows_site, self._page(query, plain)
        hits = {hit.url: hit for hit in first.hits}
        with suppress(SourceFailed):
            for number in range(2, MAX_PAGES + 1):
                if all(map(allows, hits)) or sum(map(allows, hits)) >= ENOUGH_HITS:
                    break
                page = self._page(query, plain, number)
                if not (new := {hit.url: hit for hit in page.hits if hit.url not in hits}):
                    break
                hits |= new
        hits |= {hit.url: hit for hit in earlier.hits if allows(hit.url)}
        wanted_first = sorted(hits.values(), key=lambda hit: not allows(hit.url))
        return Results(tuple(wanted_first[:HITS]), first.warning)

    def _page(self, query: Query, text: str, number: int = 1) -> Results:
        params = {"q": text, "format": "json", "language": words.language_code(query.language)}
        later: Params = {"pageno": number} if number > 1 else {}
        reply = self.service.get_json(self.url, {**params, **later}, query.stop)
        hits = (
            fields.hit(
                item.get("url"), item.get("title"), item.get("content"), item.get("publishedDate")
            )
            for item in self.service.listed(reply.get("results"))
        )
        return Results(fields.best(hits, HITS), _warning(reply.get("unresponsive_engines")))


def _site_operators(filters: Filters) -> str:
    """A part of the sites to use would be another filter, so too many are not sent at all."""
    if included := filters.include_domains:
        return " OR ".join(f"site:{site}" for site in included if len(included) <= MAX_SITES)
    return " ".join(f"-site:{site}" for site in filters.exclude_domains[:MAX_SITES])


def _warning(engines: object) -> str:
    named = []
    for engine in engines[:MAX_NAMED_ENGINES] if isinstance(engines, list) else []:
        name, reason, *__ = [*engine, "", ""] if isinstance(engine, list) else [engine, ""]
        if name := fields.line(name, 40):
            reason = fields.line(reason, 60)
            named.append(f"{name} ({reason})" if reason else name)
    warning = _("Some of SearXNG's engines did not answer: %(engines)s.")
    return warning % {"engines": ", ".join(named)} if named else ""
