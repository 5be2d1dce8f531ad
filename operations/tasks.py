"""django-q2 tasks. Each may run twice or never."""

from accounts import workers
from missions.tick import tick
from notices import tasks as notices
from operations import cleanup, people
from research import duties, streams
from research import tasks as research
from research.worker import process
from vault import importing


@workers.task
def pulse() -> None:
    call_workers()
    with duties.shift("tick", 0) as shift:
        if shift:
            tick()


def call_workers() -> None:
    """Show that this cluster works, and wake whatever has something to do."""
    duties.beat()
    if research.has_work():
        duties.wake("sweep")
    if process.due().exists():
        duties.wake(process.DUTY)
    if streams.thinking().exists():
        duties.wake("stream")
    if importing.waiting().exists():
        workers.wake("vault.tasks.import_next")
    if notices.has_work():
        workers.wake("notices.tasks.deliver")


@workers.task
def housekeeping() -> None:
    people.grant_allowances()
    cleanup.clean()
