"""How a run ends or comes to wait, and what the person is told."""

import logging
from dataclasses import replace

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from missions.changes import doubts, messages, reviews
from missions.models import Mission, Run
from missions.running import plans
from missions.tracking import news
from notices import outbox
from notices.news import News
from research.jobs import storage
from research.models import ENDED_BADLY, RESEARCH_KINDS, Job, Kind, State
from research.tracking.tables import Alert
from research.worker import scans

logger = logging.getLogger(__name__)
Status, Verdict = Run.Status, Run.Verdict

FAILURES_TO_PAUSE = 3
LONGEST_NOTICE = 400
_FIRST_PLAN = Q(kind=Kind.PLAN, parent=None)
LATE = gettext_lazy("This report arrived late. It is free, and no further step followed it.")


def complete(run: Run, review: Job | None = None) -> None:
    _conclude(run, review)
    finish(run, Status.COMPLETED)


def skip(run: Run, cause: str) -> None:
    finish(run, Status.SKIPPED, _("Skipped. %(cause)s") % {"cause": cause}, cause=cause)


def finish(run: Run, status: str, remark: str = "", *, cause: str = "") -> None:
    """`cause` says why the research never started, and goes into the notice too."""
    now = timezone.now()
    if status == Status.FAILED and _research_was_refused(run):
        cause = run.remark
    run.status, run.finished_at, run.waiting_plan = status, now, None
    run.add_remark(remark)
    if status != Status.COMPLETED and news.watch_of(run):  # its pages' changes are told only once
        found = news.add_to(None, run)
        run.findings = found if found and found.tracked else None
        run.verdict = run.judge()
    has_news = status != Status.COMPLETED and bool(run.verdict)
    was_read = run.report_job is not None and run.report_job.read_at is not None
    if (status == Status.CANCELLED and not has_news) or (
        was_read and not run.mission.schedule.repeats
    ):
        run.seen_at = now
    went_wrong = Q(state__in=ENDED_BADLY) | Q(recovered=True)
    of_use = Q(kind__in=RESEARCH_KINDS)
    if status != Status.CANCELLED:
        of_use |= _FIRST_PLAN & Q(state__in=ENDED_BADLY)
    run.may_recover = Job.objects.filter(went_wrong, of_use, run_id=run.pk).exists()
    run.save()
    # From here on the run stands for its jobs on the home page.
    Job.objects.filter(run_id=run.pk, read_at=None, recovered=False).update(read_at=now)
    # An approval from now on would buy research that belongs to no live run.
    Job.objects.filter(run_id=run.pk, kind=Kind.PLAN).update(plan_discarded=True)
    logger.info("run %s ended: %s", run.pk, status)
    if status != Status.CANCELLED or has_news:
        _tell(run, cause)
    _count_failures(run)


def late_reports() -> QuerySet[Job]:
    carried_on = Exists(Job.objects.filter(parent=OuterRef("pk")))
    of_use = Q(kind__in=RESEARCH_KINDS) | (_FIRST_PLAN & ~carried_on)
    return Job.objects.filter(of_use, recovered=True, erased_at=None)


def take_late_report(run: Run) -> None:
    """A recovered report becomes its run's. The person was told when it arrived."""
    job = late_reports().filter(run_id=run.pk).latest("created_at")
    if job.kind == Kind.PLAN:
        plans.take_late_plan(run, job)
        return
    run.may_recover = False
    if run.report_job and not run.fell_back and run.report_job.created_at > job.created_at:
        run.save()  # its plan was approved again. This report stays on the home page, unread.
        return
    if job != run.report_job:
        run.remark = str(LATE)
        if run.fell_back:
            run.add_remark(_("The timeline has what stood in for it meanwhile."))
        run.status, run.finished_at, run.seen_at = Status.COMPLETED, timezone.now(), job.read_at
        run.report_job, run.fell_back, run.closed_steps = job, False, []
        _conclude(run, None)
    run.save()
    Job.objects.filter(pk=job.pk, read_at=None).update(read_at=timezone.now())


def await_approval(run: Run, plan: Job) -> None:
    run.waiting_plan = plan
    last = run.jobs()[-1]
    if last.kind != Kind.PLAN:
        if last.cancelled_by != Job.Canceller.OWNER:
            text = _("The research failed. Its plan waits to be approved again.")
            if last.state == State.CANCELLED:
                text = _("The research was cancelled. Its plan waits to be approved again.")
            _notify(run, f"plan:{last.pk}", text)
    elif not plan.recovered:  # which was announced as it arrived
        _notify(run, f"plan:{plan.pk}", _("A plan is waiting for your approval."))


def pause(mission: Mission, reason: str) -> None:
    """Pause a schedule that cannot go on, and tell its owner why."""
    if mission.state != Mission.State.ACTIVE or not mission.schedule.repeats:
        return
    mission.state, mission.pause_reason, mission.next_run_at = Mission.State.PAUSED, reason, None
    mission.save(update_fields=["state", "pause_reason", "next_run_at"])
    outbox.notify(
        mission.owner,
        key=f"paused:{mission.pk}:{timezone.now():%F %R}",
        text=_("A mission is paused. %(reason)s") % {"reason": reason},
        path=mission.get_absolute_url(),
        mission_title=mission.title,
    )


def _conclude(run: Run, review: Job | None) -> None:
    job = run.report_job
    assert job
    found = None if job.kind == Kind.WATCH else reviews.conclude(run, job, review)
    if found and (report := storage.report_of(job)):
        found = doubts.marked(found.linked_to(report.content), run)
    found = news.add_to(found, run)
    run.findings = found and news.with_known_gaps(found, run)
    if job.kind != Kind.WATCH and not run.fell_back:
        Mission.objects.filter(pk=run.mission_id).update(awaits_research=False)
    run.verdict = run.judge()
    if job.provider.scans_feeds:
        run.reported_items = tuple(sorted(scans.items_reported_by(job)))


def _research_was_refused(run: Run) -> bool:
    """As for the budget, so that a scan was its only job."""
    return run.fell_back and len(run.research_jobs()) == 1


def _count_failures(run: Run) -> None:
    """Failed research counts even if a scan stood in, as it may have been billed.

    Research that was refused, as for the budget, does not, whatever became of the scan.
    """
    mission, jobs = run.mission, run.research_jobs() or run.jobs()
    research_failed = len(jobs) > 1 if run.fell_back else run.status == Status.FAILED
    if research_failed:
        mission.failures_in_a_row += 1
    elif run.status == Status.COMPLETED and not run.fell_back:
        mission.failures_in_a_row = 0
    else:
        return
    mission.save(update_fields=["failures_in_a_row"])
    if mission.failures_in_a_row >= FAILURES_TO_PAUSE:
        reason = _("Its research failed %(count)s times in a row.")
        if jobs[0].provider.scans_feeds:
            reason = _("Its feed scan failed %(count)s times in a row.")
        pause(mission, reason % {"count": FAILURES_TO_PAUSE})


def _tell(run: Run, cause: str) -> None:
    """In our own words alone, since a notice leaves the site."""
    found = run.findings
    sentences = [
        _headline(run),
        cause,
        *((found.doubt, found.caveat, found.unread_count) if found else ()),
    ]
    if run.report_job and run.report_job.is_simulated:
        sentences.append(_("(Simulated.)"))
    text = Truncator(" ".join(filter(None, sentences))).chars(LONGEST_NOTICE)
    is_silent = run.is_unchanged or (run.status == Status.COMPLETED and _calls_for_no_alert(run))
    if is_silent and _waits_for_a_value(run):
        return
    _notify(run, f"run:{run.pk}", text, nothing_changed=is_silent, told=messages.news_of(run))


def _waits_for_a_value(run: Run) -> bool:
    """Whoever watches a page for that has asked to hear nothing before, at any address."""
    columns = run.mission.brief.table.columns
    return any(each.alert == Alert.CROSSES for each in columns) and not run.research_jobs()


def _calls_for_no_alert(run: Run) -> bool:
    """Its changes are all below their alerts, it only saved first copies, or its gaps were told."""
    found = run.findings
    if found is None or found.doubt or (found.has_gaps and not found.gaps_are_known):
        return False
    if not found.is_of_tracking:
        told = tuple(each for each in found.tracked if each not in found.held)
        return replace(found, tracked=told).nothing_changed and not run.fell_back
    if found.is_first:
        return not run.research_jobs()
    return not any(change.alerts for change in found.changes)


def _headline(run: Run) -> str:
    if run.status == Status.FAILED and _research_was_refused(run):
        return _("The research could not be started.")
    if run.status != Status.COMPLETED:
        ended = {Status.FAILED: _("A run failed."), Status.CANCELLED: _("A run was cancelled.")}
        headline = ended.get(Status(run.status), _("A run was skipped."))
        return headline + " " + _("A watched page has changed.") if run.verdict else headline
    if run.fell_back and run.report_job:
        if run.report_job.provider.scans_feeds:
            return _("A feed scan is ready, in place of the research.")
        return _("A quick search is ready, in place of the research.")
    if run.verdict == Verdict.QUIET:
        missed_some = run.findings and run.findings.unread
        return (
            _("A run found no change in what it read.")
            if missed_some
            else _("A run found no change.")
        )
    if run.verdict == Verdict.PARTIAL:
        return _("A run may have missed a change.")
    if run.verdict == Verdict.DOUBTFUL:
        return _("A run needs a look.")
    if (found := run.findings) and found.is_of_tracking and not found.is_first:
        if messages.has_changed(run):
            return _("Something that a mission tracks has changed.")
        return _("A mission has its first values.")
    return (
        _("A report is ready.") if run.research_jobs() else _("The watched pages have been saved.")
    )


def _notify(
    run: Run, key: str, text: str, *, nothing_changed: bool = False, told: News | None = None
) -> None:
    outbox.notify(
        run.owner,
        key=key,
        text=text,
        path=run.get_absolute_url(),
        mission_title=run.mission.title,
        nothing_changed=nothing_changed,
        news=told,
    )
