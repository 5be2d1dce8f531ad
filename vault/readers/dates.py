"""Finds a date in a file name or a field, and gives none rather than guess."""

import datetime
from contextlib import suppress

from language import dates
from language.translation import gettext_noop

UNDATED = gettext_noop(
    "The text went in without a date, because its date is unclear: 01-02-2024, for one, "
    "could be in January or February. Write it year first, as in 2024-02-01."
)


def find_date(text: str) -> datetime.date | None:
    """The day as written: a time and its zone after it change nothing."""
    found = dates.parse(text)
    return found.first if found and found.day else None


def day_at(moment: object, *, per_second: int) -> datetime.date | None:
    """In UTC, for an export that counts from 1970 and names no time zone."""
    with suppress(TypeError, ValueError, OverflowError, OSError):
        if (seconds := float(moment) / per_second) > 0:  # type: ignore[arg-type]
            return datetime.datetime.fromtimestamp(seconds, datetime.UTC).date()
    return None


def is_ambiguous(text: str) -> bool:
    found = dates.parse(text)
    return bool(found and found.is_ambiguous)
