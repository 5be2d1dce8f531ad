"""django-q2 tasks. Each may run twice or never."""

from plumbing import workers
from vault import importing


@workers.task
def import_next() -> None:
    importing.import_next()
