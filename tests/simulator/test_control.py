import subprocess
import sys
from pathlib import Path

import pytest

from tests.simulator.callers import BRIEF, connect


@pytest.fixture
def control(sim):
    with connect(f"{sim.url}/control") as client:
        yield client


def test_a_run_is_steered_and_inspected_over_http(control, gemini):
    control.post("/hold")
    control.post("/say", json={"text": "Scripted."})
    control.post("/fail", json={"fault": "poll_500", "times": 1})
    run_id = gemini.start()
    assert gemini.poll(run_id).status_code == 500
    (run,) = control.get("/runs").json()
    assert (run["id"], run["vendor"], run["text"]) == (run_id, "gemini", BRIEF)
    assert (run["status"], run["finished_at"], run["polls"]) == ("in_progress", None, 1)

    control.post("/finish", json={"run": run_id})

    assert gemini.text(gemini.poll(run_id).json()) == "Scripted."
    assert control.get("/state").json()["billed_runs"] == 1


def test_settings_are_changed_over_http(sim, control):
    control.post("/settings", json={"run_seconds": 30})
    assert sim.run_seconds == 30


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/fail", {"fault": "gremlins"}, 400),
        ("/hold", {"tight": True}, 400),
        ("/settings", {"port": 1}, 400),
        ("/forget", {"run": None}, 400),
        ("/forget", {"run": "v1_nothing"}, 404),
        ("/stop", {}, 404),
    ],
)
def test_a_mistaken_control_is_explained(control, path, body, status):
    response = control.post(path, json=body)
    assert response.status_code == status
    assert response.json()["error"]


def test_a_web_page_cannot_use_the_controls(control):
    assert control.post("/reset", headers={"Origin": "https://example.org"}).status_code == 403
    assert control.post("/reset").status_code == 200


def test_it_runs_alone_prints_its_url_and_stops_quietly():
    command = [sys.executable, "-m", "simulator", "--port", "0", "--run-seconds", "3"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as process:
        try:
            with connect(process.stdout.readline().strip()) as client:
                assert client.get("/control/state").json()["run_seconds"] == 3
        finally:
            process.terminate()
        assert process.communicate() == ("", "")
    assert process.returncode == 0
