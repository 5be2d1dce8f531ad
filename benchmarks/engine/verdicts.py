"""Checks' verdicts beside people's labels, and beside word overlap. It runs in this process.

The thresholds were chosen on one half of each set, so the other half is the one to report.
"""

import gzip
import json
import random
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.engine.bench import Bench, small_models
from benchmarks.figures import Figure, require
from filetext.pages import Page
from language.words import terms
from research.checks.claims import Verdict
from research.checks.judging import Judge
from research.checks.pages import CitedPage

# The least balanced accuracy, and the most unsupported that match and supported that differ.
TARGETS = {"fever-symmetric": (83, 8, 8), "attributionbench": (70, 25, 6), "wice": (74, 20, 8)}
BRACKETS = {"-LRB- ": "(", " -RRB-": ")", "-LSB- ": "[", " -RSB-": "]", " ,": ",", " .": "."}
TITLES = ("(meta data) TITLE: ", "Title: ")


@dataclass(frozen=True)
class Case:
    claim: str
    pages: tuple[Page, ...]
    is_supported: bool
    is_held_out: bool

    def verdict(self, claim: str = "") -> Verdict:
        pages = {number: CitedPage(page) for number, page in enumerate(self.pages, 1)}
        return Judge(pages, {}, "en").claim(claim or self.claim, tuple(pages)).verdict

    def overlap(self) -> float:
        """The baseline: the share of its words that the three best sentences have."""
        own = set(terms(self.claim))
        pages = [CitedPage(page) for page in self.pages]
        lines = [own.intersection(terms(p.words(n))) for p in pages for n in range(len(p.lines))]
        return len(set().union(*sorted(lines, key=len)[-3:])) / (len(own) or 1)


def cases(folder: Path, name: str) -> list[Case]:
    files = sorted(folder.glob(f"{name}-dev.jsonl*"))
    require(files, f"{folder} has no {name}-dev.jsonl")
    with (gzip.open if files[0].suffix == ".gz" else open)(files[0], "rt") as lines:
        return [_case(json.loads(line)) for line in lines if line.strip()]


def measure(name: str, bench: Bench) -> Iterator[Figure]:
    every = cases(bench.data.folder, name)
    every = every[: bench.setup.scaled(len(every), at_least=8)]
    with small_models():
        yield from rates(name, every)


def rates(name: str, every: Sequence[Case]) -> Iterator[Figure]:
    def share(what: str, hits: Sequence[bool], most: float) -> Figure:
        measure = f"{name}: {what} ({sum(hits)} of {len(hits)})"
        return Figure(measure, 100 * sum(hits) / (len(hits) or 1), "%", at_most=most)

    held, (least, most_passed, most_accused) = [c for c in every if c.is_held_out], TARGETS[name]
    found = [(case, case.verdict()) for case in held]
    accuracy = _balanced([(case, verdict == Verdict.MATCHES) for case, verdict in found])
    yield Figure(f"{name}: balanced accuracy on {len(held)} claims", accuracy, "%", at_least=least)
    others = [(case, case.overlap()) for case in every if not case.is_held_out]
    cut = max(range(21), key=lambda n: _balanced([(c, s >= n / 20) for c, s in others])) / 20
    baseline = _balanced([(case, case.overlap() >= cut) for case in held])
    yield Figure(f"{name}: the same by word overlap", baseline, "%")
    passed = [verdict == Verdict.MATCHES for case, verdict in found if not case.is_supported]
    yield share("unsupported claims that match", passed, most_passed)
    accused = [verdict == Verdict.DIFFERS for case, verdict in found if case.is_supported]
    yield share("supported claims that differ", accused, most_accused)
    chance = random.Random(0)
    still = [
        case.verdict(_altered(case.claim, figure, chance)) == Verdict.MATCHES
        for case, verdict in found
        if verdict == Verdict.MATCHES
        for figure in re.finditer(r"\d+", case.claim)
    ]
    yield share("still match with a figure altered", still, 2)


def _case(row: dict[str, Any]) -> Case:
    """Cases that share their evidence are in the same half."""
    claim, evidence = row["claim"], row.get("references", row.get("evidence"))
    if isinstance(evidence, str):
        for token, sign in BRACKETS.items():
            claim, evidence = claim.replace(token, sign), evidence.replace(token, sign)
        pages, group = [[evidence]], row["id"][:-7] if len(row["id"]) > 7 else row["id"]
    elif "references" in row:
        pages, group = [each.split("\n") for each in evidence] or [[]], "".join(evidence)
        claim = re.sub(r" ?\[\d+\]", "", claim)  # its citations, which a check takes out too
    else:
        pages, group = [evidence], "".join(evidence)
    label = row.get("label") or row["attribution_label"]
    is_supported = label in ("SUPPORTS", "supported", "attributable")
    return Case(claim, tuple(map(_page, pages)), is_supported, zlib.crc32(group.encode()) % 2 == 1)


def _page(lines: list[str]) -> Page:
    title = lines[0].partition(": ")[2] if lines and lines[0].startswith(TITLES) else ""
    return Page("", title, "\n\n".join(filter(None, map(str.strip, lines[bool(title) :]))))


def _balanced(found: Sequence[tuple[Case, bool]]) -> float:
    sides = ([hit == side for c, hit in found if c.is_supported == side] for side in (True, False))
    return sum(50 * sum(right) / (len(right) or 1) for right in sides)


def _altered(claim: str, figure: re.Match[str], chance: random.Random) -> str:
    """Its last digit is changed, which is the change that is hardest to see."""
    other = chance.choice([digit for digit in "123456789" if digit != figure[0][-1]])
    return claim[: figure.end() - 1] + other + claim[figure.end() :]
