"""Comparing what the simulator billed with what the site stored, charged and delivers."""

from collections import Counter
from collections.abc import Iterator

from benchmarks.chaos.storm import LIVE, RESUME_SECONDS, SETTLE_SECONDS, Storm
from benchmarks.figures import Figure
from benchmarks.provider import LATENCY

SAVE_SECONDS = 1


def violations(storm: Storm) -> dict[str, list[str]]:
    """For each promise, the cases that break it."""
    site, accepted = storm.site, storm.clients.accepted
    runs, jobs = site.provider.runs(), site.inside("jobs.all_jobs")
    delivered = [job for job in jobs if site.has_report(job["id"])]
    delivered_runs = {(job["brief"], job["run"]) for job in delivered}
    stored_ids = {job["run"] for job in jobs}
    # A poll proves that the site knew the id, even if its database has forgotten it since.
    known = [run for run in runs if run.polls or run.id in stored_ids]
    billed = Counter(run.brief for run in runs)
    paid_for = sum(job["price"] for job in delivered)
    spent = site.call("GET", "/me/credits")["spent"]
    overcharge = [] if spent == paid_for else [f"{spent} spent on reports worth {paid_for}"]
    return {
        "Duplicate billed runs": list((billed - Counter(set(billed))).elements()),
        "Ledger differences": site.inside("jobs.ledger_differences") + overcharge,
        "Finished reports with a known id left undelivered": [
            run.brief
            for run in known
            if run.finished_at and (run.brief, run.id) not in delivered_runs
        ],
        "Jobs that never ended": [job["id"] for job in jobs if job["state"] in LIVE],
        "Jobs that no client was told of, or accepted jobs that vanished": sorted(
            {job["id"] for job in jobs} ^ set(accepted.values())
        ),
    }


def figures(storm: Storm) -> Iterator[Figure]:
    kills, runs = storm.killer.kills, storm.site.provider.runs()
    completed, lost = storm.count_jobs("completed"), storm.count_jobs("lost")
    yield Figure("Jobs accepted", len(storm.clients.accepted), at_least=storm.jobs)
    yield Figure("Runs billed", len(runs))
    yield Figure("Jobs completed", completed, at_least=1)
    yield Figure("Jobs lost: killed while submitting, refunded and not sent again", lost)
    # A kill explains a loss only if it came before the provider's answer could be saved.
    unexplained = [
        run
        for run in runs
        if not run.polls
        and not any(-LATENCY <= at - run.started_at <= SAVE_SECONDS for at, _ in kills)
    ]
    yield Figure("Billed runs without a report", len(runs) - completed)
    yield Figure(f"Of those, with no kill within {SAVE_SECONDS} s of the request", len(unexplained))
    yield Figure("Jobs that ended otherwise", storm.count_jobs("failed", "timed_out", "cancelled"))

    roles = Counter(role for _, role in kills).most_common()
    listed = ", ".join(f"{role} {count}" for role, count in roles)
    yield Figure(f"Kills: {listed}", len(kills), at_least=storm.kills)
    creates = [(run.started_at, run.started_at + LATENCY) for run in runs]
    working = [(run.started_at, run.finished_at or float("inf")) for run in runs if run.polls]
    for what, spans in (("a create awaited its answer", creates), ("runs were under way", working)):
        landed = sum(any(start <= at <= end for start, end in spans) for at, _ in kills)
        yield Figure(f"Kills while {what}", landed)

    yield Figure("Requests sent again for want of an answer", len(storm.clients.unanswered))
    yield Figure("Requests sent again after an error", len(storm.clients.refusals))
    yield Figure("Times that `serve` ended by itself", storm.killer.crashes, at_most=0)
    pause = max(storm.pauses, default=0)
    yield Figure("Longest wait for a new run after a volley", pause, "s", RESUME_SECONDS)
    yield Figure("Last kill to last job ended", storm.settled_after, "s", SETTLE_SECONDS)
