import gc
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from typing import Any

from django.db import connections
from django.urls import reverse
from django_q.cluster import Cluster

from accounts.commands import NightbriefCommand
from operations.supervisor import LONGEST_STOP_SECONDS
from research import duties, offers


class Command(NightbriefCommand):
    help = "Internal: the django-q2 cluster that `serve` and `workers` start and watch."

    def handle(self, **options: Any) -> None:
        if os.getpgrp() != os.getpid() or os.isatty(0):
            self.stderr.write("Use `nightbrief workers` to run workers.")
            return
        lifeline, leader = os.dup(0), os.getpid()

        def stop_with_the_supervisor() -> None:
            os.read(lifeline, 1)
            if os.getpid() == leader:
                with suppress(Exception):
                    duties.ask_to_stop(duties.this_cluster())
                os.kill(leader, signal.SIGTERM)
            time.sleep(LONGEST_STOP_SECONDS)
            os.killpg(leader, signal.SIGKILL)

        def watch() -> None:
            threading.Thread(target=stop_with_the_supervisor, daemon=True).start()

        _preload()
        connections.close_all()
        gc.freeze()  # or the collector would write to shared pages, and each worker copy them
        os.register_at_fork(after_in_child=watch)  # the leader may be killed too
        cluster = Cluster()
        cluster.start()
        watch()
        cluster.sentinel.join()
        if cluster.sentinel.exitcode:  # its workers may live on, and 0 says that none does
            sys.exit(1)


def _preload() -> None:
    """What is loaded before the fork is shared, instead of being loaded by each worker."""
    for module in ("operations.tasks", "vault.tasks", "httpcore", "anyio._backends._asyncio"):
        with suppress(ImportError):
            import_module(module)
    reverse("home")
    for provider in offers.configured():
        if provider.vendor.key_names:  # the demo would start a thread
            offers.client(provider)
