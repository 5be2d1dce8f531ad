"""What is left to do at the provider after a job has ended: cancel, recover, delete."""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from research import lifecycle, recovery, storage
from research.models import Job
from research.providers.contract import BackgroundClient, Outcome, Status, Unavailable

Errand = Job.Errand

# With the back-off below, a cancel or a recovery outlasts about three days of outage.
MAX_TRIES: dict[str, int] = {
    Errand.CANCEL: 300,
    Errand.RECOVER: 300,
    Errand.IDENTIFY: 300,
    Errand.DELETE: 12,
    Errand.USAGE: 1,
}
MAX_GAP_SECONDS = 900
UNCONFIRMED_AFTER = 5
GONE = "http_404"


def run(client: BackgroundClient, errand: str, upstream_id: str) -> Outcome | None:
    """HTTP only, so that it can run in a thread."""
    if errand == Errand.DELETE:
        client.delete(upstream_id)
        return None
    if errand == Errand.CANCEL:
        with suppress(Unavailable):  # a cancel that worked has answered 500, so the poll decides
            client.cancel(upstream_id)
    return client.poll(upstream_id)


def succeeded(job: Job, outcome: Outcome | None) -> None:
    if outcome is None:
        _forget_upstream(job)
    elif outcome.status in (Status.WORKING, Status.WAITING) or (
        outcome.status == Status.FINISHED and not outcome.content and job.tries < 3
    ):
        _try_again(job)
    elif job.errand == Errand.IDENTIFY and not _is_its_run(job, outcome):
        job.error_code = "wrong_id"
        _forget_upstream(job)
    else:
        storage.store_usage(job, outcome)
        if job.errand == Errand.CANCEL:
            job.needs_attention = False
        if job.errand != Errand.USAGE:
            recovery.deliver(job, outcome)
        lifecycle.finish_errand(job)


def failed(job: Job, error: Unavailable) -> None:
    if error.code == GONE or (job.errand == Errand.DELETE and error.code == "http_501"):
        if job.errand == Errand.IDENTIFY:
            job.error_code = "wrong_id"
        _forget_upstream(job)
    else:
        _try_again(job)


def _is_its_run(job: Job, outcome: Outcome) -> bool:
    """A mistyped id must not hand one person's report to another, where the reply can tell."""
    if not outcome.echo or outcome.echo == job.order.brief:
        return True
    has_additions = job.parent_id is not None or bool(job.reads_notes)
    return has_additions and outcome.echo.startswith(f"{job.order.brief}\n\n")


def _try_again(job: Job) -> None:
    job.tries += 1
    if job.errand == Errand.CANCEL and job.tries == UNCONFIRMED_AFTER:
        job.needs_attention = True
    if job.tries < MAX_TRIES[job.errand]:
        gap = min(settings.POLL_SECONDS * 2 ** min(job.tries - 1, 20), MAX_GAP_SECONDS)
        job.due_at = timezone.now() + timedelta(seconds=gap)
    elif job.errand in (Errand.DELETE, Errand.IDENTIFY):
        _forget_upstream(job)
    else:
        lifecycle.finish_errand(job)


def _forget_upstream(job: Job) -> None:
    job.upstream_id = ""
    lifecycle.finish_errand(job)
