"""Making a collection equal to a folder. In doubt it keeps a text, and keeps a note unshared."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from filetext.pages import Unreadable
from library import report_files
from library.folder import Entry, Listing
from library.models import SyncedFile
from plumbing.errors import Refusal
from plumbing.models import lock_person
from vault import (
    consents,
    keyring,
    matching,
    merging,
    pictures,
    readers,
    records,
    removals,
    versions,
    withholding,
)
from vault.models import Collection, Record, RemovedNote
from vault.models.history import Cause, Content
from vault.readers import Note, Skipped, limits
from vault.readers.bibliographies import PARSERS, Bibliographies
from vault.readers.files import File

FILES_AT_ONCE = 200
MAX_FILE_BYTES = limits.MAX_UNPACKED_BYTES // 2
FEW = 10  # files, which may go without a question unless they are all there were
TYPING = timedelta(minutes=10)


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    remarks: list[tuple[str, str]] = field(default_factory=list)  # a name, and what to know of it


class Sync:
    """One pass. A record that was typed in the browser, or came from elsewhere, is left alone."""

    def __init__(self, collection: Collection, *, is_watching: bool = False) -> None:
        self.collection, self.key = collection, keyring.user_key(collection.owner_id)
        self.mine = Record.objects.filter(owner_id=collection.owner_id)
        self.outcome, self.started_at = Outcome(), timezone.now()
        self._is_watching = is_watching
        self._matcher = matching.Matcher(collection.owner_id, collection.pk)
        self._renamed: set[str] = set()

    def run(self, listing: Listing, *, force: bool = False) -> Outcome:
        known = {row.name: row for row in SyncedFile.objects.filter(collection=self.collection)}
        self._folder = self._matcher.lot_of_folder(listing.root)
        self._owned = {UUID(id) for row in known.values() for id, _ in row.records.values()}
        present = {self._print(entry.name): entry for entry in self._with_bibliographies(listing)}
        gone = [row for name, row in known.items() if name not in present]
        changed = {n: e for n, e in present.items() if n not in known or known[n].stamp != e.stamp}
        self.outcome.counts["unchanged"] = len(present) - len(changed)
        gone = self._follow_renames(gone, changed, known)
        lost = [row for row in gone if row.records]
        if not force:
            self._stop_in_doubt(known, present, lost)
        for part in self._in_parts(changed):
            self._read(part, known)
        for name in listing.unreadable:
            self.outcome.remarks.append((name, "It could not be read, so nothing was deleted."))
        if not listing.unreadable:
            gone = [row for row in gone if row.stamp and row.name not in present]
            for at in range(0, len(gone), FILES_AT_ONCE):
                with withholding.changing_notes(self.collection.owner_id):
                    self._forget(gone[at : at + FILES_AT_ONCE])
        rows = SyncedFile.objects.filter(collection=self.collection)
        rows.exclude(folder=self._folder).update(folder=self._folder)
        return self.outcome

    def _with_bibliographies(self, listing: Listing) -> list[Entry]:
        """A PDF changes with its entry, and a bibliography when a PDF comes or goes."""
        wanted = (
            each for each in listing.entries if each.name.lower().endswith((".pdf", *PARSERS))
        )
        files = {each.name: each.as_file() for each in wanted if each.size <= MAX_FILE_BYTES}
        self._bibliographies = Bibliographies(list(files.values()))
        bearings = {name: self._bibliographies.bearing_on(file) for name, file in files.items()}
        return [
            replace(each, stamp=f"{each.stamp} {self._print(*bearing)[:16]}")
            if (bearing := bearings.get(each.name))
            else each
            for each in listing.entries
        ]

    def _stop_in_doubt(
        self, known: dict[str, SyncedFile], present: dict[str, Entry], lost: list[SyncedFile]
    ) -> None:
        kept = [
            (known[n], entry) for n, entry in present.items() if n in known and known[n].records
        ]
        folders = {row.folder for row in known.values()}
        if folders - {self._folder, ""}:
            differing = sum(row.content != self._content(entry.as_file()) for row, entry in kept)
            if lost or differing:
                raise Refusal(
                    "This collection follows another folder. Of its files, this one lacks "
                    f"{len(lost):,} and has another text in {differing:,}. Nothing was changed. "
                    "Choose another --collection, or sync once with --force to follow this folder."
                )
        few = FEW if kept and self._folder in folders else 0
        if len(lost) > max(few, len(kept)):
            raise Refusal(
                f"{len(lost):,} synced files are missing from the folder, or are ignored now. "
                "Nothing was deleted. If they are gone for good, sync once with --force. "
                "If this is another folder, choose another --collection."
            )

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

    def _in_parts(self, changed: dict[str, Entry]) -> Iterator[dict[str, Entry]]:
        part: dict[str, Entry] = {}
        in_order = sorted(changed.items(), key=lambda item: item[1].as_file().is_picture)
        for name, entry in in_order:
            if entry.size > MAX_FILE_BYTES:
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
            content = self._print_of(file, data)
            is_same = content == row.content and row.stamp and name not in self._renamed
            row.stamp, row.content, rows[file.name] = entry.stamp, content, row
            self.outcome.counts["unchanged"] += bool(is_same)
            if not (is_same or report_files.is_a_report(data)):
                files.append(File.of(file.path, data))
        batch = readers.Batch(files) if files else None
        if batch:
            batch.bibliographies = self._bibliographies
            batch.withheld = pictures.withheld_texts(self.collection.owner_id, batch)
        read = list(zip(batch.files, batch, strict=True)) if batch else []
        with withholding.changing_notes(self.collection.owner_id), transaction.atomic():
            lock_person(self.collection.owner_id)
            if not Collection.objects.select_for_update().filter(pk=self.collection.pk).exists():
                raise Refusal("The collection was deleted.")
            notes = [each for _, results in read for each in results if isinstance(each, Note)]
            self._candidates = self._matcher.look_up(notes)
            for file, results in read:
                self._store(rows[file.name], file, results)
            for row in rows.values():
                row.save(force_insert=row._state.adding)

    def _store(self, row: SyncedFile, file: File, results: list[Note | Skipped]) -> None:
        notes = [each for each in results if isinstance(each, Note)]
        self.outcome.remarks += [(s.name, s.cause) for s in results if isinstance(s, Skipped)]
        if not (notes or self._bibliographies.gives_entries_to_pdfs(file)):
            return  # a file that is empty or damaged for now keeps its last text
        before, row.records, seen = row.records, {}, Counter[str]()
        is_alone = len(notes) == 1 and len(before) <= 1
        for note in notes:
            seen[note.title] += 1
            place = self._print(note.title, seen[note.title])
            earlier = before.pop(next(iter(before), "") if is_alone else place, None)
            earlier = earlier or self._imported(note)
            note = replace(note, never_share=note.never_share or row.never_share)
            row.records[place] = self._write(
                note, file, earlier, is_renamed=row.name in self._renamed
            )
        row.never_share = False  # from here on its records carry the mark
        for id, given in before.values():
            self._drop(id, given)

    def _imported(self, note: Note) -> list[str] | None:
        """The record that an import made of this note. Its name alone does not show that."""
        found, content = self._candidates(note, self._owned), merging.content_of(note)
        for record in found.namesakes + found.twins:
            here = versions.content_of(record, self.key)
            is_named = record in found.namesakes and (
                record.lot == self._folder
                or note.has_id
                or self._matcher.was_imported_as(note, record)
                or matching.continues(here.body, note.body)
            )
            if record.collection_id == self.collection.pk and (is_named or here == content):
                return [str(record.pk), record.imported_as]
        return None

    def _write(
        self, note: Note, file: File, earlier: list[str] | None, *, is_renamed: bool
    ) -> list[str]:
        record = self.mine.select_for_update().filter(pk=earlier[0]).first() if earlier else None
        is_deleted = earlier is not None and record is None
        if is_deleted and is_renamed:  # a new name is no reason to bring it back
            return earlier or []
        content, text = merging.content_of(note), records.Text(note.title, note.body)
        is_protected = note.never_share or is_deleted or bool(record and record.never_share)
        is_same = record is not None and records.read(record, self.key) == text
        if record and earlier and not is_same and self._is_edited(record, earlier[1]):
            self.outcome.remarks.append((file.name, "You edited it here too, so both are kept."))
            is_protected |= record.pk in consents.withheld_ids(record.owner_id)
            record = None
        is_new = record is None
        if record is None:
            record = self._new_record(content)
        elif self._is_being_typed(record, content):
            versions.fill(record, content, self.key)
        else:
            versions.overwrite(record, content, Cause.SYNC, self.key)
        record.never_share |= is_protected
        record.imported_as = self._given(record, record.never_share)
        record.save(force_insert=record._state.adding)
        pictures.keep(record, note.scans)
        self._owned.add(record.pk)
        if is_new or not is_renamed:
            self.outcome.counts["added" if is_new else "unchanged" if is_same else "updated"] += 1
        return [str(record.pk), record.imported_as]

    def _new_record(self, content: Content) -> Record:
        """A file that comes back gets its old record, with the earlier versions."""
        own = versions.fingerprint(content, self.key)
        if gone := RemovedNote.objects.filter(collection=self.collection, fingerprint=own).first():
            return removals.bring_back(gone, self.key)
        record = Record(owner_id=self.collection.owner_id, collection=self.collection)
        versions.fill(record, content, self.key)
        return record

    def _is_being_typed(self, record: Record, content: Content) -> bool:
        """An editor saves every few seconds. A draft that has only grown needs no version."""
        if not self._is_watching or self.started_at - record.updated_at > TYPING:
            return False
        old = versions.content_of(record, self.key)
        has_grown = sum(versions.shared_ends(old.body, content.body)) == len(old.body)
        return has_grown and replace(old, body=content.body) == content

    @transaction.atomic
    def _forget(self, gone: list[SyncedFile]) -> None:
        lock_person(self.collection.owner_id)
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
        if (record := self.mine.select_for_update().filter(pk=id).first()) is None:
            return
        if self._is_edited(record, given) or record.collection_id != self.collection.pk:
            title = records.read(record, self.key).title
            self.outcome.remarks.append(
                (title, "Its file has gone, but you edited it, so it stays.")
            )
            return
        removals.remove([record], Cause.SYNC, self.started_at, self.key)
        self.outcome.counts["deleted"] += 1

    def _is_edited(self, record: Record, given: str) -> bool:
        return given not in (self._given(record, True), self._given(record, False))

    def _given(self, record: Record, never_share: bool) -> str:
        """As an import notes it in `Record.imported_as`."""
        text, is_journal = records.read(record, self.key), record.kind == Record.Kind.JOURNAL
        return self._print(text.title, text.body, record.date, is_journal, never_share)

    def _content(self, file: File) -> str:
        try:
            return self._print_of(file, file.read())
        except Unreadable:
            return ""

    def _print_of(self, file: File, data: bytes) -> str:
        return self._print(hashlib.sha256(data).hexdigest(), *self._bibliographies.bearing_on(file))

    def _print(self, *parts: object) -> str:
        return keyring.fingerprint(self.key, *parts)
