"""Keeps foreign documents away from the process that holds keys and paid answers.

A request is a line of JSON followed by the document's bytes. The reply is a line of JSON.
"""

import json
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from filetext import causes
from filetext.pages import Link, Page, Unreadable
from filetext.views import Box, Line, Price, Role, View

MAX_CHILDREN = 2
MAX_TRIES = 3
STOPS = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
NICENESS = 10
PARSE_SECONDS = 30.0
MAX_WAIT_SECONDS = 120.0
MEMORY_BYTES = 768 * 2**20
MAX_REPLY_BYTES = 70_000_000  # 10 MB of text, escaped
LARGE_BYTES = 2_000_000  # a child keeps the memory that such a document took, so it is replaced
COMMAND = (sys.executable, "-P", "-m", "filetext.child")
ENVIRONMENT = {
    "PYTHONPATH": str(Path(__file__).parents[1]),
    "PYTHONUTF8": "1",
    "MALLOC_ARENA_MAX": "1",  # each further arena would use 64 MiB of the address space
}
CLOSED = "Reading was stopped before it was done."


class ParserPool:
    def __init__(self, seconds: float | None = None) -> None:
        self._seconds = seconds  # for each document
        self._places = threading.Semaphore(MAX_CHILDREN)
        self._lock = threading.Lock()
        self._idle: list[_Child] = []
        self._busy: set[_Child] = set()
        self._closed = False

    def parse(
        self, data: bytes, *, url: str, format: str, charset: str, selector: str = ""
    ) -> Page:
        if not self._places.acquire(timeout=MAX_WAIT_SECONDS):
            raise Unreadable("Too many pages were waiting to have their text extracted.")
        try:
            request = {"url": url, "format": format, "charset": charset, "selector": selector}
            return _page(url, self._ask(request, data))
        finally:
            self._places.release()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._busy:
                child.process.kill()  # the thread that is using it cleans up
            while self._idle:
                self._idle.pop().end()

    def _ask(self, request: dict[str, Any], data: bytes) -> Any:
        """A child that someone else has ended says nothing about the document."""
        for _ in range(MAX_TRIES):
            child = self._take()
            try:
                return child.ask(request, data, self._seconds or PARSE_SECONDS)
            except (OSError, ValueError, RecursionError):
                if child.overran.is_set():
                    raise Unreadable(causes.TOO_SLOW) from None
                if not child.was_stopped():
                    raise Unreadable(causes.DAMAGED) from None
            finally:
                self._give_back(child)
        raise Unreadable(CLOSED)

    def _take(self) -> "_Child":
        with self._lock:
            if self._closed:
                raise Unreadable(CLOSED)
            while self._idle and self._idle[-1].process.poll() is not None:
                self._idle.pop().end()
            try:
                child = self._idle.pop() if self._idle else _Child(self._seconds or PARSE_SECONDS)
            except OSError:
                raise Unreadable("The server could not start its text extractor.") from None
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
    def __init__(self, seconds: float) -> None:
        self.is_reusable = True
        self.overran = threading.Event()
        self.process = subprocess.Popen(
            [*COMMAND, str(MEMORY_BYTES), str(seconds)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # the parsers' warnings quote the document
            env=ENVIRONMENT,
            cwd="/",
            process_group=0,  # Ctrl-C is for the parent, which may want to finish its pages
        )

    def ask(self, request: dict[str, Any], data: bytes, seconds: float) -> Any:
        assert self.process.stdin
        assert self.process.stdout

        def stop() -> None:
            self.overran.set()
            self.process.kill()

        self.is_reusable = False
        timer = threading.Timer(seconds, stop)
        timer.daemon = True
        timer.start()
        try:
            self.process.stdin.write(json.dumps(request | {"size": len(data)}).encode() + b"\n")
            self.process.stdin.write(data)
            self.process.stdin.flush()
            reply = json.loads(self.process.stdout.readline(MAX_REPLY_BYTES))
        finally:
            timer.cancel()
            timer.join()
        self.is_reusable = len(data) < LARGE_BYTES and not self.overran.is_set()
        return reply

    def was_stopped(self) -> bool:
        with suppress(subprocess.TimeoutExpired):  # its pipes close just before it ends
            return -self.process.wait(1) in STOPS
        return False

    def end(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:  # closes the pipes and collects the exit status
            pass
        self.process.wait()


def _view(reply: Any) -> View:
    return View(
        tuple(Line(**each | {"role": Role(each["role"])}) for each in reply.pop("lines")),
        tuple(Box(**each) for each in reply.pop("boxes")),
        prices=tuple(Price(**each) for each in reply.pop("prices")),
        **reply,
    )


def _page(url: str, reply: Any) -> Page:
    try:
        if "cause" in reply:
            raise Unreadable(str(reply["cause"]))
        return Page(
            url=url,
            title=str(reply["title"]),
            text=str(reply["text"]),
            published=date.fromisoformat(reply["published"]) if reply["published"] else None,
            authors=tuple(map(str, reply["authors"])),
            doi=str(reply["doi"]),
            links=tuple(Link(str(link["text"]), str(link["url"])) for link in reply["links"]),
            page_starts=tuple(map(int, reply["page_starts"])),
            is_cut=bool(reply["is_cut"]),
            scanned_pages=int(reply["scanned_pages"]),
            rest=str(reply["rest"]),
            view=_view(reply["view"]) if reply.get("view") else None,
        )
    except (KeyError, TypeError, ValueError):
        raise Unreadable(causes.DAMAGED) from None
