"""What needs an operator, and the remedy for each."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Model, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django_q.brokers import get_broker
from django_q.tasks import async_task

from accounts.models import Site
from mcp_tokens import tokens
from mcp_tokens.models import Token
from missions.models import Run
from missions.running import runs
from plumbing.errors import NotFound
from research import leases
from research.jobs import health, lifecycle, recovery
from research.models import LIVE, ON_THE_ENGINE, Job, Lease, ProviderSettings, State
from research.worker import process
from vault.models import AuditRow

SHOWN = 50
LATE = timedelta(minutes=5)


@dataclass(frozen=True)
class Attention:
    lost: list[Job]
    overdue: list[Job]
    unreadable: list[Job]
    unconfirmed: list[Job]
    violations: list[AuditRow]
    paused_providers: list[ProviderSettings]
    silent_clusters: list[Lease]
    workers_answer: bool
    stranded: list[Job]

    @property
    def count(self) -> int:
        listed = sum(len(each) for each in vars(self).values() if isinstance(each, list))
        return listed if self.workers_answer else listed + 1


def attention() -> Attention:
    now = timezone.now()
    jobs = Job.objects.select_related("owner").defer("sealed_order", "sealed_thoughts")
    flagged = jobs.filter(needs_attention=True).order_by("-finished_at")
    deadline = now - timedelta(seconds=settings.JOB_DEADLINE_SECONDS)
    # An engine job may rightly wait behind others, or run for hours on a slow model.
    is_late = ~ON_THE_ENGINE & (Q(due_at__lt=now - LATE) | Q(submitted_at__lt=deadline))
    is_late |= Q(tries__gte=5)
    return Attention(
        lost=list(flagged.filter(state=State.LOST)[:SHOWN]),
        overdue=list(jobs.filter(is_late, state__in=LIVE).order_by("due_at")[:SHOWN]),
        unreadable=list(flagged.filter(state=State.FAILED)[:SHOWN]),
        unconfirmed=list(flagged.filter(state__in=[State.CANCELLED, State.TIMED_OUT])[:SHOWN]),
        violations=list(
            AuditRow.objects.filter(needs_attention=True)
            .select_related("receipt__owner")
            .order_by("-at")[:SHOWN]
        ),
        paused_providers=list(ProviderSettings.objects.filter(paused_until__gt=now)),
        silent_clusters=list(
            Lease.objects.filter(name=leases.HEARTBEAT, renewed_at__lt=now - leases.SILENT_AFTER)
        ),
        workers_answer=leases.workers_answer(),
        stranded=list((jobs & stranded_jobs()).order_by("due_at")[:SHOWN]),
    )


def stranded_jobs() -> QuerySet[Job]:
    """Engine jobs that are free to run, while no engine process has shown a sign of life.

    The workers can answer all the while, since the process that they start may die at once.
    """
    long_ago = timezone.now() - leases.SILENT_AFTER
    jobs = Job.objects.filter(ON_THE_ENGINE)
    waiting = jobs.filter(state__in=LIVE, due_at__lt=long_ago)
    if not waiting.exists() or jobs.filter(polled_at__gte=long_ago).exists():
        return jobs.none()
    return waiting & process.due()


def emergency_stop() -> int:
    """Pause the site, and cancel and refund every live job. Returns how many there were."""
    with transaction.atomic():
        site = Site.lock()
        site.paused = True
        site.save()
    live = list(Job.objects.filter(state__in=LIVE))
    for job in live:
        lifecycle.cancel_job(job, by=Job.Canceller.OPERATOR)
    for run in Run.objects.filter(
        status=Run.Status.RUNNING, pk__in=[job.run_id for job in live if job.run_id]
    ):
        runs.cancel(run, by=Job.Canceller.OPERATOR)
    return len(live)


def apply(remedy: str, target: str, text: str) -> tuple[Model, str]:
    """Returns what was acted on, and what was done to it."""
    if remedy == "emergency_stop":
        count = emergency_stop()
        done = _("Emergency stop: the site is paused. Jobs cancelled and refunded: %(count)s.")
        return Site.get(), done % {"count": count}
    if remedy == "wake_workers":
        get_broker().purge_queue()  # the tasks in it are only hints
        async_task("operations.tasks.pulse")
        return Site.get(), _("Cleared the task queue and called the workers.")
    if remedy == "forget_cluster":
        leases.forget(_find(Lease, target).cluster)
        return Site.get(), _("Forgot a cluster that no longer answers.")
    if remedy == "resume_provider":
        provider = _find(ProviderSettings, target)
        health.resume(provider.pk)
        return provider, _("Resumed.")
    if remedy in ("revoke_token", "dismiss_violation"):
        row = _find(AuditRow, target)
        if remedy == "revoke_token":
            tokens.consume(Token.objects.filter(receipt=row.receipt_id))
        AuditRow.objects.filter(receipt=row.receipt_id).update(needs_attention=False)
        return row, _("Revoked the token.") if remedy == "revoke_token" else _("Dismissed.")
    job = _find(Job, target)
    return job, _apply_to_job(remedy, job, text)


def _apply_to_job(remedy: str, job: Job, text: str) -> str:
    match remedy:
        case "attach":
            recovery.attach_upstream_id(job, text)
            return _("Attached a provider id. A worker will check whether it is this job's run.")
        case "parse_again":
            recovery.parse_again(job)
            return _("Parsed the reply again, and delivered the report.")
        case "cancel":
            lifecycle.cancel_job(job, by=Job.Canceller.OPERATOR)
            return _("Cancelled.")
        case "try_now":
            recovery.try_now(job)
            return _("Asked a worker to try again now.")
        case "dismiss":
            Job.objects.filter(pk=job.pk).update(needs_attention=False)
            return _("Dismissed.")
    raise NotFound


def _find(model: type[Any], pk: str) -> Any:
    try:
        return model.objects.get(pk=pk)
    except (model.DoesNotExist, ValidationError, ValueError):
        raise NotFound from None
