"""Taking an import back. It destroys nothing, and leaves whatever was changed since."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from plumbing.errors import Conflict
from plumbing.models import lock_person
from vault import keyring, removals, versions
from vault.models import Import, ImportChange, Record
from vault.models.history import Cause

DAYS = 30


def state_of(record: Record, key: bytes) -> str:
    return versions.fingerprint(versions.content_of(record, key), key, record.collection_id)


def pending(job: Import) -> QuerySet[ImportChange]:
    return job.changes.filter(stays=False)


def undo(job: Import) -> bool:
    """Whether there was anything left to undo. If it is interrupted, calling it again goes on."""
    if job.is_live:
        raise Conflict(_("This import is still being read. Undo it once it has ended."))
    if not pending(job).exists():
        return False
    Import.objects.filter(pk=job.pk, undone_at=None).update(undone_at=timezone.now())
    job.refresh_from_db(fields=["undone_at"])
    while job.undone_at and _undo_some(job, job.undone_at):
        pass
    return True


@transaction.atomic
def _undo_some(job: Import, at: datetime) -> bool:
    lock_person(job.owner_id)
    key = keyring.user_key(job.owner_id)
    changes = list(pending(job).order_by("-pk")[: removals.AT_ONCE])
    present = {each: each.record_id for each in changes if each.record_id}  # not under Removed
    found = Record.objects.select_for_update().in_bulk(present.values())
    added, staying = [], []
    for change, record_id in present.items():
        record = found.get(record_id)
        if record is None or state_of(record, key) != change.left_as:
            staying.append(change.pk)
        elif change.is_addition:
            added.append(record)
        elif change.before is None:  # its owner has deleted the earlier versions
            staying.append(change.pk)
        else:
            versions.overwrite(record, versions.read(change.before), Cause.UNDO, key)
            for name, value in change.columns.items():
                setattr(record, name, value)
            record.save()
    job.changes.filter(pk__in=staying).update(stays=True)
    pending(job).filter(pk__in=[each.pk for each in changes]).delete()
    removals.remove(added, Cause.UNDO, at, key)
    return bool(changes)
