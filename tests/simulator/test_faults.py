import httpx
import pytest

from simulator import Fault
from tests.simulator.callers import wait_until


@pytest.mark.parametrize(
    ("fault", "error", "timeout"),
    [(Fault.CREATE_HANGS, httpx.ReadTimeout, 0.05), (Fault.CREATE_RESETS, httpx.ReadError, 5)],
)
def test_a_create_is_billed_though_no_answer_comes(sim, vendor, fault, error, timeout):
    sim.fail(fault)
    with pytest.raises(error):
        vendor.create(timeout=timeout)
    wait_until(lambda: sim.billed_runs)
    assert sim.billed_runs == 1


@pytest.mark.parametrize(
    ("fault", "status", "billed"),
    [
        (Fault.CREATE_500, 500, 1),
        (Fault.CREATE_NO_ID, 200, 1),
        (Fault.CREATE_GARBAGE, 200, 1),
        (Fault.RATE_LIMITED, 429, 0),
    ],
)
def test_a_create_gives_no_id(sim, vendor, fault, status, billed):
    sim.fail(fault)
    response = vendor.create()
    assert (response.status_code, sim.billed_runs) == (status, billed)
    assert '"id"' not in response.text


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (Fault.POLL_500, 500),
        (Fault.POLL_403, 403),
        (Fault.POLL_429, 429),
        (Fault.POLL_GARBAGE, 200),
        (Fault.UNKNOWN_STATUS, 200),
    ],
)
def test_a_failed_poll_leaves_the_run_unharmed(sim, vendor, fault, status):
    sim.fail(fault, times=2)
    run_id = vendor.start()
    for _ in range(2):
        response = vendor.poll(run_id)
        assert response.status_code == status
        assert "# Tide" not in response.text
    assert vendor.status(run_id) == "completed"


def test_a_poll_can_hang(sim, gemini):
    sim.fail(Fault.POLL_HANGS)
    run_id = gemini.start()
    with pytest.raises(httpx.ReadTimeout):
        gemini.poll(run_id, timeout=0.05)


@pytest.mark.parametrize(
    ("fault", "status", "has_text"),
    [
        (Fault.NEVER_FINISHES, "in_progress", False),
        (Fault.NO_PROGRESS, "in_progress", False),
        (Fault.RUN_FAILS, "failed", False),
        (Fault.INCOMPLETE, "incomplete", True),
        (Fault.REQUIRES_ACTION, "requires_action", False),
        (Fault.CANCELLED_BY_PROVIDER, "cancelled", False),
        (Fault.EMPTY_FOREVER, "completed", False),
        (Fault.UNKNOWN_SHAPE, "completed", False),
    ],
)
def test_one_run_meets_the_ordered_fate(sim, vendor, fault, status, has_text):
    sim.fail(fault)
    run_id = vendor.start()
    for _ in range(2):
        reply = vendor.poll(run_id).json()
        assert (reply["status"], bool(vendor.text(reply))) == (status, has_text)
    assert "Getting a real report" not in vendor.text(reply)
    assert "Getting a real report" in vendor.text(vendor.result())


def test_two_fates_go_to_two_runs(sim, gemini):
    sim.fail(Fault.BUDGET_EXCEEDED)
    sim.fail(Fault.RUN_FAILS)
    statuses = [gemini.result()["status"] for _ in range(3)]
    assert statuses == ["budget_exceeded", "failed", "completed"]


def test_the_reason_for_a_failure_can_be_in_a_step_alone(sim, gemini):
    sim.fail(Fault.RUN_FAILS_IN_STEP)
    reply = gemini.result()
    assert "errors" not in reply
    assert reply["steps"][-1]["error"]["message"]


def test_output_and_usage_can_come_a_poll_late(sim, vendor):
    sim.fail(Fault.EMPTY_AT_FIRST)
    sim.fail(Fault.LATE_USAGE)
    run_id = vendor.start()
    first, second = vendor.poll(run_id).json(), vendor.poll(run_id).json()

    assert (first["status"], vendor.text(first), first.get("usage")) == ("completed", "", None)
    assert vendor.text(second)
    assert second["usage"]


def test_usage_can_run_to_millions(sim, vendor):
    sim.fail(Fault.HUGE_USAGE)
    assert vendor.result()["usage"]["total_tokens"] > 10_000_000


def test_a_report_can_lack_sources(sim, vendor):
    sim.fail(Fault.NO_SOURCES)
    assert "example.org" not in str(vendor.result())
    assert "example.org" in str(vendor.result())


def test_citations_can_be_opaque_and_repeated(sim, gemini):
    sim.fail(Fault.REDIRECT_CITATIONS)
    annotations = gemini.parts(gemini.result())[0]["annotations"]
    assert all("redirect" in each["url"] and annotations.count(each) == 2 for each in annotations)


def test_the_old_shape_has_outputs_and_no_steps(sim, gemini):
    sim.fail(Fault.LEGACY_OUTPUTS)
    reply = gemini.result()
    assert "steps" not in reply
    assert [part["type"] for part in reply["outputs"]][:3] == ["thought", "text", "image"]


@pytest.mark.parametrize(
    ("fault", "answer", "status"),
    [(Fault.CANCEL_500, 500, "cancelled"), (Fault.CANCEL_IGNORED, 200, "in_progress")],
)
def test_the_answer_to_a_cancel_can_mislead(sim, vendor, fault, answer, status):
    sim.hold()
    sim.fail(fault)
    run_id = vendor.start()
    assert vendor.cancel(run_id).status_code == answer
    assert vendor.status(run_id) == status


def test_a_refused_delete_keeps_the_run(sim, vendor):
    sim.fail(Fault.DELETE_501)
    run_id = vendor.start()
    assert vendor.erase(run_id).status_code == 501
    assert vendor.status(run_id) == "completed"


def test_a_fault_keeps_to_its_vendor_and_lasts_until_healed(sim, gemini, openai):
    sim.fail(Fault.RATE_LIMITED, times=None, vendor="openai")
    assert [each.create().status_code for each in (openai, gemini, openai)] == [429, 200, 429]
    sim.heal()
    assert openai.create().status_code == 200


def test_a_misspelt_vendor_is_an_error(sim):
    with pytest.raises(ValueError, match="Unknown vendor"):
        sim.fail(Fault.POLL_500, vendor="google")
