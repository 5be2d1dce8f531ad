"""Making a collection equal to a folder. In doubt it keeps a text, and keeps a note unshared."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from uuid import UUID

from django.db import transaction

from accounts.errors import Refusal
from library import report_files
from library.folder import Entry, Listing
from library.models import SyncedFile
from vault import consents, keyring, readers, records
from vault.models import Collection, Record
from vault.readers import Note, Skipped, limits
from vault.readers.files import File
from vault.readers.outcomes import Unreadable

FILES_AT_ONCE = 200
FEW = 10  # files, which may go without a question unless they are all there were
ALIKE = 0.5  # the share of its lines that shows a note to be another's continuation


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    remarks: list[tuple[str, str]] = field(default_factory=list)  # a name, and what to know of it


class Sync:
    """One pass. A record that was typed in the browser, or came from elsewhere, is left alone."""

    def __init__(self, collection: Collection) -> None:
        self.collection, self.key = collection, keyring.user_key(collection.owner_id)
        self.mine = Record.objects.filter(owner_id=collection.owner_id)
        self.outcome = Outcome()
        self._renamed: set[str] = set()
        self._guarded: list[tuple[SyncedFile, set[str]]] = []

    def run(self, listing: Listing, *, force: bool = False) -> Outcome:
        known = {row.name: row for row in SyncedFile.objects.filter(collection=self.collection)}
        present = {self._print(entry.name): entry for entry in listing.entries}
        gone = [row for name, row in known.items() if name not in present]
        changed = {n: e for n, e in present.items() if n not in known or known[n].stamp != e.stamp}
        self.outcome.counts["unchanged"] = len(present) - len(changed)
        gone = self._follow_renames(gone, changed, known)
        lost = [row for row in gone if row.records]
        kept = sum(bool(known[name].records) for name in present if name in known)
        if lost and not force and (not present or len(lost) > max(FEW, kept)):
            raise Refusal(
                f"{len(lost):,} synced files are missing from the folder. Nothing was deleted. "
                "If they are gone for good, sync once with --force."
            )
        self._guarded = list(self._guarded_among(lost))
        for part in self._in_parts(changed):
            self._read(part, known)
        for name in listing.unreadable:
            self.outcome.remarks.append((name, "It could not be read, so nothing was deleted."))
        if not listing.unreadable:
            self._forget([row for row in gone if row.stamp and row.name not in present])
        return self.outcome

    def _follow_renames(
        self, gone: list[SyncedFile], changed: dict[str, Entry], known: dict[str, SyncedFile]
    ) -> list[SyncedFile]:
        """A new file with a missing one's bytes takes over its records. Returns the others."""
        by_content = defaultdict(list)
        for row in gone:
            by_content[row.content].append(row)
        for name, entry in changed.items() if gone else ():
            if name not in known and (same := by_content.get(self._content(entry.as_file()))):
                known[name] = row = same.pop()
                row.name = name
                self.outcome.counts["renamed"] += bool(row.records)
                self._renamed.add(name)
        return [row for rows in by_content.values() for row in rows]

    def _guarded_among(self, lost: list[SyncedFile]) -> Iterator[tuple[SyncedFile, set[str]]]:
        """A file can be renamed and edited at once. Its record must not lose its protection."""
        withheld = consents.withheld_ids(self.collection.owner_id)
        for row in lost:
            for record in self.mine.filter(pk__in=[id for id, _ in row.records.values()]):
                if record.never_share or record.pk in withheld:
                    yield row, _lines(records.read(record, self.key).body)

    def _in_parts(self, changed: dict[str, Entry]) -> Iterator[dict[str, Entry]]:
        part: dict[str, Entry] = {}
        for name, entry in changed.items():
            if entry.size > limits.MAX_UNPACKED_BYTES // 2:
                self.outcome.remarks.append((entry.name, "It is larger than 100 MB."))
                continue
            size = sum(each.size for each in part.values())
            if part and (len(part) == FILES_AT_ONCE or size + entry.size > 20 * limits.MB):
                yield part
                part = {}
            part[name] = entry
        if part:
            yield part

    def _read(self, part: dict[str, Entry], known: dict[str, SyncedFile]) -> None:
        rows, files = {}, []
        for name, entry in part.items():
            row = known.get(name) or SyncedFile(
                owner_id=self.collection.owner_id, collection=self.collection, name=name
            )
            file = entry.as_file()
            try:
                data = file.read()
            except Unreadable as cause:  # it is tried again next time
                self.outcome.remarks.append((entry.name, str(cause)))
                continue
            content = self._print(hashlib.sha256(data).hexdigest())
            is_same = content == row.content and row.stamp and name not in self._renamed
            row.stamp, row.content, rows[file.name] = entry.stamp, content, row
            self.outcome.counts["unchanged"] += bool(is_same)
            if not (is_same or report_files.is_a_report(data)):
                files.append(File.of(file.path, data))
        batch = readers.Batch(files) if files else None
        read = list(zip(batch.files, batch, strict=True)) if batch else []
        with transaction.atomic():
            if not Collection.objects.select_for_update().filter(pk=self.collection.pk).exists():
                raise Refusal("The collection was deleted.")
            for file, results in read:
                self._store(rows[file.name], file, results)
            for row in rows.values():
                row.save(force_insert=row._state.adding)

    def _store(self, row: SyncedFile, file: File, results: list[Note | Skipped]) -> None:
        notes = [each for each in results if isinstance(each, Note)]
        self.outcome.remarks += [(s.name, s.cause) for s in results if isinstance(s, Skipped)]
        if not notes:
            return  # a file that is empty or damaged for now keeps its last text
        if len(notes) == 1 and not row.records:
            self._take_over(row, notes[0])
        before, row.records, seen = row.records, {}, Counter[str]()
        is_alone = len(notes) == 1 and len(before) <= 1
        for note in notes:
            seen[note.title] += 1
            place = self._print(note.title, seen[note.title])
            earlier = before.pop(next(iter(before), "") if is_alone else place, None)
            note = replace(note, never_share=note.never_share or row.never_share)
            row.records[place] = self._write(
                note, file, earlier, is_renamed=row.name in self._renamed
            )
        row.never_share = False  # from here on its records carry the mark
        for id, given in before.values():
            self._drop(id, given)

    def _take_over(self, row: SyncedFile, note: Note) -> None:
        """The record of a protected file that this one continues, or of an import of this file."""
        lines = _lines(note.body)
        for old, own in self._guarded:
            if len(old.records) == 1 and own and len(own & lines) >= ALIKE * len(own):
                row.records, old.records = old.records, {}
                old.save(update_fields=["records"])
                return
        origin = self._print(self.collection.pk, note.identity)
        if imported := self.mine.filter(origin=origin, collection=self.collection).first():
            row.records = {"": [str(imported.pk), imported.imported_as]}

    def _write(
        self, note: Note, file: File, earlier: list[str] | None, *, is_renamed: bool
    ) -> list[str]:
        record = self.mine.select_for_update().filter(pk=earlier[0]).first() if earlier else None
        is_deleted = earlier is not None and record is None
        if (
            is_deleted and is_renamed
        ):  # in the browser, and a new name is no reason to bring it back
            return earlier or []
        text = records.Text(note.title, note.body)
        is_protected = note.never_share or is_deleted or bool(record and record.never_share)
        is_same = record is not None and records.read(record, self.key) == text
        if record and earlier and not is_same and self._is_edited(record, earlier[1]):
            self.outcome.remarks.append((file.name, "You edited it here too, so both are kept."))
            is_protected |= record.pk in consents.withheld_ids(record.owner_id)
            record = None
        is_new = record is None
        record = record or Record(owner_id=self.collection.owner_id, collection=self.collection)
        record.kind = Record.Kind.JOURNAL if note.is_journal else Record.Kind.NOTE
        record.date, record.never_share = note.date, is_protected
        if not is_same:
            records.write(record, text, self.key)
        record.save(force_insert=is_new)
        if is_new or not is_renamed:
            self.outcome.counts["added" if is_new else "unchanged" if is_same else "updated"] += 1
        return [str(record.pk), self._given(record, record.never_share)]

    @transaction.atomic
    def _forget(self, gone: list[SyncedFile]) -> None:
        withheld = consents.withheld_ids(self.collection.owner_id)
        for row in gone:
            ids = [id for id, _ in row.records.values()]
            is_withheld = not withheld.isdisjoint(map(UUID, ids))
            is_protected = is_withheld or self.mine.filter(pk__in=ids, never_share=True).exists()
            for id, given in row.records.values():
                self._drop(id, given)
            if is_protected:
                row.stamp, row.records, row.never_share = "", {}, True
                row.save()
            else:
                row.delete()

    def _drop(self, id: str, given: str) -> None:
        if (record := self.mine.filter(pk=id).first()) is None:
            return
        if self._is_edited(record, given) or record.collection_id != self.collection.pk:
            title = records.read(record, self.key).title
            self.outcome.remarks.append(
                (title, "Its file has gone, but you edited it, so it stays.")
            )
            return
        records.delete(record)
        self.outcome.counts["deleted"] += 1

    def _is_edited(self, record: Record, given: str) -> bool:
        return given not in (self._given(record, True), self._given(record, False))

    def _given(self, record: Record, never_share: bool) -> str:
        """As an import notes it in `Record.imported_as`."""
        text, is_journal = records.read(record, self.key), record.kind == Record.Kind.JOURNAL
        return self._print(text.title, text.body, record.date, is_journal, never_share)

    def _content(self, file: File) -> str:
        try:
            return self._print(hashlib.sha256(file.read()).hexdigest())
        except Unreadable:
            return ""

    def _print(self, *parts: object) -> str:
        return keyring.fingerprint(self.key, *parts)


def _lines(body: str) -> set[str]:
    return {line.strip() for line in body.splitlines() if line.strip()}
