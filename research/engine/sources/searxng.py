"""SearXNG, the operator's own search server, which asks the large engines on our behalf."""

from dataclasses import replace

from research.engine.sources import fields, words
from research.engine.sources.access import Access
from research.engine.sources.contract import Query, Results
from research.engine.sources.http import Service, endpoint
from research.engine.sources.pacing import Pace

HITS = 20
MAX_NAMED_ENGINES = 10
REFUSALS = {
    403: (
        "SearXNG refused to answer in JSON.",
        "On the SearXNG server, add json to search.formats in settings.yml, and restart it.",
    ),
    429: (
        "SearXNG's limiter refused the search.",
        "The limiter allows only 4 JSON requests an hour. Set server.limiter to false in SearXNG's "
        "settings.yml, or add this machine to pass_ip in its limiter.toml.",
    ),
}


class Searxng:
    id = "searxng"
    name = "SearXNG"
    is_scholarly = False

    def __init__(self, access: Access) -> None:
        self.url = endpoint(access.base_url, "/search")
        direct = replace(access, proxy="")  # a proxy to the internet cannot reach a private server
        self.service = Service(self.name, "SEARXNG_URL", direct, Pace(at_once=4), REFUSALS)

    def search(self, query: Query) -> Results:
        """No filter is sent: `time_range` skips engines that lack it, and `site:` breaks some."""
        if not (plain := " ".join(words.plain(query.words))):
            return Results()
        params = {"q": plain, "format": "json", "language": words.language_code(query.language)}
        reply = self.service.get_json(self.url, params)
        hits = (
            fields.hit(
                item.get("url"), item.get("title"), item.get("content"), item.get("publishedDate")
            )
            for item in self.service.listed(reply.get("results"))
        )
        return Results(fields.best(hits, HITS), _warning(reply.get("unresponsive_engines")))


def _warning(engines: object) -> str:
    named = []
    for engine in engines[:MAX_NAMED_ENGINES] if isinstance(engines, list) else []:
        name, reason, *_ = [*engine, "", ""] if isinstance(engine, list) else [engine, ""]
        if name := fields.line(name, 40):
            reason = fields.line(reason, 60)
            named.append(f"{name} ({reason})" if reason else name)
    return f"Some of SearXNG's engines did not answer: {', '.join(named)}." if named else ""
