"""The steps in any order, each with a mishap and some rounds of the workers after it."""

from collections import Counter
from functools import partial

from research.models import Job

from . import ending, histories, search
from .steps import Steps
from .world import World

MOST_ROUNDS = 12


class Machine:
    """`World` checks the promises after each action."""

    def __init__(self, world):
        self.world, self.steps = world, Steps(world)

    def open_site(self, pace, mission, rounds=0):
        """With some `rounds`, the history starts from a finished report."""
        self.steps.set_pace(pace)
        self.take(mission)
        self.take(("run_now", {"nth": 0}), rounds=rounds)

    def take(self, step, mishap=None, rounds=0):
        name, arguments = step
        process, until_idle = self.world.process, rounds == histories.UNTIL_IDLE
        process.expect(mishap)
        getattr(self.steps, name)(**arguments)
        for _ in range(MOST_ROUNDS if until_idle else rounds):
            before = len(process.boundaries)
            if self.world.round() and until_idle and len(process.boundaries) == before:
                break


def live(sim, server, steps, over_mcp, **opening):
    """Returns what the history reached."""
    with World(sim, server if over_mcp else "") as world:
        machine = Machine(world)
        machine.open_site(**opening)
        for each in steps:
            machine.take(**each)
        ending.heal_and_check(world)
        jobs = Job.objects.values_list("kind", "reads_notes", "state")
        reached = Counter(" ".join(filter(None, job)) for job in jobs)
        reached.update(crashes=world.process.deaths, outages=world.process.outages, histories=1)
        return reached


def play(sim, server, reads, steps):
    """One chosen history. `reads` is how its mission reads notes: "mcp", "inline" or None."""
    mission = ("start_mission", {"who": 0, "mode": reads and "notes_only"})
    live(sim, server, steps, over_mcp=reads == "mcp", pace=0, mission=mission)


def explore(sim, server, numbers=range(search.EXAMPLES), shrink=search.IS_LONG):
    """Shrinking a history takes a while, so the short search reports it as it was found."""
    reached = Counter()
    for number in numbers:
        opening, steps = histories.draw(number)
        try:
            reached += live(sim, server, steps, **opening)
        except Exception as error:
            if shrink:
                steps = shortest(steps, partial(live, sim, server, **opening), error)
            error.add_note("\n".join(map(str, [f"History {number}:", opening, *steps])))
            raise
    return reached


def shortest(steps, attempt, error):
    """Leaves out each step, from the last to the first, without which it fails in the same way."""
    for at in reversed(range(len(steps))):
        fewer = steps[:at] + steps[at + 1 :]
        try:
            attempt(fewer)
        except Exception as other:
            if _kind(other) == _kind(error):
                steps = fewer
    return steps


def _kind(error):
    """For a broken promise, the words before the colon name it."""
    return type(error), str(error).partition(":")[0]
