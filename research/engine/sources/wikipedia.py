"""Wikipedia's search, and the plain text of its articles."""

import re
from urllib.parse import quote, unquote

from filetext.pages import Page, Unreadable
from research.engine.sources import extracts, fields, words
from research.engine.sources.access import Access
from research.engine.sources.contract import Hit, Query, Results, SourceFailed
from research.engine.sources.http import Params, Service
from research.engine.sources.pacing import Pace
from research.providers.contract import Json
from research.providers.replies import mapping, text

MAX_CHARACTERS = 400_000
EDITIONS = {"nb": "no"}  # those that are not named by their language's code
REFUSALS = {
    403: (
        "Wikipedia refused the request.",
        "Wikipedia blocks clients that give no way to contact them, and some hosting networks. "
        "An operator can set ENGINE_CONTACT.",
    )
}


class Wikipedia:
    id = "wikipedia"
    name = "Wikipedia"
    is_scholarly = False

    def __init__(self, access: Access) -> None:
        self.root = access.base_url.rstrip("/").removesuffix("/api.php").removesuffix("/w")
        self.service = Service(self.name, "WIKIPEDIA_BASE_URL", access, Pace(at_once=3), REFUSALS)
        sites = re.escape(self.root).replace(re.escape("{language}"), "[a-z]{2,3}")
        self.article_url = re.compile(f"({sites})/wiki/([^?#]+)")

    def search(self, query: Query) -> Results:
        """An article is dated by its last edit, since that is the version that will be read."""
        if not (plain := " ".join(words.plain(query.words))):
            return Results()
        language = words.language_code(query.language)
        site = self.root.replace("{language}", EDITIONS.get(language, language))
        params: Params = {"srsearch": plain, "srlimit": fields.HITS, "srprop": "snippet|timestamp"}
        found = self._query(site, {"list": "search", **params})
        hits = (
            fields.hit(_url(site, title), title, item.get("snippet"), item.get("timestamp"))
            for item in self.service.listed(found.get("search"))
            if (title := text(item.get("title")))
        )
        return Results(fields.best(hits))

    def open(self, hit: Hit) -> Page:
        if not (address := self.article_url.match(hit.url)):
            raise Unreadable("It is not an article of Wikipedia.")
        params: Params = {"prop": "extracts", "explaintext": 1, "exsectionformat": "wiki"}
        title = unquote(address[2]).replace("_", " ")
        try:
            found = self._query(address[1], {**params, "redirects": 1, "titles": title})
        except SourceFailed as failure:
            raise Unreadable(str(failure)) from None
        page = mapping(next(iter(mapping(found.get("pages")).values()), None))
        if not (whole := "\n\n".join(extracts.blocks(text(page.get("extract"))))):
            raise Unreadable("Wikipedia has no text for this article.")
        is_cut = len(whole) > MAX_CHARACTERS
        return Page(
            url=hit.url,
            title=fields.line(page.get("title"), fields.MAX_TITLE) or hit.title,
            text=whole[:MAX_CHARACTERS].rsplit("\n\n", 1)[0] if is_cut else whole,
            published=hit.published,
            is_cut=is_cut,
        )

    def _query(self, site: str, params: Params) -> Json:
        asked = {"action": "query", "format": "json", **params}
        reply = self.service.get_json(f"{site}/w/api.php", asked)
        if "error" in reply:  # it comes with HTTP 200
            raise SourceFailed("Wikipedia answered with an error.", "Try again later.")
        return mapping(reply.get("query"))


def _url(site: str, title: str) -> str:
    return f"{site}/wiki/{quote(title.replace(' ', '_'), safe='/:(),')}"
