"""The time that a check takes on many long pages."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks.engine.bench import HOSTS, JOB_SECONDS, Bench
from benchmarks.engine.load import LATENCY, PAGE_BYTES, long_page
from benchmarks.figures import Figure, require
from benchmarks.prose import Writer
from benchmarks.sites import Site
from tests.real_site import eventually
from tests.small_web import SmallWeb

CLAIMS, PAGES = 150, 60
BOATS = ("morning ferry", "night boat", "island steamer")
FACTS = (
    "The {boat} leaves from the old harbour on every day of the week. In the summer, a single "
    "ticket for the {boat} costs {price} EUR, and that includes a seat on the upper deck."
)
CLAIM = "A single summer ticket for the {boat}, which leaves from the old harbour, costs €{price}."


def many_claims(bench: Bench) -> Iterator[Figure]:
    """From an idle site. Each claim joins two sentences, and every third has another figure."""
    pages, writer = bench.setup.scaled(PAGES, at_least=2), Writer(0)
    count, claims, wanted = pages * CLAIMS // PAGES, [], []
    with SmallWeb(HOSTS, LATENCY) as web:
        for number in range(pages):
            own = dict(zip(range(number, count, pages), BOATS, strict=False))
            facts = [FACTS.format(boat=boat, price=100 + n) for n, boat in own.items()]
            blocks = [*long_page(writer, "ferries"), *facts]
            url = web.publish(f"Survey {number}", *blocks, host=number % HOSTS, listed=False)
            for n, boat in own.items():
                claims.append((CLAIM.format(boat=boat, price=n + (100 if n % 3 else 701)), url))
                wanted.append("matches" if n % 3 else "differs")
        with bench.site(web) as site:
            cpu, started = site.cpu_seconds(), time.perf_counter()
            found = _check(site, claims)
            seconds, cpu = time.perf_counter() - started, site.cpu_seconds() - cpu
    wrong = [each for each, due in zip(found, wanted, strict=True) if each["verdict"] != due]
    require(not wrong, f"{len(wrong)} verdicts were wrong, such as {wrong[:1]}")
    yield Figure(f"{count} claims on {pages} pages of {PAGE_BYTES // 1000} KB", seconds, "s", 60)
    yield Figure("CPU time of all processes meanwhile", cpu, "s")


def _check(site: Site, claims: Sequence[tuple[str, str]]) -> list[dict[str, Any]]:
    text = "\n\n".join(f"{claim} ({url})" for claim, url in claims)
    id = site.call("POST", "/checks", text=text)["id"]

    def when_ended() -> dict[str, Any] | None:
        check = site.call("GET", f"/checks/{id}")
        return None if check["status"] in ("queued", "running") else check

    check = eventually(when_ended, JOB_SECONDS, 0.25)
    require(len(check["claims"]) == len(claims), f"claims went missing: {check['error']}")
    return list(check["claims"])
