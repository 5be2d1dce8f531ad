"""The promises that hold at every moment, checked without the product's own reconciliation."""

import re
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise

from django.utils import timezone

from accounts.models import Site
from credits.models import Account, Entry
from missions.models import Run
from notices.models import Notice
from research.models import Job, Report
from vault import audit
from vault.models import AuditRow

from .witness import NEWS, PLANTED, REFUSAL, WITHHELD

PROMISES = {
    1: "one job per intent",
    2: "at most one provider run per job",
    3: "every hold is settled exactly once",
    4: "no charge without a report",
    5: "every job ends, and finished reports are delivered",
    6: "nothing is shared without consent",
    8: "no audit row, no read",
    9: "nothing after revocation or expiry",
    10: "private text stays away from the web, notices and logs",
    13: "no click spends more than its button showed",
    14: "a withdrawn note never leaves again, and private text leaves on a receipt",
    15: "a deletion removes what it named, and nothing else",
    16: '"No change" is said only when the sources were read',
    20: "a link shows nothing of the brief unless its owner saw and chose it",
    21: "whatever can bill the operator has a limit",
    22: "an import never destroys text",
    23: '"No change" is said only when an exact comparison agrees',
}


class BrokenPromiseError(AssertionError):
    pass


def require(promise, holds, evidence):
    if not holds:
        raise BrokenPromiseError(f"Promise {promise}, {PROMISES[promise]}: {evidence}")


def prepared(rows):
    """A function that reads the rows anew. Writing the SQL takes longest, so that is done once."""

    @cache
    def compiler(*arguments, **options):
        made = type(rows.query).get_compiler(rows.query, *arguments, **options)
        made.as_sql = cache(made.as_sql)
        return made

    rows.query.get_compiler = compiler
    return lambda: list(rows.iterator())


_sent = AuditRow.objects.filter(outcome="ok").select_related("receipt")
_moves = Entry.objects.exclude(job_id=None).order_by("pk")
_slots = Run.objects.exclude(slot=None).order_by("mission", "slot")
read_jobs = prepared(Job.objects.select_related("consent", "owner"))
read_slots = prepared(_slots.values_list("mission", "slot"))
read_moves = prepared(_moves.values_list("job_id", "kind", "amount", "account"))
read_captures = prepared(Entry.objects.filter(kind="capture").values_list("job_id", flat=True))
read_accounts = prepared(Account.objects.values_list("pk", "granted", "available", "held", "spent"))
read_reports = prepared(Report.objects.values_list("job", "cut_short"))
read_reads = prepared(_sent.exclude(tool="repeat"))
read_repeats = prepared(_sent.filter(tool="repeat"))
read_notices = prepared(Notice.objects.all())
read_sites = prepared(Site.objects.all())
read_runs = prepared(Run.objects.exclude(report_job=None).select_related("report_job"))


def all_jobs():
    return {job.pk: job for job in read_jobs()}


def check(witness):
    jobs = all_jobs()
    at_most_one_run_per_job(witness)
    one_job_per_intent(witness, jobs)
    holds_are_settled_once(witness, jobs)
    charges_are_earned(witness, jobs)
    reads_are_on_receipts(witness, jobs)
    access_ends(witness, jobs)
    private_text_stays_private(witness, jobs)
    clicks_keep_their_price(witness, jobs)
    withdrawn_notes_stay(witness, jobs)
    deletions_are_exact(witness, jobs)
    calm_is_true(witness)
    # The sweep and the tick survive their own bugs, and only log them.
    assert not witness.tracebacks, witness.tracebacks[0]


def one_job_per_intent(witness, jobs):
    for key, ids in witness.answers.items():
        require(1, len(ids) == 1, f"{key} was answered with {len(ids)} jobs")
    bought = Counter(re.match(r"(request\d+)?", run.text)[0] for run in witness.sim.runs)
    for key, count in bought.items():
        require(1, not key or count == 1, f"{key} was bought {count} times")

    steps, approvals = Counter(), Counter()
    for job in jobs.values():
        first_plan = job
        while first_plan.parent_id and jobs[first_plan.parent_id].kind == "plan":
            first_plan = jobs[first_plan.parent_id]
        if first_plan is not job:
            stands = job.is_live or (job.state == "completed" and not job.recovered)
            approvals[first_plan.pk] += job.kind == "research" and stands
        elif job.run_id and not job.replaced_by_id:
            steps[job.run_id, job.kind, job.provider_id == "feeds"] += 1
    require(1, max(approvals.values(), default=0) <= 1, "a plan is carried out twice")
    require(1, max(steps.values(), default=0) <= 1, f"a run repeats a step: {steps}")
    for (mission, slot), (same, later) in pairwise(read_slots()):
        require(1, mission != same or (later - slot).total_seconds() >= 3600, f"{slot} ran twice")


def at_most_one_run_per_job(witness):
    for job_id, count in Counter(job_id for job_id, _ in witness.billed()).items():
        require(2, count == 1, f"job {job_id} was billed {count} times")


def holds_are_settled_once(witness, jobs):
    moves = defaultdict(list)
    for job_id, *move in read_moves():
        moves[job_id].append(tuple(move))
    held, spent = Counter(), Counter()
    for job in jobs.values():
        found = moves.pop(job.pk, [])
        hold, capture, release = (
            (kind, job.price, job.owner_id) for kind in ("hold", "capture", "release")
        )
        allowed = [[hold]] if job.is_live else [[hold, capture], [hold, release]]
        require(3, found in (allowed if job.price else [[]]), f"a {job.state} job has {found}")
        held[job.owner_id] += job.price * job.is_live
        spent[job.owner_id] += job.price * (capture in found)
    require(3, not moves, f"entries without a job: {moves}")
    for who, *totals in read_accounts():
        granted = witness.granted[who]
        expected = [granted, granted - held[who] - spent[who], held[who], spent[who]]
        require(3, totals == expected, f"an account has {totals}, not {expected}")


def charges_are_earned(witness, jobs):
    runs = dict(witness.billed())
    whole = {job_id for job_id, cut_short in read_reports() if not cut_short}
    for job_id in read_captures():
        job = jobs[job_id]
        require(4, job_id in runs, f"a {job.state} job was charged, and no provider ran it")
        if job.state == "cancelled":
            require(4, job_id in witness.cancelled_by_owner, "its owner did not cancel it")
        else:
            require(4, job_id in whole or job.erased_at, f"a {job.state} job has no report")


def receipts():
    """What each job's receipts say was sent. An erased row still counts, as an empty text."""
    sent = defaultdict(Counter)
    for line in audit.read(read_reads()):
        sent[line.row.receipt.job_id][line.sent] += 1
    return sent


def reads_are_on_receipts(witness, jobs):
    sent = receipts()
    for job_id, texts in witness.disclosed().items():
        missing = (Counter(texts) - sent[job_id]).total()
        erased = sent[job_id][""] if jobs[job_id].erased_at else 0
        require(8, missing <= erased, f"{missing} results for job {job_id} are on no receipt")


def access_ends(witness, jobs):
    reads = witness.reads_over_mcp()
    for job_id, count in witness.reads_at_closing.items():
        late = len(reads[job_id]) - count
        require(9, not late, f"a {jobs[job_id].state} job read {late} times after its access ended")
    for request in witness.received():
        require(9, not request.attempt.access_had_ended, "a private job was sent all the same")

    (site,), now = read_sites() or [Site.get()], timezone.now()
    witness.reads_at_closing = {
        job.pk: len(reads[job.pk])
        for job in jobs.values()
        if job.consent
        and (
            job.consent_id in witness.revoked
            or job.consent.revoked_at
            or job.consent.expires_at <= now
            or not job.is_live
            or not site.context_access_enabled
        )
    }


def private_text_stays_private(witness, jobs):
    reads = witness.reads_over_mcp()
    for request in witness.received():
        job = jobs[request.attempt.job_id]
        if found := set(PLANTED.findall(" ".join([request.text, *reads[job.pk]]))):
            require(6, job.consent, f"a {job.kind} job without consent got {found}")
            require(6, job.consent.recipient == job.provider.vendor.id, "another vendor got notes")
            require(6, WITHHELD not in found, "a collection that was not shared has left")
            require(6, found == {f"planted{job.owner.username}"}, f"{job.owner} got {found}")
    tainted = set()
    for job_id, run in witness.billed():
        if run.mcp_server or PLANTED.search(run.text) or run.parent_id in tainted:
            tainted.add(run.id)
            consent = jobs[job_id].consent
            together = consent and consent.mode == "together"
            require(10, together or not run.web_enabled, f"a {run.kind} had notes and the web")
    told = [f"{notice.text} {notice.mission_title}" for notice in read_notices()]
    for text in [*told, *witness.log]:
        require(10, not PLANTED.search(text), text)


def clicks_keep_their_price(witness, jobs):
    """What follows a plan has a button of its own."""
    spent = Counter()
    for job in jobs.values():
        follows_a_plan = job.parent_id and jobs[job.parent_id].kind == "plan"
        spent[job.pk if follows_a_plan or not job.run_id else job.run_id] += job.cost
    for bought, button in witness.clicks.items():
        require(13, spent[bought] <= button.price, f"“{button.label}” took {spent[bought]}")


def withdrawn_notes_stay(witness, jobs):
    repeats = defaultdict(list)
    for line in audit.read(read_repeats()):
        repeats[line.row.receipt.job_id].append(line.sent)
    for request in witness.received():
        job = jobs[request.attempt.job_id]
        left = request.attempt.withdrawn.intersection(PLANTED.findall(request.text))
        require(14, not left, f"a {job.kind} job sent {left} after it was withdrawn")
        if PLANTED.search(request.other_words):
            # The text goes from the receipt when the report that it came from is deleted.
            is_recorded = any(not sent or PLANTED.search(sent) for sent in repeats[job.pk])
            require(14, is_recorded, f"a {job.kind} job repeated private text with no receipt")
    for word, before in witness.withdrawn.items():
        for job_id, texts in witness.reads_over_mcp().items():
            require(14, word not in " ".join(texts[before[job_id] :]), f"an agent read {word}")


def deletions_are_exact(witness, jobs):
    with_report = {job_id for job_id, _ in read_reports()}
    for job in jobs.values():
        if job.erased_at:
            was_named = {job.pk, job.mission_id} & witness.doomed
            require(15, was_named, f"a {job.kind} job was erased that no deletion named")
        if job.pk in witness.deleted:
            is_gone = job.erased_at and job.pk not in with_report and not job.order.brief
            require(15, is_gone, f"a deleted {job.kind} job is still there")


def calm_is_true(witness):
    """No feed can be read here, and a model that refuses to answer has read nothing."""
    refused = {job_id for job_id, run in witness.billed() if run.script == REFUSAL}
    news = {job_id for job_id, run in witness.billed() if run.script == NEWS}
    for run in read_runs():
        was_read = run.report_job.provider_id != "feeds" and run.report_job_id not in refused
        require(16, was_read or not run.is_unchanged, "a run that read nothing found no change")
        if run.report_job_id in news and run.is_unchanged:
            told = Job.objects.filter(pk__in=news, mission_id=run.mission_id).count()
            require(23, told > 1, "a report that no other resembles was no change")
