"""django-q2 tasks. Each may run twice or never."""

from vault import importing


def import_next() -> None:
    importing.import_next()
