from research.models import Job
from simulator import Fault

from .machine import Machine, explore


def test_the_promises_hold_through_any_history(sim, all_vendors, server):
    reached = explore(sim, server)

    print(*(f"{count:6} {what}" for what, count in sorted(reached.items())), sep="\n")


def test_a_history_can_recover_a_lost_job(sim, server):
    machine, mission = Machine(sim, server), ("start_mission", {"who": 0, "mode": None})
    try:
        machine.open_site(over_mcp=False, pace=0, mission=mission)
        machine.take(("fail", {"fault": Fault.CREATE_500}), rounds=1)
        machine.take(("recover", {"nth": 0}))
    finally:
        machine.teardown()

    assert list(Job.objects.values_list("state", "recovered")) == [("completed", True)]
