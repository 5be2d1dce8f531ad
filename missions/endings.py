"""How a run ends or comes to wait, and what the person is told."""

import logging

from django.utils import timezone

from missions import reviews
from missions.models import Mission, Run
from notices import outbox
from research.models import Job, Kind

logger = logging.getLogger(__name__)
Status = Run.Status

FAILURES_TO_PAUSE = 3


def complete(run: Run, review: Job | None = None) -> None:
    assert run.report_job
    run.findings = reviews.conclude(run, run.report_job, review)
    finish(run, Status.COMPLETED)


def finish(run: Run, status: str, remark: str = "") -> None:
    now = timezone.now()
    run.status, run.finished_at, run.waiting_plan = status, now, None
    run.add_remark(remark)
    was_read = run.report_job is not None and run.report_job.read_at is not None
    if status == Status.CANCELLED or (was_read and not run.mission.schedule.repeats):
        run.seen_at = now
    run.save()
    # From here on the run stands for its jobs on the home page.
    Job.objects.filter(run_id=run.pk, read_at=None).update(read_at=now)
    # An approval from now on would buy research that belongs to no live run.
    Job.objects.filter(run_id=run.pk, kind=Kind.PLAN).update(plan_discarded=True)
    logger.info("run %s ended: %s", run.pk, status)
    if status != Status.CANCELLED:
        _tell(run)
    _count_failures(run)


def await_approval(run: Run, plan: Job) -> None:
    run.waiting_plan = plan
    last = run.jobs()[-1]
    if last.kind == Kind.PLAN:
        _notify(run, f"plan:{plan.pk}", "A plan is waiting for your approval.")
    else:
        _notify(run, f"plan:{last.pk}", "The research failed. Its plan waits to be approved again.")


def pause(mission: Mission, reason: str) -> None:
    """Pause a schedule that cannot go on, and tell its owner why."""
    if mission.state != Mission.State.ACTIVE or not mission.schedule.repeats:
        return
    mission.state, mission.pause_reason, mission.next_run_at = Mission.State.PAUSED, reason, None
    mission.save(update_fields=["state", "pause_reason", "next_run_at"])
    outbox.notify(
        mission.owner,
        key=f"paused:{mission.pk}:{timezone.now():%F %R}",
        text=f"A mission is paused. {reason}",
        path=mission.get_absolute_url(),
        mission_title=mission.title,
    )


def _count_failures(run: Run) -> None:
    """Failed research counts even if a feed scan stood in, as it may have been billed."""
    mission = run.mission
    research_failed = run.fell_back and len(run.jobs()) > 1
    if run.status == Status.FAILED or research_failed:
        mission.failures_in_a_row += 1
    elif run.status == Status.COMPLETED and not run.fell_back:
        mission.failures_in_a_row = 0
    else:
        return
    mission.save(update_fields=["failures_in_a_row"])
    if mission.failures_in_a_row >= FAILURES_TO_PAUSE:
        pause(mission, f"Its research failed {FAILURES_TO_PAUSE} times in a row.")


def _tell(run: Run) -> None:
    if run.status != Status.COMPLETED:
        text = "A run failed." if run.status == Status.FAILED else "A run was skipped."
    elif run.fell_back:
        text = "A feed scan is ready, in place of the research."
    else:
        text = "A run found no change." if run.is_unchanged else "A report is ready."
    if run.report_job and run.report_job.is_simulated:
        text += " (Simulated.)"
    _notify(run, f"run:{run.pk}", text, nothing_changed=run.is_unchanged)


def _notify(run: Run, key: str, text: str, *, nothing_changed: bool = False) -> None:
    outbox.notify(
        run.owner,
        key=key,
        text=text,
        path=run.get_absolute_url(),
        mission_title=run.mission.title,
        nothing_changed=nothing_changed,
    )
