"""Which record an imported note becomes. In doubt both texts are kept."""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache, partial
from uuid import UUID

from accounts.errors import Refusal
from vault import keyring, profile, records
from vault.models import Import, Record
from vault.readers import Home, Note, exported
from vault.search import spelling

MOSTLY = 0.9


class Merger:
    """Stores one import's notes, and counts and lists in `job` what came of them."""

    def __init__(self, job: Import) -> None:
        self.job = job
        self.key = keyring.user_key(job.owner_id)
        self._of_name = lru_cache(maxsize=2000)(partial(keyring.fingerprint, self.key))
        self.collections: dict[str, UUID] = {}
        # Version 0.1.0 did not note which zip a record came from. A file with such a record's name
        # and another text waits here, until the other files have shown whether this is a repeat.
        self.doubtful: list[Note] = []
        self.is_repeat: bool | None = None
        self.elsewhere: UUID | None = None  # a collection that holds some of an export's notes
        self._new: list[Record] = []

    def store(self, notes: list[Note]) -> None:
        """Call in a transaction."""
        mine = Record.objects.filter(owner_id=self.job.owner_id).select_for_update()
        placed = mine.exclude(place="").filter(place__in=[self._place(note) for note in notes])
        by_place = {record.place: record for record in placed}
        strays = [note for note in notes if self._place(note) not in by_place]
        originals = mine.in_bulk([note.home.record_id for note in strays if note.home])
        namesakes = defaultdict(list)
        named = mine.filter(origin__in=[self._origin(note) for note in strays])
        for record in sorted(named, key=lambda record: record.created_at, reverse=True):
            if record.place not in by_place:
                namesakes[record.origin].append(record)
        self._new = []
        for note in notes:
            if known := by_place.get(self._place(note)):
                self._again(note, known)
            elif note.home:
                self._return(note, note.home, originals.get(note.home.record_id))
            else:
                self._arrive(note, namesakes[self._origin(note)])
        self.job.created += len(Record.objects.bulk_create(self._new))
        if any(note.home for note in notes):
            met = [*by_place.values(), *originals.values(), *self._new]
            self.elsewhere = self.elsewhere or next((each.collection_id for each in met), None)

    def settle_doubts(self) -> list[Note]:
        """The notes that are left to store, once all files are read."""
        self.is_repeat = self.job.unchanged + self.job.updated >= len(self.doubtful)
        return self.doubtful

    def _again(self, note: Note, record: Record) -> None:
        """The file that this record was made from."""
        overrules = self.job.replaces and self._would_lose_an_edit(note, record)
        if record.imported_as in self._prints(note) and not overrules:
            self.job.unchanged += 1
            if not record.place:
                Record.objects.filter(pk=record.pk).update(place=self._place(note))
        elif self.job.replaces or not self._would_lose_an_edit(note, record):
            record.place, record.imported_as = self._place(note), self._prints(note)[0]
            self._replace(note, record)
        else:
            Record.objects.filter(pk=record.pk).update(origin="", place="")
            self._add(note, record.collection_id, beside=[record])

    def _arrive(self, note: Note, namesakes: list[Record]) -> None:
        """A file from a zip or folder that is new to this collection."""
        prints = self._prints(note)
        same = next((each for each in namesakes if each.imported_as in prints), None)
        old = next((each for each in namesakes if not each.place), None)
        if same or (self.job.replaces and namesakes):
            self._again(note, same or namesakes[0])
        elif old and (self.is_repeat or not note.source or self._continues(note, old)):
            self._again(note, old)
        elif old and self.is_repeat is None:
            self.doubtful.append(note)
        else:
            self._add(note, self.job.collection_id, beside=namesakes)

    def _return(self, note: Note, home: Home, record: Record | None) -> None:
        """A file of an export. Its record may be gone, or belong to another account."""
        if record is None and home.profile_field:
            answers = Record.objects.filter(owner_id=self.job.owner_id, kind=Record.Kind.PROFILE)
            record = answers.filter(profile_field=home.profile_field).first()
        if record is None:
            self._add(note, self._collection(home.collection), beside=[])
            return
        here, there = _digest(_as_note(note, record, self.key)), _digest(note)
        is_older = record.pk == home.record_id and there == home.digest
        if here == there or (is_older and not self.job.replaces):
            self.job.unchanged += 1
            if note.never_share:
                Record.objects.filter(pk=record.pk).update(never_share=True)
        elif here == home.digest or self.job.replaces:
            self._replace(note, record)
        else:
            self._add(note, record.collection_id, beside=[record])

    def _add(self, note: Note, collection_id: UUID, *, beside: list[Record]) -> None:
        record = Record(
            owner_id=self.job.owner_id,
            collection_id=collection_id,
            origin="" if note.home else self._origin(note),
            place=self._place(note),
            imported_as=self._prints(note)[0],
            never_share=any(each.never_share for each in beside),
        )
        field = note.home.profile_field if note.home and not beside else ""
        if field in profile.FIELDS and all(each.profile_field != field for each in self._new):
            record.kind, record.profile_field = Record.Kind.PROFILE, field
        self._fill(note, record)
        self._new.append(record)
        if beside:
            self.job.added_beside.append(str(record.pk))

    def _replace(self, note: Note, record: Record) -> None:
        self._fill(note, record)
        record.save()
        self.job.updated += 1
        self.job.replaced.append(str(record.pk))

    def _fill(self, note: Note, record: Record) -> None:
        if record.kind != Record.Kind.PROFILE:
            record.kind = Record.Kind.JOURNAL if note.is_journal else Record.Kind.NOTE
        record.date, record.never_share = note.date, record.never_share or note.never_share
        records.write(record, records.Text(note.title, note.body), self.key)

    def _collection(self, name: str) -> UUID:
        if name not in self.collections:
            try:
                self.collections[name] = records.collection_named(self.job.owner, name).pk
            except Refusal:  # no collection can have this name
                self.collections[name] = self.job.collection_id
        return self.collections[name]

    def _would_lose_an_edit(self, note: Note, record: Record) -> bool:
        here = _as_note(note, record, self.key)
        prints = [
            *self._prints(here),
            *self._prints(replace(here, never_share=not here.never_share)),
        ]
        return record.imported_as not in prints and _digest(here) != _digest(note)

    def _continues(self, note: Note, record: Record) -> bool:
        """Whether most of the record's text is still in the file."""
        old = records.read(record, self.key).body
        before, now = old.splitlines(), set(note.body.splitlines())
        if 2 * sum(len(line) for line in before if line in now) > sum(map(len, before)):
            return True
        # A reader that has been mended gives the same words and figures in other lines.
        was, has = (set(spelling.split(text)) for text in (old, note.body))
        lost_figures = [word for word in was - has if word.isdecimal() and len(word) > 1]
        return len(was & has) >= MOSTLY * len(was) > 0 and not lost_figures

    def _origin(self, note: Note) -> str:
        return self._of_name(self.job.collection_id, note.identity)

    def _place(self, note: Note) -> str:
        collection = None if note.home else self.job.collection_id
        return self._of_name(collection, note.source, note.identity_in_source)

    def _prints(self, note: Note) -> tuple[str, str]:
        """What `imported_as` holds for this note: today, and as version 0.1.0 wrote it."""
        parts = (note.title, note.body, note.date, note.is_journal, note.never_share)
        return (
            keyring.fingerprint(self.key, *parts),
            keyring.fingerprint(self.key, note.identity, *parts),
        )


def _as_note(note: Note, record: Record, key: bytes) -> Note:
    """The note, with what the record holds now."""
    text, is_journal = records.read(record, key), record.kind == Record.Kind.JOURNAL
    return replace(note, title=text.title, body=text.body, date=record.date, is_journal=is_journal)


def _digest(note: Note) -> str:
    return exported.digest(note.title, note.body, note.date, note.is_journal)
