"""Leases that keep a long task from being run by several workers, and the clusters' heartbeats."""

import socket
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.db import Error
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from plumbing import workers
from research.models import Lease

LEASE = timedelta(seconds=15)
RENEW_SECONDS = 1
# Longer than the minute between pulses under a plain `qcluster`.
SILENT_AFTER = timedelta(seconds=100)
HEARTBEAT, STOP = "heartbeat", "stop"
# Each cluster has one of these. Any other lease is held once on the whole site.
PER_CLUSTER = {"sweep", "engine", HEARTBEAT, STOP}
_cluster_id = ""


def join_cluster(cluster_id: str) -> None:
    global _cluster_id
    _cluster_id = cluster_id


def this_cluster() -> str:
    return _cluster_id or socket.gethostname()


def beat() -> None:
    beat_for(this_cluster())


def beat_for(cluster: str) -> None:
    if not Lease.objects.filter(name=HEARTBEAT, cluster=cluster).update(renewed_at=timezone.now()):
        Lease.objects.bulk_create([Lease(name=HEARTBEAT, cluster=cluster)], ignore_conflicts=True)


def last_beat(cluster: str | None = None) -> datetime | None:
    beats = Lease.objects.filter(name=HEARTBEAT, **({"cluster": cluster} if cluster else {}))
    return beats.aggregate(last=Max("renewed_at"))["last"]


def workers_answer() -> bool:
    last = last_beat()
    return last is not None and timezone.now() - last < SILENT_AFTER


def ask_to_stop(cluster: str) -> None:
    Lease.objects.get_or_create(name=STOP, cluster=cluster)


def forget(cluster: str) -> None:
    Lease.objects.filter(cluster=cluster).delete()


def wake(name: str, tasks: str = "research.tasks") -> None:
    """Wake a worker for the task of this name, unless one is at it already."""
    # A web process belongs to no cluster, so for it any cluster's worker will do.
    rows = _row(name) if _cluster_id else Lease.objects.filter(name=name)
    if not rows.exclude(_vacant()).exists():
        workers.wake(f"{tasks}.{name}")


class Shift:
    """Work under a lease. It ends with its time, when its cluster stops, or with the lease."""

    def __init__(self, name: str, seconds: float, holder: uuid.UUID) -> None:
        self.name, self.holder = name, holder
        self.ends = time.monotonic() + seconds
        self.renew_at = 0.0

    def goes_on(self) -> bool:
        if self.renew_at <= time.monotonic() < self.ends:
            held = _row(self.name).filter(holder=self.holder).update(renewed_at=timezone.now())
            if not held or _row(STOP).exists():
                self.ends = 0
            self.renew_at = time.monotonic() + RENEW_SECONDS
        return time.monotonic() < self.ends


def take(name: str) -> uuid.UUID | None:
    """The id under which the lease is now held, or None if another worker has it."""
    if not _row(name).exists():
        lease = Lease(name=name, cluster=this_cluster() if name in PER_CLUSTER else "")
        Lease.objects.bulk_create([lease], ignore_conflicts=True)
    holder = uuid.uuid4()
    taken = _row(name).filter(_vacant()).update(holder=holder, renewed_at=timezone.now())
    return holder if taken else None


@contextmanager
def shift(name: str, seconds: float, holder: uuid.UUID | None = None) -> Iterator[Shift | None]:
    """None if another worker has the lease. Pass `holder` if it has been taken already.

    Two workers on one task would waste effort, but do no harm: jobs have leases of their own.
    """
    if not (holder := holder or take(name)):
        yield None
        return
    try:
        yield Shift(name, seconds, holder)
    finally:
        with suppress(Error):
            _row(name).filter(holder=holder).update(holder=None)


def _row(name: str) -> QuerySet[Lease]:
    return Lease.objects.filter(name=name, cluster=this_cluster() if name in PER_CLUSTER else "")


def _vacant() -> Q:
    return Q(holder=None) | Q(renewed_at__lt=timezone.now() - LEASE)
