"""When the model or the search fails, the page names that cause and offers to go on."""

import threading
import uuid

import pytest

from research.models import Job
from research.worker import runner
from tests.model_server import faithful
from tests.real_site import eventually
from tests.research.engine.conftest import QUESTION


@pytest.mark.parametrize(("status", "driver"), [(500, "web"), (403, "web"), (500, "capable")])
def test_a_search_that_is_down_is_named_and_the_question_not_blamed(
    ada, research, result, web, pumps, request, status, driver
):
    request.getfixturevalue(driver)
    web.search_status = status
    job = research()

    assert job.error["code"] == "search_down"
    assert "other words" not in job.error["message"]
    assert ("For an operator" in job.error["message"]) == (status == 403)
    assert status == 500 or "search.formats" in job.error["message"]

    web.search_status = 200
    ada.submit(f"/research/{job.id}/try-again/", once=uuid.uuid4())
    assert "9,400 EUR" in result(Job.objects.latest("created_at").pk).text


def test_a_missions_run_that_met_a_broken_search_can_be_tried_again(ada, work, web):
    web.search_status = 503
    mission = ada.start_mission(QUESTION, provider="engine")
    work.until_idle()

    assert ">Try again</button>" in ada.read(mission.get_absolute_url())


def test_a_failed_model_is_named_first_and_another_try_reads_nothing_twice(
    ada, research, result, web, pumps, model
):
    model.script["write"] = (401, {})
    job = research()
    page = ada.read(f"/research/{job.id}/")
    assert (
        page.index("The report is made of quotes") < page.index("Try again") < page.index("9,400")
    )

    del model.script["write"]
    for _ in "12":
        ada.submit(f"/research/{job.id}/try-again/", once=uuid.uuid4())
    again = result(Job.objects.get(parent=job.id).pk)

    assert "9,400 EUR with installation [cite: 1]." in again.text
    assert (web.fetched.count(pumps.borealis), again.notices) == (1, [])
    assert ">Try again" not in ada.read(f"/research/{job.id}/") + ada.read(f"/research/{again.id}/")


def test_a_plan_says_that_the_model_failed_and_a_change_is_not_faked(research, pumps, model):
    model.script["plan"] = (404, {})
    plan = research(planOnly=True)
    changed = research("Remove the first question", planOnly=True, previousTaskId=plan.id)

    assert "The model did not plan this" in plan.notices[0]
    assert (changed.status, changed.error["code"]) == ("failed", "model_failed")


def test_a_follow_up_that_hangs_says_what_it_waits_for_and_can_be_cancelled(
    ada, work, research, pumps, model
):
    job, released = research(), threading.Event()
    model.calls.clear()
    model.script["write"] = lambda call: released.wait(60) and faithful(call)
    ada.submit(f"/research/{job.id}/ask/", text=QUESTION, once=uuid.uuid4())
    asked = Job.objects.get(kind="question").pk

    with runner.Runner() as engine:
        eventually(lambda: engine.turn() or model.calls)
        work.clock.shift(11)
        assert "waiting for the model since 12:" in ada.read(f"/research/{asked}/progress/?quiet")
        assert f"/research/{asked}/cancel/" in ada.browser.get(f"/research/{job.id}/").text
        page = ada.submit(f"/research/{asked}/cancel/", thread="")
        eventually(lambda: engine.turn() or engine.is_idle)
    released.set()

    assert ("9,400 EUR" in page.text, ada.status(asked)) == (True, "cancelled")
