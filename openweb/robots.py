"""What each site's robots.txt allows, following RFC 9309."""

import threading
import time
from collections import OrderedDict
from dataclasses import dataclass, field

import httpx
from protego import Protego

from filetext.pages import Unreadable
from language.translation import gettext as _
from language.translation import gettext_noop
from openweb.fetch import Downloader, DownloadFailed, ErrorStatus, TooManyRedirects, Turn

FETCH_SECONDS = 10.0
MAX_BYTES = 512_000
MAX_CRAWL_DELAY = 15  # arXiv asks for this much
KEEP_SECONDS = 3600.0
KEEP_FAILURE_SECONDS = 60.0  # so that a short outage does not shut a site out for an hour
MAX_ORIGINS = 1000
MAX_KEPT_BYTES = 2_000_000  # parsed rules take many times the size of their file


@dataclass
class _Origin:
    fetching: threading.Lock = field(default_factory=threading.Lock)
    rules: Protego | str = ""  # or the cause for which there are none
    size: int = 0
    expires: float = float("-inf")


class Robots:
    def __init__(self, *, user_agent: str, allow_private: bool, proxy: str) -> None:
        # Without the contact, in which the name of another robot could be found.
        self._name = user_agent.partition("/")[0]
        self._downloader = Downloader(
            headers={"User-Agent": user_agent, "Accept": "text/plain, */*;q=0.5"},
            seconds=FETCH_SECONDS,
            max_bytes=lambda _: MAX_BYTES,
            allow_private=allow_private,
            proxy=proxy,
            truncate=True,
        )
        self._lock = threading.Lock()
        self._origins: OrderedDict[str, _Origin] = OrderedDict()

    def check(self, url: httpx.URL, *, turn: Turn) -> float:
        """Raise `Unreadable` unless `url` may be fetched. Returns the site's crawl delay."""
        root = f"{url.scheme}://{url.netloc.decode()}"
        origin = self._origin(root)
        with origin.fetching:
            if origin.expires <= time.monotonic():
                origin.rules, origin.size = self._fetch(root, turn)
                failed = isinstance(origin.rules, str)
                origin.expires = time.monotonic() + (
                    KEEP_FAILURE_SECONDS if failed else KEEP_SECONDS
                )
            rules = origin.rules
        if isinstance(rules, str):
            raise Unreadable(rules)
        if not rules.can_fetch(root + url.raw_path.decode(), self._name):
            raise Unreadable(gettext_noop("Its site's robots.txt does not allow reading it."))
        delay = rules.crawl_delay(self._name) or 0.0
        if delay > MAX_CRAWL_DELAY:
            raise Unreadable(
                gettext_noop(
                    "Its site's robots.txt asks for more than %(count)s seconds between pages."
                ),
                count=MAX_CRAWL_DELAY,
            )
        return delay

    def _origin(self, root: str) -> _Origin:
        with self._lock:
            origin = self._origins.pop(root, None) or _Origin()
            size = sum(other.size for other in self._origins.values())
            while len(self._origins) >= MAX_ORIGINS or size > MAX_KEPT_BYTES:
                size -= self._origins.popitem(last=False)[1].size if self._origins else size
            self._origins[root] = origin
            return origin

    def _fetch(self, root: str, turn: Turn) -> tuple[Protego | str, int]:
        try:
            data = self._downloader.get(f"{root}/robots.txt", turn=turn).data
        except TooManyRedirects:
            data = b""
        except ErrorStatus as error:
            if error.status >= 500:
                cause = _("Its site answered HTTP %(status)s when asked for robots.txt.")
                return cause % {"status": error.status}, 0
            data = b""
        except DownloadFailed as failure:
            return str(failure), 0
        if len(data) == MAX_BYTES:
            data = data.rpartition(b"\n")[0]  # half a rule would match more than the whole
        return Protego.parse(data.decode("utf-8-sig", "replace")), len(data)
