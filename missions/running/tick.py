"""The tick: it moves runs on and starts those that are due. Any number may run at once."""

import logging
from collections.abc import Callable
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.languages import language_of
from missions.models import Mission, Run
from missions.running import endings, runs, transactions
from notices import outbox
from plumbing.errors import NotFound
from plumbing.outages import DATABASE_DOWN
from research.models import LIVE, Job
from vault.models import Consent

logger = logging.getLogger(__name__)

BATCH = 200


def tick() -> None:
    now = timezone.now()
    for run in runs_to_advance():
        _guarded(Run, run.pk, _advance, _give_up_run)
    late = Exists(endings.late_reports().filter(run_id=OuterRef("pk")))
    for run_id in list(Run.objects.filter(late, may_recover=True).values_list("pk", flat=True)):
        _guarded(Run, run_id, _take_late_report, _leave_late_report)
    expired = Consent.objects.filter(revoked_at=None, expires_at__lte=now).values("mission_id")
    scheduled = Mission.objects.exclude(next_run_at=None)
    for mission_id in list(scheduled.filter(pk__in=expired).values_list("pk", flat=True)):
        _guarded(Mission, mission_id, _pause_for_consent, _give_up_mission)
    due = Mission.objects.filter(next_run_at__lte=now).order_by("next_run_at")
    for mission_id in list(due.values_list("pk", flat=True)[:BATCH]):
        _guarded(Mission, mission_id, _start, _give_up_mission)


def runs_to_advance() -> list[Run]:
    running = Run.objects.filter(status=Run.Status.RUNNING)
    if not running.exists():
        return []  # the usual case, found without building the large query below
    jobs = Job.objects.filter(run_id=OuterRef("pk"))
    job_count = Subquery(jobs.values("run_id").annotate(n=Count("*")).values("n"))
    changed = jobs.filter(Q(plan_discarded=True) | Q(erased_at__isnull=False) | Q(recovered=True))
    idle = running.filter(~Exists(jobs.filter(state__in=LIVE))).only("pk")
    has_news = Q(job_count__gt=F("jobs_handled")) | Exists(changed)
    return list(idle.alias(job_count=job_count).filter(has_news)[:BATCH])


def _guarded(
    model: type[Run | Mission],
    row_id: UUID,
    step: Callable[[UUID], None],
    give_up: Callable[[UUID], None],
) -> None:
    """One broken mission never stops the others, nor is it tried again for ever."""
    for action in (step, give_up):
        try:
            owner = model.objects.select_related("owner").get(pk=row_id).owner
            with language_of(owner):
                action(row_id)
        except (NotFound, Run.DoesNotExist, Mission.DoesNotExist):
            return
        except DATABASE_DOWN:
            raise
        except Exception:
            logger.exception("%s broke for %s", action.__name__, row_id)
        else:
            return


def _advance(run_id: UUID) -> None:
    runs.advance(Run.objects.get(pk=run_id))


def _take_late_report(run_id: UUID) -> None:
    mission_id = Run.objects.get(pk=run_id).mission_id
    with transactions.step(mission_id, run_id):
        endings.take_late_report(Mission.lock(mission_id).runs.get(pk=run_id, may_recover=True))


def _leave_late_report(run_id: UUID) -> None:
    """It stays on the home page as an unread job."""
    Run.objects.filter(pk=run_id).update(may_recover=False)


def _start(mission_id: UUID) -> None:
    with transactions.step(mission_id):
        mission, now = Mission.lock(mission_id), timezone.now()
        slot = mission.next_run_at
        if slot is None or slot > now:
            return  # another tick was faster
        mission.next_run_at = mission.schedule.next_after(now, slot)
        mission.save(update_fields=["next_run_at"])
        runs.run_slot(mission, slot)


@transaction.atomic
def _pause_for_consent(mission_id: UUID) -> None:
    endings.pause(Mission.lock(mission_id), _("Your consent to share notes has expired."))


@transaction.atomic
def _give_up_run(run_id: UUID) -> None:
    """Without decrypting anything, since that may be what broke."""
    run = Run.objects.get(pk=run_id, status=Run.Status.RUNNING)
    run.status, run.finished_at = Run.Status.FAILED, timezone.now()
    run.remark = _(
        "An internal error ended this run. The timeline links any report that it bought."
    )
    run.save()
    _give_up_mission(run.mission_id)  # or each night would buy research and break again


@transaction.atomic
def _give_up_mission(mission_id: UUID) -> None:
    mission = Mission.lock(mission_id)
    if mission.next_run_at:
        mission.state, mission.next_run_at = Mission.State.PAUSED, None
        mission.pause_reason = _("It met an internal error. The operator's log has more.")
        mission.save()
    key, path = f"broken:{mission.pk}:{timezone.now():%F}", mission.get_absolute_url()
    outbox.notify(mission.owner, key=key, text=_("A mission met an internal error."), path=path)
