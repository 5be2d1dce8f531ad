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


def many_claims(bench: Bench) -> Iterator[Figure]:
    """From an idle site. No claim is word for word, and every third has another figure."""
    pages, writer = bench.setup.scaled(PAGES, at_least=2), Writer(0)
    count, claims = pages * CLAIMS // PAGES, []
    with SmallWeb(HOSTS, LATENCY) as web:
        for number in range(pages):
            own = {n: f"The {writer.words(9)} costs" for n in range(number, count, pages)}
            facts = [f"{words} {1000 + n} EUR." for n, words in own.items()]
            blocks = [*long_page(writer, "ferries"), *facts]
            url = web.publish(f"Survey {number}", *blocks, host=number % HOSTS, listed=False)
            claims += [(f"{w} €{1000 + n + (0 if n % 3 else 500)}.", url) for n, w in own.items()]
        with bench.site(web) as site:
            started = time.perf_counter()
            found = _check(site, claims)
            seconds = time.perf_counter() - started
    verdicts = [each["verdict"] for each in found]
    wrong = len(range(0, count, 3))
    # Its sentences are made up of random words, so only the figures' verdicts are certain.
    require(verdicts.count("differs") >= wrong, f"the verdicts were {sorted(verdicts)}")
    require("matches" in verdicts, "nothing matched, so the small models did not run")
    yield Figure(f"{count} claims on {pages} pages of {PAGE_BYTES // 1000} KB", seconds, "s", 60)


def _check(site: Site, claims: Sequence[tuple[str, str]]) -> list[dict[str, Any]]:
    text = "\n\n".join(f"{claim} ({url})" for claim, url in claims)
    id = site.call("POST", "/checks", text=text)["id"]

    def when_ended() -> dict[str, Any] | None:
        check = site.call("GET", f"/checks/{id}")
        return None if check["status"] in ("queued", "running") else check

    check = eventually(when_ended, JOB_SECONDS, 0.25)
    require(len(check["claims"]) == len(claims), f"claims went missing: {check['error']}")
    return list(check["claims"])
