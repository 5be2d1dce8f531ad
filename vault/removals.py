"""Notes that a sync or an undo took away. They wait until their owner restores or deletes them."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import F, QuerySet

from plumbing.models import lock_person
from vault import keyring, records, versions
from vault.models import ImportChange, Pictures, Record, RemovedNote, Version
from vault.models.history import Cause

COLUMNS = ("never_share", "profile_field", "origin", "place", "lot", "imported_as")
FOLLOWERS = (Version, Pictures, ImportChange)  # they go with a note, and come back with it
AT_ONCE = 100  # so that no transaction holds the database for long


def remove(gone: Sequence[Record], cause: Cause, at: datetime, key: bytes) -> None:
    """Call it in a transaction. Notes with the same `at` are offered together."""
    for record in gone:
        content = versions.content_of(record, key)
        removed = RemovedNote(
            id=record.pk,
            owner_id=record.owner_id,
            collection_id=record.collection_id,
            created_at=at,
            cause=cause,
            fingerprint=versions.fingerprint(content, key),
            columns={name: getattr(record, name) for name in COLUMNS},
            record_key=record.sealed_key,
        )
        removed.content = content
        removed.save(force_insert=True)
    for model in FOLLOWERS:
        model.objects.filter(record__in=gone).update(removed=F("record"), record=None)
    for record in gone:
        records.delete(record)


def bring_back(removed: RemovedNote, key: bytes) -> Record:
    """With its id and its key, so that citations, consents and grants know it again."""
    record = Record(
        id=removed.pk,
        owner_id=removed.owner_id,
        collection_id=removed.collection_id,
        sealed_key=removed.record_key,
        **removed.columns,
    )
    versions.fill(record, removed.content, key)
    answers = Record.objects.filter(owner_id=record.owner_id, profile_field=record.profile_field)
    if record.profile_field and answers.exists():
        record.kind, record.profile_field = Record.Kind.NOTE, ""
    record.save(force_insert=True)
    for model in FOLLOWERS:
        model.objects.filter(removed=removed).update(record=record, removed=None)
    removed.delete()
    return record


def restore(owner_id: int, among: QuerySet[RemovedNote]) -> int:
    count, key = 0, keyring.user_key(owner_id)
    while True:
        with transaction.atomic():
            lock_person(owner_id)
            some = [bring_back(each, key) for each in among.filter(owner_id=owner_id)[:AT_ONCE]]
        if not some:
            return count
        count += len(some)


@transaction.atomic
def delete(owner_id: int, among: QuerySet[RemovedNote]) -> int:
    lock_person(owner_id)
    _, counts = among.filter(owner_id=owner_id).only("pk").delete()
    return counts.get(RemovedNote._meta.label, 0)
