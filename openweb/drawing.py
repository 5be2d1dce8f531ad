"""One page in one Chromium, which has no network.

Each request is paused in the browser and answered by `relay`. What cannot be paused, such as a
WebSocket, finds that no address resolves, its proxy's included. Playwright's own routing would not
do, since it lets redirects pass and overrules CORS.
"""

import asyncio
import base64
import os
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import httpx
import psutil
from playwright.async_api import CDPSession, Error, Page, async_playwright

from filetext.pages import Unreadable
from filetext.pool import CLOSED
from language.translation import gettext as _
from language.translation import gettext_noop
from openweb.fetch import Download
from openweb.relaying import Drawn, Outage, Relay, Request

SECONDS = 45.0
SETTLE_SECONDS = 20.0  # after which a page that is still asking for more is read as it is
QUIET_LOOKS = 6  # counted, since a busy machine slows the page and each look at it alike
MEMORY_BYTES = 2**30
MAX_REQUESTS = 300
MAX_BYTES = 50_000_000
MAX_CHARACTERS = 5_000_000
AT_ONCE = 6
FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
)
NEEDED = ("Script", "XHR", "Fetch")
# Without pictures, fonts, films, beacons and endless streams. A worker's script is "Other".
LOADED = (*NEEDED, "Document", "Stylesheet", "Preflight", "Other")
NOT_RELAYED = ("content-encoding", "content-length", "transfer-encoding", "connection", "alt-svc")
NO_START = gettext_noop(
    "The browser did not start. BROWSER_PATH must name Chromium or Chrome, and the system must "
    "allow its sandbox."
)
# Notes when the short timers that a page sets as it starts will have fired.
TIMERS = """
for (const name of ["setTimeout", "setInterval"]) {
  const set = window[name];
  window[name] = (work, delay, ...rest) => {
    if (delay <= 3000 && performance.now() < 3000)
      window.__due = Math.max(window.__due ?? 0, performance.now() + +delay);
    return set(work, delay, ...rest);
  };
}"""
IS_BUSY = "document.readyState != 'complete' || performance.now() < window.__due"
# The page as HTML, with what its components and its own frames show.
FLATTEN = """most => {
  const inert = document.implementation.createHTMLDocument();
  const copy = node => {
    const framed = node.localName == "iframe" && node.contentDocument?.body;
    const twin = framed ? inert.createElement("div") : inert.importNode(node, false);
    const slotted = node.localName == "slot" ? node.assignedNodes() : [];
    for (const child of slotted.length ? slotted : (framed || node.shadowRoot || node).childNodes)
      if (child.localName != "noscript") twin.appendChild(copy(child));
    return twin;
  };
  return copy(document.documentElement).outerHTML.slice(0, most + 1);
}"""


class Drawing:
    def __init__(self, first: Download, relay: Relay, stop: threading.Event) -> None:
        self.first, self.relay, self.stop = first, relay, stop
        self.url = httpx.URL(first.url).copy_with(userinfo=b"")
        self.threads = ThreadPoolExecutor(AT_ONCE)
        self.process: psutil.Process | None = None
        self.main_frame = ""
        self.requests = self.bytes = self.pending = 0
        self.quiet_looks = 0
        self.is_answered: dict[str, bool] = {}  # by the path of its own site's scripts and data
        self.failure = self.refusal = self.outage = ""

    def run(self, program: str, user_agent: str) -> Drawn:
        try:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
                return asyncio.run(self._run(program, user_agent, home))
        except (Error, OSError, psutil.Error):
            cause = _("The browser could not draw it.") if self.process else NO_START
            raise Unreadable(self.failure or cause) from None
        finally:
            self.threads.shutdown(wait=False, cancel_futures=True)

    async def _run(self, program: str, user_agent: str, home: str) -> Drawn:
        async with async_playwright() as playwright:
            # Playwright's own temporary folders can outlast a browser that was killed.
            profile = await playwright.chromium.launch_persistent_context(
                f"{home}/profile",
                artifacts_dir=f"{home}/artifacts",
                executable_path=program,
                args=FLAGS,
                env={"HOME": home, "TMPDIR": home, "PATH": os.defpath},
                chromium_sandbox=os.geteuid() != 0,  # Chromium has none for root
                handle_sigint=False,
                timeout=SECONDS * 1000,
            )
            browser = profile.browser
            assert browser
            session = await browser.new_browser_cdp_session()
            listed = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
            self.process = psutil.Process(next(p["id"] for p in listed if p["type"] == "browser"))
            limits = asyncio.create_task(self._keep_limits())
            try:
                session.on("Fetch.requestPaused", lambda event: self._answer(session, event))
                await session.send("Fetch.enable")
                page = await browser.new_page(
                    user_agent=user_agent, accept_downloads=False, service_workers="block"
                )
                return await self._read(page)
            finally:
                limits.cancel()
                self._kill()

    async def _read(self, page: Page) -> Drawn:
        await page.add_init_script(TIMERS)
        await page.goto(str(self.url), wait_until="commit", timeout=0)
        deadline = time.monotonic() + SETTLE_SECONDS
        while self.quiet_looks < QUIET_LOOKS and time.monotonic() < deadline and not self.failure:
            await asyncio.sleep(0.1)
            try:
                is_busy = await page.evaluate(IS_BUSY)
            except Error:  # it is moving to another address, or was ended
                is_busy = not page.is_closed()
            self.quiet_looks = 0 if is_busy or self.pending else self.quiet_looks + 1
        if not all(self.is_answered.values()):
            self.outage = self.outage or _("It did not answer in time.")
        html = str(await page.evaluate(FLATTEN, MAX_CHARACTERS))
        if len(html) > MAX_CHARACTERS:
            raise Unreadable(
                gettext_noop("It is larger than %(size)s MB once drawn."),
                size=MAX_CHARACTERS // 1_000_000,
            )
        if self.failure or not page.url.startswith(("http://", "https://")):
            raise Unreadable(self.failure or _("It leads to something that is not a web page."))
        return Drawn(page.url, html, self.refusal, self.outage)

    async def _answer(self, session: CDPSession, event: dict[str, Any]) -> None:
        reply: dict[str, Any] = {"requestId": event["requestId"]}
        self.pending += 1
        try:
            answer = await self._load(event)
            if answer is None:
                await session.send("Fetch.failRequest", reply | {"errorReason": "BlockedByClient"})
                return
            headers = [{"name": k, "value": v} for k, v in answer.headers if k not in NOT_RELAYED]
            reply |= {"responseCode": answer.status, "responsePhrase": "-"}
            reply |= {"responseHeaders": headers, "body": base64.b64encode(answer.data).decode()}
            await session.send("Fetch.fulfillRequest", reply)
        except Error:  # the page has gone on without it
            pass
        finally:
            self.pending -= 1

    async def _load(self, event: dict[str, Any]) -> Download | None:
        kind, asked = event["resourceType"], event["request"]
        if kind == "Document" and not self.main_frame:
            self.main_frame = event["frameId"]
            return self.first
        if kind not in LOADED or not self.main_frame or asked["url"].endswith("/favicon.ico"):
            return None
        self.requests += 1
        self.quiet_looks = 0
        answer, cause, own_path = None, "", ""
        try:
            request = _request(asked, is_document=kind == "Document")
            if kind in NEEDED and request.url.host == self.url.host:
                self.is_answered.setdefault(own_path := request.url.path, False)
            if self.requests > MAX_REQUESTS:
                raise Unreadable(
                    gettext_noop("The page makes more than %(count)s requests."), count=MAX_REQUESTS
                )
            answer = await asyncio.wrap_future(self.threads.submit(self._relay, request))
            if answer.status >= 400:
                cause = _("It answered HTTP %(status)s.") % {"status": answer.status}
            is_outage = answer.status == 429 or answer.status >= 500
        except Unreadable as error:
            cause, is_outage = str(error), isinstance(error, Outage)
        if kind == "Document" and event["frameId"] == self.main_frame:
            self.failure = self.failure or cause
        elif kind in NEEDED:
            self.refusal = self.refusal or cause
        if own_path:
            self.is_answered[own_path] = True
            self.outage = self.outage or (cause if is_outage else "")
        return answer

    def _relay(self, request: Request) -> Download:
        if self.bytes > MAX_BYTES:
            raise Unreadable(
                gettext_noop("The page loads more than %(size)s MB."), size=MAX_BYTES // 1_000_000
            )
        answer = self.relay(request)
        self.bytes += len(answer.data) + len(request.body or b"")
        return answer

    async def _keep_limits(self) -> None:
        deadline = time.monotonic() + SECONDS
        while not self.failure:
            await asyncio.sleep(0.2)
            if self.stop.is_set():
                self.failure = CLOSED
            elif time.monotonic() > deadline:
                self.failure = gettext_noop("The browser took too long to draw it.")
            elif sum(map(_own_memory, self._processes())) > MEMORY_BYTES:
                self.failure = gettext_noop("It needs too much memory in the browser.")
        self._kill()

    def _processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self.process, *self.process.children(recursive=True)] if self.process else []
        return []

    def _kill(self) -> None:
        for process in self._processes():
            with suppress(psutil.Error):
                process.kill()


def _request(asked: dict[str, Any], *, is_document: bool) -> Request:
    try:
        url = httpx.URL(asked["url"])
    except httpx.InvalidURL:
        raise Unreadable(gettext_noop("Its address is not valid.")) from None
    if url.scheme not in ("http", "https") or not url.host:
        raise Unreadable(gettext_noop("It leads to something that is not a web address."))
    body = b"".join(base64.b64decode(p.get("bytes", "")) for p in asked.get("postDataEntries", ()))
    headers = {
        name.lower(): value
        for name, value in asked["headers"].items()
        if not name.lower().startswith(("sec-ch-", "user-agent", *NOT_RELAYED))
    }
    return Request(asked["method"], url, headers, body or None, is_document)


def _own_memory(process: psutil.Process) -> int:
    """Without the program's code, which all of its processes share."""
    with suppress(psutil.Error):
        memory = process.memory_info()
        return memory.rss - getattr(memory, "shared", 0)
    return 0
