"""What the database says about the jobs, once a chaos run is over."""

from typing import Any

from research import reconciliation
from research.models import Job


def all_jobs() -> list[dict[str, Any]]:
    return [
        {
            "id": str(job.pk),
            "brief": job.order.brief,
            "state": job.state,
            "price": job.price,
            "run": job.upstream_id,
        }
        for job in Job.objects.iterator()
    ]


def ledger_differences() -> list[str]:
    return reconciliation.differences()
