"""django-q2 tasks. Each may run twice or never."""

from missions.running.tick import tick
from notices import tasks as notices
from operations import cleanup, people
from plumbing import workers
from research import leases
from research import tasks as research
from research.jobs import library
from research.worker import process, streams
from vault import importing

COUNTING_SECONDS = 60


@workers.task
def pulse() -> None:
    call_workers()
    with leases.shift("tick", 0) as shift:
        if shift:
            tick()


def call_workers() -> None:
    """Show that this cluster works, and wake whatever has something to do."""
    leases.beat()
    if research.has_work():
        leases.wake("sweep")
    if process.due().exists():
        leases.wake(process.LEASE_NAME)
    if streams.thinking().exists():
        leases.wake("stream")
    if importing.waiting().exists():
        workers.wake("vault.tasks.import_next")
    if notices.has_work():
        workers.wake("notices.tasks.deliver")


@workers.task
def housekeeping() -> None:
    people.grant_allowances()
    cleanup.clean()
    library.store_words(COUNTING_SECONDS)
