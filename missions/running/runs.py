"""Starting a run, and moving it on each time that one of its jobs has ended.

Each step is one transaction under the mission's lock, and each job has an intent made of the
run's id and the step's name. So a crash or a second worker can repeat a step, but not a purchase.
"""

from dataclasses import replace
from datetime import datetime
from uuid import UUID, uuid4

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.languages import language_of
from accounts.models import Counter, Site
from credits import ledger
from missions import routing
from missions.changes import reviews
from missions.models import Depth, Mission, Run
from missions.running import drafts, endings, notes_access, plans, transactions
from missions.tracking import news
from plumbing.errors import Conflict, Paused, Refusal
from research.jobs import checking, intake, lifecycle, prices, storage
from research.jobs.intake import Draft, Intent
from research.models import RESEARCH_KINDS, Job, Kind, State
from research.providers.description import Provider
from vault import consents
from vault.models import Consent

Status = Run.Status


class AlreadyRunning(Conflict):
    code = "already_running"


def run_now(
    mission: Mission, *, at_most: int | None = None, id: UUID | None = None, may_ask: bool = False
) -> Run:
    """A person is there to read a refusal, so it is raised, and leaves no run behind.

    `at_most` is the price that they were shown. It binds the run's later steps too.
    """
    with transactions.step(mission.pk):
        mission = Mission.lock(mission.pk)
        if mission.state == Mission.State.ARCHIVED:
            raise Conflict(_("This mission is archived. Restore it first."))
        live = mission.runs.filter(status=Status.RUNNING).first()
        if live and not _close_if_outdated(live):
            if plans.waiting(live):
                raise AlreadyRunning(_("This mission's plan waits. Approve or discard it first."))
            raise AlreadyRunning(_("This mission is running already."))
        run = Run.objects.create(
            pk=id or uuid4(), owner=mission.owner, mission=mission, credits_left=at_most
        )
        _begin(run, may_ask=may_ask)
    return run


def run_slot(mission: Mission, slot: datetime) -> None:
    """Call with the mission locked."""
    if mission.runs.filter(slot=slot).exists():
        return
    run = Run(owner=mission.owner, mission=mission, slot=slot)
    live = mission.runs.filter(status=Status.RUNNING).first()
    try:
        with transaction.atomic():
            if live and not _close_if_outdated(live):
                Counter.add_one("pending_skips")
                waits = plans.waiting(live)
                why = _("A plan is waiting for you.") if waits else _("The last run had not ended.")
                endings.skip(run, why)
                return
            run.save()
            _begin(run)
    except Refusal as refusal:
        endings.skip(run, str(refusal))


def advance(run: Run) -> None:
    with transactions.step(run.mission_id, run.pk):
        _advance(run)


def cancel(run: Run, *, by: str = Job.Canceller.OWNER) -> None:
    with language_of(run.owner), transactions.step(run.mission_id, run.pk):
        _cancel(run, by)


def _advance(run: Run) -> None:
    mission = Mission.lock(run.mission_id)
    run = mission.runs.get(pk=run.pk)
    jobs = run.jobs()
    if not run.is_live or any(job.is_live for job in jobs):
        return
    run.jobs_handled, run.waiting_plan = len(jobs), None
    last = jobs[-1]
    made = [job for job in jobs if job.state == State.COMPLETED]
    has_plan = any(job.kind == Kind.PLAN for job in made)
    reports = [job for job in made if job.kind in RESEARCH_KINDS]
    has_report = last in reports

    if last.kind == Kind.WATCH:
        _after_the_watch(run, last)
    elif has_plan and reports and reports[-1].recovered and not run.report_job:
        run.report_job = reports[-1]
        run.add_remark(endings.LATE)
        endings.complete(run)
    elif has_report:
        run.report_job = last
        if not _start_notes_pass(run, last):
            _start_check(run, last)
            if not _start_review(run):
                endings.complete(run)
    elif last.kind == Kind.REVIEW:
        endings.complete(run, review=last)
    elif run.report_job:
        run.add_remark(_("This report is from the web alone."), last.explanation)
        endings.complete(run)
    elif has_plan:
        if still_open := plans.still_open(jobs):
            endings.await_approval(run, still_open[-1])
        else:
            endings.finish(run, Status.CANCELLED, _("You discarded the plan."))
    elif last.state == State.CANCELLED and last.cancelled_by != Job.Canceller.PROVIDER:
        endings.finish(run, Status.CANCELLED, last.explanation)
    elif run.fell_back or _was_stopped(last) or not _fall_back(run, last.explanation):
        run.remark = run.remark.replace(*_words_for_stand_in(last.provider))
        endings.finish(run, Status.FAILED, last.explanation)
    run.save()


def _cancel(run: Run, by: str) -> None:
    run = Mission.lock(run.mission_id).runs.get(pk=run.pk)
    if not run.is_live:
        return
    Site.lock()  # so that no approval slips in between
    jobs = run.jobs()
    stopped = [lifecycle.cancel_job(job, by=by) for job in jobs if job.is_live]
    reports = [
        job for job in run.jobs() if job.state == State.COMPLETED and job.kind in RESEARCH_KINDS
    ]
    if not reports and (plans.still_open(jobs) or any(job.is_live for job in stopped)):
        # The plan waits again, and only the provider's answer tells how a create has ended.
        _advance(run)
        return
    run.add_remark(" ".join(job.explanation for job in stopped))
    if reports:
        run.report_job = reports[-1]
        endings.complete(run)
    else:
        endings.finish(run, Status.CANCELLED)


def _was_stopped(job: Job) -> bool:
    return job.cancelled_by in (Job.Canceller.OWNER, Job.Canceller.OPERATOR)


def _close_if_outdated(run: Run) -> bool:
    """A plan for an earlier brief gives way to the next run."""
    plan = plans.waiting(run)
    if plan is None or not plan.is_outdated_plan:
        return False
    endings.finish(
        run, Status.CANCELLED, _("The brief changed, so a new run took this plan's place.")
    )
    return True


def _begin(run: Run, *, may_ask: bool = False) -> None:
    """The watched pages are looked at beside the research, unless that waits for a change."""
    mission = run.mission
    waits = routing.waits_for_a_change(mission) and run.slot is not None
    with_feeds = routing.watches_feeds(mission)
    if mission.brief.pages or with_feeds:
        _accept(run, "watch", drafts.watch(mission, with_feeds=with_feeds))
    if not (waits or routing.only_watches(mission)):
        try:
            _begin_research(run, may_ask=may_ask)
        except Refusal as refusal:
            if run.slot is None or not mission.brief.pages:
                raise
            run.add_remark(_("Only the watched pages were looked at."), refusal)
    run.save()


def _after_the_watch(run: Run, job: Job) -> None:
    """No research came with it. A change stays due until some has been done."""
    mission, seen = run.mission, news.watch_of(run)
    if seen is None:
        endings.finish(
            run,
            Status.CANCELLED if job.state == State.CANCELLED else Status.FAILED,
            job.explanation,
        )
        return
    if seen.tracked.changes or seen.tracked.first_copies:
        mission.awaits_research = True
        mission.save(update_fields=["awaits_research"])
    if routing.waits_for_a_change(mission) and mission.awaits_research:
        try:
            with transaction.atomic():
                _begin_research(run)
        except Refusal as refusal:
            run.add_remark(
                _("The research was not started, and the next run tries again."), refusal
            )
        else:
            return
    run.report_job = job
    endings.complete(run)


def _begin_research(run: Run, *, may_ask: bool = False) -> None:
    mission = run.mission
    try:
        with transaction.atomic():
            wants_depth = mission.depth == Depth.AUTO and mission.brief.asks_for_depth
            if wants_depth and not Site.get().deep_research_on:
                raise Paused(_("Deep research is switched off on this site."))
            consent = _consent_for(run)
            steps = routing.steps(mission, consent.mode if consent else None)
            total, shown = sum(step.price for step in steps), run.credits_left
            prices.require_at_most(shown, total)
            routing.require_budget(mission, total)
            first = drafts.first(mission, consent)
            _accept(run, "first", replace(first, order=replace(first.order, may_ask=may_ask)))
            _require_credits_for_the_rest(run, total)
            if routing.has_nothing_to_watch(mission):
                run.add_remark(
                    _(
                        "This mission has no feed, so a quick search was made. Add a feed, or a "
                        "page to watch."
                    )
                )
            if shown is not None:
                run.credits_left = shown - sum(step.price for step in steps if not step.follows)
    except Refusal as refusal:
        if isinstance(refusal, prices.PriceRose) or not _fall_back(run, str(refusal)):
            raise


def _consent_for(run: Run) -> Consent | None:
    mission = run.mission
    consent = consents.current(mission.pk)
    if consent is None and not mission.notes_only:
        return None
    try:
        return notes_access.require(mission)
    except Refusal as refusal:
        if mission.notes_only:
            raise
        run.add_remark(_("Your notes were left out."), refusal)
        return None


def _require_credits_for_the_rest(run: Run, total: int) -> None:
    """Better to refuse now than to sell half a run."""
    first = run.research_jobs()[0]
    available = ledger.balance(run.owner).available + first.price
    if (first.kind == Kind.PLAN or consents.current(run.mission_id)) and available < total:
        raise ledger.TooFewCredits(total, available)


def _fall_back(run: Run, reason: str) -> bool:
    mission = run.mission
    is_unattended = run.slot is not None or mission.depth == Depth.AUTO
    has_watched = len(run.research_jobs()) < len(run.jobs())  # which stands in better than a scan
    if not is_unattended or mission.notes_only or mission.depth == Depth.FEEDS or has_watched:
        return False
    try:
        draft = drafts.scan(mission)
        if any(job.provider == draft.provider for job in run.research_jobs()):
            return False
        _accept(run, "fallback", draft)
    except Refusal:
        return False
    run.fell_back = True
    run.add_remark(_words_for_stand_in(draft.provider)[0], reason)
    return True


def _words_for_stand_in(provider: Provider) -> tuple[str, str]:
    """As it starts, and once it has failed too."""
    if provider.scans_feeds:
        return _("A feed scan stands in for the research."), _(
            "A feed scan was tried in place of the research."
        )
    return _("A quick search stands in for the research."), _(
        "A quick search was tried in place of the research."
    )


def _start_notes_pass(run: Run, web: Job) -> bool:
    consent = consents.current(run.mission_id)
    if not consent or run.fell_back or web.is_private or web.erased_at:
        return False
    if Kind.NOTES not in routing.sequence(run.mission, web.provider, consent.mode)[1:]:
        return False
    if consent.created_at > run.created_at:  # its price was not part of this run's
        run.add_remark(
            _("Consent given during a run applies from the next, so no notes were read.")
        )
        return False
    try:
        notes_access.require(run.mission)
        _accept(run, "notes", drafts.notes_pass(run.mission, consent, web))
    except Refusal as refusal:
        if (left_out := _("Your notes were left out.")) not in run.remark:
            run.add_remark(left_out, refusal)
        return False
    return True


def _start_check(run: Run, job: Job) -> None:
    """The run does not wait for it, since the verdicts change nothing that follows."""
    if job.is_private or not routing.wants_check(run.mission, job.provider, None):
        return
    report = storage.report_of(job)
    if report and checking.can_open_any(report.content):
        try:
            _accept(run, "check", checking.of_report(job), is_a_step=False)
        except Refusal as refusal:
            run.add_remark(_("The sources were not checked."), refusal)


def _start_review(run: Run) -> bool:
    assert run.report_job
    try:
        if draft := reviews.draft(run, run.report_job):
            _accept(run, "review", draft)
    except Refusal as refusal:
        run.add_remark(_("A plain comparison stands in for the review."), refusal)
        return False
    return draft is not None


def _accept(run: Run, step: str, draft: Draft, *, is_a_step: bool = True) -> Job:
    routing.require_budget(run.mission, intake.quote(run.owner, draft).price)
    run_id = run.pk if is_a_step else None
    draft = replace(draft, mission_id=run.mission_id, run_id=run_id, at_most=run.credits_left)
    try:
        job = intake.accept(run.owner, draft, Intent(f"run:{run.pk}:{step}"))
    except prices.PriceRose:
        raise prices.PriceRose(_("It would cost more than you agreed to for this run.")) from None
    if run.credits_left is not None:
        run.credits_left -= job.price
    return job
