import shutil
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import psycopg
import pytest
import redis

from tests import environment, postgres
from tests.processes.support import credits, ended, start, statuses
from tests.real_site import RealSite, eventually, free_port

pytestmark = pytest.mark.processes

JOBS = 200


@pytest.fixture
def own_postgres():
    environment.require(postgres.programs(), "PostgreSQL")
    with postgres.Postgres("-c fsync=off") as server:
        yield server


@pytest.fixture
def redis_url(tmp_path):
    program = environment.require(shutil.which("redis-server"), "redis-server")
    port = free_port()
    options = ["--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen([program, *options], cwd=tmp_path, stdout=subprocess.PIPE) as server:
        try:
            assert any(b"Ready to accept" in line for line in server.stdout)
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            server.kill()


def count(site, rows):
    with psycopg.connect(site.env["DATABASE_URL"]) as database:
        return database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


def kill_with_descendants(process):
    parent = psutil.Process(process.pid)
    for each in [parent, *parent.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            each.kill()


@pytest.mark.database
@pytest.mark.skipif(not environment.DATABASE_URL, reason="it belongs to the run on PostgreSQL")
def test_200_jobs_are_billed_once_each_while_a_cluster_dies_and_postgresql_restarts(
    tmp_path, sim, own_postgres
):
    variables = {
        "GEMINI_API_KEY": "test-key",
        "GEMINI_BASE_URL": sim.gemini_url,
        "POLL_SECONDS": "2",
        "MAX_RUNNING_JOBS": str(JOBS // 2),
        "DAILY_SPEND_CAP": str(JOBS * 300),
    }
    with RealSite(tmp_path / "site", own_postgres.url, **variables) as site:
        # All four start on an empty database, and so race to migrate it and to make the keys.
        doomed, _ = site.start("workers"), site.start("workers")
        other_port = free_port()
        site.start("serve", "--no-workers", "--port", other_port)
        site.serve("--no-workers")
        webs = [site.url, f"http://127.0.0.1:{other_port}"]
        eventually(lambda: site.http.get(f"{webs[1]}/healthz").is_success)
        ada = site.add_user("ada", JOBS * 300)

        def ask(n):
            url, body = f"{webs[n % 2]}/api/v1/research/async", {"query": f"Question {n}."}
            site.http.post(url, json=body, headers=ada).raise_for_status()

        sim.hold()
        with ThreadPoolExecutor(8) as threads:
            list(threads.map(ask, range(JOBS)))
        # A create that dies with its cluster is rightly lost, so the kill waits until none is out.
        eventually(lambda: count(site, "research_job WHERE state = 'running'") == JOBS // 2)
        eventually(
            lambda: count(site, "research_lease WHERE name = 'sweep' AND holder IS NOT NULL") == 2
        )
        kill_with_descendants(doomed)

        # The database goes away while the provider still owes the ids of paid runs.
        sim.latency = 2
        sim.finish()
        eventually(lambda: sim.billed_runs > JOBS // 2)
        own_postgres.control("stop", "--mode=fast")
        try:
            eventually(lambda: site.output().count("the worker waits") >= 3)
        finally:
            own_postgres.control("start")
        sim.latency = 0

        eventually(lambda: not count(site, "research_job WHERE finished_at IS NULL"), 300, every=1)
        for web in webs:
            assert site.http.get(f"{web}/healthz").is_success
        assert Counter(statuses(site, ada).values()) == {"completed": JOBS}
        assert len({run.text for run in sim.runs}) == sim.billed_runs == JOBS
        assert credits(site, ada) == (0, 0, JOBS * 300)
        site.run("reconcile")


def test_a_job_finishes_with_redis_as_the_queue(redis_url, site, ada, sim):
    site.env["REDIS_URL"] = redis_url
    site.serve()

    assert ended(site, ada, start(site, ada))["status"] == "completed"
    assert sim.billed_runs == 1
    assert "Redis answers" in site.run("doctor").stdout
    down = site.run("doctor", check=False, REDIS_URL="redis://127.0.0.1:9/0")
    assert (down.returncode, "Redis does not answer" in down.stdout) == (1, True)
    with redis.from_url(redis_url) as queue:
        assert queue.info("commandstats")["cmdstat_rpush"]["calls"]
