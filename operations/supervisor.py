"""Running a django-q2 cluster, and replacing it when it dies or hangs.

Killing the wrong worker leaves a cluster alive but deaf, so it must show that it works: by
answering a pulse, or by having every worker at a task.
"""

import logging
import socket
import threading
import time
import uuid
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Self

from django.db import connection
from django.utils import timezone
from django_q.brokers import get_broker
from django_q.tasks import async_task

from operations.cluster import LONGEST_STOP_SECONDS, Processes
from plumbing import disk
from research import leases
from research.models import Job, State

logger = logging.getLogger(__name__)

PULSE_SECONDS = 2
SILENCE_SECONDS = 20
START_SECONDS = 60
GRACE_SECONDS = 6
MAX_WAITING_TASKS = 200


class Cluster:
    def __init__(self, *, fork: bool) -> None:
        self.id = f"{socket.gethostname()[:80]}-{uuid.uuid4().hex[:8]}"
        self.processes = Processes(self.id, fork=fork)
        self.last_beat: object = None
        self.heard_at = self.retired_at = time.monotonic()
        self.last_claim: datetime | None = None

    def is_silent(self) -> bool:
        if self.processes.was_busy():
            leases.beat_for(self.id)
        if (beat := leases.last_beat(self.id)) != self.last_beat:
            self.last_beat, self.heard_at = beat, time.monotonic()
        patience = SILENCE_SECONDS if self.last_beat else START_SECONDS
        return time.monotonic() - self.heard_at > patience

    def retire(self) -> None:
        self.retired_at = time.monotonic()
        self.processes.stop()
        with suppress(Exception):
            self._stop_claims()

    def may_be_killed(self) -> bool:
        """Not while a create of its own could be in flight: that would lose a paid run."""
        waited = time.monotonic() - self.retired_at
        if self.processes.status() == 0 or waited > LONGEST_STOP_SECONDS:
            return True
        try:
            last_claim = self._stop_claims()
            creates = Job.objects.filter(state=State.SUBMITTING, submitted_at__lte=last_claim)
            return timezone.now() > last_claim and not creates.exists()
        except Exception:
            connection.close()  # or a broken connection would be tried until the time is up
            return False

    def kill(self) -> None:
        self.processes.kill()
        with suppress(Exception):
            leases.forget(self.id)

    def _stop_claims(self) -> datetime:
        """The sweep takes a moment to notice. Returns the time by which it surely has."""
        if self.last_claim is None:
            leases.ask_to_stop(self.id)
            self.last_claim = timezone.now() + timedelta(seconds=GRACE_SECONDS)
        return self.last_claim


class Supervisor(threading.Thread):
    def __init__(self) -> None:
        """Make it before any thread is started."""
        super().__init__(name="supervisor", daemon=True)
        self.stopping = threading.Event()
        self.cluster = Cluster(fork=True)
        self.retired: list[Cluster] = []

    def run(self) -> None:
        while not self.stopping.is_set():
            try:
                self._watch()
            except Exception as error:
                trouble = disk.or_else(error, "the database or the queue does not answer")
                logger.warning("%s: %s", trouble, type(error).__name__)
                self.cluster.heard_at = time.monotonic()  # its silence is not its fault
                connection.close()
            # Any cluster may take a pulse, so one that has missed a few gets more chances.
            is_overdue = time.monotonic() - self.cluster.heard_at > SILENCE_SECONDS / 2
            self.stopping.wait(PULSE_SECONDS / 8 if is_overdue else PULSE_SECONDS)
        self.cluster.retire()
        self.retired.append(self.cluster)
        while self._bury():
            time.sleep(0.2)
        connection.close()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stopping.set()
        with suppress(KeyboardInterrupt):
            self.join(GRACE_SECONDS + PULSE_SECONDS)
            if self.is_alive():
                logger.warning(
                    "waiting for a paid request; a second Ctrl-C is free, as a worker saves it"
                )
                self.join()

    def _watch(self) -> None:
        broker = get_broker()
        waiting = broker.queue_size() or 0  # first, since a new cluster needs the queue too
        has_exited = self.cluster.processes.status() is not None
        if has_exited or self.cluster.is_silent():
            trouble = "has exited" if has_exited else "does not answer"
            logger.warning("cluster %s %s, and is replaced", self.cluster.id, trouble)
            failed, self.cluster = self.cluster, Cluster(fork=False)
            failed.retire()
            self.retired.append(failed)
        self._bury()
        if waiting < MAX_WAITING_TASKS:
            async_task("operations.tasks.pulse", broker=broker)

    def _bury(self) -> bool:
        """Returns whether any retired cluster is left."""
        for cluster in [each for each in self.retired if each.may_be_killed()]:
            cluster.kill()
            self.retired.remove(cluster)
        return bool(self.retired)
