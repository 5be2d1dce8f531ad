"""The engine's process, which a worker starts when there are jobs and which ends with them.

A model can take longer than a django-q2 task may, and a task would hold one of the few workers
all that time. A process of its own also gives its memory back.
"""

import os
import subprocess
import sys
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from research import leases
from research.models import LIVE, ON_THE_ENGINE, Job, State
from research.worker import claims

LEASE_NAME = "engine"

_started: list[subprocess.Popen[bytes]] = []


def due() -> QuerySet[Job]:
    """Without those that a switch or a cap holds back, for which no process need start."""
    jobs = Job.objects.filter(ON_THE_ENGINE, state__in=LIVE, due_at__lte=timezone.now())
    if claims.may_start(jobs.filter(state=State.QUEUED)):
        return jobs
    return jobs.filter(claims.not_stopped(), state=State.RUNNING)


def start() -> None:
    """The lease is taken first, or each pulse would start another while this one loads."""
    _started[:] = [child for child in _started if child.poll() is None]
    if due().exists() and (holder := leases.take(LEASE_NAME)):
        _started.append(_spawn(holder))


def _spawn(holder: UUID) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "config", "engine", leases.this_cluster(), str(holder)]
    # With an arena for each thread, glibc would not give one job the memory that another freed.
    environment = os.environ | {"NIGHTBRIEF_PROCESS": "engine", "MALLOC_ARENA_MAX": "1"}
    return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL)
