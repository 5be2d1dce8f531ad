"""Reading and writing a person's records and collections."""

import datetime
import json
import unicodedata
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from language import texts
from plumbing.errors import Refusal
from plumbing.models import lock_person
from vault import crypto, keyring, memory, passage_erasure
from vault.models import Collection, Record

MAX_NAME = 100


@dataclass(frozen=True)
class Text:
    title: str
    body: str


def record_key(record: Record, user_key: bytes) -> bytes:
    return crypto.unseal(user_key, record.sealed_key, **_place(record, "record key"))


def open_with(record: Record, key: bytes) -> Text:
    plain = crypto.unseal(key, record.sealed_text, **_place(record, "record"))
    return Text(**json.loads(plain))


def read(record: Record, user_key: bytes | None = None) -> Text:
    return open_with(record, record_key(record, user_key or keyring.user_key(record.owner_id)))


def searchable(record: Record, key: bytes) -> texts.Text:
    """`key` is the record's own."""
    text, sealed = open_with(record, key), record.sealed_vectors
    if not sealed:
        return texts.Text(text.title, text.body)
    vectors = crypto.unseal(key, sealed, **_place(record, "vectors"))
    return texts.Text(text.title, text.body, vectors)


def embed(record: Record, until: float) -> bool:
    """If the record is rewritten meanwhile, the vectors of its old text are not stored."""
    key = record_key(record, keyring.user_key(record.owner_id))
    vectors, is_all = searchable(record, key).embed(until)
    sealed = crypto.seal(key, vectors, **_place(record, "vectors"))
    unchanged = Record.objects.filter(pk=record.pk, sealed_text=record.sealed_text)
    unchanged.update(sealed_vectors=sealed, is_embedded=is_all)
    return is_all


def write(record: Record, text: Text, user_key: bytes | None = None) -> None:
    """Put `text` into the record, which the caller saves."""
    user_key = user_key or keyring.user_key(record.owner_id)
    if record.sealed_key:
        key = record_key(record, user_key)
    else:
        key = crypto.new_key()
        record.sealed_key = crypto.seal(user_key, key, **_place(record, "record key"))
    plain = json.dumps(vars(text), ensure_ascii=False).encode(errors="replace")
    record.sealed_text = crypto.seal(key, plain, **_place(record, "record"))
    record.sealed_vectors, record.is_embedded, record.updated_at = b"", False, timezone.now()


def save(
    record: Record,
    *,
    title: str,
    body: str,
    kind: str,
    date: datetime.date | None,
    collection: str,
    never_share: bool,
) -> Record:
    """The mark is written only if this changes it, so one set a moment ago stands."""
    columns = [
        "collection",
        "kind",
        "date",
        "sealed_text",
        "sealed_vectors",
        "is_embedded",
        "updated_at",
    ]
    columns += ["never_share"] * (never_share != record.never_share)
    record.collection = collection_named(record.owner, collection)
    record.kind, record.date, record.never_share = kind, date, never_share
    write(record, Text(title, body))
    record.save(update_fields=None if record._state.adding else columns)
    return record


@transaction.atomic
def delete(row: Record | Collection) -> None:
    gone = [row.pk] if isinstance(row, Record) else list(row.records.values_list("pk", flat=True))
    row.delete()
    passage_erasure.erase(row.owner_id, gone)
    memory.note_deletion(row.owner_id)


def collections_of(owner: User) -> list[Collection]:
    """By name, each with its `size` and the number of `shareable` records."""
    counted = Collection.objects.filter(owner=owner).annotate(
        size=Count("records"), shareable=Count("records", filter=Q(records__never_share=False))
    )
    return sorted(counted, key=lambda collection: _fold(collection.name))


@transaction.atomic
def collection_named(owner: User, name: str) -> Collection:
    """The collection with this name, in any letter case. It is made if need be."""
    # Names are encrypted, so a lock has to do the work of a unique constraint.
    lock_person(owner.pk)
    if collection := _find(owner.pk, name):
        return collection
    collection = Collection(owner=owner)
    rename(collection, name)
    return collection


def rename(collection: Collection, name: str) -> None:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME:
        raise Refusal(
            _("A collection needs a name of 1 to %(most)s characters.") % {"most": MAX_NAME}
        )
    if _find(collection.owner_id, name) not in (None, collection):
        raise Refusal(_("You already have a collection with that name."))
    collection.name = name
    collection.save(update_fields=None if collection._state.adding else ["sealed_name"])


def _place(record: Record, purpose: str) -> dict[str, Any]:
    return {"owner": record.owner_id, "row": record.pk, "purpose": purpose}


def _find(owner_id: int, name: str) -> Collection | None:
    collections = Collection.objects.filter(owner_id=owner_id)
    return next((each for each in collections if _fold(each.name) == _fold(name)), None)


def _fold(name: str) -> str:
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()
