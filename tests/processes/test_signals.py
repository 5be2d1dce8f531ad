"""A signal that can be caught loses no paid request, whichever process gets it."""

import signal
import socket
from contextlib import suppress

import psutil
import pytest

from simulator import Fault
from tests.processes.support import credits, ended
from tests.processes.test_crashes import start_a_slow_create
from tests.real_site import eventually

pytestmark = pytest.mark.processes
each_signal = pytest.mark.parametrize(
    "stop", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT], ids=lambda stop: stop.name
)


@pytest.fixture(autouse=True)
def signals_are_heeded():
    """A suite that is run in the background ignores some, and its processes would inherit that."""
    ignored = [s for s in (signal.SIGINT, signal.SIGHUP) if signal.getsignal(s) == signal.SIG_IGN]
    for each in ignored:
        signal.signal(each, lambda *_: None)
    yield
    for each in ignored:
        signal.signal(each, signal.SIG_IGN)


def state_of_the_job(site):
    return site.run("jobs").stdout.splitlines()[-1].split()[3]


@each_signal
def test_every_process_of_a_server_is_told_to_stop_during_a_create(site, ada, sim, stop):
    _, job_id = start_a_slow_create(site, ada, sim, 4)

    stop_everything(site, stop)
    assert_a_quiet_end(site)

    assert state_of_the_job(site) == "running"
    sim.latency = 0
    sim.finish()
    site.serve()
    assert ended(site, ada, job_id)["status"] == "completed"
    assert (sim.billed_runs, credits(site, ada)) == (1, (700, 0, 300))


@each_signal
def test_ask_waits_for_the_answer_to_its_paid_request(site, ada, sim, stop):
    sim.hold()
    sim.latency = 3
    asking = site.start("ask", "Heat pump grants")
    eventually(lambda: sim.billed_runs)

    asking.send_signal(stop)

    assert asking.wait(60) == 128 + stop
    assert state_of_the_job(site) == "running"


def test_a_second_ctrl_c_says_what_leaving_costs_and_a_third_leaves(site, ada, sim):
    sim.fail(Fault.CREATE_HANGS)
    asking = site.start("ask", "Heat pump grants")
    eventually(lambda: sim.billed_runs)

    for words in ("Waiting for the provider", "Leaving now loses this job"):
        asking.send_signal(signal.SIGINT)
        eventually(lambda words=words: words in site.output())
    assert asking.poll() is None
    asking.send_signal(signal.SIGINT)

    assert asking.wait(30) == 130


def stop_everything(site, stop):
    for process in site.processes():
        with suppress(psutil.NoSuchProcess):
            process.send_signal(stop)


def assert_a_quiet_end(site):
    eventually(lambda: not site.processes())
    for sign in ("Traceback", 'File "', "KeyboardInterrupt"):  # our logs leave the first word out
        assert sign not in site.output()


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=lambda stop: stop.name)
def test_serve_and_workers_stop_without_a_traceback_during_a_request(site, ada, stop):
    site.start("workers")
    site.serve()
    eventually(lambda: "Workers are running" in site.output())
    with socket.create_connection(("127.0.0.1", site.port)) as slow:
        slow.sendall(b"POST /privacy/ HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 9\r\n\r\n")
        site.http.get("/privacy/")

        stop_everything(site, stop)

        assert_a_quiet_end(site)


def test_ctrl_c_during_the_first_start_prints_no_traceback(new_site):
    site = new_site
    server = site.start("serve", "--port", site.port)
    eventually((site.folder / "data/keys/secret.key").exists)

    server.send_signal(signal.SIGINT)

    assert_a_quiet_end(site)
