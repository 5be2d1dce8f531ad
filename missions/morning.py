"""What the home page shows. The number of queries does not depend on how much there is."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from accounts.models import User
from missions import overview
from missions.models import Mission, Run
from missions.running import plans
from research.models import LIVE, RESEARCH_KINDS, Job, Kind, State

SHOWN = 20
_LARGE = ("sealed_order", "sealed_thoughts")
Verdict = Run.Verdict

# The unread runs that one line stands for, newest first. They all have the same to say.
Line = list[UUID]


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
    new_versions: set[UUID]  # of the reports above, those that revise another
    replaced: set[UUID]  # and those that have been revised
    is_concluding: bool  # a run is between two steps
    more_unread: int = 0  # for which there was no room

    @property
    def unread(self) -> list[Run | Job]:
        runs = [*self.changed, *self.unchanged, *self.troubled_runs]
        return [*runs, *self.reports, *self.troubled_jobs]


def morning(owner: User) -> Morning:
    """Each heading has its own room, so that no number of quiet runs can push out a change."""
    headings = _lines(_unseen_runs(owner))
    shown = {line[0]: line for lines in headings for line in lines[:SHOWN]}
    ended = plans.with_standing(Run.objects.filter(pk__in=shown))
    ended = ended.select_related("mission", "report_job")
    large = ("mission__sealed_brief", *(f"report_job__{name}" for name in _LARGE))
    runs = list(ended.defer("sealed_reported_items", *large).order_by("-created_at"))
    for run in runs:
        run.times_before = len(shown[run.pk]) - 1
    verdicts = {run: run.judge() for run in runs}

    jobs = Job.objects.filter(owner=owner, erased_at=None).defer(*_LARGE).order_by("-created_at")
    unread = _unread_jobs(jobs).exclude(kind=Kind.PLAN, state=State.COMPLETED)
    reports = list(unread.filter(state=State.COMPLETED)[: 2 * SHOWN])
    troubled_jobs = list(unread.exclude(state=State.COMPLETED)[:SHOWN])
    more_jobs = max(0, unread.count() - len(reports) - len(troubled_jobs))
    taken_up = Job.objects.filter(parent=OuterRef("pk"), state__in=[*LIVE, State.COMPLETED])
    taken_up = taken_up.exclude(kind=Kind.PLAN, erased_at__isnull=False)
    waiting = jobs.filter(
        ~Exists(taken_up), kind=Kind.PLAN, state=State.COMPLETED, plan_discarded=False
    )
    is_report = Q(kind__in=RESEARCH_KINDS, state=State.COMPLETED)
    is_unread = Q(read_at=None) | Q(Exists(_unseen_runs(owner).filter(pk=OuterRef("run_id"))))
    running = Run.objects.filter(status=Run.Status.RUNNING, owner=owner, waiting_plan=None)
    earlier = list(jobs.filter(is_report).exclude(is_unread)[:10])
    versions = _versions([*reports, *earlier])
    return Morning(
        changed=[run for run in runs if verdicts[run] == Verdict.NEWS],
        unchanged=[run for run in runs if verdicts[run] == Verdict.QUIET],
        reports=reports,
        plans=list(waiting[:SHOWN]),
        troubled_runs=[run for run in runs if verdicts[run] not in (Verdict.NEWS, Verdict.QUIET)],
        troubled_jobs=troubled_jobs,
        paused=list(
            Mission.objects.filter(owner=owner, state=Mission.State.PAUSED).exclude(
                pause_reason=""
            )[:SHOWN]
        ),
        live=list(jobs.filter(finished_at=None)[:SHOWN]),
        is_concluding=running.exists(),
        earlier=earlier,
        new_versions={each.pk for each in versions},
        replaced={each.parent_id for each in versions if each.parent_id},
        more_unread=more_jobs + sum(len(line) for lines in headings for line in lines[SHOWN:]),
    )


def missions_of(owner: User, *, archived: bool) -> QuerySet[Mission]:
    """In the order of their list, each with its `last_status`."""
    runs = _still_telling(Run.objects.filter(mission=OuterRef("pk")))
    last = plans.with_standing(runs).values("standing")[:1]  # type: ignore[misc]
    missions = overview.listed(owner)
    select = missions.filter if archived else missions.exclude
    return select(state=Mission.State.ARCHIVED).annotate(last_status=Subquery(last))


def latest(mission: Mission) -> tuple[Run | None, Run | None]:
    """The run for the mission's page, and the last slot that was skipped since it ended."""
    newest = _still_telling(mission.runs.all()).first()
    if newest and newest.status == Run.Status.SKIPPED:
        runs = mission.runs.exclude(status=Run.Status.SKIPPED).order_by("-created_at")
        if run := runs.first():
            return run, newest
    return newest, None


def mark_all_seen(owner: User, until: datetime, shown: Collection[UUID] | None = None) -> None:
    """Only the runs and jobs that a page had `shown`, and only as they were at that time."""
    if shown is None:
        shown = [each.pk for each in morning(owner).unread]
    now, wanted = timezone.now(), set(shown)
    runs = _unseen_runs(owner).filter(finished_at__lte=until)
    for line in (line for lines in _lines(runs) for line in lines if line[0] in wanted):
        for start in range(0, len(line), 500):
            runs.filter(pk__in=line[start : start + 500]).update(seen_at=now)
    jobs = Job.objects.filter(owner=owner, pk__in=wanted, finished_at__lte=until)
    _unread_jobs(jobs.exclude(report__created_at__gt=until)).update(read_at=now)


def _versions(reports: list[Job]) -> list[Job]:
    """The new versions that are among these reports, or were made from one."""
    later = Job.objects.filter(
        Q(pk__in=[each.pk for each in reports]) | Q(parent__in=reports),
        parent__kind=Kind.RESEARCH,
        kind=Kind.RESEARCH,
        erased_at=None,
    ).defer("sealed_thoughts")
    # With the state in the query, SQLite would go through every completed job by that index.
    return [each for each in later if each.state == State.COMPLETED and each.is_a_new_version]


def _lines(runs: QuerySet[Run]) -> list[list[Line]]:
    """By heading. Nothing is decrypted, since there may be thousands."""
    headings: dict[str, dict[object, Line]] = defaultdict(lambda: defaultdict(list))
    rows = runs.order_by("-created_at").values_list("pk", "mission", "status", "verdict", "remark")
    for pk, mission_id, status, verdict, remark in rows:
        if status == Run.Status.COMPLETED and not verdict:
            verdict = Verdict.NEWS  # it was stored without one, and may be
        heading = verdict if verdict in (Verdict.NEWS, Verdict.QUIET) else "trouble"
        has_own_words = verdict in (Verdict.NEWS, Verdict.DOUBTFUL)
        headings[heading][pk if has_own_words else (mission_id, status, remark)].append(pk)
    return [list(lines.values()) for lines in headings.values()]


def _still_telling(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Newest first, without the slots that were skipped for a run that outlasted them."""
    outlasting = Run.objects.filter(
        Q(finished_at=None) | Q(finished_at__gt=OuterRef("finished_at")),
        mission=OuterRef("mission"),
    )
    kept = ~Q(status=Run.Status.SKIPPED) | ~Exists(outlasting)
    return runs.filter(kept).order_by("-created_at")


def _unseen_runs(owner: User) -> QuerySet[Run]:
    return Run.objects.filter(owner=owner, seen_at=None).exclude(status=Run.Status.RUNNING)


def _unread_jobs(jobs: QuerySet[Job]) -> QuerySet[Job]:
    stands_alone = Q(run_id=None) | Q(recovered=True)
    return jobs.filter(stands_alone, read_at=None).exclude(state__in=[*LIVE, State.CANCELLED])
