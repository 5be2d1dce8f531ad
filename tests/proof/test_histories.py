from .machine import explore


def test_the_promises_hold_through_any_history(sim, all_vendors, server):
    explore(sim, server)
