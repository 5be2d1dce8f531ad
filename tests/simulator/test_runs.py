from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import time_machine

from simulator import Fault, Simulator
from simulator.backend import PORTABLE_MEMORY
from tests.simulator.callers import BRIEF, PLANNING, Gemini, connect, wait_until

START = 1_800_000_000


def test_a_run_follows_the_clock_and_a_plan_takes_a_quarter_as_long(sim, gemini):
    sim.run_seconds = 600
    with time_machine.travel(START, tick=False) as clock:
        report, plan = gemini.start(), gemini.start(agent_config=PLANNING)
        seen = []
        for step in (149, 1, 450):
            clock.shift(step)
            reply = gemini.poll(report).json()
            seen.append((gemini.status(plan), reply["status"], len(reply["steps"][1]["summary"])))

    assert seen == [
        ("in_progress", "in_progress", 2),
        ("completed", "in_progress", 2),
        ("completed", "completed", 6),
    ]
    assert [run.finished_at - run.started_at for run in sim.runs] == [600, 150]


def test_finishing_one_run_leaves_the_hold_in_place(sim, vendor):
    sim.hold()
    first, _ = vendor.start(), vendor.start()
    sim.finish(sim.run(first))
    vendor.start()
    assert [run.status for run in sim.runs] == ["completed", "in_progress", "in_progress"]

    sim.finish()
    vendor.start()
    assert {run.status for run in sim.runs} == {"completed"}


def test_deleting_a_run_does_not_cancel_it(sim, gemini):
    sim.hold()
    gemini.erase(gemini.start())
    assert sim.runs[0].status == "in_progress"


@pytest.mark.parametrize(
    ("tools", "web"),
    [
        (None, True),
        ([], True),
        ([{"type": "url_context"}], True),
        ([{"type": "code_execution"}], False),
    ],
)
def test_the_agent_has_the_web_unless_other_tools_are_listed(sim, gemini, tools, web):
    assert ("**Sources:**" in gemini.text(gemini.result(tools=tools))) is web
    assert sim.runs[0].web_enabled is web


def test_input_in_the_old_shape_is_billed_and_ignored(sim, gemini):
    gemini.start(input=[{"role": "user", "content": BRIEF}])
    assert [run.text for run in sim.runs] == [""]


def test_scripts_go_to_runs_in_turn(sim, vendor):
    sim.say("Just this.")
    sim.replay({"id": "recorded", "status": "failed"})

    assert vendor.text(vendor.result()) == "Just this."
    assert vendor.result() == {"id": sim.runs[1].id, "status": "failed"}
    assert sim.runs[1].status == "failed"


def test_a_reset_forgets_everything(sim, gemini):
    old = gemini.start()
    sim.hold()
    sim.say("Stale.")
    sim.fail(Fault.POLL_500)

    sim.reset()

    assert (sim.runs, sim.creates, sim.billed_runs) == ([], [], 0)
    assert gemini.poll(old).status_code == 404
    assert gemini.text(gemini.result()).startswith("# Tide")


@pytest.mark.parametrize("release", [Simulator.reset, Simulator.stop])
def test_a_hanging_create_is_released(sim, gemini, release):
    sim.fail(Fault.CREATE_HANGS)
    with ThreadPoolExecutor(1) as pool:
        hanging = pool.submit(gemini.create)
        wait_until(lambda: sim.billed_runs)
        release(sim)
        assert isinstance(hanging.exception(), httpx.ReadError | httpx.RemoteProtocolError)


def test_latency_delays_the_answer_but_not_the_bill(sim, gemini):
    sim.latency = 60
    with pytest.raises(httpx.ReadTimeout):
        gemini.create(timeout=0.05)
    wait_until(lambda: sim.billed_runs)
    assert sim.billed_runs == 1


def test_racing_creates_are_each_counted_once(sim, gemini):
    sim.fail(Fault.RATE_LIMITED, times=5)
    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(lambda _: gemini.create().status_code, range(40)))
    assert statuses.count(200) == sim.billed_runs == len({run.id for run in sim.runs}) == 35


def test_a_portable_id_outlives_its_simulator(notes):
    with time_machine.travel(START, tick=False) as clock:
        with Simulator(run_seconds=20, portable=True) as first, Gemini(first) as gemini:
            run_id = gemini.start(tools=[notes.for_gemini])
        with Simulator(portable=True) as second, Gemini(second) as gemini:
            assert gemini.status(run_id) == "in_progress"
            clock.shift(20)
            text = gemini.text(gemini.poll(run_id).json())

            assert text.startswith(f"# {BRIEF}\n")
            assert "Mühle visit" in text
            assert second.billed_runs == 0
            assert gemini.ask(previous_interaction_id=run_id).status_code == 200
            for broken in (run_id[:-6], "v1_nonsense", "ü"):
                assert gemini.poll(broken).status_code == 404


def test_a_portable_simulator_keeps_few_runs_and_answers_for_all():
    with Simulator(portable=True) as sim, Gemini(sim) as gemini:
        ids = [gemini.start() for _ in range(PORTABLE_MEMORY + 1)]
        assert len(sim.runs) == len(sim.creates) == PORTABLE_MEMORY
        assert sim.billed_runs == len(set(ids)) == PORTABLE_MEMORY + 1
        assert gemini.status(ids[0]) == "completed"


def test_a_portable_simulator_shows_its_briefs_to_nobody():
    with Simulator(portable=True) as sim, connect(sim.url) as client:
        assert client.get("/control/runs").status_code == 404
