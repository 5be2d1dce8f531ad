"""Keeps foreign documents away from the process that holds keys and paid answers.

A request is a line of JSON followed by the document's bytes. The reply is a line of JSON,
after an empty line for each scanned page.
"""

import json
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from filetext import causes
from filetext.pages import Page, Unreadable
from language.translation import gettext_noop

MAX_CHILDREN = 2
MAX_TRIES = 3
STOPS = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGALRM)
PARSE_SECONDS = 30.0
MAX_WAIT_SECONDS = 120.0
MEMORY_BYTES = 768 * 2**20
SCAN_SECONDS = 90.0  # for each page
SCANNER_MEMORY_BYTES = 3 * 2**30  # of address space, most of which is never used
MAX_REPLY_BYTES = 70_000_000  # 10 MB of text, escaped
LARGE_BYTES = 2_000_000  # a child keeps the memory that such a document took, so it is replaced
COMMAND = (sys.executable, "-P", "-m", "filetext.child")
ENVIRONMENT = {
    "PYTHONPATH": str(Path(__file__).parents[1]),
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "MALLOC_ARENA_MAX": "1",  # each further arena would use 64 MiB of the address space
}
CLOSED = gettext_noop("Reading was stopped before it was done.")

_PAGE = TypeAdapter(Page)


class ParserPool:
    def __init__(self, seconds: float | None = None) -> None:
        self._seconds = seconds  # for each document
        self._parsers = _Children(MAX_CHILDREN, MEMORY_BYTES)
        self._scanner = _Children(1, SCANNER_MEMORY_BYTES)

    def parse(
        self,
        data: bytes,
        *,
        url: str,
        format: str,
        charset: str,
        selector: str = "",
        on_scan: Callable[[], None] | None = None,
    ) -> Page:
        """`on_scan` is called before and between scanned pages, and may raise `Unreadable`."""
        request = {"url": url, "format": format, "charset": charset, "selector": selector}
        page = None
        try:
            if format != "picture":
                page = _page(url, self._parsers.ask(request, data, self._seconds or PARSE_SECONDS))
        except Unreadable as cause:
            if cause.message != causes.SCANNED:
                raise
        # Research does not wait for the odd picture in a document that is mostly text.
        if page and page.scanned_pages < max(1, len(page.page_starts) / 2 * (format == "pdf")):
            return page
        try:
            if on_scan:
                on_scan()
            reply = self._scanner.ask(request | {"recognises": True}, data, SCAN_SECONDS, on_scan)
            return _page(url, reply)
        except Unreadable:
            if page is None:
                raise
            return page

    def close(self) -> None:
        self._parsers.close()
        self._scanner.close()


class _Children:
    def __init__(self, most: int, memory_bytes: int) -> None:
        self._memory_bytes = memory_bytes
        self._places = threading.Semaphore(most)
        self._lock = threading.Lock()
        self._idle: list[_Child] = []
        self._busy: set[_Child] = set()
        self._closed = False

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._busy:
                child.process.kill()  # the thread that is using it cleans up
            while self._idle:
                self._idle.pop().end()

    def ask(
        self,
        request: dict[str, Any],
        data: bytes,
        seconds: float,
        on_scan: Callable[[], None] | None = None,
    ) -> Any:
        if not self._places.acquire(timeout=MAX_WAIT_SECONDS):
            raise Unreadable(
                gettext_noop("Too many pages were waiting to have their text extracted.")
            )
        try:
            # A child that someone else has ended says nothing about the document.
            for _ in range(MAX_TRIES):
                child = self._take(seconds)
                try:
                    return child.ask(request, data, seconds, on_scan)
                except (OSError, ValueError, RecursionError):
                    if child.overran.is_set():
                        raise Unreadable(causes.TOO_SLOW) from None
                    if not child.was_stopped():
                        raise Unreadable(causes.DAMAGED) from None
                finally:
                    self._give_back(child)
            raise Unreadable(CLOSED)
        finally:
            self._places.release()

    def _take(self, seconds: float) -> "_Child":
        with self._lock:
            if self._closed:
                raise Unreadable(CLOSED)
            while self._idle and self._idle[-1].process.poll() is not None:
                self._idle.pop().end()
            try:
                child = self._idle.pop() if self._idle else _Child(self._memory_bytes, seconds)
            except OSError:
                raise Unreadable(
                    gettext_noop("The server could not start its text extractor.")
                ) from None
            self._busy.add(child)
            return child

    def _give_back(self, child: "_Child") -> None:
        with self._lock:
            self._busy.remove(child)
            if child.is_reusable and not self._closed:
                self._idle.append(child)
                return
        child.end()


class _Child:
    def __init__(self, memory_bytes: int, seconds: float) -> None:
        self.is_reusable = True
        self.overran = threading.Event()
        self.process = subprocess.Popen(
            [*COMMAND, str(memory_bytes), str(seconds)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # the parsers' warnings quote the document
            env=ENVIRONMENT,
            cwd="/",
            process_group=0,  # Ctrl-C is for the parent, which may want to finish its pages
        )

    def ask(
        self,
        request: dict[str, Any],
        data: bytes,
        seconds: float,
        on_scan: Callable[[], None] | None,
    ) -> Any:
        self.is_reusable = False
        line = self._next_line(seconds, json.dumps(request | {"size": len(data)}) + "\n", data)
        while line == b"\n":
            if on_scan:
                on_scan()
            line = self._next_line(seconds)
        reply = json.loads(line)
        is_small = len(data) < LARGE_BYTES or "recognises" in request  # a scanner ends by itself
        self.is_reusable = is_small and not self.overran.is_set()
        return reply

    def _next_line(self, seconds: float, request: str = "", data: bytes = b"") -> bytes:
        assert self.process.stdin
        assert self.process.stdout

        def stop() -> None:
            self.overran.set()
            self.process.kill()

        timer = threading.Timer(seconds, stop)
        timer.daemon = True
        timer.start()
        try:
            self.process.stdin.writelines([request.encode(), data])
            self.process.stdin.flush()
            return self.process.stdout.readline(MAX_REPLY_BYTES)
        finally:
            timer.cancel()
            timer.join()

    def was_stopped(self) -> bool:
        with suppress(subprocess.TimeoutExpired):  # its pipes close just before it ends
            return -self.process.wait(1) in STOPS
        return False

    def end(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:  # closes the pipes and collects the exit status
            pass
        self.process.wait()


def _page(url: str, reply: Any) -> Page:
    try:
        if "cause" in reply:
            raise Unreadable(str(reply["cause"]), **reply.get("values", {}))
        return _PAGE.validate_python(reply | {"url": url})
    except (TypeError, ValueError):
        raise Unreadable(causes.DAMAGED) from None
