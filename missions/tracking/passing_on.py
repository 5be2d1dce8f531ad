"""What the owner's files may hold of a table: nothing of a note that has been withdrawn since."""

from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from urllib.parse import urlsplit
from uuid import UUID

from django.utils.functional import cached_property
from django.utils.translation import gettext as _

from missions.models import Mission
from missions.tracking import cells
from research.jobs.clearance import Clearance
from research.reports import links
from research.tracking.results import Sighting
from research.tracking.tables import RowsFrom, Table
from vault import consents, records
from vault.fingerprints import keeps_all_words
from vault.models import Record


class PassingOn:
    """A token loses a whole run with one note. A file is judged by each note, and keeps the rest.

    Make one for each request, since it remembers what it has looked up.
    """

    def __init__(self, mission: Mission) -> None:
        self.mission, self.terms = mission, consents.last(mission.pk)
        self._is_of_documents = mission.brief.table.rows_from == RowsFrom.DOCUMENTS
        self._by_run = Clearance(reads_private=True)
        self._text = lru_cache(maxsize=16)(_text_of)

    @cached_property
    def table(self) -> Table:
        table = self.mission.table
        if not self._is_of_documents:
            return table
        gone = {
            each.row.key
            for each in self.mission.listing.entries
            if (note := _note_at(each.url))
            and not self._still_says(note, *(each.row.also or [each.row.name]))
        }
        return replace(table, rows=tuple(row for row in table.rows if row.key not in gone))

    def allows(self, seen: Sighting, found_at: datetime | None) -> bool:
        if not seen.is_private:
            return True
        if seen.quote and (note := _note_at(seen.url)):
            return self._still_says(note, seen.title, seen.quote)
        # With no quote, it goes with its document's row, or else with its run.
        return self._is_of_documents or self._by_run.allows_value(seen, self.mission.pk, found_at)

    def withheld(self, stored: cells.Stored) -> set[cells.Part]:
        """Of the rows and values that the page shows."""
        if self.terms is None:
            return set()
        rows = set(self.mission.table.rows) - set(self.table.rows)
        return rows | {
            (row, column)
            for row, column, __, each in cells.in_table(self.table, stored)
            if each.present and not self.allows(each.present, each.found_at)
        }

    @cached_property
    def _shared(self) -> set[UUID]:
        if self.terms is None:
            return set()
        ids = consents.shared_records(self.terms).values_list("pk", flat=True)
        return consents.still_shared(self.terms, set(ids))

    def _still_says(self, note: UUID, *parts: str) -> bool:
        if note not in self._shared:
            return False
        text = self._text(note)
        return all(keeps_all_words(part, text) for part in parts if part not in text)


def _note_at(url: str) -> UUID | None:
    """Whichever address the site had at the time."""
    id = urlsplit(url).path.rpartition("/notes/")[2].rstrip("/")
    return UUID(id) if links.is_note_url(f"/notes/{id}/") else None


def _text_of(note: UUID) -> str:
    if (record := Record.objects.filter(pk=note).first()) is None:
        return ""
    text = records.read(record)
    return f"{text.title or 'Untitled ' + _('Untitled')}\n{text.body}"
