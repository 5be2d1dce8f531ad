"""A django-q2 cluster in a process group of its own, tied by a line to whoever started it.

The cluster stops when that line closes: on purpose, or because its owner died in whatever way.
While no worker is free to answer a pulse, the cluster says so on the line.
"""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
import uuid
from contextlib import suppress
from importlib import import_module

from django.conf import settings
from django.db import connection, transaction
from django.urls import reverse
from django_q.cluster import Sentinel

from missions.running import tick
from operations import tasks
from research import leases
from research.jobs import catalogue
from research.providers.contract import CREATE_SECONDS

logger = logging.getLogger(__name__)

LONGEST_STOP_SECONDS = CREATE_SECONDS + 10


class Processes:
    def __init__(self, cluster_id: str, *, fork: bool) -> None:
        """A fork shares this process's memory, but is safe only while it has no other thread."""
        their_end, self._lifeline = (end.detach() for end in socket.socketpair())
        os.set_blocking(self._lifeline, False)
        self._status: int | None = None
        self.pid = self._fork(cluster_id, their_end) if fork else self._spawn(cluster_id, their_end)
        os.close(their_end)

    def status(self) -> int | None:
        """None while the first process runs. Only 0 means that it has seen the others out."""
        if self._status is None and (ended := os.waitpid(self.pid, os.WNOHANG))[0]:
            self._status = ended[1]
        return self._status

    def was_busy(self) -> bool:
        """Whether every worker had a task at some time since this was last asked."""
        with suppress(OSError):
            return bool(os.read(self._lifeline, 4096))
        return False

    def stop(self) -> None:
        """Running tasks may finish."""
        os.close(self._lifeline)

    def kill(self) -> None:
        if self.status() is None:
            os.kill(self.pid, signal.SIGKILL)  # it may not have made its group yet
            self._status = os.waitpid(self.pid, 0)[1]
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)

    def _fork(self, cluster_id: str, their_end: int) -> int:
        preload()
        if pid := os.fork():
            return pid
        status = 1
        try:
            os.setsid()
            os.close(self._lifeline)
            run(cluster_id, their_end)
            status = 0
        except Exception:
            logger.exception("cluster %s broke", cluster_id)
        finally:
            os._exit(status)

    def _spawn(self, cluster_id: str, their_end: int) -> int:
        command = [sys.executable, "-P", "-m", "config", "cluster", cluster_id]
        as_stdin = [(os.POSIX_SPAWN_DUP2, their_end, 0)]
        return os.posix_spawn(command[0], command, os.environ, file_actions=as_stdin, setsid=True)


def run(cluster_id: str, lifeline: int) -> None:
    """Become the cluster's first process, which is django-q2's sentinel."""
    leases.join_cluster(cluster_id)
    connection.settings_dict["CONN_MAX_AGE"] = settings.WORKER_CONN_MAX_AGE
    connection.settings_dict["OPTIONS"].pop("pool", None)
    group, context = os.getpid(), multiprocessing.get_context("fork")
    stopping = context.Event()

    def stop_with_the_owner() -> None:
        with suppress(ConnectionResetError):
            os.read(lifeline, 1)
        if os.getpid() == group:
            stopping.set()
        else:
            with suppress(Exception):
                leases.ask_to_stop(cluster_id)
        time.sleep(LONGEST_STOP_SECONDS)
        os.killpg(group, signal.SIGKILL)

    def watch() -> None:
        threading.Thread(target=stop_with_the_owner, daemon=True).start()

    os.register_at_fork(after_in_child=watch)  # each of them can outlive the others
    watch()
    sentinel = Sentinel(stopping, context.Event(), uuid.uuid4(), start=False)
    threading.Thread(target=_say_when_busy, args=[sentinel, lifeline], daemon=True).start()
    sentinel.start()


def _say_when_busy(sentinel: Sentinel, lifeline: int) -> None:
    """A worker's timer counts down while it has a task, and django-q2 ends the task at zero."""
    with suppress(OSError):
        while True:
            time.sleep(1)
            timers = [worker.timer.get_obj().value for worker in list(sentinel.pool)]
            if timers and min(timers) > 0:
                os.write(lifeline, b".")


def preload() -> None:
    """What is loaded and warmed before a fork is shared, instead of being copied by each worker."""
    for module in ("vault.tasks", "encodings.idna", "httpcore", "anyio._backends._asyncio"):
        import_module(module)
    reverse("home")
    for provider in catalogue.configured():
        if provider.vendor.key_names:  # the demo would start a thread
            catalogue.client(provider)
    for _ in range(10):  # Python rewrites a function's code once it has run a few times
        with transaction.atomic():
            tasks.call_workers()
            tick.runs_to_advance()
            transaction.set_rollback(True)
    connection.close()
    if getattr(connection, "pool", None):
        connection.close_pool()  # type: ignore[attr-defined]
    gc.freeze()  # or the collector would write to every page
