"""What reading a file can come to."""

import datetime
from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    identity: str
    """The same each time this note is imported, and no other note's in one batch."""
    title: str
    body: str
    date: datetime.date | None = None
    is_journal: bool = False
    never_share: bool = False


@dataclass(frozen=True)
class Skipped:
    name: str
    cause: str


class ImportRefused(Exception):
    """Nothing is imported. The message says why, and what to do."""


class Unreadable(Exception):
    """One file or entry is skipped. The message is the cause, and never quotes the content."""
