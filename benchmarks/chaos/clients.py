"""Programs that submit jobs over REST, and send a request again until it is answered."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import httpx

from benchmarks.sites import Site

THREADS = 3
RETRY_SECONDS = 0.25
MAX_TRIES = 400


class Clients:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.accepted: dict[str, str] = {}  # job ids by brief
        self.unanswered: list[str] = []
        self.refusals: list[str] = []
        self._threads = ThreadPoolExecutor(THREADS)
        self._stopping = threading.Event()
        self._released = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._threads.shutdown(cancel_futures=True)

    def release(self, total: int) -> bool:
        """Submit jobs until there are this many in all. Returns whether that took any."""
        before = self._released
        while self._released < total:
            self._released += 1
            self._threads.submit(self._submit, f"Tide tables of harbour {self._released}")
        return self._released > before

    def _submit(self, brief: str) -> None:
        for _ in range(MAX_TRIES):
            if self._stopping.is_set():
                return
            try:
                reply = self.site.submit(brief, key=brief)
            except httpx.TransportError:
                self.unanswered.append(brief)
            else:
                if reply.status_code == 202:
                    self.accepted[brief] = reply.json()["taskId"]
                    return
                self.refusals.append(f"{reply.status_code} {reply.text[:200]}")
            time.sleep(RETRY_SECONDS)
