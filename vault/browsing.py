"""Searching and exporting one's own records."""

import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from uuid import UUID

import yaml
from django.db.models import QuerySet
from django.utils.text import slugify

from accounts.models import User
from language import models, texts
from language.ranking import Query
from language.texts import Found, Stored, Text, Texts
from vault import keyring, records, withholding
from vault.indexes import PersonalIndexes
from vault.models import Record
from vault.readers import Home, exported

WEIGHED = 16  # the records whose passages are ranked, for each query

_indexes = PersonalIndexes(Record.objects.all())


def search(owner: User, query: str, among: QuerySet[Record]) -> list[UUID]:
    """Every record that has all of the words, and then those that bear on it in other words."""
    wanted = set(among.values_list("pk", flat=True))
    with index_of(owner) as known:
        exact = [pk for pk in known.index.search(query, require_all=True) if pk in wanted]
    near = (
        find(owner, [Query(query)], wanted.difference(exact).__contains__) if models.ready() else []
    )
    return [*exact, *(found.key.pk for found in near)]


def find(
    owner: User, queries: Sequence[Query], allowed: Callable[[UUID], bool] = bool
) -> list[Found[Record]]:
    with index_of(owner) as known:
        ids = [pk for each in queries for pk in known.likeliest(each, WEIGHED, allowed)]
    key, rows = keyring.user_key(owner.pk), Record.objects.in_bulk(ids)
    opened = {rows[pk]: _open(rows[pk], key) for pk in dict.fromkeys(ids) if pk in rows}
    return texts.find(queries, opened)


def index_of(owner: User) -> AbstractContextManager[Texts[UUID]]:
    mine, key = Record.objects.filter(owner=owner), keyring.user_key(owner.pk)
    versions = {row[0]: row for row in mine.values_list("pk", "updated_at", "is_embedded")}

    def load(ids: list[UUID]) -> Iterator[Stored[UUID]]:
        return ((each.pk, _open(each, key)) for each in Record.objects.filter(pk__in=ids))

    return _indexes.current(owner.pk, versions, load)


def _open(record: Record, user_key: bytes) -> Text:
    return records.searchable(record, records.record_key(record, user_key))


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
