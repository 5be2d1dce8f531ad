"""Killing a site's own processes, and starting `serve` again as a service manager would."""

import os
import random
import time
from collections import Counter
from contextlib import suppress

import psutil

from benchmarks.sites import Site

WEIGHTS = {
    "worker": 50,
    "pusher": 9,
    "monitor": 9,
    "sentinel": 19,
    "serve": 9,
    "everything": 4,
}
# django-q2's processes all look alike, but a sentinel starts and replaces them in this order.
SPAWN_ORDER = Counter({"worker": 4, "monitor": 1, "pusher": 1})


class Killer:
    def __init__(self, site: Site, chance: random.Random) -> None:
        self.site = site
        self.chance = chance
        self.serve = site.serve()
        self.kills: list[tuple[float, str]] = []
        self.crashes = 0
        self._roles: dict[psutil.Process, str] = {}

    def keep_serving(self) -> None:
        """What a dead `serve` leaves behind is left running, which is the harder case."""
        if (status := self.serve.poll()) is not None:
            self.crashes += status != -9
            self.serve = self.site.start("serve", "--port", self.site.port)

    def kill_one(self) -> str:
        """Returns whom it hit. "everything" counts as one kill."""
        self.keep_serving()
        self._learn_roles()
        present = [role for role in WEIGHTS if role in (*self._roles.values(), "everything")]
        role = self.chance.choices(present, [WEIGHTS[each] for each in present])[0]
        at = time.time()
        if role == "everything":
            self.site.kill_everything()
        else:
            holders = [process for process, held in self._roles.items() if held == role]
            try:
                self.chance.choice(holders).kill()
            except psutil.NoSuchProcess:
                return ""
        self.kills.append((at, role))
        return role

    def _learn_roles(self) -> None:
        alive = sorted(self.site.processes(), key=lambda process: process.pid)
        self._roles = {each: self._roles[each] for each in alive if each in self._roles}
        for process in alive:
            with suppress(psutil.Error, ProcessLookupError):
                if process not in self._roles and (role := self._role_of(process)):
                    self._roles[process] = role

    def _role_of(self, process: psutil.Process) -> str | None:
        if process.pid == self.serve.pid:
            return "serve"
        group, parent = os.getpgid(process.pid), process.parent()
        if group == process.pid:
            return "sentinel"
        if self._roles.get(parent) == "sentinel":
            siblings = Counter(self._roles.get(child) for child in parent.children())
            return next(iter(SPAWN_ORDER - siblings), "worker")
        return None
