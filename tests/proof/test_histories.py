import pytest

from research.models import Job
from simulator import Fault

from . import search
from .machine import FAULTS, PROVIDERS, Machine, explore


def test_the_promises_hold_through_any_history(sim, all_vendors, server):
    reached = explore(sim, server)

    print(*(f"{count:6} {what}" for what, count in sorted(reached.items())), sep="\n")


def play(sim, server, *steps):
    machine, mission = Machine(sim, server), ("start_mission", {"who": 0, "mode": None})
    try:
        machine.open_site(over_mcp=False, pace=0, mission=mission)
        for step in steps:
            machine.take(step, rounds=1)
    finally:
        machine.teardown()


def test_a_history_can_recover_a_lost_job(sim, server):
    play(sim, server, ("fail", {"fault": Fault.CREATE_500}), ("recover", {"nth": 0}))

    assert list(Job.objects.values_list("state", "recovered")) == [("completed", True)]


@pytest.mark.skipif(not search.IS_LONG, reason="set PROOF_EXAMPLES for the long search")
@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_promises_hold_under_each_fault_of_each_provider(sim, all_vendors, server, provider):
    for fault in FAULTS:
        ask = ("ask", {"who": 0, "provider": provider})
        play(sim, server, ("tick", {}), ("fail", {"fault": fault, "times": 5}), ask)

        assert not Job.objects.exclude(due_at=None).exists()
