"""What the home page shows. The number of queries does not depend on how much there is."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from accounts.models import User
from missions.models import Mission, Run
from research.models import LIVE, Job, Kind, State

SHOWN = 20
_LARGE = ("sealed_order", "sealed_thoughts")


@dataclass(frozen=True)
class Morning:
    changed: list[Run]
    unchanged: list[Run]
    reports: list[Job]
    plans: list[Job]
    troubled_runs: list[Run]
    troubled_jobs: list[Job]
    paused: list[Mission]
    live: list[Job]
    earlier: list[Job]
    is_concluding: bool  # a run is between two steps

    @property
    def has_unread(self) -> bool:
        return any(
            [self.changed, self.unchanged, self.reports, self.troubled_runs, self.troubled_jobs]
        )


def morning(owner: User) -> Morning:
    ended = _unseen_runs(owner).select_related("mission", "report_job").order_by("-created_at")
    runs = list(
        ended.defer("mission__sealed_brief", *(f"report_job__{name}" for name in _LARGE))[
            : 2 * SHOWN
        ]
    )
    changed = [run for run in runs if run.status == Run.Status.COMPLETED and not run.has_no_news]
    unchanged = [run for run in runs if run not in changed and run.is_unchanged]
    jobs = Job.objects.filter(owner=owner, erased_at=None).defer(*_LARGE).order_by("-created_at")
    unread = list(_unread_jobs(jobs).exclude(kind=Kind.PLAN, state=State.COMPLETED)[: 2 * SHOWN])
    taken_up = Job.objects.filter(parent=OuterRef("pk"), state__in=[*LIVE, State.COMPLETED])
    plans = jobs.filter(
        ~Exists(taken_up), kind=Kind.PLAN, state=State.COMPLETED, plan_discarded=False
    )
    is_report = Q(kind__in=[Kind.RESEARCH, Kind.NOTES], state=State.COMPLETED)
    shown_above = Q(pk__in=[job.pk for job in unread]) | Q(run_id__in=[run.pk for run in runs])
    running = Run.objects.filter(status=Run.Status.RUNNING, owner=owner, waiting_plan=None)
    return Morning(
        changed=changed,
        unchanged=unchanged,
        reports=[job for job in unread if job.state == State.COMPLETED],
        plans=list(plans[:SHOWN]),
        troubled_runs=[run for run in runs if run not in changed and run not in unchanged],
        troubled_jobs=[job for job in unread if job.state != State.COMPLETED],
        paused=list(
            Mission.objects.filter(owner=owner, state=Mission.State.PAUSED).exclude(
                pause_reason=""
            )[:SHOWN]
        ),
        live=list(jobs.filter(finished_at=None)[:SHOWN]),
        is_concluding=running.exists(),
        earlier=list(jobs.filter(is_report).exclude(shown_above)[:10]),
    )


def missions_of(owner: User, *, archived: bool) -> QuerySet[Mission]:
    """Newest first, each with its `last_status`."""
    last = Run.objects.filter(mission=OuterRef("pk")).order_by("-created_at").values("status")[:1]
    missions = Mission.objects.filter(owner=owner).defer("sealed_brief").order_by("-created_at")
    select = missions.filter if archived else missions.exclude
    return select(state=Mission.State.ARCHIVED).annotate(last_status=Subquery(last))


def mark_all_seen(owner: User, until: datetime) -> None:
    """Only what had ended when the page was shown: nothing that came later is lost."""
    now = timezone.now()
    _unseen_runs(owner).filter(finished_at__lte=until).update(seen_at=now)
    _unread_jobs(Job.objects.filter(owner=owner, finished_at__lte=until)).update(read_at=now)


def _unseen_runs(owner: User) -> QuerySet[Run]:
    return Run.objects.filter(owner=owner, seen_at=None).exclude(status=Run.Status.RUNNING)


def _unread_jobs(jobs: QuerySet[Job]) -> QuerySet[Job]:
    stands_alone = Q(run_id=None) | Q(recovered=True)
    return jobs.filter(stands_alone, read_at=None).exclude(state__in=[*LIVE, State.CANCELLED])
