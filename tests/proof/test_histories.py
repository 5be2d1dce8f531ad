import pytest

from research.models import Job
from simulator import Fault

from . import search
from .machine import FAULTS, PROVIDERS, explore, play


def test_the_promises_hold_through_any_history(sim, all_vendors, server):
    reached = explore(sim, server)

    print(*(f"{count:6} {what}" for what, count in sorted(reached.items())), sep="\n")


def with_rounds(*steps):
    return [{"step": step, "rounds": 1} for step in steps]


def test_a_history_can_recover_a_lost_job(sim, server):
    steps = with_rounds(("fail", {"fault": Fault.CREATE_500}), ("recover", {"nth": 0}))

    play(sim, server, None, steps)

    assert list(Job.objects.values_list("state", "recovered")) == [("completed", True)]


@pytest.mark.skipif(not search.IS_LONG, reason="set PROOF_EXAMPLES for the long search")
@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_promises_hold_under_each_fault_of_each_provider(sim, all_vendors, server, provider):
    for fault in FAULTS:
        ask = ("ask", {"who": 0, "provider": provider})
        steps = with_rounds(("tick", {}), ("fail", {"fault": fault, "times": 5}), ask)

        play(sim, server, None, steps)

        assert not Job.objects.exclude(due_at=None).exists()
