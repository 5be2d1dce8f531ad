"""Which record an imported note becomes. In doubt both texts are kept.

A name proves little, so notes are settled in three rounds, the surest first:

1. A file that is new, is as it was, or has an id of its own.
2. A file whose text shows which record it is.
3. The rest. One replaces a record only if the other files have shown that it comes from the same
   zip or folder. The records that came from one are a lot.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from uuid import UUID

from plumbing.errors import Refusal
from vault import matching, pictures, profile, records, undoing, versions
from vault.matching import Candidates
from vault.models import Import, ImportChange, Record
from vault.models.history import Cause, Content
from vault.readers import Home, Note, exported


class Merger:
    """Stores one import's notes, and counts and lists in `job` what came of them."""

    def __init__(self, job: Import, folder: str) -> None:
        self.job, self.matcher = job, matching.Matcher(job.owner_id, job.collection_id)
        self.key = self.matcher.key
        self.collections: dict[str, UUID] = {}
        self.elsewhere: UUID | None = None  # a collection that holds some of an export's notes
        self._folder = folder and self.matcher.lot_of_folder(folder)
        self._settle = self._by_name
        self._waiting: list[Note] = []
        self._taken: set[UUID] = set()
        self._met_again: dict[str, Counter[str]] = defaultdict(Counter)  # by source, and by lot
        self._in_doubt: Counter[str] = Counter()  # by source
        self._earlier_lot: dict[str, str] = {}
        self._new: list[Record] = []
        self._changes: list[ImportChange] = []
        self._scanned: list[tuple[Record, Note]] = []

    def store(self, notes: list[Note]) -> None:
        """Call in a transaction."""
        candidates = self.matcher.look_up(notes)
        homes = [note.home.record_id for note in notes if note.home]
        self._originals = self.matcher.mine.select_for_update().in_bulk(homes)
        self._new, self._changes, self._scanned = [], [], []
        for note in notes:
            if not self._settle(note, candidates(note, self._taken)):
                self._waiting.append(note)
        self.job.created += len(Record.objects.bulk_create(self._new))
        ImportChange.objects.bulk_create(self._changes)
        for record, note in self._scanned:
            pictures.keep(record, note.scans)

    def later_rounds(self) -> Iterator[list[Note]]:
        """Once all files are read. Each list is to be stored before the next is asked for."""
        self._settle, notes, self._waiting = self._by_text, self._waiting, []
        yield notes
        self._earlier_lot = dict(self._recognised_lots())
        self._settle = self._by_company
        yield self._waiting
        for source, earlier in self._earlier_lot.items():
            own = self._lot(source)
            old, new = (earlier, own) if self._folder else (own, earlier)
            if earlier and earlier != own:
                self.matcher.mine.filter(lot=old).update(lot=new)

    def _by_name(self, note: Note, found: Candidates) -> bool:
        if same := self._unchanged(note, found.placed):
            self._again(note, same, is_a_witness=True)
        elif found.placed and self._has_its_pdf(note, found.placed[0]):
            self._leave(note, found.placed[0])
        elif found.placed and (note.has_id or note.home):
            self._again(note, found.placed[0])
        elif note.home and (original := self._original(note.home)):
            self._return(note, note.home, original)
        elif found:
            return False
        else:
            self._add(note, beside=[])
        return True

    def _by_text(self, note: Note, found: Candidates) -> bool:
        near = self._near(note, found)
        before_places = [each for each in found.namesakes if not each.place]
        if same := self._unchanged(note, found.shifted):
            self._again(note, same, is_a_witness=True)
        elif same := self._unchanged(note, found.namesakes):
            self._again(note, same, is_a_witness=not same.place)
        elif own := next((each for each in near if each.lot == self._lot(note.source)), None):
            self._again(note, own)
        elif old := next((r for r in near + before_places if self._continues(note, r)), None):
            self._again(note, old, is_a_witness=True)
        elif twin := next((each for each in found.twins if self._holds(note, each)), None):
            self._leave(note, twin)
        else:
            self._in_doubt[note.source] += bool(near + before_places)
            return False
        return True

    def _by_company(self, note: Note, found: Candidates) -> bool:
        near = self._near(note, found) + [each for each in found.namesakes if not each.place]
        named = found.placed + found.namesakes
        of_the_lot = [each for each in near if each.lot == self._earlier_lot.get(note.source)]
        if chosen := of_the_lot or (named if self.job.replaces else []):
            self._again(note, chosen[0])
        else:
            into = found.placed[0].collection_id if found.placed else None
            self._add(note, beside=named, into=into)
        return True

    def _recognised_lots(self) -> Iterator[tuple[str, str]]:
        """A zip or folder is an earlier one if it has brought at least half of that one again."""
        for source, met in self._met_again.items():
            for lot, count in met.most_common():
                # Releases up to 0.2.0 noted no lot.
                size = self.matcher.mine.filter(lot=lot).count() if lot else 0
                is_half = 2 * count >= size if lot else count >= self._in_doubt[source]
                own = self._lot(source)
                if is_half and lot != own and not matching.are_two_folders(lot, own):
                    yield source, lot
                    break

    def _near(self, note: Note, found: Candidates) -> list[Record]:
        own = self._lot(note.source)
        near = found.placed + found.shifted
        return [each for each in near if not matching.are_two_folders(each.lot, own)]

    def _unchanged(self, note: Note, among: list[Record]) -> Record | None:
        prints = self.matcher.prints(note) if among else ()
        return next((each for each in among if each.imported_as in prints), None)

    def _original(self, home: Home) -> Record | None:
        """An exported file's record may be gone, or belong to another account."""
        record = self._originals.get(home.record_id)
        if record is None and home.profile_field:
            return self.matcher.mine.filter(profile_field=home.profile_field).first()
        return record

    def _again(self, note: Note, record: Record, *, is_a_witness: bool = False) -> None:
        """The file that this record was made from."""
        self._met_again[note.source][record.lot] += is_a_witness
        overrules = self.job.replaces and self._would_lose_an_edit(note, record)
        if self._unchanged(note, [record]) and not overrules:
            self._leave(note, record, is_its_file=is_a_witness)
        elif self.job.replaces or not self._would_lose_an_edit(note, record):
            self._replace(note, record, self._links(note) | {"lot": self._lot_for(note, record)})
        else:
            self._take(note, record)
            self._add(note, beside=[record], into=record.collection_id)

    def _return(self, note: Note, home: Home, record: Record) -> None:
        """A file of an export."""
        here, there = _digest(self._as_note(note, record)), _digest(note)
        is_older = record.pk == home.record_id and there == home.digest
        if here == there or (is_older and not self.job.replaces):
            self._leave(note, record)
        elif here == home.digest or self.job.replaces:
            self._replace(note, record, {})
        else:
            self._take(note, record)
            self._add(note, beside=[record], into=record.collection_id)

    def _leave(self, note: Note, record: Record, *, is_its_file: bool = False) -> None:
        self._take(note, record)
        self.job.unchanged += 1
        row = Record.objects.filter(pk=record.pk)
        is_from_an_export = record.place and not record.origin
        if not note.home and (is_from_an_export or (is_its_file and not record.lot)):
            row.update(**self._links(note))
        if note.never_share and note.home:
            row.update(never_share=True)

    def _add(self, note: Note, *, beside: list[Record], into: UUID | None = None) -> None:
        record = Record(
            owner_id=self.job.owner_id,
            collection_id=into or self._collection(note),
            never_share=note.never_share or any(each.never_share for each in beside),
            **self._links(note),
        )
        content = content_of(note)
        field = note.home.profile_field if note.home and not beside else ""
        if field in profile.FIELDS and all(each.profile_field != field for each in self._new):
            content, record.profile_field = replace(content, kind="profile"), field
        versions.fill(record, content, self.key)
        self._new.append(record)
        if note.scans:
            self._scanned.append((record, note))
        self._note_change(note, record, is_addition=True)
        if beside:
            self.job.added_beside.append(str(record.pk))

    def _replace(self, note: Note, record: Record, links: dict[str, str]) -> None:
        columns = {name: getattr(record, name) for name in links}
        before = versions.overwrite(record, content_of(note), Cause.IMPORT, self.key)
        for name, value in links.items():
            setattr(record, name, value)
        record.never_share |= note.never_share
        record.save()
        if not note.home:  # an export has only the text
            pictures.keep(record, note.scans)
        self._take(note, record)
        if before:
            self._note_change(note, record, is_addition=False, before=before, columns=columns)
        self.job.updated += 1
        self.job.replaced.append(str(record.pk))

    def _note_change(self, note: Note, record: Record, **facts: object) -> None:
        self._take(note, record)
        left_as = undoing.state_of(record, self.key)
        self._changes.append(ImportChange(job=self.job, record=record, left_as=left_as, **facts))

    def _take(self, note: Note, record: Record) -> None:
        """No other file of this import can be this record."""
        self._taken.add(record.pk)
        if note.home:
            self.elsewhere = self.elsewhere or record.collection_id

    def _links(self, note: Note) -> dict[str, str]:
        return {
            "origin": self.matcher.origin(note),
            "place": self.matcher.place(note),
            "lot": self._lot(note.source),
            "imported_as": self.matcher.prints(note)[0],
        }

    def _lot(self, source: str) -> str:
        return self._folder or self.matcher.lot_of_upload(self.job.pk, source)

    def _lot_for(self, note: Note, record: Record) -> str:
        stays = record.lot and record.place == self.matcher.place(note)
        return record.lot if stays else self._lot(note.source)

    def _collection(self, note: Note) -> UUID:
        if note.home is None:
            return self.job.collection_id
        if (name := note.home.collection) not in self.collections:
            try:
                self.collections[name] = records.collection_named(self.job.owner, name).pk
            except Refusal:  # no collection can have this name
                self.collections[name] = self.job.collection_id
        return self.collections[name]

    def _holds(self, note: Note, record: Record) -> bool:
        is_there = record.collection_id == self._collection(note)
        return is_there and versions.content_of(record, self.key) == content_of(note)

    def _has_its_pdf(self, note: Note, record: Record) -> bool:
        """A bibliography that comes again without its PDFs must not cost their text."""
        return note.lacks_its_pdf and records.read(record, self.key).body.startswith(note.body)

    def _continues(self, note: Note, record: Record) -> bool:
        return matching.continues(records.read(record, self.key).body, note.body)

    def _would_lose_an_edit(self, note: Note, record: Record) -> bool:
        here = self._as_note(note, record)
        return not self.matcher.was_imported_as(here, record) and _digest(here) != _digest(note)

    def _as_note(self, note: Note, record: Record) -> Note:
        """The note, with what the record holds now."""
        text, is_journal = records.read(record, self.key), record.kind == Record.Kind.JOURNAL
        return replace(
            note, title=text.title, body=text.body, date=record.date, is_journal=is_journal
        )


def content_of(note: Note) -> Content:
    kind = Record.Kind.JOURNAL if note.is_journal else Record.Kind.NOTE
    return Content(note.title, note.body, kind.value, note.date)


def _digest(note: Note) -> str:
    return exported.digest(note.title, note.body, note.date, note.is_journal)
