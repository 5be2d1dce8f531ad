import argparse
import random
import signal
import sys
import tempfile
import time
from contextlib import nullcontext

from benchmarks.chaos import verdict
from benchmarks.chaos.clients import Clients
from benchmarks.chaos.killer import Killer
from benchmarks.chaos.own_work import OwnWork
from benchmarks.chaos.storm import Storm
from benchmarks.figures import TABLE_HEAD, Figure, conditions
from benchmarks.sites import Setup, databases, setup_on
from tests.model_server import ModelServer
from tests.small_web import SmallWeb

CASES_SHOWN = 10


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.chaos",
        description="Run jobs under random kill -9s. Exits with 1 if a promise is broken.",
    )
    parser.add_argument("--jobs", type=int, default=1000)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--database", choices=["sqlite", "postgresql", "both"], default="both")
    parser.add_argument(
        "--seed",
        type=int,
        default=random.randrange(10**6),
        help="seeds the choice of victims and gaps; the processes' own timing still varies",
    )
    parser.add_argument(
        "--own-work",
        action="store_true",
        help="also run the engine, checks, a table, links and OAuth",
    )
    options = parser.parse_args()
    if min(options.jobs, options.kills) < 1:
        parser.error("--jobs and --kills must be at least 1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the site is stopped

    held = []
    for database in databases(options.database):
        with setup_on(database) as setup:
            print(f"{conditions(setup.postgres)} Seed {options.seed}.\n", flush=True)
            held.append(_run(setup, options, random.Random(options.seed)))
    return 0 if all(held) else 1


def _run(setup: Setup, options: argparse.Namespace, chance: random.Random) -> bool:
    started = time.monotonic()
    with (
        SmallWeb(hosts=1) as web,
        ModelServer() as model,
        setup.site(POLL_SECONDS="2", **_searching(web), **_driving(model)) as site,
    ):
        killer, own = Killer(site, chance), OwnWork(site, web)
        with Clients(site) as clients, own if options.own_work else nullcontext():
            storm = Storm(site, clients, killer, chance, options.jobs, options.kills)
            storm.blow()
        broken = verdict.violations(storm)
        if options.own_work:
            broken[f"Faults in {own.rounds} rounds of the site's own work"] = own.violations()
        figures = [Figure(promise, len(cases), at_most=0) for promise, cases in broken.items()]
        figures += verdict.figures(storm)
        log = site.output()
    print(TABLE_HEAD, *figures, sep="\n")
    print(f"\nThis took {time.monotonic() - started:.0f} s.\n", flush=True)
    if not any(figure.is_missed for figure in figures):
        return True
    for promise, cases in (broken | {"Error": clients.refusals}).items():
        for case in cases[:CASES_SHOWN]:
            print(f"{promise}: {case}", file=sys.stderr)
    with tempfile.NamedTemporaryFile("w", prefix="chaos-", suffix=".log", delete=False) as kept:
        kept.write(log)
    print(f"The site's log is in {kept.name}", file=sys.stderr)
    return False


def _driving(model: ModelServer) -> dict[str, str]:
    told = {"LLM_CONTEXT_TOKENS": "32000", "LLM_DRIVES": "always", "LLM_IS_LOCAL": "true"}
    return {"LLM_BASE_URL": model.url, "LLM_MODEL": "scripted", **told}


def _searching(web: SmallWeb) -> dict[str, str]:
    return {"SEARCH_SOURCES": "searxng", "SEARXNG_URL": web.url, "ALLOW_PRIVATE_URLS": "1"}


if __name__ == "__main__":
    sys.exit(main())
