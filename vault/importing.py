"""Putting files into a collection. Importing them again updates what they became."""

import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from itertools import accumulate
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts import workers
from accounts.errors import Refusal
from accounts.models import User
from vault import keyring, readers, records
from vault.models import Collection, Import, Record
from vault.models.records import Upload

BATCH_NOTES = 500
LEASE = timedelta(minutes=3)
MAX_ATTEMPTS = 3


def queue_import(
    owner: User, collection_name: str, files: Sequence[tuple[str, bytes]], id: UUID | None = None
) -> Import:
    try:
        batch = readers.open_uploads(files)
    except readers.ImportRefused as refusal:
        raise Refusal(str(refusal)) from None
    with transaction.atomic():
        job = Import(
            id=id or uuid4(),
            owner=owner,
            collection=records.collection_named(owner, collection_name),
            files=batch.total,
        )
        job.uploads = tuple(Upload(name, len(data)) for name, data in files)
        job.data = b"".join(data for _, data in files)
        job.save()
        workers.wake("vault.tasks.import_next")
    return job


def waiting() -> QuerySet[Import]:
    """Nothing while an import is being read, so that imports take up one worker at most."""
    live = Import.objects.filter(state__in=[Import.State.WAITING, Import.State.READING])
    return live.none() if live.filter(leased_until__gt=timezone.now()).exists() else live


def import_next() -> None:
    with transaction.atomic():
        job = waiting().select_for_update().order_by("created_at").first()
        if job is None or job.leased_until > timezone.now():
            return
        job.attempts += 1
        job.files_read = job.created = job.updated = job.unchanged = 0
        _save_progress(job)
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise Refusal("The import kept being interrupted. Import fewer files at a time.")
        data, uploads = job.data, job.uploads
        ends = accumulate(upload.size for upload in uploads)
        files = [(u.name, data[end - u.size : end]) for u, end in zip(uploads, ends, strict=True)]
        read_into(job, readers.open_uploads(files), _save_progress)
        state = Import.State.DONE
    except (Refusal, readers.ImportRefused) as refusal:
        job.skipped, state = [("All files", str(refusal))], Import.State.REFUSED
    Import.objects.filter(pk=job.pk).update(
        state=state, sealed_skipped=job.sealed_skipped, sealed_data=b"", sealed_uploads=b""
    )


def read_into(job: Import, batch: readers.Batch, on_progress: Callable[[Import], None]) -> None:
    """Store the batch's notes a few at a time, counting them in `job`."""
    notes: list[readers.Note] = []
    skipped: list[tuple[str, str]] = []
    saved_at = time.monotonic()
    for results in batch:
        job.files_read += 1
        notes += [each for each in results if isinstance(each, readers.Note)]
        skipped += [(s.name, s.cause) for s in results if isinstance(s, readers.Skipped)]
        if (
            len(notes) >= BATCH_NOTES
            or time.monotonic() - saved_at > 1
            or job.files_read == batch.total
        ):
            for at in range(0, len(notes), BATCH_NOTES):
                _store(job, notes[at : at + BATCH_NOTES])
            notes, saved_at = [], time.monotonic()
            on_progress(job)
    job.skipped = skipped


@transaction.atomic
def _store(job: Import, notes: list[readers.Note]) -> None:
    if not Collection.objects.select_for_update().filter(pk=job.collection_id).first():
        raise Refusal("The collection was deleted.")
    key = keyring.user_key(job.owner_id)
    by_origin = {keyring.fingerprint(key, job.collection_id, n.identity): n for n in notes}
    stored = Record.objects.exclude(origin="").filter(owner_id=job.owner_id, origin__in=by_origin)
    existing = {record.origin: record for record in stored}
    new = []
    for origin, note in by_origin.items():
        text = records.Text(note.title, note.body)
        kind = Record.Kind.JOURNAL if note.is_journal else Record.Kind.NOTE
        record = existing.get(origin) or Record(
            owner_id=job.owner_id, collection_id=job.collection_id, origin=origin
        )
        as_read = keyring.fingerprint(key, *vars(note).values())
        if record.imported_as == as_read:  # so any edit made here since is kept
            job.unchanged += 1
            continue
        record.imported_as, record.kind, record.date = as_read, kind, note.date
        record.never_share = record.never_share or note.never_share
        records.write(record, text, key)
        if origin in existing:
            record.save()
            job.updated += 1
        else:
            new.append(record)
    job.created += len(Record.objects.bulk_create(new))


def _save_progress(job: Import) -> None:
    counts = ("attempts", "files_read", "created", "updated", "unchanged")
    Import.objects.filter(pk=job.pk).update(
        state=Import.State.READING,
        leased_until=timezone.now() + LEASE,
        **{name: getattr(job, name) for name in counts},
    )
