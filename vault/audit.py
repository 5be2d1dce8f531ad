"""Writing audit rows, and reading them back as a person's receipts."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext

from accounts.models import User
from vault import consents, crypto
from vault.models import AuditRow, Consent, Receipt

Outcome = AuditRow.Outcome
USED = (Outcome.SENT, Outcome.QUOTED)
REPEAT, EVERY = "repeat", "read_everything"
ACTIONS = {
    REPEAT: gettext_noop("Text from earlier private reports"),
    "search_notes": gettext_noop("Search of your notes"),
    "search_journal": gettext_noop("Search of your journal"),
    "search_kontext": gettext_noop("Look at your profile"),
    EVERY: gettext_noop("Reading of every document"),
    "decrypt": gettext_noop("Preparation"),
    "connect": gettext_noop("Connection"),
}
SOURCES = {
    "search_notes": gettext_noop("your notes"),
    "search_journal": gettext_noop("your journal"),
    "search_kontext": gettext_noop("your profile"),
    "every document": gettext_noop("every document"),
}


def new_receipt(consent: Consent, job_id: UUID | None, records_in_scope: int) -> Receipt:
    """The caller saves it."""
    receipt = Receipt(
        owner_id=consent.owner_id,
        mission_id=consent.mission_id,
        job_id=job_id,
        recipient=consent.recipient,
        records_in_scope=records_in_scope,
    )
    receipt.key = crypto.new_key()
    return receipt


def record(
    receipt_id: UUID,
    *,
    owner_id: int,
    key: bytes | None,
    tool: str,
    outcome: Outcome,
    query: str = "",
    sent: str = "",
    record_ids: Sequence[UUID] = (),
    report_ids: Sequence[UUID] = (),
    matching: int = 0,
) -> UUID:
    """Once a grant is gone there is no `key`, and a refusal is recorded without its query."""
    row = AuditRow(
        id=uuid4(),
        receipt_id=receipt_id,
        tool=tool,
        outcome=outcome,
        record_ids=[str(record_id) for record_id in record_ids],
        report_ids=[str(report_id) for report_id in report_ids],
        matching=matching,
        needs_attention=outcome == Outcome.SCOPE_VIOLATION,
    )
    if key:
        row.seal(key, owner_id, {"query": query, "sent": sent})
    row.save(force_insert=True)
    return row.pk


@transaction.atomic
def record_repeat(
    consent: Consent,
    *,
    job_id: UUID,
    text: str,
    record_ids: set[UUID],
    report_ids: Sequence[UUID],
    outcome: Outcome,
) -> UUID:
    """A receipt for text that was derived from these records, and is used again."""
    receipt = new_receipt(consent, job_id, consents.shared_records(consent).count())
    receipt.save()
    passage = {"title": _("The request that carried it"), "passage": text.strip()}
    record(
        receipt.pk,
        owner_id=consent.owner_id,
        key=receipt.key,
        tool=REPEAT,
        outcome=outcome,
        sent=json.dumps({"results": [passage]}, ensure_ascii=False),
        record_ids=sorted(record_ids),
        report_ids=report_ids,
    )
    return receipt.pk


def mark_undelivered(receipts: QuerySet[Receipt]) -> None:
    sent = AuditRow.objects.filter(receipt__in=receipts, outcome=Outcome.SENT)
    sent.update(outcome=Outcome.UNDELIVERED)


def mark_rows_undelivered(row_ids: Sequence[UUID]) -> None:
    sent = AuditRow.objects.filter(pk__in=row_ids, outcome=Outcome.SENT)
    sent.update(outcome=Outcome.UNDELIVERED)


def erase(receipts: QuerySet[Receipt]) -> None:
    """The queries and passages go. That there was a read, and when, stays on record."""
    AuditRow.objects.filter(receipt__in=receipts).update(sealed_detail=b"")
    receipts.update(sealed_key=b"")


def erase_repeats_of(job_id: UUID, receipts: QuerySet[Receipt]) -> None:
    """A deleted report must not live on in the receipts of the jobs that were shown it."""
    repeats = AuditRow.objects.filter(receipt__in=receipts, tool=REPEAT)
    rows = [pk for pk, ids in repeats.values_list("pk", "report_ids") if str(job_id) in ids]
    AuditRow.objects.filter(pk__in=rows).update(sealed_detail=b"")


@dataclass(frozen=True)
class Line:
    """An audit row as its owner sees it. `sent` is exactly what the provider was given."""

    row: AuditRow
    query: str = ""
    sent: str = ""

    @property
    def action(self) -> str:
        return (
            _(ACTIONS[self.row.tool]) if self.row.tool in ACTIONS else _("Call to an unknown tool")
        )

    @property
    def subject(self) -> str:
        """The query, in plain words where code wrote it."""
        if self.row.outcome == Outcome.DECRYPTED and self.query:
            source, __, count = self.query.partition(", records: ")
            words = ngettext(
                "%(source)s (%(count)s record)", "%(source)s (%(count)s records)", int(count or 0)
            )
            return words % {"source": _(SOURCES.get(source, source)), "count": count}
        return self.query

    @property
    def passages(self) -> list[dict[str, Any]]:
        """One whose record was deleted has only its `id`."""
        return json.loads(self.sent)["results"] if self.sent else []


def rows_of(owner: User, mission_id: UUID | None = None) -> QuerySet[AuditRow]:
    rows = AuditRow.objects.filter(receipt__owner=owner).select_related("receipt")
    if mission_id:
        rows = rows.filter(receipt__mission_id=mission_id)
    return rows.order_by("-at", "pk")


def read(rows: Iterable[AuditRow]) -> Iterator[Line]:
    for row in rows:
        is_erased = not (row.sealed_detail and row.receipt.sealed_key)
        yield Line(row) if is_erased else Line(row, **row.unseal())


@dataclass(frozen=True)
class Tally:
    read: int
    in_scope: int
    repeated: int = 0  # the records behind the earlier reports that it was shown
    left_out: int = 0  # at least so many more matched one of its searches


def tally(job_id: UUID) -> Tally | None:
    """How many records the job read, or None if it was given access to none."""
    receipt = Receipt.objects.filter(job_id=job_id).order_by("created_at").last()
    if receipt is None:
        return None
    receipts = Receipt.objects.filter(job_id=job_id)
    read = records_used(receipts.exclude(rows__tool=REPEAT))
    repeated = records_used(receipts.filter(rows__tool=REPEAT))
    matching = AuditRow.objects.filter(receipt__in=receipts).aggregate(most=Max("matching"))["most"]
    left_out = max((matching or 0) - len(read), 0)
    return Tally(len(read), receipt.records_in_scope, len(repeated), left_out)


def records_used(receipts: QuerySet[Receipt]) -> set[UUID]:
    used = AuditRow.objects.filter(receipt__in=receipts, outcome__in=USED)
    return {UUID(each) for row in used.values_list("record_ids", flat=True) for each in row}
