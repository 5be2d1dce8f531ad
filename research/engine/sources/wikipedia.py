"""Wikipedia's search, and the plain text of its articles."""

import re
import threading
from urllib.parse import quote, unquote

from cachetools import TTLCache

from filetext.pages import Page, Unreadable
from filetext.text import within_limit
from language.translation import gettext as _
from language.translation import gettext_noop
from openweb.identity import is_contact
from research.engine.sources import extracts, fields, words
from research.engine.sources.access import Access
from research.engine.sources.contract import Hit, Query, Results, SourceFailed
from research.engine.sources.http import LATER, Params, Service, Stop
from research.engine.sources.pacing import Pace
from research.providers.contract import Json
from research.providers.replies import mapping, text

# Wikimedia's limits. It tells clients apart by the contact in their User-Agent.
REQUESTS_WITHOUT_CONTACT, REQUESTS_WITH_CONTACT = 10, 200
MINUTE = 61.0  # with a margin, since requests do not arrive as they leave
MAX_WAIT_SECONDS = 300
TRIES = 5
KEEP_SECONDS = 900
KEEP_CHARACTERS = 2_000_000
EDITIONS = {"nb": "no"}  # those that are not named by their language's code
AS_TEXT: Params = {"prop": "extracts", "explaintext": 1, "exsectionformat": "wiki"}
SLOW = gettext_noop(
    "Wikipedia answers this site only ten times a minute, since ENGINE_CONTACT is not set."
)
SET_CONTACT = gettext_noop(
    "Set ENGINE_CONTACT to an email or web address that all may see. With a contact, Wikipedia "
    "answers 200 requests a minute in place of ten."
)
BLOCKED = (
    gettext_noop("Wikipedia refused the request."),
    gettext_noop(
        "Wikipedia blocks clients that give no way to contact them, and some hosting networks. "
        "An operator can set ENGINE_CONTACT."
    ),
)


class Wikipedia:
    id = "wikipedia"
    name = "Wikipedia"
    is_scholarly = False

    def __init__(self, access: Access) -> None:
        self.root = access.base_url.rstrip("/").removesuffix("/api.php").removesuffix("/w")
        has_contact = is_contact(access.user_agent)
        self.slowness = "" if has_contact else SLOW
        requests = REQUESTS_WITH_CONTACT if has_contact else REQUESTS_WITHOUT_CONTACT
        pace = Pace(access, at_once=3, requests=requests, seconds=MINUTE, max_wait=MAX_WAIT_SECONDS)
        limited = (
            gettext_noop("Wikipedia is limiting our requests."),
            LATER if has_contact else SET_CONTACT,
        )
        refusals = {403: BLOCKED, 429: limited}
        self.service = Service(self.name, "WIKIPEDIA_BASE_URL", access, pace, refusals, TRIES)
        sites = re.escape(self.root).replace(re.escape("{language}"), "[a-z]{2,3}")
        self.article_url = re.compile(f"({sites})/wiki/([^?#]+)")
        self._lock = threading.Lock()
        # Articles by their addresses, so that none takes a second request
        self._recent: TTLCache[str, Json] = TTLCache(KEEP_CHARACTERS, KEEP_SECONDS, getsizeof=_size)

    def search(self, query: Query) -> Results:
        """An article is dated by its last edit, since that is the version that will be read.

        One request can bring only one whole article, so the search brings that of its best hit.
        """
        plain, site = " ".join(words.plain(query.words)), self._edition(query)
        if not (plain and site):
            return Results()
        params: Params = {"srsearch": plain, "srlimit": fields.HITS, "srprop": "snippet|timestamp"}
        best: Params = {"generator": "search", "gsrsearch": plain, "gsrlimit": 1, **AS_TEXT}
        found = self._query(site, {"list": "search", **params, **best}, query.stop)
        if title := text((article := _article(found)).get("title")):
            self._keep(_url(site, title), article)
        hits = (
            fields.hit(_url(site, title), title, item.get("snippet"), item.get("timestamp"))
            for item in self.service.listed(found.get("search"))
            if (title := text(item.get("title")))
        )
        return Results(fields.best(hits))

    def serves(self, url: str) -> bool:
        return self.article_url.match(url) is not None

    def open(self, hit: Hit, stop: Stop = None) -> Page:
        if not (address := self.article_url.match(hit.url)):
            raise Unreadable(gettext_noop("It is not an article of Wikipedia."))
        with self._lock:
            article = self._recent.get(hit.url)
        if not article:
            named: Params = {"redirects": 1, "titles": unquote(address[2]).replace("_", " ")}
            try:
                article = _article(self._query(address[1], {**AS_TEXT, **named}, stop))
            except SourceFailed as failure:
                raise Unreadable(str(failure)) from None
            self._keep(hit.url, article)
        blocks, is_cut = within_limit(extracts.blocks(text(article.get("extract"))))
        if not blocks:
            raise Unreadable(gettext_noop("Wikipedia has no text for this article."))
        title = fields.line(article.get("title"), fields.MAX_TITLE) or hit.title
        return Page(hit.url, title, "\n\n".join(blocks), hit.published, is_cut=is_cut)

    def _keep(self, url: str, article: Json) -> None:
        if 0 < _size(article) <= KEEP_CHARACTERS:
            with self._lock:
                self._recent[url] = article

    def _edition(self, query: Query) -> str:
        """That of the query's language, or else one that the filters name. Empty if none passes."""
        named = (site.partition(".")[0] for site in query.filters.include_domains)
        codes = map(words.language_code, [query.language, *named])
        sites = (self.root.replace("{language}", EDITIONS.get(code, code)) for code in codes)
        return next(filter(query.filters.allows_part_of, sites), "")

    def _query(self, site: str, params: Params, stop: Stop) -> Json:
        asked = {"action": "query", "format": "json", **params}
        reply = self.service.get_json(f"{site}/w/api.php", asked, stop)
        if "error" in reply:  # it comes with HTTP 200
            raise SourceFailed(_("Wikipedia answered with an error."), _(LATER))
        return mapping(reply.get("query"))


def _size(article: Json) -> int:
    return len(text(article.get("extract")))


def _article(found: Json) -> Json:
    return mapping(next(iter(mapping(found.get("pages")).values()), None))


def _url(site: str, title: str) -> str:
    return f"{site}/wiki/{quote(title.replace(' ', '_'), safe='/:(),')}"
