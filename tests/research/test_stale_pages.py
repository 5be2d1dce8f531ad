"""Promises 13 and 15 on a job's page: its buttons do what they said, and no more."""

import re
import uuid

import pytest

from credits import ledger
from missions.models import Run
from research.models import Job, ProviderSettings
from research.providers.registry import PROVIDERS
from simulator import Fault

BRIEF = "Heat pump grants in Denmark"


def post(person, job, action, text="More", **fields):
    return person.submit(f"/research/{job}/{action}/", text=text, key=uuid.uuid4(), **fields)


def prices_on(page):
    return [int(each) for each in re.findall(r'name="shown_price" value="(\d+)"', page)]


def newest(kind):
    return Job.objects.filter(kind=kind).latest("created_at")


def delete(person, job):
    return person.submit(f"/research/{job}/delete/")


@pytest.fixture
def plan(ada, work):
    job = ada.ask(BRIEF, planOnly=True)
    work.until_idle()
    return job


@pytest.fixture
def report(ada, work):
    job = ada.ask(BRIEF)
    work.until_idle()
    return job


@pytest.fixture
def refined(ada, work):
    """A mission's plan in its second version."""
    ada.start_mission(BRIEF, plan_first="on")
    work.until_idle()
    post(ada, newest("plan").pk, "refine", "Add Austria")
    work.until_idle()
    return newest("plan")


@pytest.mark.parametrize(
    ("page", "place", "action"),
    [("plan", 0, "approve"), ("plan", 1, "refine"), ("report", 1, "ask"), ("report", 2, "further")],
)
def test_a_button_spends_no_more_than_it_showed(ada, request, page, place, action):
    job = request.getfixturevalue(page)
    shown, before = prices_on(ada.read(f"/research/{job}/"))[place], ada.credits()

    refused = post(ada, job, action, shown_price=shown - 1)

    assert (f"This now costs {shown} credits" in refused.text, ada.credits()) == (True, before)
    post(ada, job, action, shown_price=shown)
    assert ada.credits()[1] == shown > 0


def compare(person, **fields):
    providers = ["gemini-deep-research", "gemini-deep-research-max"]
    return person.submit("/compare/", text=BRIEF, key=uuid.uuid4(), providers=providers, **fields)


def test_a_comparison_is_judged_by_its_sum(ada):
    stored = ProviderSettings.of(PROVIDERS["gemini-deep-research"])
    stored.price = 4000
    stored.save()

    risen, too_dear = compare(ada, shown_price=1800).text, compare(ada, shown_price=5500).text

    assert "now costs 5,500 credits, and you agreed to 1,800" in risen
    assert "Deep Research · 4,000 credits" in risen
    assert "needs 5,500 credits and 5,000 are available" in too_dear
    assert (Job.objects.count(), ledger.balance(ada.user).held) == (0, 0)


@pytest.mark.parametrize("action", ["approve", "refine"])
def test_a_stale_tab_cannot_buy_an_old_version(ada, refined, action):
    page = post(ada, refined.parent_id, action, "My careful words").text

    assert "has a newer version" in page
    assert action == "approve" or "My careful words" in page
    assert Job.objects.count() == 2


def test_a_plan_waits_again_after_the_provider_failed(ada, sim, work, refined):
    sim.fail(Fault.RUN_FAILS)
    post(ada, refined.pk, "approve")
    work.until_idle()

    page = ada.read(f"/missions/{refined.mission_id}/")
    assert ("The research failed" in page, "Approve and research" in page) == (True, True)
    assert "Plans waiting" in ada.read("/")
    post(ada, refined.pk, "approve")
    work.until_idle()
    assert (Run.objects.get().status, ada.credits()[2]) == ("completed", 350)


def test_cancelling_a_refinement_leaves_the_plan_waiting(ada, work, refined):
    post(ada, refined.pk, "refine")
    page = ada.read(f"/missions/{refined.mission_id}/")

    ada.submit(re.search(r'action="([^"]*/cancel/)"', page)[1])
    work.until_idle()

    assert Run.objects.get().waiting_plan == refined
    assert f"/research/{refined.pk}/approve/" in ada.read(f"/missions/{refined.mission_id}/")


def test_a_report_keeps_its_brief_and_outlives_its_plans(ada, work, refined):
    post(ada, refined.pk, "approve")
    work.until_idle()
    report = newest("research")

    delete(ada, refined.parent_id)

    assert [job.pk for job in Job.objects.exclude(erased_at=None)] == [refined.parent_id]
    page = ada.read(report.get_absolute_url())
    assert re.search(f"The brief</summary><p[^>]*>{BRIEF}", page)
    assert "The plan is approved" not in page + ada.read("/library/")


def test_a_plan_is_carried_out_with_its_brief_after_its_first_version_has_gone(
    ada, sim, work, plan
):
    second = ada.ask("Add Austria", planOnly=True, previousTaskId=plan)
    work.until_idle()
    delete(ada, plan)
    sim.forget(sim.runs[-1])

    post(ada, second, "approve")
    work.until_idle()

    assert f"<asked>\n{BRIEF}\n</asked>" in sim.runs[-1].text


def test_a_plan_cannot_be_deleted_from_under_its_research(ada, plan):
    post(ada, plan, "approve")

    assert "is under way" in delete(ada, plan).text
    assert not Job.objects.exclude(erased_at=None).exists()


def test_a_question_goes_alone_and_a_report_takes_only_its_questions(ada, work, report):
    for action, text in [("ask", "First?"), ("ask", "Second?"), ("further", "Third")]:
        post(ada, report, action, text)
        work.until_idle()

    delete(ada, Job.objects.filter(kind="question").earliest("created_at").pk)

    page = ada.read(f"/research/{report}/")
    assert ("First?" in page, "Second?" in page) == (False, True)
    delete(ada, report)
    assert [job.order.brief for job in Job.objects.filter(erased_at=None)] == ["Third"]
