"""Pages, fetched one at a time over HTTP by a person who has signed in."""

import json
import time
from collections.abc import Iterator

from benchmarks import replies
from benchmarks.figures import Figure, p95, require
from benchmarks.prose import Writer
from benchmarks.sites import CHECKOUT, Setup, Site

SAMPLE = CHECKOUT.parent / "shared/samples/gemini/dr-steps-2charts-derived.json"
# Each list, with what shows that it has its rows, and how often that appears at least.
LISTS = {
    "/": ('href="/research/', 20),
    "/library/": ('href="/research/', 20),
    "/missions/": ('href="/missions/', 50),
    "/admin/": ("Overview", 1),
    "/admin/research/job/": ('class="field-id"', 50),
    "/admin/missions/mission/": ('class="field-id"', 50),
    "/admin/missions/run/": ('class="field-id"', 50),
    "/admin/credits/entry/": ('class="field-amount"', 50),
}
# Enough to fill every list, so that only growth can change a count of queries.
FEW_JOBS, FEW_MISSIONS = 600, 60


def report_page(setup: Setup) -> Iterator[Figure]:
    which = "recorded" if SAMPLE.exists() else "generated"
    reply = json.loads(SAMPLE.read_bytes()) if SAMPLE.exists() else replies.gemini_reply()
    with setup.site(POLL_SECONDS="0.2") as site:
        site.serve_with_workers()
        site.sign_in()
        site.provider.order("replay", body=reply)
        path = f"/research/{site.finish_job('Two charts')}/"
        first, *later = (
            view(site, path, f'src="{path}charts/', 2) for _ in range(1 + setup.scaled(200, 20))
        )
        site.http.get(f"{path}charts/2").raise_for_status()
    yield Figure(f"{which} report with two charts, first view after a start", first, "ms")
    yield Figure(f"{which} report with two charts, later views, p95", p95(later), "ms", 50)


def table_page(setup: Setup) -> Iterator[Figure]:
    runs = setup.scaled(365, 2)
    with setup.site() as site:
        path = site.inside("seeding.tracked_table", rows=50, columns=10, runs=runs)
        site.serve_with_workers()
        site.sign_in()
        times = [view(site, path, "<polyline", 500) for _ in range(40)]
    yield Figure(f"a table of 50 rows, 10 columns and {runs} runs, p95", p95(times), "ms", 150)


def lists(setup: Setup) -> Iterator[Figure]:
    jobs, missions = setup.scaled(100_000, 2 * FEW_JOBS), setup.scaled(10_000, 2 * FEW_MISSIONS)
    with setup.site() as site:
        site.inside("seeding.history", jobs=FEW_JOBS, missions=FEW_MISSIONS)
        few = site.inside("probes.count_queries", paths=list(LISTS))
        site.inside("seeding.history", jobs=jobs - FEW_JOBS, missions=missions - FEW_MISSIONS)
        many = site.inside("probes.count_queries", paths=list(LISTS))
        ticks = site.inside("probes.time_ticks", times=100)
        site.serve_with_workers()
        site.sign_in()
        for path, expected in LISTS.items():
            times = [view(site, path, *expected) for _ in range(40)]
            yield Figure(f"`{path}` with {jobs:,} jobs, p95", p95(times), "ms", 100)
    yield Figure(f"tick with {missions:,} missions, none due, p95", p95(ticks), "ms", 100)
    counts = ", ".join(f"`{name}` {few[name]} → {many[name]}" for name in few)
    grown = sum(many[name] > few[name] for name in few)
    yield Figure(f"query counts that grew from {FEW_JOBS} jobs ({counts})", grown, at_most=0)


def library(setup: Setup) -> Iterator[Figure]:
    reports, writer = setup.scaled(2000, at_least=20), Writer(0)
    with setup.site() as site:
        site.inside("seeding.library", reports=reports)
        site.serve("--no-workers")
        site.sign_in()
        uncounted = view(site, f"/library/?q={writer.query(1)}", "<mark>", 1)
        site.kill_everything()
        site.inside("seeding.count_words")  # as the workers do every 15 minutes
        site.http.cookies.clear()
        site.serve_with_workers()
        site.sign_in()
        first, *later = (
            view(site, f"/library/?q={writer.query(1 + turn % 3)}", "<mark>", 1)
            for turn in range(1 + setup.scaled(60, at_least=20))
        )
        asked = (
            f"What did my reports say about {writer.query(2 + n % 3)}?" for n in range(len(later))
        )
        answers = [view(site, f"/library/?q={question}", "<mark>", 1) for question in asked]
    yield Figure(f"a question over {reports:,} reports, p95", p95(answers), "ms", 200)
    yield Figure(f"first search of {reports:,} reports of 40 KB", first / 1000, "s", 2)
    yield Figure("the same before the workers have counted their words", uncounted / 1000, "s")
    yield Figure(f"later searches of {reports:,} reports, p95", p95(later), "ms", 200)


def view(site: Site, path: str, sign: str, at_least: int) -> float:
    """Milliseconds until the whole page has arrived."""
    started = time.perf_counter()
    page = site.http.get(path)
    elapsed = time.perf_counter() - started
    require(page.status_code == 200, f"{path} answered {page.status_code}")
    require(page.text.count(sign) >= at_least, f"{path} lacks {at_least} of {sign}")
    return elapsed * 1000
