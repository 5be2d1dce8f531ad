"""Tavily, a hosted web search that bills each request."""

from language.translation import gettext_noop
from research.engine.sources import fields, words
from research.engine.sources.access import Access
from research.engine.sources.contract import Query, Results
from research.engine.sources.http import Service, endpoint
from research.engine.sources.pacing import Pace
from research.providers.contract import Json
from research.providers.filters import Filters

MAX_INCLUDED = 300
MAX_EXCLUDED = 150
SECONDS_APART = 0.6  # a development key allows 100 requests a minute
REFUSALS = {
    401: (gettext_noop("Tavily did not accept the key."), gettext_noop("Check TAVILY_API_KEY.")),
    432: (
        gettext_noop("Tavily's plan is used up."),
        gettext_noop("Raise the plan's or the key's limit at Tavily."),
    ),
    433: (
        gettext_noop("Tavily's spending limit is reached."),
        gettext_noop("Raise the pay-as-you-go limit at Tavily."),
    ),
}


class Tavily:
    id = "tavily"
    name = "Tavily"
    is_scholarly = False

    def __init__(self, access: Access) -> None:
        self.url = endpoint(access.base_url, "/search")
        pace = Pace(access, at_once=4, seconds=SECONDS_APART)
        self.service = Service(self.name, "TAVILY_BASE_URL", access, pace, REFUSALS)

    def search(self, query: Query) -> Results:
        if not (plain := " ".join(words.plain(query.words))):
            return Results()
        # The depth is named because an advanced search costs twice as much.
        body = {"query": plain, "max_results": fields.HITS, "search_depth": "basic"}
        body["include_published_date"] = True
        reply = self.service.buy(self.url, body | _filters(query.filters), query.stop)
        hits = (
            fields.hit(
                item.get("url"), item.get("title"), item.get("content"), item.get("published_date")
            )
            for item in self.service.listed(reply.get("results"))
        )
        return Results(fields.best(hits))


def _filters(filters: Filters) -> Json:
    sent = {
        "include_domains": filters.include_domains[:MAX_INCLUDED],
        "exclude_domains": filters.hosts_to_leave_out[:MAX_EXCLUDED],
        "start_date": filters.since and filters.since.isoformat(),
    }
    return {name: value for name, value in sent.items() if value}
