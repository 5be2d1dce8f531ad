"""Embedding stored notes and reports, which the workers do when they have time."""

import logging
import time
from collections.abc import Iterator

from django.db.models import QuerySet

from accounts.models import User
from language import models
from language.turns import in_turns
from research.jobs import library
from research.models import Report
from vault import records
from vault.crypto import CannotDecrypt
from vault.models import Record

logger = logging.getLogger(__name__)

AT_ONCE = 20
SECONDS_FOR_ONE = 8  # a longer text is taken up again, so that it holds up no other


def waiting() -> int:
    return _notes().count() + _reports().count()


def is_behind(owner: User) -> bool:
    reports = _reports().filter(job__in=library.shelf(owner))
    return _notes().filter(owner=owner).exists() or reports.exists()


def has_work() -> bool:
    return models.ready() and (_notes().exists() or _reports().exists())


def embed_in_turn() -> Iterator[bool]:
    """Yields whether each text is done, the newest first. Raises `models.Unavailable`."""
    while True:
        notes = _notes().order_by("-updated_at")[:AT_ONCE]
        reports = _reports().select_related("job").order_by("-created_at")[:AT_ONCE]
        rows: list[Record | Report] = in_turns([notes, reports])
        if not rows:
            return
        yield from map(_embed, rows)


def _embed(row: Record | Report) -> bool:
    until = time.monotonic() + SECONDS_FOR_ONE
    try:
        if isinstance(row, Record):
            return records.embed(row, until)
        return library.embed(row, until)
    except (ValueError, LookupError, CannotDecrypt):  # it would be met again for ever
        logger.exception("%s could not be embedded, and is found by its words only", row.pk)
        type(row).objects.filter(pk=row.pk).update(is_embedded=True)
        return True


def _notes() -> QuerySet[Record]:
    return Record.objects.filter(is_embedded=False)


def _reports() -> QuerySet[Report]:
    return Report.objects.filter(is_embedded=False)
