"""Declaring a django-q2 task, and waking a worker for it."""

import logging
from collections.abc import Callable
from functools import wraps

from django.db import transaction
from django_q.conf import Conf
from django_q.tasks import async_task

logger = logging.getLogger(__name__)


def task(work: Callable[[], None]) -> Callable[[], None]:
    """django-q2 logs and stores a failure's message, which can quote a brief or a note."""

    @wraps(work)
    def discreetly() -> None:
        try:
            work()
        except Exception as error:
            logger.exception("the task %s broke", work.__name__)
            raise RuntimeError(type(error).__name__) from None

    return discreetly


def replace_after_task() -> None:
    """Only a worker that ends gives back the shared memory that it has copied."""
    Conf.MAX_RSS = 1  # django-q2 then takes this process for too large, and forks a new one


def wake(task: str) -> None:
    """Queue a task once the transaction commits.

    It is only a hint: it carries no argument, and may run twice or never. The rows say what is
    due, and the pulse wakes a worker again for anything that is left.
    """
    transaction.on_commit(lambda: async_task(task), robust=True)
