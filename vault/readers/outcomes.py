"""What reading a file can come to."""

import datetime
from dataclasses import dataclass, field
from uuid import UUID

from filetext.scans import Scan
from plumbing.errors import Refusal


@dataclass(frozen=True)
class Home:
    """The record that a file was exported from."""

    record_id: UUID
    collection: str
    profile_field: str
    digest: str
    """Of what the record held then."""


@dataclass(frozen=True)
class Note:
    identity: str
    """The same each time this note is imported, and no other note's in one batch."""
    title: str
    body: str
    date: datetime.date | None = None
    is_journal: bool = False
    never_share: bool = False
    home: Home | None = None
    scans: tuple[Scan, ...] = field(default=(), compare=False, repr=False)
    """The pictures from which its text was recognised."""
    has_id: bool = field(default=False, compare=False)
    """Whether its app gave it `identity`, so that no other note anywhere has the same."""
    lacks_its_pdf: bool = field(default=False, compare=False)
    """Whether it is an entry whose PDF would have followed `body`, had it been read."""
    source: str = field(default="", compare=False)
    """The zip or folder that it came in, unless it has an id of its own."""
    identity_in_source: str = field(default="", compare=False)
    """Like `identity`, whichever other sources are in the batch."""
    aliases: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    """Its source and identity there, had the zip been packed with or without a top folder."""


@dataclass(frozen=True)
class Skipped:
    name: str
    cause: str


class ImportRefused(Refusal):
    """Nothing is imported. The message says why, and what to do."""
