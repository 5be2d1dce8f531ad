"""Plan review and follow-ups."""

import uuid

import pytest

from research.models import Job
from simulator import Fault


def planning(run):
    return run.body["agent_config"]["collaborative_planning"]


def follow_up(person, job, action, text, key=None):
    return person.submit(f"/research/{job}/{action}/", text=text, once=key or uuid.uuid4())


@pytest.fixture
def plan(ada, work):
    job = ada.ask(planOnly=True)
    work.until_idle()
    return job


@pytest.fixture
def report(ada, work):
    job = ada.ask()
    work.until_idle()
    return job


def test_plan_refine_and_approve_are_chained_and_the_flag_decides(ada, sim, work, plan):
    assert ada.credits() == (4975, 0, 25)
    refined = ada.ask("Approved, go ahead!", planOnly=True, previousTaskId=plan)
    work.until_idle()
    research = ada.ask("Please change the plan", previousTaskId=refined)
    work.until_idle()

    assert [planning(run) for run in sim.runs] == [True, True, False]
    assert [run.body.get("previous_interaction_id") for run in sim.runs] == [
        None,
        sim.runs[0].id,
        sim.runs[1].id,
    ]
    assert all(run.body["tools"] for run in sim.runs)
    assert (ada.job(research)["kind"], ada.credits()) == ("research", (4650, 0, 350))


def test_approving_twice_or_two_versions_starts_one_job(ada, sim, work, plan):
    refined = ada.ask("Add Austria", planOnly=True, previousTaskId=plan)
    work.until_idle()

    approvals = {
        ada.ask(words, previousTaskId=which)
        for words, which in [("Go", refined), ("Yes", refined), ("Go", plan)]
    }
    work.until_idle()
    ada.submit(f"/research/{refined}/approve/")
    work.until_idle()

    assert "Plans waiting" not in ada.read("/")
    assert (len(approvals), sum(not planning(run) for run in sim.runs)) == (1, 1)


def test_a_plan_whose_research_failed_can_be_approved_again(ada, sim, work, plan):
    sim.fail(Fault.RUN_FAILS)
    failed = ada.ask("Go", previousTaskId=plan)
    work.until_idle()

    again = ada.ask("Go", previousTaskId=plan)
    work.until_idle()

    assert (ada.status(failed), ada.status(again), ada.credits()[2]) == ("failed", "completed", 325)


def test_max_plans_are_carried_out_by_max(ada, sim, work):
    plan = ada.ask(provider="gemini-deep-research-max", planOnly=True)
    work.until_idle()

    assert ada.job(ada.ask("Go", previousTaskId=plan))["costCredits"] == 1500


def test_a_plan_that_ends_as_requires_action_is_still_a_plan(ada, sim, work):
    steps = [{"type": "model_output", "content": [{"type": "text", "text": "(1) Look."}]}]
    sim.replay({"status": "requires_action", "steps": steps})
    job = ada.ask(planOnly=True)
    work.until_idle()

    assert ada.job(job)["result"]["answer"]["answer"] == "(1) Look."


def test_only_ones_own_finished_jobs_can_be_parents(ada, ben, sim, plan):
    def status(person, parent):
        return person.api(
            "POST", "/research/async", {"query": "Go", "previousTaskId": parent}
        ).status_code

    assert [status(ben, plan), status(ada, sim.runs[0].id), status(ada, "")] == [404, 404, 404]
    assert status(ada, ada.ask("Unfinished", planOnly=True)) == 409
    assert status(ada, plan) == 202


def test_a_discarded_plan_leaves_the_home_page_and_cannot_be_approved(ada, plan):
    assert "Plans waiting for you" in ada.read("/")

    ada.submit(f"/research/{plan}/discard/")

    assert "Plans waiting for you" not in ada.read("/")
    assert ada.submit(f"/research/{plan}/approve/").status_code == 409


def test_questions_go_to_an_ordinary_model_and_form_a_thread(ada, sim, work, report):
    for question, answer in [("Why?", "Because of prices [cite: 2]."), ("And then?", "They fell.")]:
        sim.say(answer)
        key = uuid.uuid4()
        follow_up(ada, report, "ask", question, key)
        follow_up(ada, report, "ask", question, key)
        work.until_idle()

    research, first, second = sim.runs
    assert ("agent" in first.body, "tools" in first.body) == (False, False)
    assert [run.body["previous_interaction_id"] for run in (first, second)] == [
        research.id,
        first.id,
    ]
    page = ada.read(f"/research/{report}/")
    assert page.index("Why?") < page.index("Because of prices") < page.index("They fell.")
    assert ('href="#a0-source-2"' in page, ada.credits()[2]) == (True, 320)


@pytest.mark.parametrize("action", ["ask", "further"])
def test_a_forgotten_parent_is_replaced_by_the_stored_report(ada, sim, work, report, action):
    sim.forget(sim.runs[0])

    follow_up(ada, report, action, "What about Austria?")
    work.until_idle()

    assert "previous_interaction_id" not in sim.runs[1].body
    assert sim.runs[1].text.startswith("What about Austria?")
    assert "The options compared" in sim.runs[1].text
    assert (sim.billed_runs, Job.objects.filter(state="completed").count()) == (2, 2)


def test_an_agent_that_refuses_follow_ups_gets_the_report_instead(ada, sim, work, report):
    sim.fail(Fault.AGENT_FOLLOW_UP_400)

    further = ada.ask("What about Austria?", previousTaskId=report)
    work.until_idle()

    assert (ada.status(further), sim.billed_runs) == ("completed", 2)
    assert f'href="/research/{further}/"' in ada.read(f"/research/{report}/")


def test_an_id_never_goes_to_another_vendor(ada, sim, work, report, all_vendors):
    ada.ask("A second opinion", provider="openai-deep-research", previousTaskId=report)
    work.until_idle()

    assert sim.runs[0].id not in str(sim.runs[1].body)
    assert "The options compared" in sim.runs[1].text


def test_a_refused_follow_up_keeps_what_was_typed(ada, report, settings):
    settings.DAILY_SPEND_CAP = 300

    page = follow_up(ada, report, "further", "My long question").text

    assert ("daily cap" in page, ">My long question</textarea>" in page) == (True, True)
