"""Searching and exporting one's own records."""

import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager
from uuid import UUID

import yaml
from django.db.models import QuerySet
from django.utils.text import slugify

from accounts.models import User
from vault import keyring, records, withholding
from vault.indexes import PersonalIndexes
from vault.models import Record
from vault.readers import Home, exported
from vault.search import Index

_indexes = PersonalIndexes(Record.objects.all())


def search(owner: User, query: str, among: QuerySet[Record]) -> list[UUID]:
    wanted = set(among.values_list("pk", flat=True))
    with index_of(owner) as index:
        return [pk for pk in index.search(query, require_all=True) if pk in wanted]


def index_of(owner: User) -> AbstractContextManager[Index[UUID]]:
    mine, key = Record.objects.filter(owner=owner), keyring.user_key(owner.pk)

    def load(ids: list[UUID]) -> Iterator[tuple[UUID, str, str]]:
        for record in Record.objects.filter(pk__in=ids):
            text = records.read(record, key)
            yield record.pk, text.title, text.body

    return _indexes.current(owner.pk, dict(mine.values_list("pk", "updated_at")), load)


def export(owner: User, archive: zipfile.ZipFile, folder: str = "") -> None:
    """A Markdown file for each record, in a form that the import reads back."""
    key, screen = keyring.user_key(owner.pk), withholding.Screen.of(owner.pk)
    for collection in records.collections_of(owner):
        label = collection.name
        for record in collection.records.iterator(20):
            text = records.read(record, key)
            fields = {"title": text.title, "date": record.date, "type": record.kind}
            fields["never_share"] = (
                "yes" if record.never_share or screen.originals(record) else None
            )
            is_journal = record.kind == Record.Kind.JOURNAL
            digest = exported.digest(text.title, text.body, record.date, is_journal)
            fields |= exported.fields(Home(record.pk, label, record.profile_field, digest))
            filled = {name: value for name, value in fields.items() if value}
            top = yaml.safe_dump(filled, allow_unicode=True, sort_keys=False, width=10_000)
            name = f"{_safe(label)}/{_safe(text.title)}-{record.pk.hex[:8]}.md"
            archive.writestr(folder + name, f"---\n{top}---\n\n{text.body}\n")


def _safe(name: str) -> str:
    return slugify(name, allow_unicode=True)[:50] or "untitled"
