"""A run's plan, which is paid for and so stays of use until the person gives it up."""

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.utils.translation import gettext as _

from accounts.models import Site
from missions.briefs import Brief
from missions.models import Mission, Run
from research.jobs import follow_ups
from research.models import ENDED_BADLY, LIVE, Job, Kind, State
from vault import keyring

Status = Run.Status
_DONE = (Kind.RESEARCH, State.COMPLETED)


def still_open(jobs: list[Job]) -> list[Job]:
    plans = (job for job in jobs if job.kind == Kind.PLAN and job.state == State.COMPLETED)
    return [plan for plan in plans if not (plan.plan_discarded or plan.erased_at)]


def waiting(run: Run) -> Job | None:
    """The plan that nothing but the person's decision is missing for."""
    jobs = run.jobs()
    is_idle = not any(job.is_live or (job.kind, job.state) == _DONE for job in jobs)
    return next(reversed(still_open(jobs)), None) if run.is_live and is_idle else None


def note_new_brief(mission: Mission, former: Brief) -> None:
    """Call with the mission locked. Going back to a plan's own brief makes it current again."""
    key = keyring.user_key(mission.owner_id)
    old, new = (
        keyring.fingerprint(key, "brief", each.text, repr(each.tools), repr(each.table))
        for each in (former, mission.brief)
    )
    if old == new:
        return
    Site.lock()  # so that no approval slips in between
    of_use = Q(plan_discarded=False) | Q(state__in=ENDED_BADLY) | Q(recovered=True)
    plans = Job.objects.filter(of_use, mission_id=mission.pk, kind=Kind.PLAN, erased_at=None)
    # A plan for further research has a brief of its own.
    own = plans.filter(pk__in=[p.pk for p in plans if not follow_ups.first_plan(p).parent_id])
    own.filter(former_brief="").update(former_brief=old)
    own.filter(former_brief=new).update(former_brief="")


def take_late_plan(run: Run, plan: Job) -> None:
    """Its run waits again. If the mission has moved on, the plan stands alone."""
    later = run.mission.runs.filter(created_at__gte=run.created_at).exclude(pk=run.pk)
    can_wait = run.status == Status.FAILED and not run.fell_back and not later.exists()
    Job.objects.filter(pk=plan.pk).update(plan_discarded=False, run_id=run.pk if can_wait else None)
    if can_wait:
        run.status, run.finished_at, run.seen_at = Status.RUNNING, None, None
        run.remark, run.waiting_plan = "", plan
    else:
        run.add_remark(_("Its plan was recovered later, and is listed on the home page."))
    run.may_recover = False
    run.save()


def with_standing(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Adds `standing`, which is the status in the words that the run's jobs use."""
    jobs = Job.objects.filter(run_id=OuterRef("pk"))
    waits = Q(~Exists(jobs.filter(state__in=LIVE)), waiting_plan__isnull=False)
    is_lost = Q(Exists(jobs.filter(state=State.LOST)), status=Status.FAILED)
    standing = Case(
        When(waits & Q(waiting_plan__former_brief=""), then=Value("plan waits")),
        When(waits, then=Value("plan out of date")),
        When(is_lost, then=Value("lost")),
        default=F("status"),
    )
    return runs.annotate(standing=standing)


def in_words(standing: str) -> str:
    own = {
        "plan waits": _("Plan waits"),
        "plan out of date": _("Plan out of date"),
        "lost": _("Lost"),
    }
    return own.get(standing) or str(Status(standing).label)
