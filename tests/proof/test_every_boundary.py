"""One scheduled run, from its slot to its reviewed report, upset at each point in turn."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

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


class Start(NamedTuple):
    boundary: int
    gap: int
    restore: Callable


@pytest.fixture(params=["over MCP", "inline"])
def way(request):
    return request.param


@pytest.fixture
def only_the_notes(way):
    """The research and the review go the same way in both, so the short search upsets them once."""
    return way == "over MCP" and not search.IS_LONG


class Story:
    """Lived through once in peace. An upset one starts from the round in which its mishap comes."""

    def __init__(self, world):
        self.world, self.steps, self.starts = world, Steps(world), []
        self.steps.start_mission(0, "web_then_notes", days=30)
        self.steps.wait(3600)
        process = world.process
        process.expect(None)
        for number in range(ROUNDS):
            self.starts.append(Start(len(process.boundaries), process.gaps, world.saved()))
            self._round(number)
        self.boundaries, self.gaps = self._end()

    def upset(self, mishap):
        """Returns the boundaries, and the number of gaps."""
        print(mishap)
        by_gap = isinstance(mishap, Meanwhile)
        begun = [
            each for each in self.starts if (each.gap if by_gap else each.boundary) <= mishap.at
        ]
        begun[-1].restore()
        self.world.process.mishap = mishap
        for number in range(len(begun) - 1, ROUNDS):
            self._round(number)
        return self._end()

    def _round(self, number):
        self.world.round()
        self.steps.land(1)
        if number == 2:
            self.steps.read_notes(0)

    def _end(self):
        passed = self.world.process.boundaries, self.world.process.gaps
        heal_and_check(self.world)
        return passed


def outcome():
    run = Run.objects.get()
    jobs = [(job.kind, job.state) for job in run.jobs() if job.provider_id != "feeds"]
    return jobs, bool(run.findings and run.findings.by_model)


@pytest.fixture
def story(way, sim, server):
    with World(sim, server if way == "over MCP" else "") as world:
        story = Story(world)
        assert outcome() == ([WEB, NOTES, REVIEW], True)
        assert "plantedada" in Run.objects.get().report_job.report.content.text
        assert story.boundaries.count("after POST") == 3
        yield story


@pytest.fixture
def chosen(story, only_the_notes):
    """The boundaries at which to upset it."""
    first, after = story.starts[NOTES_ROUNDS[0]], story.starts[NOTES_ROUNDS[-1] + 1]
    return range(first.boundary, after.boundary) if only_the_notes else range(len(story.boundaries))


def test_a_story_that_is_taken_up_at_any_round_goes_on_as_it_did(story):
    for start in story.starts:
        assert story.upset(Meanwhile(start.gap, "nothing")) == (story.boundaries, story.gaps)
        assert outcome() == ([WEB, NOTES, REVIEW], True)
        assert story.world.sim.billed_runs == 3


def test_a_crash_at_any_commit_or_call_costs_at_most_the_job_being_submitted(
    story, chosen, only_the_notes
):
    boundaries, outcomes = story.boundaries, []
    paid = [at for at in chosen if boundaries[at] == "after POST"]
    for at in sorted({*chosen[:: search.every(6)], *paid, chosen[-1]}):
        passed, _ = story.upset(Crash(at))
        assert story.world.process.deaths == 1
        assert passed[:at] == boundaries[:at]
        outcomes.append(outcome())

    expected = {((WEB, NOTES, REVIEW), True), ((WEB, ("notes", "lost")), False)}
    if not only_the_notes:
        expected |= {((("research", "lost"),), False), ((WEB, NOTES, ("review", "lost")), False)}
    assert {(tuple(jobs), reviewed) for jobs, reviewed in outcomes} == expected


def test_an_outage_at_any_commit_of_the_sweep_costs_nothing(story, chosen, only_the_notes):
    world, at, struck = story.world, chosen[0], 0
    while at in chosen:
        story.upset(Outage(at))
        assert outcome() == ([WEB, NOTES, REVIEW], True)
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
        Story(world)
        assert outcome() == ([WEB, NOTES, REVIEW], True)
        assert len(sim.creates) == 3


@pytest.mark.skipif(not search.IS_LONG, reason="set PROOF_EXAMPLES for the long search")
@pytest.mark.parametrize("event", [each for each in EVENTS if each != "again"])
def test_the_promises_hold_wherever_the_run_is_overtaken(story, event):
    for at in count():
        _, gaps = story.upset(Meanwhile(at, event))
        if gaps <= at:
            break
