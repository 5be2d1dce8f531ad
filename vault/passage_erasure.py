"""Erasing a deleted record's text from the receipts. That it was read stays on them."""

import json
from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from vault.models import AuditRow, Record

LEFTOVERS_FOR = timedelta(days=1)  # after a deletion, for which they are looked for


def erase(owner_id: int, record_ids: Iterable[UUID]) -> None:
    gone = set(map(str, record_ids))
    rows = _with_text().filter(receipt__owner_id=owner_id)
    if len(gone) == 1:  # the usual case, in which the database can do the looking
        rows = rows.filter(record_ids__icontains=min(gone))
    for row_id, named in list(rows.values_list("pk", "record_ids")):
        if gone.intersection(named):
            _erase_from(row_id, gone)


def erase_leftovers() -> None:
    """Of records that were deleted under an earlier release, or while they were being read."""
    lately = User.objects.filter(last_deletion_at__gt=timezone.now() - LEFTOVERS_FOR)
    for owner_id in list(lately.values_list("pk", flat=True)):
        named = _with_text().filter(receipt__owner_id=owner_id).values_list("record_ids", flat=True)
        read = {UUID(id) for ids in named for id in ids}
        present = Record.objects.filter(owner_id=owner_id).values_list("pk", flat=True)
        if gone := read - set(present):
            erase(owner_id, gone)


def _with_text() -> QuerySet[AuditRow]:
    return AuditRow.objects.exclude(sealed_detail=b"").exclude(receipt__sealed_key=b"")


@transaction.atomic
def _erase_from(row_id: UUID, gone: set[str]) -> None:
    found = _with_text().filter(pk=row_id)
    if (row := found.select_for_update(of=["self"]).first()) is None:
        return
    if row.report_ids:  # in a repeated report, nothing tells which words came from which record
        found.update(sealed_detail=b"")
        return
    detail = row.unseal()
    sent = json.loads(detail["sent"])
    kept = [{"id": each["id"]} if each["id"] in gone else each for each in sent["results"]]
    if kept != sent["results"]:
        detail["sent"] = json.dumps(sent | {"results": kept}, ensure_ascii=False)
        row.seal(row.receipt.key, row.receipt.owner_id, detail)
        found.update(sealed_detail=row.sealed_detail)
