"""One scheduled run, from its slot to its reviewed report, upset at each point in turn."""

from itertools import count

import pytest

from mcp_tokens import tokens
from missions.models import Run
from research.models import Job
from research.worker import sweep

from . import search
from .ending import heal_and_check
from .process import Crash, Meanwhile, Outage
from .steps import Steps
from .world import EVENTS, World

WEB, NOTES, REVIEW = ((kind, "completed") for kind in ("research", "notes", "review"))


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
        steps.land(1)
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
    with new_world() as world:
        boundaries, _ = live_through(world, None)
        assert outcome(world) == ([WEB, NOTES, REVIEW], True)
        assert "plantedada" in Run.objects.get().report_job.report.content.text
    assert boundaries.count("after POST") == 3

    outcomes = []
    for at in [*range(0, len(boundaries) - 1, search.CRASH_STRIDE), len(boundaries) - 1]:
        print(f"Crash({at}), {boundaries[at]}")
        with new_world() as world:
            passed, _ = live_through(world, Crash(at))
            assert world.process.deaths == 1
            assert passed[:at] == boundaries[:at]
            outcomes.append(outcome(world))

    assert {(tuple(jobs), reviewed) for jobs, reviewed in outcomes} == {
        ((WEB, NOTES, REVIEW), True),
        ((("research", "lost"),), False),
        ((WEB, ("notes", "lost")), False),
        ((WEB, NOTES, ("review", "lost")), False),
    }


def test_an_outage_at_any_commit_of_the_sweep_costs_nothing(new_world):
    for at in count():
        print(Outage(at))
        with new_world() as world:
            live_through(world, Outage(at))
            assert outcome(world) == ([WEB, NOTES, REVIEW], True)
            assert world.sim.billed_runs == 3
        if not world.process.outages:
            break
    assert at > 10


@pytest.mark.parametrize("at", range(2))
def test_a_refusal_that_is_saved_twice_does_not_undo_another_workers_claim(db, sim, at):
    with World(sim) as world:
        steps = Steps(world)
        steps.ask(0, "gemini-deep-research")
        steps.fail(429)
        steps.launch(0)

        world.process.expect(Outage(at))
        steps.land(0)
        world.round(60)
        steps.land(1)

        heal_and_check(world)
        assert (world.process.outages, Job.objects.get().state) == (1, "completed")


def test_a_job_given_up_while_it_is_prepared_is_sent_once_by_the_next_try(sim, server, monkeypatch):
    issue = tokens.issue

    def issue_after_a_stall(*arguments, **options):
        monkeypatch.setattr(tokens, "issue", issue)
        world.wait(200)
        sweep.end_overdue()
        world.check()
        return issue(*arguments, **options)

    monkeypatch.setattr(tokens, "issue", issue_after_a_stall)
    with World(sim, server) as world:
        live_through(world, None)
        assert outcome(world) == ([WEB, NOTES, REVIEW], True)
        assert len(sim.creates) == 3


@pytest.mark.skipif(not search.IS_LONG, reason="set PROOF_EXAMPLES for the long search")
@pytest.mark.parametrize("event", [each for each in EVENTS if each != "again"])
def test_the_promises_hold_wherever_the_run_is_overtaken(new_world, event):
    for at in count():
        print(Meanwhile(at, event))
        with new_world() as world:
            _, gaps = live_through(world, Meanwhile(at, event))
        if gaps <= at:
            break
