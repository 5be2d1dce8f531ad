"""A plan is sold only with a run that can be paid for, and then stays of use."""

import pytest

from credits import ledger
from missions.models import Mission, Run
from missions.running.tick import tick
from research.jobs import recovery
from research.models import Job, ProviderSettings
from research.worker import sweep
from simulator import Fault
from tests.mcp_clients import call
from tests.missions.pressing import button, reprice, words_of
from tests.support import Person

DAILY = {"repeat": "daily", "at": "13:00"}
APPROVE = "Approve and research · 300 credits"


def newest(kind):
    return Job.objects.filter(kind=kind).latest("created_at")


def said(person, path):
    return words_of(person.read(path))


def approve_over_rest(person, plan, **body):
    body |= {"query": "Go", "previousTaskId": str(plan.pk)}
    return person.api("POST", "/research/async", body)


def recover(sim, work, job, nth=-1):
    recovery.attach_upstream_id(job, sim.runs[nth].id)
    work.until_idle()


def start(person, where):
    """Returns the page on which the plan is decided."""
    if where == "mission":
        return person.start_mission(plan_first="on").get_absolute_url()
    return f"/research/{person.ask(planOnly=True)}/"


@pytest.fixture(params=["mission", "standalone"])
def where(request):
    return request.param


@pytest.fixture
def waiting(ada, work, where):
    path = start(ada, where)
    work.until_idle()
    return path


@pytest.fixture
def mission(ada, work):
    mission = ada.start_mission(plan_first="on")
    work.until_idle()
    return mission


def live_page(where, path):
    return path if where == "mission" else newest("research").get_absolute_url()


def test_a_plan_is_refused_with_the_sum_by_every_door(work, server):
    poor = Person("pia", credits=324)

    form = poor.mission_form(plan_first="on").text
    rest = poor.api("POST", "/research/async", {"query": "Tides", "planOnly": True})
    mcp = call(f"{server}/mcp/research", poor.token, "deep_research", query="Tides", plan_only=True)

    for answer in (form, rest.text, mcp):
        assert "needs 325 credits and 324 are available" in answer
    assert (rest.status_code, Job.objects.count(), poor.credits()) == (402, 0, (324, 0, 0))
    ledger.grant(poor.user, 1, note="")
    assert poor.ask(planOnly=True)


def test_the_sum_includes_a_missions_later_steps(work):
    page = Person("pia", credits=330).mission_form(plan_first="on", review="always").text

    assert ("needs 335 credits and 330" in page, Job.objects.count()) == (True, 0)


def test_refine_never_takes_the_credits_that_the_research_needs(work, where):
    pia = Person("pia", credits=340)
    path = start(pia, where)
    work.until_idle()

    refused = button(pia, path, "Refine")(text="Add Austria").text

    assert "needs 325 credits and 315 are available" in refused
    assert ">Add Austria</textarea>" in refused
    assert approve_over_rest(pia, newest("plan"), planOnly=True).status_code == 402
    button(pia, path, APPROVE)()
    assert pia.credits() == (15, 300, 25)


@pytest.mark.parametrize(("has_started", "spent"), [(False, 325), (True, 625)])
def test_a_plan_can_be_approved_after_its_research_was_cancelled(
    ada, sim, work, where, waiting, has_started, spent
):
    button(ada, waiting, APPROVE)()
    if has_started:
        sim.hold()
        work.once()
    cancel = button(ada, live_page(where, waiting), "Cancel")

    cancel()
    cancel()
    sim.finish()
    work.until_idle()

    assert "You cancelled this job" in said(ada, waiting)
    assert "Plans waiting" in ada.read("/")
    button(ada, waiting, APPROVE)()
    work.until_idle()
    assert (newest("research").state, ada.credits()[2]) == ("completed", spent)
    assert not Run.objects.exclude(report_job=newest("research")).exists()


def test_a_plan_outlasts_an_emergency_stop(ada, operator, work, waiting):
    button(ada, waiting, APPROVE)()

    operator.submit("/admin/attention/", remedy="emergency_stop")
    work.until_idle()

    assert APPROVE in said(ada, waiting)


def test_a_plan_can_be_approved_after_its_research_was_lost(ada, sim, work, waiting):
    sim.fail(Fault.CREATE_RESETS)
    button(ada, waiting, APPROVE)()
    work.until_idle()
    lost = newest("research")
    assert "300 credits were refunded" in said(ada, waiting)

    assert approve_over_rest(ada, newest("plan")).status_code == 202
    work.until_idle()
    recover(sim, work, lost, nth=1)

    assert (ada.status(lost.pk), ada.credits()[2]) == ("completed", 325)
    assert not Run.objects.exclude(report_job=newest("research")).exists()


def test_a_plan_stops_waiting_when_its_lost_research_is_recovered(ada, sim, work, waiting):
    sim.fail(Fault.CREATE_RESETS)
    stale = button(ada, waiting, APPROVE)
    stale()
    work.until_idle()

    recover(sim, work, newest("research"))
    stale()

    assert ("Plans waiting" in ada.read("/"), ada.credits()) == (False, (4975, 0, 25))
    assert not Run.objects.exclude(status="completed", report_job=newest("research")).exists()


def test_a_recovered_plan_can_be_approved(ada, sim, work, where):
    sim.fail(Fault.CREATE_RESETS)
    path = start(ada, where)
    work.until_idle()

    recover(sim, work, newest("plan"))

    assert "not sent again" not in ada.read(path) + ada.read("/")
    button(ada, path, APPROVE)()
    work.until_idle()
    assert (newest("research").state, ada.credits()[2]) == ("completed", 300)
    assert not Run.objects.exclude(status="completed", report_job=newest("research")).exists()


def test_a_recovered_plan_stays_discarded(ada, sim, work):
    sim.fail(Fault.CREATE_RESETS)
    path = start(ada, "mission")
    work.until_idle()
    recover(sim, work, newest("plan"))

    button(ada, path, "Discard")()
    work.once()
    work.once()

    assert (Run.objects.get().status, "Plans waiting" in ada.read("/")) == ("cancelled", False)


def test_a_plan_that_is_recovered_during_a_later_run_stands_alone(ada, sim, work):
    sim.fail(Fault.CREATE_RESETS)
    mission = ada.start_mission(plan_first="on")
    work.until_idle()
    lost = newest("plan")
    ada.api("POST", f"/missions/{mission.pk}/run")
    work.until_idle()

    recover(sim, work, lost, nth=0)
    button(ada, lost.get_absolute_url(), APPROVE)()
    work.until_idle()

    assert newest("research").get_absolute_url() in ada.read("/")
    assert Run.objects.get(status="running").waiting_plan == newest("plan")


def test_a_recovered_version_becomes_the_one_that_waits(ada, sim, work, mission):
    sim.fail(Fault.CREATE_RESETS)
    button(ada, mission.get_absolute_url(), "Refine")(text="Add Austria")
    work.until_idle()

    recover(sim, work, newest("plan"))

    assert Run.objects.get().waiting_plan == newest("plan")


def edit(person, mission, **changes):
    assert person.api("PATCH", f"/missions/{mission.pk}", changes).status_code == 200


@pytest.mark.parametrize("change", [{"objective": "Tides in Wales"}, {"language": "German"}])
def test_an_edited_brief_outdates_its_plan_at_every_door(ada, server, mission, change):
    path, plan, url = mission.get_absolute_url(), newest("plan"), f"{server}/mcp/research"
    approve, refine = button(ada, path, APPROVE), button(ada, path, "Refine")

    edit(ada, mission, **change)

    assert "brief has changed" in approve().text
    assert "My careful words" in refine(text="My careful words").text
    assert approve_over_rest(ada, plan).json()["error"]["code"] == "plan_out_of_date"
    asked = {"query": "Go", "previous_interaction_id": str(plan.pk)}
    assert "brief has changed" in call(url, ada.token, "deep_research", **asked)
    assert any("out of date" in each for each in ada.job(plan.pk)["result"]["notices"])
    for page in (path, "/", "/missions/", f"{path}runs/"):
        assert "out of date" in said(ada, page).lower()
    assert (APPROVE in said(ada, path), ada.credits()) == (False, (4975, 0, 25))


def test_only_another_brief_outdates_a_plan(ada, mission):
    edit(ada, mission, title="Mine", tags=["home"])
    assert APPROVE in said(ada, mission.get_absolute_url())

    edit(ada, mission, objective="Tides in Wales")
    edit(ada, mission, objective="Tides in Kent")
    edit(ada, mission, objective=mission.brief.objective)

    assert approve_over_rest(ada, newest("plan")).status_code == 202


def test_an_edit_outdates_a_plan_that_is_still_being_made(ada, work):
    mission = ada.start_mission(plan_first="on")

    edit(ada, mission, objective="Tides in Wales")
    work.until_idle()

    assert approve_over_rest(ada, newest("plan")).status_code == 409


@pytest.mark.parametrize("by", ["button", "schedule"])
def test_the_next_run_takes_the_place_of_an_outdated_plan(ada, sim, work, by):
    mission = ada.start_mission(plan_first="on", run_now="on", **DAILY)
    work.until_idle()
    edit(ada, mission, objective="Tides in Wales")

    if by == "button":
        button(ada, mission.get_absolute_url(), "Run the new brief")()
    else:
        work.wait(hours=1)
    work.until_idle()

    assert [run.status for run in Run.objects.order_by("created_at")] == ["cancelled", "running"]
    assert sim.runs[-1].text.startswith("Tides in Wales")
    assert APPROVE in said(ada, mission.get_absolute_url())


def test_the_text_of_a_failed_refine_is_back_in_its_box(ada, sim, work, waiting):
    sim.fail(Fault.RUN_FAILS)
    button(ada, waiting, "Refine")(text="Add <Austria>")
    work.until_idle()

    assert ">Add &lt;Austria&gt;</textarea>" in ada.read(waiting)
    assert "Go back to the plan" in ada.read(newest("plan").get_absolute_url())


@pytest.mark.parametrize("meanwhile", ["approve", "discard", "delete"])
def test_a_refine_from_a_stale_tab_keeps_its_text(ada, waiting, meanwhile):
    refine = button(ada, waiting, "Refine")

    ada.submit(f"/research/{newest('plan').pk}/{meanwhile}/")

    assert "My careful words" in refine(text="My careful words").text
    assert Job.objects.filter(kind="plan").count() == 1


def test_approve_comes_back_with_a_button_at_the_risen_price(ada, waiting):
    approve = button(ada, waiting, APPROVE)
    reprice(price=400)

    refused = approve()

    assert (refused.status_code, ada.credits()[1]) == (409, 0)
    button(ada, refused, "Agree and go on · 400 credits")()
    assert ada.credits()[1] == 400


def test_deleting_a_waiting_plan_discards_it(ada, waiting):
    button(ada, f"/research/{newest('plan').pk}/delete/", "Delete for good")()

    assert newest("plan").erased_at
    assert "Plans waiting" not in ada.read("/")
    assert not Run.objects.exclude(status="cancelled").exists()


def test_deleting_a_version_leaves_the_earlier_one_waiting(ada, work, waiting):
    button(ada, waiting, "Refine")(text="Add Austria")
    work.until_idle()
    page = f"/research/{newest('plan').pk}/delete/"
    assert "the run that waits for it ends" not in ada.read(page)

    button(ada, page, "Delete for good")()

    assert (APPROVE in said(ada, waiting), "Plans waiting" in ada.read("/")) == (True, True)


def test_a_waiting_plan_is_not_called_running(ada, mission):
    def standing():
        run = ada.api("GET", f"/missions/{mission.pk}").json()["runs"][0]
        pages = said(ada, "/missions/"), said(ada, f"{mission.get_absolute_url()}runs/")
        return [("Plan waits" in p, "Running" in p) for p in pages], run["waitingPlanId"]

    assert standing() == ([(True, False)] * 2, str(newest("plan").pk))
    assert "plan waits" in ada.api("POST", f"/missions/{mission.pk}/run").text
    button(ada, mission.get_absolute_url(), APPROVE)()
    assert standing() == ([(False, True)] * 2, None)


@pytest.mark.parametrize("schedule", [{}, DAILY])
def test_a_cancel_during_a_create_that_is_lost_has_one_state(ada, sim, work, feed, schedule):
    path = ada.start_mission(**schedule).get_absolute_url()
    if schedule:
        Mission.objects.update(next_run_at=Mission.objects.get().created_at)
        tick()
    sim.fail(Fault.CREATE_RESETS)
    with sweep.Sweep() as in_flight:
        in_flight.launch()
        button(ada, path, "Cancel (300 credits are charged if the provider confirms")()
        assert "and refunded otherwise" in said(ada, path)
        in_flight.land(None)
    work.until_idle()
    job = Job.objects.get()
    pages = (path, f"{path}runs/", "/missions/", "/", job.get_absolute_url())

    for page in (said(ada, each) for each in pages):
        assert ("Lost" in page, "Cancelled" in page, "Failed" in page) == (True, False, False)
    assert "300 credits were refunded" in said(ada, path)

    recover(sim, work, job)

    for page in (said(ada, each) for each in pages):
        assert ("Lost" in page, "Cancelled" in page) == (False, False)
    assert (Run.objects.get().report_job, ada.credits()) == (job, (5000, 0, 0))


def test_a_cancel_during_a_create_that_is_answered_ends_the_run_as_charged(ada, sim, work):
    sim.hold()
    path = ada.start_mission().get_absolute_url()
    with sweep.Sweep() as in_flight:
        in_flight.launch()
        button(ada, path, "Cancel")()
        in_flight.land(None)
    work.until_idle()

    assert (Run.objects.get().status, ada.credits()[2]) == ("cancelled", 300)
    assert "300 credits were charged" in said(ada, path)


def test_a_site_without_prices_does_not_say_that_research_is_charged(ada):
    ProviderSettings.of_all()
    ProviderSettings.objects.update(price=0, plan_price=0, answer_price=0)

    page = said(ada, "/missions/new/")

    assert ("Review the plan first" in page, "charged" in page) == (True, False)


def test_the_statement_says_that_a_cancel_can_be_charged(ada):
    assert "if you cancel it after it has started" in said(ada, "/credits/")
