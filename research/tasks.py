"""django-q2 tasks. Each may run twice or never."""

import logging
import time
from collections.abc import Callable

from django.db import connection
from django.db.models import Q
from django.utils import timezone

from plumbing import disk, workers
from plumbing.outages import DATABASE_DOWN
from research import leases
from research.models import LIVE, ON_THE_ENGINE, Job
from research.providers.contract import CREATE_SECONDS
from research.worker import process, signals, streams
from research.worker.sweep import Sweep, end_overdue

logger = logging.getLogger(__name__)

SHIFT_SECONDS = 150
ROUND_SECONDS = 0.1
# Two of the longest creates, and with the shift still below django-q2's time-out.
DRAIN_SECONDS = 2 * CREATE_SECONDS + 60


def has_work() -> bool:
    is_open = Q(state__in=LIVE) | Q(due_at__lte=timezone.now())
    return Job.objects.filter(is_open & ~ON_THE_ENGINE).exists()


@workers.task
def sweep() -> None:
    """Sweep for as long as jobs are live, then see the calls in flight through to the database."""
    with signals.put_off() as told_to_stop, Sweep() as current:
        with leases.shift("sweep", SHIFT_SECONDS) as shift:
            if shift is None:
                return
            workers.replace_after_task()
            ends, checked = time.monotonic() + SHIFT_SECONDS, 0.0

            def one_round() -> bool:
                nonlocal checked
                if time.monotonic() - checked > 1:
                    checked = time.monotonic()
                    end_overdue(current.flights)
                    if current.is_idle and not has_work():
                        return False
                if told_to_stop or not shift.goes_on():
                    return False
                current.launch()
                if current.is_idle:
                    time.sleep(2 * ROUND_SECONDS)
                current.land(ROUND_SECONDS)
                return True

            repeat(one_round, until=ends)
            is_over = time.monotonic() >= ends
        if is_over:
            leases.wake("sweep")

        def drain() -> bool:
            current.submit_claimed()
            current.land(ROUND_SECONDS)
            # A poll can be made again, so a process that is told to stop does not wait for one.
            return bool(current.creates) if told_to_stop else not current.is_idle

        repeat(drain, until=time.monotonic() + DRAIN_SECONDS)


@workers.task
def stream() -> None:
    with leases.shift("stream", SHIFT_SECONDS) as shift, streams.Listener() as listener:
        workers.replace_after_task()
        while shift and shift.goes_on() and listener.listen(0.5):
            pass


@workers.task
def engine() -> None:
    process.start()


def repeat(step: Callable[[], bool], *, until: float) -> None:
    """Nothing may end the task early, since an answer in flight can hold a run's only id."""
    while time.monotonic() < until:
        try:
            if not step():
                return
        except DATABASE_DOWN as error:
            logger.warning(
                "%s; the worker waits", disk.or_else(error, "the database does not answer")
            )
            connection.close()
            time.sleep(1)
        except Exception:
            logger.exception("a round of work broke")
            time.sleep(1)
