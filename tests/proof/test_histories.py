from collections import Counter

import pytest

from missions import losses
from research.models import Job
from simulator import Fault

from . import search
from .histories import FAULTS, GROUPS, PROVIDERS, draw
from .machine import explore, play, shortest

SHARDS = 6 if search.IS_LONG else 1  # so that the workers can share the histories


@pytest.mark.parametrize("shard", range(SHARDS))
def test_the_promises_hold_through_any_history(sim, all_vendors, server, shard):
    reached = explore(sim, server, range(shard, search.EXAMPLES, SHARDS))

    print(*(f"{count:6} {what}" for what, count in sorted(reached.items())), sep="\n")


def test_histories_repeat_and_differ_and_take_every_step():
    histories = [draw(number) for number in range(300)]
    taken = Counter(name for _, steps in histories for name in {each["step"][0] for each in steps})

    assert histories[7] == draw(7)
    assert len({str((opening, steps[:3])) for opening, steps in histories}) == 300
    assert min(taken[name] for group in GROUPS for name, _ in group) >= 20


def test_a_failing_history_is_cut_to_the_steps_that_cause_that_failure():
    def attempt(steps):
        raise AssertionError(f"This: {steps}" if {2, 5} <= set(steps) else "Another")

    assert shortest(list(range(8)), attempt, AssertionError("This: all of them")) == [2, 5]


def with_rounds(*steps):
    return [{"step": step, "rounds": 1} for step in steps]


def test_a_history_can_recover_a_lost_job(sim, server):
    steps = with_rounds(("fail", {"fault": Fault.CREATE_500}), ("recover", {"nth": 0}))

    play(sim, server, None, steps)

    assert list(Job.objects.values_list("state", "recovered")) == [("completed", True)]


def test_a_question_under_a_review_is_kept_when_the_review_goes_as_its_page_says(sim, server):
    steps = [{"step": ("tick", {}), "rounds": 6}, *with_rounds(("question", {"nth": 0}))]
    play(sim, server, "inline", steps)
    review, question = (Job.objects.get(kind=kind) for kind in ("review", "question"))
    loss = losses.of_job(review)
    assert (question.parent, loss.erased, question in loss.kept) == (review, [review], True)

    play(sim, server, "inline", [*steps, *with_rounds(("delete_report", {"nth": 1}))])

    assert [job.kind for job in Job.objects.exclude(erased_at=None)] == ["review"]


@pytest.mark.skipif(not search.IS_LONG, reason="set PROOF_EXAMPLES for the long search")
@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_promises_hold_under_each_fault_of_each_provider(sim, all_vendors, server, provider):
    for fault in FAULTS:
        ask = ("ask", {"who": 0, "provider": provider})
        steps = with_rounds(("tick", {}), ("fail", {"fault": fault, "times": 5}), ask)

        play(sim, server, None, steps)

        assert not Job.objects.exclude(due_at=None).exists()
