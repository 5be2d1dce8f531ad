"""One scheduled run, from its slot to its reviewed report, upset at each point in turn."""

from itertools import count

import pytest

from mcp_tokens import tokens
from missions.models import Run
from research import sweep

from . import search
from .ending import heal_and_check
from .process import Crash, Meanwhile
from .steps import Steps
from .world import EVENTS, World


@pytest.fixture(params=["over MCP", "inline"])
def new_world(request, sim, server):
    return lambda: World(sim, server if request.param == "over MCP" else "")


def live_through(world, mishap):
    steps = Steps(world)
    steps.start_mission(0, "web_then_notes", days=30)
    steps.wait(3600)
    world.process.expect(mishap)
    for number in range(5):
        world.round()
        if number == 2:
            steps.read_notes(0)
    boundaries, gaps = world.process.boundaries, world.process.gaps
    heal_and_check(world)
    return boundaries, gaps


def outcome(world):
    run = Run.objects.get()
    jobs = [(job.kind, job.state) for job in run.jobs() if job.provider_id != "feeds"]
    return jobs, bool(run.findings and run.findings.by_model)


def test_a_crash_at_any_commit_or_call_costs_at_most_the_job_being_submitted(new_world):
    web, notes, review = (
        ("research", "completed"),
        ("notes", "completed"),
        ("review", "completed"),
    )
    with new_world() as world:
        boundaries, _ = live_through(world, None)
        assert outcome(world) == ([web, notes, review], True)
        assert "plantedada" in Run.objects.get().report_job.report.content.text
    assert boundaries.count("after POST") == 3

    outcomes = []
    for at, boundary in enumerate(boundaries):
        print(f"Crash({at}), {boundary}")
        with new_world() as world:
            passed, _ = live_through(world, Crash(at))
            assert world.process.deaths == 1
            assert passed[:at] == boundaries[:at]
            outcomes.append(outcome(world))

    assert {(tuple(jobs), reviewed) for jobs, reviewed in outcomes} == {
        ((web, notes, review), True),
        ((("research", "lost"),), False),
        ((web, ("notes", "lost")), False),
        ((web, notes, ("review", "lost")), False),
    }


def test_a_job_lost_while_its_request_is_prepared_reads_no_notes(sim, server, monkeypatch):
    issue = tokens.issue

    def issue_after_a_stall(*arguments, **options):
        world.wait(200)
        sweep.end_overdue()
        world.check()
        return issue(*arguments, **options)

    monkeypatch.setattr(tokens, "issue", issue_after_a_stall)
    with World(sim, server) as world:
        live_through(world, None)
        assert outcome(world) == ([("research", "completed"), ("notes", "lost")], False)


@pytest.mark.skipif(not search.IS_LONG, reason="set PROOF_EXAMPLES for the long search")
@pytest.mark.parametrize("event", [each for each in EVENTS if each != "again"])
def test_the_promises_hold_wherever_the_run_is_overtaken(new_world, event):
    for at in count():
        print(Meanwhile(at, event))
        with new_world() as world:
            _, gaps = live_through(world, Meanwhile(at, event))
        if gaps <= at:
            break
