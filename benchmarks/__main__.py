import argparse
import signal
import sys
import time
from collections.abc import Callable, Iterator

from benchmarks.figures import TABLE_HEAD, Figure, conditions, print_rows
from benchmarks.provider import LATENCY
from benchmarks.sites import Setup, databases, setup_on
from benchmarks.speed import burdens, context, desk, footprint, jobs, pages, reports

BENCHMARKS: dict[str, Callable[[Setup], Iterator[Figure]]] = {
    "dispatch": jobs.dispatch,
    "delivery": jobs.delivery,
    "together": jobs.together,
    "crowd": jobs.crowd,
    "report-page": pages.report_page,
    "table-page": pages.table_page,
    "desk": desk.pages,
    "sync": desk.sync,
    "lists": pages.lists,
    "library": pages.library,
    "notes": context.notes,
    "context": context.many_tokens,
    "notices": burdens.notices,
    "upload": burdens.upload,
    "exports": burdens.exports,
    "startup": footprint.startup,
    "memory": footprint.idle_memory,
    "size": footprint.installed_size,
    "linearity": reports.linearity,
}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description="Measure Nightbrief against its targets.",
        epilog="A missed target is only reported. It exits with 1 if a benchmark could not run.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--database", choices=["sqlite", "postgresql", "both"], default="sqlite")
    parser.add_argument("--scale", type=float, default=1, help="a share of the full size")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark named {', '.join(unknown)}")
    if options.scale <= 0:
        parser.error("--scale must be above 0")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the sites are stopped

    ran = []
    for database in databases(options.database):
        with setup_on(database, options.scale) as setup:
            print(conditions(setup.postgres))
            print(f"The simulator answers in {LATENCY * 1000:.0f} ms. Scale {setup.scale:g}.")
            print(f"\n{TABLE_HEAD}", flush=True)
            started = time.monotonic()
            for name in options.names or BENCHMARKS:
                ran.append(print_rows(name, BENCHMARKS[name](setup)))
            print(f"\nThis took {time.monotonic() - started:.0f} s.\n")
    return 0 if all(ran) else 1


if __name__ == "__main__":
    sys.exit(main())
