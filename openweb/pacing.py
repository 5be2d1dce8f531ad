"""Keeps the requests to each host few and spaced, in the order in which they were asked for."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from filetext.pages import Unreadable
from language.translation import gettext_noop

MAX_AT_ONCE = 2
MAX_WAIT_SECONDS = 60.0
FORGET_SECONDS = 60.0  # longer than any gap that is asked for
TOO_MANY_WAITING = gettext_noop("Too many pages of its site were waiting to be read.")


class Crowded(Unreadable):
    """Nothing is wrong with the page, so whoever has the time can ask again."""


@dataclass
class _Host:
    changed: threading.Condition
    waiting: deque[object] = field(default_factory=deque)
    running: int = 0
    last_start: float = float("-inf")


class Pacer:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._hosts: dict[str, _Host] = {}

    @contextmanager
    def turn(self, name: str, gap: float) -> Iterator[None]:
        """Wait until the host has a free place and `gap` seconds have passed since a start."""
        with self._lock:
            self._forget_idle_hosts()
            host = self._hosts.setdefault(name, _Host(threading.Condition(self._lock)))
            _wait(host, gap)
            host.running += 1
            host.last_start = time.monotonic()
        try:
            yield
        finally:
            with self._lock:
                host.running -= 1
                host.changed.notify_all()

    def _forget_idle_hosts(self) -> None:
        long_ago = time.monotonic() - FORGET_SECONDS
        self._hosts = {
            name: host
            for name, host in self._hosts.items()
            if host.running or host.waiting or host.last_start > long_ago
        }


def _wait(host: _Host, gap: float) -> None:
    if len(host.waiting) * gap > MAX_WAIT_SECONDS:
        raise Crowded(TOO_MANY_WAITING)
    deadline = time.monotonic() + MAX_WAIT_SECONDS
    ticket = object()
    host.waiting.append(ticket)
    try:
        while True:
            now = time.monotonic()
            is_next = host.waiting[0] is ticket and host.running < MAX_AT_ONCE
            due = host.last_start + gap if is_next else float("inf")
            if due <= now:
                return
            if now >= deadline:
                raise Crowded(TOO_MANY_WAITING)
            host.changed.wait(min(due, deadline) - now)
    finally:
        host.waiting.remove(ticket)
        host.changed.notify_all()
