"""What cannot be seen over HTTP: counts of queries, and the time of a tick."""

from collections.abc import Callable
from functools import partial

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from accounts.models import User
from benchmarks.figures import require, seconds_of
from missions.models import Run
from missions.running.tick import tick


def count_queries(paths: list[str]) -> dict[str, int]:
    client = Client(SERVER_NAME="127.0.0.1")
    client.force_login(User.objects.get())

    def view(path: str) -> None:
        require(client.get(path).status_code == 200, f"{path} did not answer")

    return {path: _queries(partial(view, path)) for path in paths} | {"tick": _queries(tick)}


def time_ticks(times: int) -> list[float]:
    runs = Run.objects.count()
    milliseconds = [seconds_of(tick) * 1000 for _ in range(times)]
    require(Run.objects.count() == runs, "a mission was due")
    return milliseconds


def _queries(work: Callable[[], None]) -> int:
    work()  # the first time also makes rows and fills caches
    with CaptureQueriesContext(connection) as queries:
        work()
    require(len(queries), "no query was seen")
    return len(queries)
