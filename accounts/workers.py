"""Waking a django-q2 worker."""

from django.db import transaction
from django_q.tasks import async_task


def wake(task: str) -> None:
    """Queue a task once the transaction commits.

    It is only a hint: it carries no argument, and may run twice or never. The rows say what is
    due, and the pulse wakes a worker again for anything that is left.
    """
    transaction.on_commit(lambda: async_task(task), robust=True)
