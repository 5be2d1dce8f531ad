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


ROUNDS = 5
NOTES_ROUNDS = (2, 3)  # in which the pass over the notes is accepted, sent and stored


@pytest.fixture(params=["over MCP", "inline"])
def way(request):
    return request.param


@pytest.fixture
def new_world(way, sim, server):
    return lambda: World(sim, server if way == "over MCP" else "")


@pytest.fixture
def only_the_notes(way):
    """The research and the review go the same way in both, so the short search upsets them once."""
    return way == "over MCP" and not search.IS_LONG


def live_through(world, mishap):
    """Returns the boundaries, the number of gaps, and which boundaries are the notes' own."""
    steps, starts = Steps(world), []
    steps.start_mission(0, "web_then_notes", days=30)
    steps.wait(3600)
    world.process.expect(mishap)
    for number in range(ROUNDS):
        starts.append(len(world.process.boundaries))
        world.round()
        steps.land(1)
        if number == 2:
            steps.read_notes(0)
    boundaries, gaps = world.process.boundaries, world.process.gaps
    heal_and_check(world)
    return boundaries, gaps, range(starts[NOTES_ROUNDS[0]], starts[NOTES_ROUNDS[-1] + 1])


def outcome(world):
    run = Run.objects.get()
    jobs = [(job.kind, job.state) for job in run.jobs() if job.provider_id != "feeds"]
    return jobs, bool(run.findings and run.findings.by_model)


@pytest.fixture
def undisturbed(new_world, only_the_notes):
    """The boundaries of a run that nothing upsets, and those at which to upset it."""
    with new_world() as world:
        boundaries, _, of_the_notes = live_through(world, None)
        assert outcome(world) == ([WEB, NOTES, REVIEW], True)
        assert "plantedada" in Run.objects.get().report_job.report.content.text
    assert boundaries.count("after POST") == 3
    return boundaries, of_the_notes if only_the_notes else range(len(boundaries))


def test_a_crash_at_any_commit_or_call_costs_at_most_the_job_being_submitted(
    new_world, undisturbed, only_the_notes
):
    (boundaries, chosen), outcomes = undisturbed, []
    paid = [at for at in chosen if boundaries[at] == "after POST"]
    for at in sorted({*chosen[:: search.every(6)], *paid, chosen[-1]}):
        print(f"Crash({at}), {boundaries[at]}")
        with new_world() as world:
            passed, *_ = live_through(world, Crash(at))
            assert world.process.deaths == 1
            assert passed[:at] == boundaries[:at]
            outcomes.append(outcome(world))

    expected = {((WEB, NOTES, REVIEW), True), ((WEB, ("notes", "lost")), False)}
    if not only_the_notes:
        expected |= {((("research", "lost"),), False), ((WEB, NOTES, ("review", "lost")), False)}
    assert {(tuple(jobs), reviewed) for jobs, reviewed in outcomes} == expected


def test_an_outage_at_any_commit_of_the_sweep_costs_nothing(new_world, undisturbed, only_the_notes):
    _, chosen = undisturbed
    at, struck = chosen[0], 0
    while at in chosen:
        print(Outage(at))
        with new_world() as world:
            live_through(world, Outage(at))
            assert outcome(world) == ([WEB, NOTES, REVIEW], True)
            assert world.sim.billed_runs == 3
        if not world.process.outages:
            break
        # It waits for the sweep's next commit, so an earlier start would only strike there again.
        at, struck = world.process.outage_at + search.every(3), struck + 1
    assert struck > (5 if only_the_notes else 10)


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
            _, gaps, _ = live_through(world, Meanwhile(at, event))
        if gaps <= at:
            break
