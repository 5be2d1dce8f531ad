"""How soon a job reaches the provider, and how soon its report comes back."""

import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

from benchmarks.figures import Figure, p95, require
from benchmarks.provider import Run
from benchmarks.sites import Setup, Site
from tests.real_site import eventually

# The sweep ends within a second of its last job, and the next job has to wake a worker.
UNTIL_IDLE_SECONDS = 1.2
FINISHED = 200


def dispatch(setup: Setup) -> Iterator[Figure]:
    """Timed from before the request is sent, since the provider may have it before the 202 is."""
    chance = random.Random(0)
    idle = [f"Alone {n}" for n in range(setup.scaled(20, at_least=2))]
    busy = [f"In company {n}" for n in range(setup.scaled(100, at_least=2))]
    sent: dict[str, float] = {}
    with setup.site(POLL_SECONDS="0.1") as site:
        site.serve_with_workers()
        for brief in idle:
            time.sleep(UNTIL_IDLE_SECONDS + chance.uniform(0, 0.2))
            sent[brief] = time.time()
            site.finish_job(brief)
        for brief in busy:
            time.sleep(chance.expovariate(10))
            sent[brief] = time.time()
            site.start_job(brief)
        eventually(lambda: site.count_jobs("completed") == len(sent))
        received = {run.brief: run.started_at for run in site.provider.runs()}
    for briefs, how in ((idle, "each to an idle site"), (busy, "about 0.1 s apart")):
        waits = [received[brief] - sent[brief] for brief in briefs]
        measure = f"request → provider, {len(briefs)} jobs, {how}, p95"
        yield Figure(measure, p95(waits), "s", at_most=1)


def delivery(setup: Setup) -> Iterator[Figure]:
    yield from _in_flight(setup, setup.scaled(1000), poll_seconds=10, seconds=12)


def crowd(setup: Setup) -> Iterator[Figure]:
    yield from _in_flight(setup, setup.scaled(5000), poll_seconds=30, seconds=35, mib=500)


def together(setup: Setup) -> Iterator[Figure]:
    """The reports are fetched afterwards, since they come faster than one client reads."""
    jobs = setup.scaled(1000, at_least=10)
    with setup.site(POLL_SECONDS="10") as site:
        job_ids = _start_held(site, jobs)
        finished, waits = time.time(), list[float]()
        site.provider.order("finish")
        while len(waits) < jobs:
            require(time.time() - finished < 140, "some reports never arrived")
            time.sleep(0.1)
            arrived = site.count_jobs("completed") - len(waits)
            waits += [time.time() - finished] * arrived
        require(all(map(site.has_report, job_ids.values())), "a completed job has no report")
        require(site.provider.billed_runs() == jobs, "the provider did not bill each job once")
    yield Figure(f"{jobs:,} finish at once → report stored, 10 s polls, p95", p95(waits), "s", 12)


def _start_held(site: Site, jobs: int) -> dict[str, str]:
    """Returns each brief's job, once all are running."""
    briefs = [f"Ferry times of island {n}" for n in range(jobs)]
    site.provider.order("hold")
    site.serve_with_workers()
    with ThreadPoolExecutor(2) as clients:
        job_ids = dict(zip(briefs, clients.map(site.start_job, briefs), strict=True))
    patience = 60 + jobs / 4  # deep jobs are sent only a few at a time
    eventually(lambda: site.count_jobs("running") == jobs, seconds=patience, every=0.5)
    return job_ids


def _in_flight(
    setup: Setup, jobs: int, *, poll_seconds: int, seconds: int, mib: int | None = None
) -> Iterator[Figure]:
    """The runs that finish are extra, so the number in flight never falls below `jobs`."""
    finishing = setup.scaled(FINISHED, at_least=10)
    with setup.site(POLL_SECONDS=str(poll_seconds)) as site:
        job_ids = _start_held(site, jobs + finishing)
        chosen = random.Random(0).sample(site.provider.runs(), finishing)
        read_at, memory = _finish_and_watch(site, chosen, poll_seconds)
        runs = site.provider.runs()
        require(len(runs) == len(job_ids), "the provider did not bill one run for each job")
        require(site.count_jobs("running") == jobs, "jobs ended that should be in flight")
    waits = [read_at[job_ids[run.brief]] - run.finished_at for run in runs if run.finished_at]
    load = f"{jobs:,} in flight, {poll_seconds} s polls"
    yield Figure(f"finished → report read, {load}, p95 of {len(waits)}", p95(waits), "s", seconds)
    yield Figure(f"peak PSS of all processes, {load}", memory, "MiB", mib)


def _finish_and_watch(site: Site, runs: list[Run], period: int) -> tuple[dict[str, float], float]:
    """Ends the runs evenly over one poll period, so that their polls fall at every phase of it."""
    started = time.time()

    def finish() -> None:
        for index, run in enumerate(runs):
            time.sleep(max(0, started + period * index / len(runs) - time.time()))
            site.provider.order("finish", run=run.id)

    read_at: dict[str, float] = {}
    memory: dict[int, float] = {}  # by second
    with ThreadPoolExecutor(1) as thread:
        finishing = thread.submit(finish)
        while len(read_at) < len(runs):
            require(time.time() - started < 2 * period + 120, "some reports never arrived")
            completed = site.column("SELECT id FROM research_job WHERE state = 'completed'")
            for job_id in {str(UUID(str(each))) for each in completed} - read_at.keys():
                require(site.has_report(job_id), "a completed job has no report")
                read_at[job_id] = time.time()
            if (second := int(time.time())) not in memory:
                memory[second] = site.memory()
            time.sleep(0.1)
        finishing.result()
    return read_at, max(memory.values())
