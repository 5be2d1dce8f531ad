"""A record's earlier texts. They are sealed under the owner's key, which no grant holds."""

from bisect import bisect_left
from dataclasses import replace
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from plumbing.errors import Conflict
from plumbing.models import lock_person
from vault import keyring, records
from vault.models import Record, Version
from vault.models.history import Cause, Content

SHARED = 0.9  # of its body, for a version to be stored as its difference from another


def content_of(record: Record, key: bytes) -> Content:
    text = records.read(record, key)
    return Content(text.title, text.body, str(record.kind), record.date)


def fingerprint(content: Content, key: bytes, *more: object) -> str:
    return keyring.fingerprint(key, content.title, content.body, content.kind, content.date, *more)


def read(version: Version) -> Content:
    part = version.part
    if version.base is None:
        return part
    base = version.base.part.body
    return replace(part, body=base[: version.head] + part.body + base[len(base) - version.tail :])


def earlier(record: Record) -> QuerySet[Version]:
    """The newest first, without one that equals the record."""
    key = keyring.user_key(record.owner_id)
    others = record.versions.exclude(fingerprint=fingerprint(content_of(record, key), key))
    return others.order_by("-created_at", "pk")


def overwrite(record: Record, content: Content, cause: Cause, key: bytes) -> Version | None:
    """Keep what the record holds, unless that is `content`, and write. The caller saves it."""
    old = content_of(record, key)
    if record.kind == Record.Kind.PROFILE or content.kind == Record.Kind.PROFILE:
        content = replace(content, kind=old.kind, date=content.date or old.date)
    if old == content:
        return None
    version = _keep(record, old, cause, key)
    fill(record, content, key)
    return version


def fill(record: Record, content: Content, key: bytes) -> None:
    record.kind, record.date = content.kind, content.date
    records.write(record, records.Text(content.title, content.body), key)


@transaction.atomic
def restore(owner: User, version_id: UUID) -> bool:
    """Whether it changed the record, whose present text then becomes a version."""
    lock_person(owner.pk)
    version, key = Version.access(owner, version_id), keyring.user_key(owner.pk)
    record = Record.objects.select_for_update().filter(versions=version).first()
    if record is None:
        raise Conflict(_("This note was removed. Restore it under “Removed” first."))
    kept = overwrite(record, read(version), Cause.RESTORE, key)
    record.save()
    return kept is not None


@transaction.atomic
def delete_all(record: Record, *, shown: int) -> None:
    """`shown` is how many the page counted."""
    lock_person(record.owner_id)
    if earlier(record).count() > shown:
        raise Conflict(_("This note has gained a version since. Nothing was deleted. Look again."))
    record.versions.only("pk").delete()


def shared_ends(old: str, new: str) -> tuple[int, int]:
    """How many characters the two have in common at their starts, and then at their ends."""
    head = _shared_start(old, new)
    return head, _shared_start(old[head:][::-1], new[head:][::-1])


def _shared_start(old: str, new: str) -> int:
    lengths = range(1, len(old) + 1)
    return bisect_left(lengths, True, key=lambda length: not new.startswith(old[:length]))


def _keep(record: Record, content: Content, cause: Cause, key: bytes) -> Version:
    own = fingerprint(content, key)
    if version := record.versions.filter(fingerprint=own).defer("sealed_part").first():
        version.cause, version.created_at = cause, timezone.now()
        version.save(update_fields=["cause", "created_at"])
        return version
    version = Version(owner_id=record.owner_id, record=record, cause=cause, fingerprint=own)
    body = content.body
    if base := record.versions.filter(base=None).order_by("created_at").last():
        head, tail = shared_ends(base.part.body, body)
        if head + tail > SHARED * len(body):
            version.base, version.head, version.tail = base, head, tail
    version.part = replace(content, body=body[version.head : len(body) - version.tail])
    version.save(force_insert=True)
    return version
