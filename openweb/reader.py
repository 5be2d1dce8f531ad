"""Reads web pages and PDFs: filters, robots.txt, pacing, the download, then the parsers.

A page that is only a shell goes through the browser, whose requests come back through here.
"""

import hashlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from email.message import Message
from functools import partial
from pathlib import PurePath
from typing import Self

import httpx

from filetext import causes
from filetext.pages import Page, Unreadable
from filetext.pool import ParserPool
from language.translation import gettext as _
from language.translation import gettext_noop
from openweb.browser import Browser
from openweb.fetch import Download, Downloader, DownloadFailed, ErrorStatus
from openweb.pacing import Pacer
from openweb.relaying import Outage, Request
from openweb.robots import Robots
from openweb.stamps import Stamp
from openweb.walls import judged

FETCH_SECONDS = 20.0
MAX_PAGE_BYTES = 5_000_000
MAX_PDF_BYTES = 20_000_000
MAX_PART_BYTES = 15_000_000  # a script or data that a page loads
ACCEPT = "text/html, application/xhtml+xml, application/pdf;q=0.9, text/*;q=0.8, */*;q=0.1"
# Google's terms forbid a program to collect the links of grounded answers.
GROUNDING_HOST = "vertexaisearch.cloud.google.com"
FORMATS = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/plain": "plain",
    "text/markdown": "markdown",
    "text/x-markdown": "markdown",
    "application/pdf": "pdf",
    "application/x-pdf": "pdf",
    "image/jpeg": "picture",
    "image/jpg": "picture",
    "image/png": "picture",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
    "application/epub+zip": ".epub",
    "text/csv": ".csv",
    "application/csv": ".csv",
    "application/json": "json",
    "text/json": "json",
    "application/xml": "xml",
    "text/xml": "xml",
}
# Servers send PDFs under these types too, so the first bytes decide.
UNLABELLED = {
    "",
    "application/octet-stream",
    "binary/octet-stream",
    "application/download",
    "application/x-download",
    "application/force-download",
}
WATCHED = "watched html"
PART_MISSING = gettext_noop("A script or data that it asks for could not be loaded.")
STATUS_CAUSES = {
    401: gettext_noop("It needs a login (HTTP 401)."),
    402: gettext_noop("It is behind a paywall (HTTP 402)."),
    403: gettext_noop("Its site refused access (HTTP 403)."),
    429: gettext_noop("Its site is getting too many requests (HTTP 429)."),
}


class Reader:
    """One for each process, shared by its threads, so that a host's pace holds across jobs."""

    def __init__(
        self,
        *,
        user_agent: str,
        allow_private: bool,
        proxy: str = "",
        browser: Browser | None = None,
        pace_seconds: float = 0.25,
    ) -> None:
        self._browser = browser
        self._pace_seconds = pace_seconds
        self._downloader = Downloader(
            headers={"User-Agent": user_agent, "Accept": ACCEPT},
            seconds=FETCH_SECONDS,
            max_bytes=_max_bytes,
            allow_private=allow_private,
            proxy=proxy,
        )
        self._robots = Robots(user_agent=user_agent, allow_private=allow_private, proxy=proxy)
        self._pacer = Pacer()
        self._parsers = ParserPool()

    def read(
        self, url: str, *, allowed: Callable[[str], bool] = lambda url: True, whole: bool = False
    ) -> Page:
        """Its main text, or the `whole` that a visitor sees. Raises `Unreadable`.

        `allowed` is asked about each address before it is contacted.
        """
        download = self._download(url, allowed, {})
        assert download
        format = _format(download)
        if format != "html":
            return self._parse(download, format)
        format = WATCHED if whole else format
        page = self._unless_shell(download, format)
        return page if page and self._will_do(page) else self._draw(download, format, allowed)

    def look(
        self,
        url: str,
        since: Stamp,
        selector: str = "",
        *,
        in_browser: bool = False,
        is_a_shop: bool = False,
    ) -> tuple[Page | None, Stamp]:
        """A watched page, unless its server or its bytes say that it is as it was."""
        if (download := self._download(url, lambda url: True, since.conditions)) is None:
            return None, since
        digest = hashlib.sha256(download.data).hexdigest()
        stamp = replace(since, etag=download.etag, modified=download.modified, body=digest)
        if digest == since.body:
            return None, stamp
        if (format := _format(download)) != "html" and selector:
            raise Unreadable(
                gettext_noop("It is not an HTML page, so a CSS selector cannot be used.")
            )
        if format != "html":
            return self._parse(download, format), stamp
        # Once drawn, it stays drawn: a new design can hide the signs of what its scripts add.
        was_drawn = since.text and not since.body and self._can_draw()
        page = None if in_browser or was_drawn else self._unless_shell(download, WATCHED, selector)
        if page and self._will_do(page, is_a_shop=is_a_shop):
            return page, stamp
        # A shell stays the same while what it shows changes, so nothing may vouch for it.
        page = self._draw(download, WATCHED, lambda url: True, selector, is_asked=in_browser)
        return page, replace(since, etag="", modified="", body="")

    def _unless_shell(
        self, download: Download, format: str, selector: str = "", *, is_drawn: bool = False
    ) -> Page | None:
        try:
            return self._parse(download, format, selector)
        except Unreadable as cause:
            if cause.message == causes.NEEDS_JAVASCRIPT:
                return None
            if selector:  # a script may yet add what it names
                whole = self._unless_shell(download, format)
                if not (whole and (is_drawn or self._will_do(whole))):
                    return None
            raise

    def _will_do(self, page: Page, *, is_a_shop: bool = False) -> bool:
        """Without a browser, it has to."""
        needs_one = page.view and page.view.needs_browser(is_a_shop=is_a_shop)
        return not (needs_one and self._can_draw())

    def _can_draw(self) -> bool:
        return self._browser is not None and not self._browser.lack()

    def _draw(
        self,
        download: Download,
        format: str,
        allowed: Callable[[str], bool],
        selector: str = "",
        *,
        is_asked: bool = False,
    ) -> Page:
        lack = self._browser.lack() if self._browser else ""
        if lack or not self._browser:
            need = _("It is to be read in a browser.") if is_asked else _(causes.NEEDS_JAVASCRIPT)
            raise Unreadable(f"{need} {lack}".strip())
        relay = partial(self._relay, httpx.URL(download.url), allowed)
        drawn = self._browser.draw(download, self._downloader.headers["User-Agent"], relay)
        if drawn.outage and format == WATCHED:  # the gap would be told as a change
            raise Unreadable(f"{_(PART_MISSING)} {drawn.outage}")
        html = Download(drawn.url, "text/html; charset=utf-8", drawn.html.encode(errors="replace"))
        if page := self._unless_shell(html, format, selector, is_drawn=True):
            return page
        why = f" {_(PART_MISSING)} {drawn.refusal}" if drawn.refusal else ""
        raise Unreadable(_("It shows no text, even in a browser.") + why)

    def _relay(self, page: httpx.URL, allowed: Callable[[str], bool], request: Request) -> Download:
        url = request.url
        if (url.scheme, url.netloc) == (page.scheme, page.netloc):
            url = url.copy_with(userinfo=page.userinfo)
        downloader = replace(
            self._downloader,
            headers={**request.headers, "User-Agent": self._downloader.headers["User-Agent"]},
            max_bytes=lambda _: MAX_PART_BYTES,
            # The setting lets private pages be read, and not a foreign script write to them.
            allow_private=self._downloader.allow_private
            and (request.method == "GET" or url.host == page.host),
        )
        turn = self._turn(url, allowed)
        try:
            # The pace is between pages, and a page's parts come together.
            with turn if request.is_document else nullcontext():
                return downloader.relay(request.method, url, request.body)
        except DownloadFailed as failure:
            raise Outage(str(failure)) from None

    def _download(
        self, url: str, allowed: Callable[[str], bool], conditions: dict[str, str]
    ) -> Download | None:
        downloader = replace(self._downloader, headers={**self._downloader.headers, **conditions})
        try:
            return downloader.get(url, turn=lambda hop: self._turn(hop, allowed))
        except ErrorStatus as error:
            if error.status == httpx.codes.NOT_MODIFIED and conditions:
                return None
            if error.headers.get("cf-mitigated") == "challenge":
                raise Unreadable(causes.BOT_CHECK) from None
            raise Unreadable(STATUS_CAUSES.get(error.status, str(error))) from None
        except DownloadFailed as failure:
            raise Unreadable(str(failure)) from None

    def _parse(self, download: Download, format: str, selector: str = "") -> Page:
        header = Message()
        header["Content-Type"] = download.content_type
        page = self._parsers.parse(
            download.data,
            url=_bare(httpx.URL(download.url)),
            format=format,
            charset=header.get_content_charset(""),
            selector=selector,
        )
        return judged(page) if format in ("html", "plain", WATCHED) and not selector else page

    def close(self) -> None:
        """End the parser processes and the browser."""
        if self._browser:
            self._browser.close()
        self._parsers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _turn(self, url: httpx.URL, allowed: Callable[[str], bool]) -> AbstractContextManager[None]:
        def robots_turn(hop: httpx.URL) -> AbstractContextManager[None]:
            if hop.netloc != url.netloc:
                _check_filters(hop, allowed)
            return self._pacer.turn(hop.netloc.decode(), self._pace_seconds)

        _check_filters(url, allowed)
        crawl_delay = self._robots.check(url, turn=robots_turn)
        return self._pacer.turn(url.netloc.decode(), max(self._pace_seconds, crawl_delay))


def _check_filters(url: httpx.URL, allowed: Callable[[str], bool]) -> None:
    if url.host.rstrip(".") == GROUNDING_HOST:
        raise Unreadable(
            gettext_noop("It is a Google grounding link, which a program may not follow.")
        )
    if not allowed(_bare(url)):
        raise Unreadable(gettext_noop("It leads to a site that the filters leave out."))


def _bare(url: httpx.URL) -> str:
    return str(url.copy_with(userinfo=b"", fragment=None))


def _media_type(content_type: str) -> str:
    name = content_type.partition(";")[0].partition(",")[0].strip().lower()
    is_a_dialect = name.startswith("application/") and name.endswith(("+json", "+xml"))
    return (
        f"application/{name.rpartition('+')[2]}" if is_a_dialect and name not in FORMATS else name
    )


def _max_bytes(content_type: str) -> int:
    media_type = _media_type(content_type)
    if media_type in UNLABELLED or FORMATS.get(media_type) in ("pdf", "picture"):
        return MAX_PDF_BYTES
    if media_type in FORMATS:
        return MAX_PAGE_BYTES
    raise Unreadable(causes.UNSUPPORTED)


def _format(download: Download) -> str:
    start = download.data[:1024].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    declared = FORMATS.get(_media_type(download.content_type))
    if start.startswith(b"%pdf-") or (declared == "pdf" and not start.startswith(b"<")):
        return "pdf"
    if declared == "picture" or download.data.startswith((b"\xff\xd8\xff", b"\x89PNG\r\n")):
        return "picture"
    if len(download.data) > MAX_PAGE_BYTES:
        raise Unreadable(
            gettext_noop("It is larger than %(size)s MB."), size=MAX_PAGE_BYTES // 1_000_000
        )
    is_html = b"<html" in start or start.startswith(b"<!doctype html")
    if start.startswith(b"<") and (declared in (None, "pdf") or (declared == "xml" and is_html)):
        return "html"  # such as a login page in place of a paper
    if declared in (None, "plain") and (named := PurePath(httpx.URL(download.url).path).suffix):
        declared = {".json": "json", ".csv": ".csv"}.get(named, declared)
    if declared in (None, "plain") and httpx.URL(download.url).path.endswith((".md", ".markdown")):
        return "markdown"
    if declared is None and download.content_type:
        raise Unreadable(causes.UNSUPPORTED)
    return declared or "plain"
