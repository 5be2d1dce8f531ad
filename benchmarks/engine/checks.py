"""Checks: their verdicts beside WiCE's labels, and their time on many long pages."""

import gzip
import html
import json
import random
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.engine.bench import HOSTS, JOB_SECONDS, Bench
from benchmarks.engine.load import LATENCY, PAGE_BYTES, long_page
from benchmarks.figures import Figure, require
from benchmarks.prose import Writer
from benchmarks.sites import Site
from research.reports.escaping import escape
from tests.real_site import eventually
from tests.small_web import SmallWeb

BATCH = 150
CLAIMS, PAGES = 150, 60
TITLE = "(meta data) TITLE: "

Found = dict[str, Any]  # a claim, as the REST API shows it


@dataclass(frozen=True)
class Case:
    claim: str
    url: str
    is_supported: bool
    supporting: frozenset[str]


def wice(bench: Bench) -> Iterator[Figure]:
    files = sorted(bench.data.folder.glob("wice-*.jsonl*"))
    require(files, f"{bench.data.folder} has no file such as wice-dev.jsonl")
    with SmallWeb(HOSTS) as web, bench.site(web) as site:
        for file in files:
            with (gzip.open if file.suffix == ".gz" else open)(file, "rt") as lines:
                rows = [json.loads(line) for line in lines if line.strip()]
            rows = rows[: bench.setup.scaled(len(rows), at_least=2)]
            cases = [_publish(web, f"{file.stem}-{n}", n, row) for n, row in enumerate(rows)]
            found = _check(site, [(case.claim, case.url) for case in cases])
            pairs = list(zip(cases, found, strict=True))
            for name, part in (("all", pairs), ("2nd, 4th and so on", pairs[1::2])):
                yield from _rates(site, f"{file.name.partition('.')[0]}, {name}", part)


def many_claims(bench: Bench) -> Iterator[Figure]:
    """From an idle site. Every third claim has another figure than its page."""
    pages, writer = bench.setup.scaled(PAGES, at_least=2), Writer(0)
    count, claims = pages * CLAIMS // PAGES, []
    with SmallWeb(HOSTS, LATENCY) as web:
        for number in range(pages):
            own = {n: f"The {writer.words(9)} costs" for n in range(number, count, pages)}
            facts = [f"{words} {1000 + n} EUR." for n, words in own.items()]
            blocks = [*long_page(writer, "ferries"), *facts]
            url = web.publish(f"Survey {number}", *blocks, host=number % HOSTS, listed=False)
            claims += [
                (f"{w} {1000 + n + (0 if n % 3 else 500)} EUR.", url) for n, w in own.items()
            ]
        with bench.site(web) as site:
            started = time.perf_counter()
            found = _check(site, claims)
            seconds = time.perf_counter() - started
    verdicts = [each["verdict"] for each in found]
    wrong = len(range(0, count, 3))
    expected = verdicts.count("differs") == wrong and verdicts.count("matches") == count - wrong
    require(expected, f"the verdicts were {sorted(verdicts)}")
    yield Figure(f"{count} claims on {pages} pages of {PAGE_BYTES // 1000} KB", seconds, "s", 20)


def _publish(web: SmallWeb, name: str, number: int, row: dict[str, Any]) -> Case:
    """The address says nothing about the page, and each line of it is a paragraph."""
    lines = [line.removeprefix(TITLE).lstrip("#*- ") for line in row["evidence"]]
    title = lines[0] if row["evidence"][0].startswith(TITLE) else ""
    body = "".join(f"<p>{html.escape(line)}</p>" for line in lines)
    url = f"{web.servers[number % HOSTS].url}/{name.encode().hex()}"
    web.serve(url, f"<title>{html.escape(title)}</title><article>{body}</article>")
    supporting = (_plain(lines[n]) for each in row["supporting_sentences"] for n in each)
    return Case(row["claim"], url, row["label"] == "supported", frozenset(filter(None, supporting)))


def _check(site: Site, claims: Sequence[tuple[str, str]]) -> list[Found]:
    found: list[Found] = []
    for start in range(0, len(claims), BATCH):
        batch = claims[start : start + BATCH]
        # As rows, so that a claim of two sentences is judged whole, as it was labelled.
        rows = (f"| {escape(' '.join(text.split()))} [source]({url}) |" for text, url in batch)
        id = site.call("POST", "/checks", text="\n".join(["| Claim |", "|-|", *rows]))["id"]

        def when_ended(id: str = id) -> dict[str, Any] | None:
            check = site.call("GET", f"/checks/{id}")
            return None if check["status"] in ("queued", "running") else check

        check = eventually(when_ended, JOB_SECONDS, 0.25)
        require(len(check["claims"]) == len(batch), f"claims went missing: {check['error']}")
        found += check["claims"]
    return found


def _rates(site: Site, name: str, pairs: list[tuple[Case, Found]]) -> Iterator[Figure]:
    def share(what: str, hits: Sequence[bool], **target: Any) -> Figure:
        measure = f"{name}: {what} ({sum(hits)} of {len(hits)})"
        return Figure(measure, 100 * sum(hits) / (len(hits) or 1), "%", **target)

    good = [(case, found) for case, found in pairs if case.is_supported]
    bad = [found["verdict"] for case, found in pairs if not case.is_supported]
    passed = share("supported, and match", [found["verdict"] == "matches" for _, found in good])
    stopped = share("not supported, and no match", [verdict != "matches" for verdict in bad])
    yield from (passed, stopped)
    yield Figure(f"{name}: balanced accuracy", (passed.value + stopped.value) / 2, "%", at_least=72)
    differing = [not case.is_supported for case, found in pairs if found["verdict"] == "differs"]
    yield share("of those that differ, not supported", differing, at_least=88)
    yield share("of the not supported, differ", [each == "differs" for each in bad], at_least=33.3)
    quoted = [any(s in _plain(found["quote"] or "") for s in c.supporting) for c, found in good]
    yield share("the quote holds a supporting sentence", quoted, at_least=85)
    yield share("unreadable", [found["verdict"] == "unreadable" for _, found in pairs])
    chance = random.Random(0)
    altered = [
        (_altered(case.claim, figure, chance), case.url)
        for case, found in pairs
        if found["verdict"] == "matches"
        for figure in re.finditer(r"\d+", case.claim)
    ]
    still = [found["verdict"] == "matches" for found in _check(site, altered)]
    yield share("still match with a figure altered", still, at_most=3)


def _altered(claim: str, figure: re.Match[str], chance: random.Random) -> str:
    """Its last digit is changed, which is the change that is hardest to see."""
    other = chance.choice([digit for digit in "123456789" if digit != figure[0][-1]])
    return claim[: figure.end() - 1] + other + claim[figure.end() :]


def _plain(text: str) -> str:
    return "".join(text.split())
