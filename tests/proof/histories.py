"""Random histories, each drawn afresh from its own number.

Hypothesis makes most of its examples by changing a little of an earlier one. Its 300 histories had
only 90 beginnings, and with some seeds hardly one began with a private report.
"""

from random import Random

from simulator import Fault

from . import search
from .process import Crash, Meanwhile, Outage
from .witness import NEWS, REFUSAL
from .world import EVENTS

LENGTH = 24
UNTIL_IDLE = "until idle"  # in place of a number of rounds

MODES = ("web_then_notes", "notes_only", "together")
PLANNER = "gemini-deep-research"
OTHERS = ("openai-deep-research", "gemini-grounding", "perplexity-sonar", "claude-web-search")
PROVIDERS = (PLANNER, *OTHERS)
# A hang takes real time, and ends as a reset does. Streams never decide state.
FAULTS = [each for each in Fault if "HANGS" not in each.name and "STREAM" not in each.name]
CREATE_FAULTS = [each for each in FAULTS if "CREATE" in each.name]


def step(name, **choices):
    return name, choices


# Whatever is listed twice is drawn twice as often.
nth, who, worker = (0, 0, 0, 1, 1, 2, 3), (0, 0, 1), (0, 1)
by, plan, days = ("owner", "operator"), (False, False, True), (30, 1)
how = ("never share", "delete")

NEW_MISSIONS = [
    step("start_mission", who=who, mode=(*MODES, None), days=days, **fields)
    for fields in (
        {"provider_id": ("gemini-deep-research", "openai-deep-research")},
        {"depth": ("standard", "quick"), "hours": (1, 24, None)},
        {"plan_first": (True,), "monthly_budget": (None, 700)},
    )
]
REQUESTS = [
    step("ask", who=who, provider=(PLANNER,), plan=plan),
    step("ask", who=who, provider=OTHERS),
    step("build_on", nth=nth, plan=plan),
    step("replay", nth=nth),
    step("question", nth=nth),
    step("question_after_a_withdrawal", nth=nth, how=how),
]
MISSION_STEPS = [
    step("run_now", nth=nth),
    step("share", nth=nth, mode=MODES, days=days),
    *NEW_MISSIONS,
    step("open_tab", nth=nth),
    step("press", nth=nth),
    step("press_after_a_rise", nth=nth),
    step("set_state", nth=nth, state=("active", "paused", "archived")),
]
STOPS = [
    step("cancel", nth=nth, by=by),
    step("revoke", nth=nth, by=by),
    step("cancel_run", nth=nth, by=by),
    step("delete_report", nth=nth),
    step("delete_mission", nth=nth),
    step("withdraw", who=who, how=how),
]
OPERATOR_STEPS = [
    step("recover", nth=nth),
    step("flip", switch=("context_access_enabled", "paused", "deep_research_enabled")),
    step("raise_prices"),
    step("top_up", who=who, amount=(1, 2000)),
]
PROVIDER_STEPS = [
    step("fail", fault=FAULTS, times=(1, 5)),
    step("fail", fault=(429, 400, 401, 404, 503, *CREATE_FAULTS), times=(1, 5)),
    step("say", text=(REFUSAL, NEWS)),
    step("set_offline", is_offline=(False, True)),
    step("set_pace", seconds=(0, 30, 6000)),
    *[step("read_notes", nth=nth)] * 2,
]
WORKER_STEPS = [
    step("launch", worker=worker),
    step("land", worker=worker),
    step("wait", seconds=(50, 200, 3600, 5400, 25 * 3600)),
    step("tick"),
]
GROUPS = [WORKER_STEPS, REQUESTS, MISSION_STEPS, PROVIDER_STEPS, STOPS, OPERATOR_STEPS]
WEIGHTS = [3, 2, 2, 2, 1, 1]

# Steps that act on each other's results seldom meet by chance. So a history has a theme, from which
# it takes about half of its steps.
THEMES = [
    [each for group in GROUPS for each in group if each[0] in names]
    for names in (
        ("question", "question_after_a_withdrawal", "read_notes", "share", "run_now"),
        ("build_on", "question", "delete_report"),
        ("run_now", "say"),
        ("open_tab", "press", "press_after_a_rise", "run_now"),
        ("ask", "replay", "fail", "recover", "cancel", "launch", "land"),
    )
]


def draw(number):
    """How the site is opened, and the steps that follow."""
    random = Random(f"{search.SEED} {number}")
    one_of = random.choice

    def one_step(group):
        name, choices = one_of(group)
        return name, {key: one_of(values) for key, values in choices.items()}

    def mishap():
        crash = Crash(one_of([*range(4), *range(20)]))
        meanwhile = Meanwhile(one_of(range(40)), one_of(EVENTS))
        return one_of([None, crash, Outage(one_of(range(12))), meanwhile])

    opening = {
        "over_mcp": one_of([False, True]),
        "pace": one_of([0, 0, 30]),
        "mission": one_step([NEW_MISSIONS[0], *NEW_MISSIONS]),  # only a deep one reads over MCP
        "rounds": one_of([0, UNTIL_IDLE, UNTIL_IDLE]),
    }
    theme = one_of(THEMES)
    return opening, [
        {
            "step": one_step(one_of([theme, *random.choices(GROUPS, WEIGHTS)])),
            "mishap": mishap(),
            "rounds": one_of([0, 0, 0, 1, 1, 2, 2, UNTIL_IDLE]),
        }
        for _ in range(LENGTH)
    ]
