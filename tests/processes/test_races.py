import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.processes.support import BRIEF, credits, ended

pytestmark = pytest.mark.processes

RACERS = 20


def race(site, headers, queries):
    gate = threading.Barrier(len(queries))

    def send(query):
        gate.wait()
        return site.api(headers, "POST", "/research/async", {"query": query})

    with ThreadPoolExecutor(len(queries)) as threads:
        return list(threads.map(send, queries))


def test_twenty_requests_against_credit_for_three_jobs_start_three(site, ada, sim):
    site.serve()

    replies = race(site, ada, [f"{BRIEF}, part {n}" for n in range(RACERS)])

    assert Counter(reply.status_code for reply in replies) == {202: 3, 402: 17}
    for reply in replies:
        if reply.is_success:
            assert ended(site, ada, reply.json()["taskId"])["status"] == "completed"
    assert sim.billed_runs == 3
    assert credits(site, ada) == (100, 0, 900)


def test_twenty_requests_with_one_idempotency_key_start_one_job(site, ada, sim):
    site.serve()

    replies = race(site, ada | {"Idempotency-Key": "once"}, [BRIEF] * RACERS)

    assert {reply.status_code for reply in replies} == {202}
    (job_id,) = {reply.json()["taskId"] for reply in replies}
    assert ended(site, ada, job_id)["status"] == "completed"
    assert sim.billed_runs == 1
    assert credits(site, ada) == (700, 0, 300)
