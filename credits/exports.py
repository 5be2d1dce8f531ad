from django.db.models import QuerySet
from django.http import HttpResponse

from credits.models import Entry
from plumbing.downloads import csv_response


def ledger_csv(entries: QuerySet[Entry]) -> HttpResponse:
    columns = {
        "id": "id",
        "time": "created_at",
        "user": "account__user__username",
        "kind": "kind",
        "credits": "amount",
        "job": "job_id",
        "note": "note",
        "operator": "actor__username",
    }
    rows = entries.order_by("id").values_list(*columns.values()).iterator()
    return csv_response("ledger.csv", list(columns), rows)
