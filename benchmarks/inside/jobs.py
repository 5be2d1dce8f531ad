"""What the database says about the jobs, once a run is over."""

from typing import Any

from research.jobs import reconciliation
from research.models import ON_THE_ENGINE, Job, Report


def all_jobs() -> list[dict[str, Any]]:
    """Those at a vendor."""
    return [
        {
            "id": str(job.pk),
            "brief": job.order.brief,
            "state": job.state,
            "price": job.price,
            "run": job.upstream_id,
        }
        for job in Job.objects.exclude(ON_THE_ENGINE).iterator()
    ]


def quotes() -> dict[str, list[dict[str, str]]]:
    """By job, each quote of its report beside the text of the snapshot that was stored for it."""
    found = {}
    for report in Report.objects.iterator():
        texts = {each.number: each.document.page.text for each in report.snapshots.all()}
        found[str(report.job_id)] = [
            {"url": source.url, "quote": quote, "snapshot": texts.get(source.number, "")}
            for source in report.content.sources
            for quote in source.quotes
        ]
    return found


def ledger_differences() -> list[str]:
    return reconciliation.differences()
