"""Putting files into a collection. Importing them again updates what they became."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.languages import language_of
from accounts.models import User
from filetext.pages import Unreadable
from filetext.zips import Content, as_stream
from plumbing import disk, workers
from plumbing.errors import Refusal
from plumbing.models import lock_person
from vault import pictures, readers, records, uploads, withholding
from vault.merging import Merger
from vault.models import Collection, Import, Record
from vault.models.records import Upload

logger = logging.getLogger(__name__)

BATCH_NOTES = 500
BATCH_CHARACTERS = 4_000_000
LEASE = timedelta(minutes=3)
MAX_ATTEMPTS = 3
SCAN_SECONDS = 420  # of the ten minutes after which a worker's task is ended
OUT_OF_TIME = gettext_noop(
    "This import ran out of time for recognising text. Import it again with fewer scans and "
    "photos, or with nightbrief import_notes."
)


def queue_import(
    owner: User,
    collection_name: str,
    files: Sequence[tuple[str, Content]],
    id: UUID | None = None,
    *,
    replace: bool = False,
) -> Import:
    """With the `id` of an earlier import, it returns that one."""
    batch = readers.open_uploads(files, uploads.spool)
    job = Import(id=id or uuid4(), owner=owner, files=batch.total, replaces=replace)
    job.uploads = tuple(Upload(name, as_stream(data).seek(0, os.SEEK_END)) for name, data in files)
    parts = uploads.in_parts(as_stream(data) for __, data in files)
    job.data = next(parts)
    job.leased_until = timezone.now() + LEASE  # no worker may take it before it is whole
    with transaction.atomic():
        lock_person(owner.pk)
        if earlier := Import.objects.filter(pk=job.pk).first():
            return earlier
        job.collection = records.collection_named(owner, collection_name)
        job.save(force_insert=True)
    try:
        for number, part in enumerate(parts, 1):
            uploads.add_part(job, number, part)
    except Exception:
        Import.objects.filter(pk=job.pk).only("pk").delete()
        raise
    Import.objects.filter(pk=job.pk, state=Import.State.WAITING).update(leased_until=job.created_at)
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
    with language_of(job.owner):
        _carry_out(job)


def _carry_out(job: Import) -> None:
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise Refusal(_("The import kept being interrupted. Import fewer files at a time."))
        batch = readers.open_uploads(uploads.open_all(job), uploads.spool)
        batch.on_scan = partial(_go_on_scanning, job, time.monotonic() + SCAN_SECONDS)
        read_into(job, batch, _save_progress)
        state = Import.State.DONE
    except Refusal as refusal:
        job.skipped, state = [(_("All files"), str(refusal))], Import.State.REFUSED
    except Exception as error:
        if not disk.caused(error):
            raise
        logger.exception("import %s stopped", job.pk)
        job.skipped, state = [(_("The remaining files"), _(disk.FULL))], Import.State.REFUSED
    Import.objects.filter(pk=job.pk).update(
        state=state, sealed_skipped=job.sealed_skipped, sealed_data=b"", sealed_uploads=b""
    )
    uploads.discard(job)


def read_into(job: Import, batch: readers.Batch, on_progress: Callable[[Import], None]) -> None:
    """Store the batch's notes a few at a time, counting them in `job`.

    A job that no worker reads is saved too, so that it can be undone. Until its last note is in, it
    counts as stopped, which it is if this process dies.
    """
    if is_direct := job._state.adding:
        job.state = Import.State.REFUSED
        job.save(force_insert=True)
    merger = Merger(job, batch.folder)
    batch.withheld = pictures.withheld_texts(job.owner_id, batch)
    notes: list[readers.Note] = []
    skipped: list[tuple[str, str]] = []
    saved_at, length = time.monotonic(), 0
    for results in batch:
        job.files_read += 1
        notes += [each for each in results if isinstance(each, readers.Note)]
        length += sum(len(each.body) for each in results if isinstance(each, readers.Note))
        skipped += [(s.name, s.cause) for s in results if isinstance(s, readers.Skipped)]
        if (
            len(notes) >= BATCH_NOTES
            or length >= BATCH_CHARACTERS
            or time.monotonic() - saved_at > 1
            or job.files_read == batch.total
        ):
            _store_all(merger, notes, on_progress)
            notes, saved_at, length = [], time.monotonic(), 0
            on_progress(job)
    for left in merger.later_rounds():
        _store_all(merger, left, on_progress)
    on_progress(job)
    if merger.elsewhere:
        _drop_unused_collection(job, merger.elsewhere)
    job.skipped = skipped
    if is_direct:
        Import.objects.filter(pk=job.pk).update(
            state=Import.State.DONE, sealed_skipped=job.sealed_skipped, **_counts(job)
        )


def titled(job: Import, ids: list[str]) -> list[tuple[Record, str]]:
    """The records of one of the job's lists that still exist, by title."""
    found = Record.objects.filter(owner_id=job.owner_id).in_bulk(ids).values()
    return sorted(((each, records.read(each).title) for each in found), key=lambda pair: pair[1])


def _store_all(
    merger: Merger, notes: list[readers.Note], on_progress: Callable[[Import], None]
) -> None:
    for at in range(0, len(notes), BATCH_NOTES):
        if at:
            on_progress(merger.job)  # which renews the lease
        with withholding.changing_notes(merger.job.owner_id):
            _store(merger, notes[at : at + BATCH_NOTES])


@transaction.atomic
def _store(merger: Merger, notes: list[readers.Note]) -> None:
    job = merger.job
    # The person first, as for any change to their collections.
    lock_person(job.owner_id)
    wanted = {job.collection_id, *merger.collections.values()}
    if len(Collection.objects.select_for_update().filter(pk__in=wanted)) < len(wanted):
        raise Refusal(_("The collection was deleted."))
    merger.store(notes)
    lists = {"replaced": job.replaced, "added_beside": job.added_beside}
    if not Import.objects.filter(pk=job.pk, undone_at=None).update(**lists, **_counts(job)):
        raise Refusal(_("The import was undone while it was being read."))


@transaction.atomic
def _drop_unused_collection(job: Import, instead: UUID) -> None:
    """An export's notes go to their own collections, so one made for the import can stay empty."""
    lock_person(job.owner_id)
    made = Collection.objects.filter(pk=job.collection_id, created_at__gte=job.created_at)
    others = Import.objects.filter(collection=job.collection_id).exclude(pk=job.pk)
    is_there = Collection.objects.filter(pk=instead).exists()
    if is_there and made.filter(records=None).exists() and not others.exists():
        Import.objects.filter(pk=job.pk).update(collection=instead)
        made.delete()


def _go_on_scanning(job: Import, deadline: float) -> None:
    if time.monotonic() > deadline:
        raise Unreadable(OUT_OF_TIME)
    _save_progress(job)


def _save_progress(job: Import) -> None:
    Import.objects.filter(pk=job.pk).update(
        state=Import.State.READING,
        leased_until=timezone.now() + LEASE,
        **_counts(job),
    )


def _counts(job: Import) -> dict[str, int]:
    names = ("attempts", "files_read", "created", "updated", "unchanged")
    return {name: getattr(job, name) for name in names}
