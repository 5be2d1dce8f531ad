"""The simulator in a process of its own, so that it shares no interpreter with the clients."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import httpx

LATENCY = 0.3


@dataclass(frozen=True)
class Run:
    id: str
    brief: str
    started_at: float
    finished_at: float | None
    polls: int


class Provider:
    def __enter__(self) -> Self:
        self.process = subprocess.Popen(
            [sys.executable, "-m", "simulator", "--latency", str(LATENCY)],
            cwd=Path(__file__).parent.parent,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.process.stdout
        self.url = self.process.stdout.readline().strip()
        self.http = httpx.Client(base_url=f"{self.url}/control/", timeout=60, trust_env=False)
        return self

    def __exit__(self, *exception: object) -> None:
        self.http.close()
        self.process.kill()
        self.process.communicate()

    def order(self, action: str, **arguments: Any) -> None:
        self.http.post(action, json=arguments).raise_for_status()

    def billed_runs(self) -> int:
        return self.http.get("state").json()["billed_runs"]

    def runs(self) -> list[Run]:
        return [
            Run(run["id"], run["text"], run["started_at"], run["finished_at"], run["polls"])
            for run in self.http.get("runs").json()
        ]
