"""The course of a chaos run: volleys of kills while jobs flow, then calm until all have ended."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import httpx

from benchmarks.chaos.clients import Clients
from benchmarks.chaos.killer import Killer
from benchmarks.sites import Site

RUN_SECONDS = 12
LARGEST_VOLLEY = 20
LONGEST_GAP = 0.6
# The promises: work resumes within a minute, and an interrupted submit is lost within three.
RESUME_SECONDS = 60
SETTLE_SECONDS = 180
LONGEST_STALL = 90
MAX_STALLS = 3
LIVE = ("queued", "submitting", "running")


@dataclass
class Storm:
    site: Site
    clients: Clients
    killer: Killer
    chance: random.Random
    jobs: int
    kills: int
    pauses: list[float] = field(default_factory=list)
    settled_after: float = 0

    def blow(self) -> None:
        """Kills at a steady rate would mostly hit a site that is still starting.

        So each volley waits until the provider has had a new request, and jobs are released in
        step with the kills, which leaves some for the last of them.
        """
        self.site.provider.order("settings", run_seconds=RUN_SECONDS)
        while len(self.killer.kills) < self.kills and not self._is_hopeless():
            self._await_new_run()
            self._volley()
        self.clients.release(self.jobs)
        self.settled_after = self._wait(self._has_settled, SETTLE_SECONDS + 20)

    def count_jobs(self, *states: str) -> int:
        return self.site.count_jobs(*states, provider="gemini%")

    def _await_new_run(self) -> None:
        billed = self.site.provider.billed_runs()
        if self._release_share():
            self.pauses.append(
                self._wait(lambda: self.site.provider.billed_runs() > billed, LONGEST_STALL)
            )

    def _volley(self) -> None:
        left = self.kills - len(self.killer.kills)
        for turn in range(min(left, self.chance.randint(1, LARGEST_VOLLEY))):
            if turn:
                self._release_share()
            time.sleep(self.chance.uniform(0, LONGEST_GAP))
            if self.killer.kill_one() == "everything":
                return

    def _release_share(self) -> bool:
        return self.clients.release(self.jobs * (len(self.killer.kills) + 1) // self.kills)

    def _is_hopeless(self) -> bool:
        return sum(pause >= LONGEST_STALL for pause in self.pauses) >= MAX_STALLS

    def _has_settled(self) -> bool:
        is_submitted = len(self.clients.accepted) == self.jobs
        return is_submitted and not self.count_jobs(*LIVE) and self._is_serving()

    def _is_serving(self) -> bool:
        try:
            return self.site.http.get("/healthz").is_success
        except httpx.TransportError:
            return False

    def _wait(self, is_done: Callable[[], bool], seconds: float) -> float:
        started = time.monotonic()
        while time.monotonic() - started < seconds:
            self.killer.keep_serving()
            if is_done():
                break
            time.sleep(0.2)
        return time.monotonic() - started
