"""Each safeguard is broken in turn, and the machine has to name the promise that this breaks."""

from collections import defaultdict

import pytest
from django.db import transaction

from credits import ledger
from mcp_tokens import tokens
from missions.changes.findings import Findings
from missions.models import Run
from research.jobs import follow_ups, prices, provenance
from research.models import Job
from research.worker import claims, submission
from simulator import Fault
from vault import audit
from vault.disclosure import Reader
from vault.models import Receipt

from . import search
from .machine import explore, play
from .process import Crash
from .promises import BrokenPromiseError
from .witness import NEWS, REFUSAL


def lease_in_place_of_the_claim(patch):
    """As in an ordinary task queue, the job comes round again if no answer is saved in time."""
    claim = claims.claim

    def lease(*arguments):
        with transaction.atomic():
            jobs = claim(*arguments)
            Job.objects.filter(pk__in=[job.pk for job in jobs]).update(state="queued")
        return jobs

    def once_answered(save):
        @transaction.atomic
        def saving(job, answer):
            Job.objects.filter(pk=job.pk, state="queued").update(state="submitting")
            save(job, answer)

        return saving

    patch.setattr(claims, "claim", lease)
    for name in ("created", "create_failed"):
        patch.setattr(submission, name, once_answered(getattr(submission, name)))


def settle_after_the_commit(patch):
    settle = ledger.settle

    def later(job_id, *, capture):
        transaction.on_commit(lambda: settle(job_id, capture=capture))

    patch.setattr(ledger, "settle", later)


def charge_for_whatever_was_submitted(patch):
    patch.setattr(Job, "is_charged", property(lambda job: job.submitted_at is not None))


def audit_once_the_provider_has_answered(patch):
    record, created = Reader.record, submission.created
    rows = defaultdict(list)  # by receipt, or one history's rows would be saved in the next

    def save_with_rows(job, outcome):
        for receipt in Receipt.objects.filter(job_id=job.pk):
            for row in rows.pop(receipt.pk, ()):
                record(*row)
        created(job, outcome)

    patch.setattr(Reader, "record", lambda *row: rows[row[0].receipt_id].append(row))
    patch.setattr(submission, "created", save_with_rows)


def leave_ended_tokens_to_the_clean_up(patch):
    patch.setattr(tokens, "end_access", lambda job_id: None)


def trust_the_present_price(patch):
    patch.setattr(prices, "require_at_most", lambda shown, price: None)


def remember_whatever_the_consent_once_covered(patch):
    patch.setattr(provenance, "withdrawn", lambda terms: set())


def repeat_reports_without_a_receipt(patch):
    patch.setattr(audit, "record_repeat", lambda *arguments, **more: None)


def delete_all_that_builds_on_a_job(patch):
    patch.setattr(follow_ups, "erased_with", lambda job: [job, *follow_ups.descendants(job)])


def take_any_answer_for_research(patch):
    """An answer that cites nothing new is taken for calm, whether or not anything was read."""

    def judge(run):
        if run.findings and not run.findings.is_first:
            return "news" if any(point.sources for *_, point in run.findings.points) else "quiet"
        return "news"

    patch.setattr(Run, "judge", judge)


def take_any_later_report_for_the_same(patch):
    patch.setattr(Findings, "nothing_changed", property(lambda found: not found.is_first))


def step(name, mishap=None, rounds=0, **arguments):
    return {"step": (name, arguments), "mishap": mishap, "rounds": rounds}


AFTER_THE_POST, AFTER_THE_CANCEL = Crash(3), Crash(1)
FINISH = step("tick", rounds=5)
RESEARCH_FURTHER = 1  # counted from the end of the page, whose last button is free
# The promise at stake, how the mission reads notes, and the steps that follow the start of its run.
BREAKS = {
    lease_in_place_of_the_claim: (2, None, [step("launch", AFTER_THE_POST, worker=0)]),
    settle_after_the_commit: (3, None, [step("cancel", AFTER_THE_CANCEL, nth=0, by="operator")]),
    charge_for_whatever_was_submitted: (4, None, [step("fail", rounds=2, fault=Fault.RUN_FAILS)]),
    audit_once_the_provider_has_answered: (8, "inline", [step("launch", worker=0)]),
    leave_ended_tokens_to_the_clean_up: (
        9,
        "mcp",
        [step("tick", rounds=2), step("read_notes", nth=0)],
    ),
    trust_the_present_price: (13, None, [FINISH, step("press_after_a_rise", nth=RESEARCH_FURTHER)]),
    remember_whatever_the_consent_once_covered: (
        14,
        "inline",
        [FINISH, step("withdraw", who=0, how="never share"), step("question", rounds=1, nth=0)],
    ),
    repeat_reports_without_a_receipt: (14, "inline", [FINISH, step("question", rounds=1, nth=0)]),
    delete_all_that_builds_on_a_job: (
        15,
        None,
        [FINISH, step("build_on", rounds=3, nth=0), step("delete_report", nth=-1)],
    ),
    take_any_answer_for_research: (
        16,
        None,
        [FINISH, step("say", text=REFUSAL), step("run_now", rounds=6, nth=0)],
    ),
    take_any_later_report_for_the_same: (
        23,
        None,
        [FINISH, step("say", text=NEWS), step("run_now", rounds=10, nth=0)],
    ),
}
each_break = pytest.mark.parametrize("damage", BREAKS, ids=lambda damage: damage.__name__)


@each_break
def test_a_history_that_passes_fails_once_a_safeguard_is_broken(sim, server, monkeypatch, damage):
    promise, reads, steps = BREAKS[damage]
    play(sim, server, reads, steps)

    damage(monkeypatch)

    with pytest.raises(BrokenPromiseError, match=f"Promise {promise},"):
        play(sim, server, reads, steps)


@pytest.mark.skipif(not search.IS_LONG, reason="set PROOF_EXAMPLES for the long search")
@each_break
def test_the_search_finds_each_break_by_itself(sim, all_vendors, server, monkeypatch, damage):
    """A break can do other harm first. That is no find, and has to vanish with the break."""
    harmed = []
    with monkeypatch.context() as patch:
        damage(patch)
        for number in range(search.EXAMPLES):
            try:
                explore(sim, server, [number], shrink=False)
            except Exception as error:
                if str(error).startswith(f"Promise {BREAKS[damage][0]},"):
                    break
                harmed.append(number)
        else:
            pytest.fail(f"No history broke the promise. These failed otherwise: {harmed}")

    explore(sim, server, harmed)
