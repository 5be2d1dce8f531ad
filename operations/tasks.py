"""django-q2 tasks. Each may run twice or never."""

import logging
import time

from language import models
from library import embedding
from missions.running.tick import tick
from notices import tasks as notices
from operations import cleanup, people
from plumbing import workers
from research import leases
from research import tasks as research
from research.jobs import library
from research.worker import process, streams
from vault import importing

logger = logging.getLogger(__name__)

COUNTING_SECONDS = EMBEDDING_SECONDS = 60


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
    if embedding.has_work():
        leases.wake("embed", __name__)


@workers.task
def embed() -> None:
    with leases.shift("embed", EMBEDDING_SECONDS) as shift:
        texts = embedding.embed_in_turn()
        try:
            while shift and shift.goes_on() and next(texts, None) is not None:
                pass
        except models.Unavailable as cause:
            logger.warning("nothing can be embedded: %s", cause)
            while shift and shift.goes_on():  # or every pulse would start the models again
                time.sleep(1)


@workers.task
def housekeeping() -> None:
    people.grant_allowances()
    cleanup.clean()
    library.store_words(COUNTING_SECONDS)
