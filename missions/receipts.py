"""Receipts in plain words, and as a spreadsheet."""

from collections.abc import Iterator

from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.translation import gettext as _

from plumbing.downloads import csv_response
from research.jobs import catalogue
from vault import audit
from vault.models import AuditRow, Receipt

COLUMNS = [
    *("time", "mission", "job", "recipient", "tool", "outcome", "query"),
    *("record", "title", "passage", "action", "result"),
]


def recipient_of(receipt: Receipt) -> str:
    """A receipt without a job is a mission token's. It outlasts the token, so it gives the name."""
    if receipt.job_id is None:
        return _("the holder of mission token %(name)s") % {"name": receipt.pk.hex[:6].upper()}
    return catalogue.recipient_name(receipt.recipient)


def as_csv(rows: QuerySet[AuditRow]) -> HttpResponse:
    """A line for each passage, and one for each row that has none."""

    def lines() -> Iterator[list[object]]:
        for line in audit.read(rows.iterator()):
            row, receipt = line.row, line.row.receipt
            start = [row.at.isoformat(), receipt.mission_id, receipt.job_id, recipient_of(receipt)]
            in_words = [line.action, row.get_outcome_display()]
            for passage in line.passages or [{}]:
                sent = [passage.get(name, "") for name in ("id", "title", "passage")]
                yield [*start, row.tool, row.outcome, line.subject, *sent, *in_words]

    return csv_response("receipts.csv", COLUMNS, lines())
