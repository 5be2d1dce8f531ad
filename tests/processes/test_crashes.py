import signal
import socket

import psutil
import pytest

from operations.supervisor import SILENCE_SECONDS
from simulator import Fault
from tests.processes.support import credits, ended, start, wait_until_running
from tests.real_site import eventually

pytestmark = pytest.mark.processes

WORKERS = 4


def cluster_of(server):
    """The process that guards the cluster, and the workers, which it forks first."""
    (sentinel,) = psutil.Process(server.pid).children()
    return sentinel, sorted(sentinel.children(), key=lambda p: (p.create_time(), p.pid))[:WORKERS]


def start_a_slow_create(site, ada, sim, seconds):
    sim.hold()
    sim.latency = seconds
    server = site.serve()
    job_id = start(site, ada)
    eventually(lambda: sim.billed_runs)
    return server, job_id


def state_in_the_job_list(site, job_id):
    (line,) = [line for line in site.run("jobs").stdout.splitlines() if job_id in line]
    return line.split()[3]


@pytest.mark.quick
@pytest.mark.database
def test_a_run_outlives_the_death_of_every_process_and_is_paid_once(site, ada, sim):
    sim.hold()
    site.serve(POLL_SECONDS="3")
    job_id = start(site, ada)
    wait_until_running(site, ada, job_id)

    site.kill_everything()
    sim.finish()
    site.serve()

    assert ended(site, ada, job_id)["result"]["answer"]["citations"]
    assert sim.billed_runs == 1
    assert credits(site, ada) == (700, 0, 300)
    assert "agrees" in site.run("reconcile").stdout


def test_a_create_that_is_never_answered_is_lost_refunded_and_not_resent(site, ada, sim):
    sim.fail(Fault.CREATE_HANGS)
    site.serve(CREATE_TIMEOUT_SECONDS="3")

    assert ended(site, ada, start(site, ada))["status"] == "lost"
    assert credits(site, ada) == (1000, 0, 0)

    assert ended(site, ada, start(site, ada, "Tidal power"))["status"] == "completed"
    assert len(sim.creates) == 2


@pytest.mark.database
def test_sigterm_waits_for_a_create_in_flight_and_leaves_no_process(site, ada, sim):
    server, job_id = start_a_slow_create(site, ada, sim, seconds=9)  # beyond the supervisor's grace

    server.terminate()

    assert server.wait(180) == 0
    assert site.processes() == []
    assert state_in_the_job_list(site, job_id) == "running"


def test_ctrl_c_stops_an_idle_server_quietly(site, ada):
    server = site.serve()
    eventually(lambda: site.http.get("/healthz").is_success)

    server.send_signal(signal.SIGINT)

    assert server.wait(180) == 0
    assert site.processes() == []
    assert "Traceback" not in site.output()


def test_workers_whose_server_is_killed_save_their_create_and_exit(site, ada, sim):
    server, job_id = start_a_slow_create(site, ada, sim, seconds=2)

    server.kill()
    server.wait()

    socket.create_server(("127.0.0.1", site.port)).close()  # a new server could have the port
    eventually(lambda: not site.processes())
    assert state_in_the_job_list(site, job_id) == "running"


def test_a_create_in_flight_outlives_the_guard_of_its_cluster(site, ada, sim):
    server, job_id = start_a_slow_create(site, ada, sim, seconds=5)
    sentinel, workers = cluster_of(server)

    sentinel.kill()

    wait_until_running(site, ada, job_id)
    eventually(lambda: not set(workers) & set(site.processes()))
    assert sim.billed_runs == 1


@pytest.mark.database
def test_a_cluster_that_is_alive_but_deaf_is_replaced(site, ada, sim):
    server = site.serve()
    eventually(lambda: site.http.get("/healthz").is_success)
    sentinel, workers = cluster_of(server)

    # One of them holds the queue's lock, which its successors then wait for in vain. If one
    # dies with its timer's lock too, the sentinel hangs before it has started them all.
    for worker in workers:
        worker.kill()
    eventually(
        lambda: (said := site.output()).count("reincarnated") == WORKERS or "replaced" in said
    )
    job_id = start(site, ada)

    eventually(lambda: sim.billed_runs)
    assert "does not answer, and is replaced" in site.output()
    assert ended(site, ada, job_id)["status"] == "completed"
    assert sim.billed_runs == 1
    eventually(lambda: sentinel not in site.processes())


def test_a_cluster_whose_workers_are_all_busy_is_not_replaced(site, ada):
    site.serve()
    eventually(lambda: site.http.get("/healthz").is_success)
    done = [site.folder / f"done-{number}" for number in range(WORKERS)]
    commands = [f"sleep {SILENCE_SECONDS + 6}; touch {file}" for file in done]

    queue = f"from django_q.tasks import async_task as t; [t('os.system', c) for c in {commands}]"
    site.run("shell", "--no-imports", "-c", queue)
    eventually(lambda: all(file.exists() for file in done) or "replaced" in site.output())

    assert "replaced" not in site.output()
    assert ended(site, ada, start(site, ada))["status"] == "completed"
