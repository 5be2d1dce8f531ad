"""Taking a measurement, and printing it beside its target."""

import math
import os
import platform
import re
import sqlite3
import time
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import psutil
import psycopg

MIB = 2**20
TABLE_HEAD = "| Measure | Figure | Target | Result |\n|---|--:|--:|---|"


class NotDone(Exception):
    """The work that was timed did not happen, so its time means nothing."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise NotDone(problem)


@dataclass(frozen=True)
class Figure:
    measure: str
    value: float
    unit: str = ""
    at_most: float | None = None
    at_least: float | None = None

    @property
    def is_missed(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        return too_high or (self.at_least is not None and self.value < self.at_least)

    def __str__(self) -> str:
        target = result = ""
        for sign, limit in (("≤", self.at_most), ("≥", self.at_least)):
            if limit is not None:
                target = f"{sign} {self._amount(limit)}" if limit else "0"
                result = "**missed**" if self.is_missed else "met"
        return f"| {self.measure} | {self._amount(self.value)} | {target} | {result} |"

    def _amount(self, value: float) -> str:
        number = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        return f"{number} {self.unit}".strip()


def print_rows(name: str, figures: Iterable[Figure]) -> bool:
    """Each as it is measured. Returns whether they all could be."""
    try:
        for figure in figures:
            print(f"| `{name}`: {str(figure).removeprefix('| ')}", flush=True)
    except Exception:
        print(f"| `{name}` | | | **did not run** |", flush=True)
        traceback.print_exc()
        return False
    return True


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def p95(values: Iterable[float]) -> float:
    """By nearest rank, so it is always a value that was seen."""
    ordered = sorted(values)
    return ordered[math.ceil(0.95 * len(ordered)) - 1]


def conditions(postgres: str) -> str:
    database = f"SQLite {sqlite3.sqlite_version}"
    if postgres:
        with psycopg.connect(postgres) as server:
            version = server.info.server_version
        database = f"PostgreSQL {version // 10_000}.{version % 10_000} on loopback"
    return (
        f"{database}; {_processor()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB; {platform.system()}, "
        f"Python {platform.python_version()}; load average {os.getloadavg()[0]:.1f} at the start."
    )


def _processor() -> str:
    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", about.read_text()) if about.exists() else None
    return named[1] if named else platform.machine()
