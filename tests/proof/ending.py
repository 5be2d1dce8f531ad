"""The promises that hold only once the faults have stopped."""

from collections import Counter

from django.db.models import Min
from django.utils import timezone

from accounts.models import Site
from missions import editing
from missions.models import Mission, Run
from research.jobs import reconciliation, storage
from research.models import LIVE, Job
from research.worker import pending_calls
from simulator import Fault

from .promises import receipts, require

NO_READABLE_TEXT = {Fault.EMPTY_FOREVER, Fault.UNKNOWN_SHAPE}
# A run that waits for input is polled until its deadline, and then ignores each cancel.
CLOSE_ROUNDS = 20
MAX_ROUNDS = 60 + max(pending_calls.MAX_TRIES.values())


def heal_and_check(world):
    """Whatever the workers had in flight is dropped, as in a restart."""
    world.process.expect(None)
    world.process.is_offline = False
    world.sim.heal()
    world.sim.run_seconds = 0  # for the jobs that are yet to be submitted
    Site.objects.update(paused=False, deep_research_enabled=True, context_access_enabled=True)
    for mission in Mission.objects.all():
        editing.set_state(mission, "paused")  # or new slots would keep coming
    world.witness.known |= set(
        Job.objects.exclude(sealed_upstream_id=b"").values_list("pk", flat=True)
    )
    work_resumes_in_time(world)
    world.sim.finish()
    everything_ends(world)
    finished_reports_are_delivered(world)
    receipts_claim_no_more_than_was_sent(world.witness)
    assert reconciliation.differences() == []


def work_resumes_in_time(world):
    runs = dict(world.witness.billed())
    polls = {job.pk: runs[job.pk].polls for job in Job.objects.filter(state="running")}
    submitting = Job.objects.filter(state="submitting")
    interrupted = dict(submitting.values_list("pk", "claim_id"))
    # One that was free, or whose notes were still being prepared, is tried again instead.
    at_risk = submitting.filter(is_preparing=False).exclude(provider_id="feeds")
    at_risk = set(at_risk.values_list("pk", flat=True))
    if polls or interrupted:
        world.round(seconds=60)
    for job_id, before in polls.items():
        require(5, runs[job_id].polls > before, "a running job was not polled within 60 s")
    if interrupted:
        world.round(seconds=120)
    for job in Job.objects.filter(pk__in=interrupted):
        is_stuck = (job.state, job.claim_id) == ("submitting", interrupted[job.pk])
        is_over = job.state == "lost" if job.pk in at_risk else not is_stuck
        require(5, is_over, f"an interrupted submit is {job.state} after 180 s")


def everything_ends(world):
    unfinished = Run.objects.filter(status="running", waiting_plan=None)
    for turn in range(MAX_ROUNDS):
        due = Job.objects.aggregate(at=Min("due_at"))["at"]
        if due is None and not unfinished.exists():
            return
        seconds = (due - timezone.now()).total_seconds() if due and not _can_advance() else 1
        # A job that is due and stays queued waits for a cap or a paused provider.
        world.round(seconds if seconds > 0 and turn < CLOSE_ROUNDS else max(seconds, 3600))
    left = list(Job.objects.exclude(due_at=None).values_list("state", "pending_call", "error_code"))
    require(5, False, f"{unfinished.count()} runs and these jobs go on: {left}")


def _can_advance():
    busy = Job.objects.filter(state__in=LIVE).exclude(run_id=None).values("run_id")
    return Run.objects.filter(status="running", waiting_plan=None).exclude(pk__in=busy).exists()


def finished_reports_are_delivered(world):
    witness = world.witness
    given_up = witness.cancelled_by_owner | witness.cancelled_by_operator
    for job_id, run in witness.billed():
        job = Job.objects.get(pk=job_id)
        is_wanted = not (
            job_id in given_up or job.erased_at or (job.consent and job.consent.revoked_at)
        )
        has_text = run.status == "completed" and not run.faults & NO_READABLE_TEXT
        in_reach = run.background or run.shown_over  # a quick answer cannot be fetched later
        if job_id in witness.known and is_wanted and has_text and in_reach:
            shown = world.owner_of(job).job(job_id)
            if "status" not in shown and shown["error"]["code"] == "note_withdrawn":
                shown = {"status": job.state, "result": storage.report_of(job)}  # for the browser
            delivered = shown["status"] == "completed" and shown["result"]
            if Fault.SEARCH_ERROR in run.faults and job.error_code == "search_failed":
                continue  # an answer whose every search failed is refused, and refunded
            require(5, delivered, f"a finished {run.kind} is {job.state} ({job.error_code})")


def receipts_claim_no_more_than_was_sent(witness):
    """A crash between the row and the sending leaves the row, which errs on the safe side."""
    disclosed = witness.disclosed()
    for job_id, sent in receipts().items():
        extra = set(sent - Counter(disclosed[job_id])) - {""}
        require(8, not extra or job_id in witness.crashed_on, f"never received: {extra}")
