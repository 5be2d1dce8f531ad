"""The steps in any order, each with a mishap and some rounds of the workers after it."""

import sys
from collections import Counter

from hypothesis import Phase, seed
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from research.models import Job
from simulator import Fault

from . import ending, search
from .process import Crash, Meanwhile, Outage
from .steps import Steps
from .witness import NEWS, REFUSAL
from .world import EVENTS, World


def one_of(*values):
    return st.sampled_from(values)


def step(name, **arguments):
    return st.tuples(st.just(name), st.fixed_dictionaries(arguments))


nth, who, worker = one_of(0, 1, 2, 3), one_of(0, 0, 1), one_of(0, 1)
by, plan, days = one_of("owner", "operator"), one_of(False, False, True), one_of(30, 1)
MODES = ("web_then_notes", "notes_only", "together")
PLANNER = "gemini-deep-research"
OTHERS = ("openai-deep-research", "gemini-grounding", "perplexity-sonar", "claude-web-search")
PROVIDERS = (PLANNER, *OTHERS)
# A hang takes real time, and ends as a reset does. Streams never decide state.
FAULTS = [each for each in Fault if "HANGS" not in each.name and "STREAM" not in each.name]
CREATE_FAULTS = [each for each in FAULTS if "CREATE" in each.name]

new_missions = st.one_of(
    step("start_mission", who=who, mode=one_of(*MODES, None), days=days, **fields)
    for fields in (
        {"provider_id": one_of("gemini-deep-research", "openai-deep-research")},
        {"depth": one_of("standard", "quick"), "hours": one_of(1, 24, None)},
        {"plan_first": st.just(True), "monthly_budget": one_of(None, 700)},
    )
)
requests = st.one_of(
    step("ask", who=who, provider=st.just(PLANNER), plan=plan),
    step("ask", who=who, provider=one_of(*OTHERS)),
    step("build_on", nth=nth, plan=plan),
    step("replay", nth=nth),
    step("question", nth=nth),
    step("question_after_a_withdrawal", nth=nth, how=one_of("never share", "delete")),
)
mission_steps = st.one_of(
    step("run_now", nth=nth),
    step("share", nth=nth, mode=one_of(*MODES), days=days),
    step("read_notes", nth=nth),
    new_missions,
    step("open_tab", nth=nth),
    step("press", nth=nth),
    step("press_after_a_rise", nth=nth),
    step("set_state", nth=nth, state=one_of("active", "paused", "archived")),
)
stops = st.one_of(
    step("cancel", nth=nth, by=by),
    step("revoke", nth=nth, by=by),
    step("cancel_run", nth=nth, by=by),
    step("delete_report", nth=nth),
    step("delete_mission", nth=nth),
    step("withdraw", who=who, how=one_of("never share", "delete")),
)
operator_steps = st.one_of(
    step("recover", nth=nth),
    step("flip", switch=one_of("context_access_enabled", "paused", "deep_research_enabled")),
    step("raise_prices"),
    step("top_up", who=who, amount=one_of(1, 2000)),
)
provider_steps = st.one_of(
    step("fail", fault=one_of(*FAULTS), times=one_of(1, 5)),
    step("fail", fault=one_of(429, 400, 401, 404, 503, *CREATE_FAULTS), times=one_of(1, 5)),
    step("say", text=one_of(REFUSAL, NEWS)),
    step("set_offline", is_offline=st.booleans()),
    step("set_pace", seconds=one_of(0, 30, 6000)),
)
worker_steps = st.one_of(
    step("launch", worker=worker),
    step("land", worker=worker),
    step("wait", seconds=one_of(50, 200, 3600, 5400, 25 * 3600)),
    step("tick"),
)
mishaps = st.one_of(
    st.none(),
    st.builds(Crash, one_of(*range(4), *range(20))),
    st.builds(Outage, one_of(*range(12))),
    st.builds(Meanwhile, one_of(*range(40)), one_of(*EVENTS)),
)

# One rule draws from all of them, because Hypothesis leaves whole rules out of a history.
any_step = one_of(
    *[worker_steps] * 3, *[requests, mission_steps, provider_steps] * 2, stops, operator_steps
).flatmap(lambda steps: steps)


class Machine(RuleBasedStateMachine):
    """`World` checks the promises after each action, and so more often than an invariant would."""

    def __init__(self, sim, context_server, reached=None):
        super().__init__()
        self.reached = Counter() if reached is None else reached
        self.sim, self.context_server, self.world = sim, context_server, None

    @initialize(
        over_mcp=st.booleans(), pace=one_of(0, 30), mission=new_missions, rounds=one_of(0, 5)
    )
    def open_site(self, over_mcp, pace, mission, rounds=0):
        """With some `rounds`, the history starts from a finished report."""
        self.world = World(self.sim, self.context_server if over_mcp else "")
        self.steps = Steps(self.world)
        self.steps.set_pace(pace)
        self.take(mission)
        self.take(("run_now", {"nth": 0}), rounds=rounds)

    @rule(step=any_step, mishap=mishaps, rounds=one_of(0, 1, 2))
    def take(self, step, mishap=None, rounds=0):
        name, arguments = step
        self.world.process.expect(mishap)
        getattr(self.steps, name)(**arguments)
        for _ in range(rounds):
            self.world.round()

    def teardown(self):
        if self.world:
            with self.world:
                if sys.exception() is None:  # or a second failure would hide the first
                    ending.heal_and_check(self.world)
                    jobs = Job.objects.values_list("kind", "reads_notes", "state")
                    self.reached.update(" ".join(filter(None, job)) for job in jobs)
                    process = self.world.process
                    self.reached.update(
                        crashes=process.deaths, outages=process.outages, histories=1
                    )


def play(sim, server, reads, steps):
    """One chosen history. `reads` is how its mission reads notes: "mcp", "inline" or None."""
    machine = Machine(sim, server)
    mission = ("start_mission", {"who": 0, "mode": reads and "notes_only"})
    try:
        machine.open_site(over_mcp=reads == "mcp", pace=0, mission=mission)
        for each in steps:
            machine.take(**each)
    finally:
        machine.teardown()


def explore(sim, context_server, shrink=search.IS_LONG):
    """Shrinking a history takes minutes, so the short search reports it as it was found."""

    reached = Counter()

    @seed(search.SEED)
    def machine():
        return Machine(sim, context_server, reached)

    phases = [Phase.generate, Phase.shrink] if shrink else [Phase.generate]
    effort = search.effort(stateful_step_count=25, phases=phases)
    run_state_machine_as_test(machine, settings=effort)
    return reached
