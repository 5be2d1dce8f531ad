"""What a deletion takes and what it leaves, for the page that asks first."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Q
from django.utils.translation import gettext as _

from language.translation import grouped
from missions import editing
from missions.models import Mission, Run
from missions.running import plans
from research.jobs import attachments, follow_ups
from research.models import LIVE, Job, State

_LARGE = ("sealed_order", "sealed_thoughts")


@dataclass(frozen=True)
class Cancellations:
    count: int
    charged: int  # those that have not started cost nothing
    is_certain: bool  # a job whose create is still unanswered may yet be refunded

    @classmethod
    def among(cls, jobs: list[Job]) -> "Cancellations":
        live = [job for job in jobs if job.is_live]
        sent = [job for job in live if job.state != State.QUEUED]
        is_certain = all(job.state == State.RUNNING for job in sent)
        return cls(len(live), sum(job.price for job in sent), is_certain)

    @property
    def charge(self) -> str:
        amount = {"amount": grouped(self.charged)}
        if self.is_certain:
            return _("%(amount)s credits are still charged") % amount
        return _("up to %(amount)s credits are still charged") % amount


@dataclass(frozen=True)
class JobLoss:
    erased: list[Job]  # the job itself comes first
    kept: list[Job]  # those that it came with, built on or led to
    cancellations: Cancellations
    mission: Mission | None
    takes_findings: bool
    leaves_findings: bool
    leaves_fingerprints: bool
    has_later_runs: bool
    ends_its_run: bool


@dataclass(frozen=True)
class MissionLoss:
    runs: int
    follow_ups: int
    attachments: int
    cancellations: Cancellations


def of_job(job: Job) -> JobLoss:
    """Raises what the deletion itself would raise."""
    erased = editing.erased_with(job)
    kin = (*job.ancestors(), *follow_ups.descendants(job), *_other_tries(job))
    related = Q(pk__in=[each.pk for each in kin])
    for group in ("run_id", "comparison_id"):
        if shared := getattr(job, group):
            related |= Q(**{group: shared})
    kept = Job.objects.filter(related, erased_at=None).exclude(pk__in=[each.pk for each in erased])
    run = Run.objects.filter(pk=job.run_id).first() if job.run_id else None
    takes_findings = run is not None and run.report_job in erased
    mission = Mission.objects.filter(pk=job.mission_id).first() if job.mission_id else None
    later = Run.objects.filter(mission=mission, created_at__gt=job.created_at)
    return JobLoss(
        erased=erased,
        kept=list(kept.defer(*_LARGE).order_by("created_at")),
        cancellations=Cancellations.among(erased),
        mission=mission,
        takes_findings=takes_findings,
        leaves_findings=bool(run and run.sealed_findings) and not takes_findings,
        leaves_fingerprints=bool(run and run.reported_items),
        has_later_runs=run is not None and later.exists(),
        ends_its_run=bool(run and run.is_live and plans.still_open(run.jobs()) == [job]),
    )


def _other_tries(job: Job) -> Iterator[Job]:
    """Each provider that an auto-routed request went to has a job with the same brief."""
    earlier = later = job
    while earlier.auto_routed and (found := Job.objects.filter(replaced_by=earlier).first()):
        yield (earlier := found)
    while later.replaced_by:
        yield (later := later.replaced_by)


def of_missions(*missions: Mission) -> MissionLoss:
    ids = [each.pk for each in missions]
    jobs = Job.objects.filter(mission_id__in=ids, erased_at=None).defer(*_LARGE)
    return MissionLoss(
        runs=Run.objects.filter(mission__in=ids).count(),
        follow_ups=jobs.filter(run_id=None).count(),
        attachments=sum(attachments.of_mission(each).count() for each in ids),
        cancellations=Cancellations.among(list(jobs.filter(state__in=LIVE))),
    )
