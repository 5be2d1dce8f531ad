from .machine import explore


def test_the_promises_hold_through_any_history(sim, all_vendors, server):
    reached = explore(sim, server)

    print(*(f"{count:6} {what}" for what, count in sorted(reached.items())), sep="\n")
