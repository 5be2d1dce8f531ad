"""Checks' verdicts beside people's labels, and beside word overlap. It runs in this process.

The thresholds were chosen on one half of each set, so the other half is the one to report.
"""

import gzip
import json
import random
import re
import time
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.engine.bench import Bench, small_models
from benchmarks.figures import Figure, require
from filetext.pages import Page
from language.words import terms
from research.checks.claims import Claim, Verdict
from research.checks.judging import Judge
from research.checks.pages import CitedPage
from research.engine import opinions
from research.engine.llm import tokens
from research.engine.llm.contract import Model, Prompt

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

    def judge(self) -> Judge:
        return Judge({n: CitedPage(page) for n, page in enumerate(self.pages, 1)}, {}, "en")

    def judged(self, text: str) -> Claim:
        return self.judge().claim(text, tuple(range(1, len(self.pages) + 1)))

    def overlap(self) -> float:
        """The baseline: the share of its words that the three best sentences have."""
        own = set(terms(self.claim))
        pages = [CitedPage(page) for page in self.pages]
        lines = [own.intersection(terms(p.words(n))) for p in pages for n in range(len(p.lines))]
        return len(set().union(*sorted(lines, key=len)[-3:])) / (len(own) or 1)


Found = Sequence[tuple[Case, Claim]]


def cases(folder: Path, name: str) -> list[Case]:
    files = sorted(folder.glob(f"{name}-dev.jsonl*"))
    require(files, f"{folder} has no {name}-dev.jsonl")
    with (gzip.open if files[0].suffix == ".gz" else open)(files[0], "rt") as lines:
        return [_case(json.loads(line)) for line in lines if line.strip()]


def measure(name: str, bench: Bench) -> Iterator[Figure]:
    every = cases(bench.data.folder, name)
    every = every[: bench.setup.scaled(len(every), at_least=8)]
    with small_models():
        started = time.perf_counter()
        found = [(case, case.judged(case.claim)) for case in every if case.is_held_out]
        seconds = (time.perf_counter() - started) * 150 / (len(found) or 1)
        yield from rates(name, found)
        yield Figure(f"{name}: time for 150 claims, without fetching", seconds, "s", 60)
        yield by_overlap(name, every)
        yield with_altered_figures(name, found)
    if bench.chat:
        yield from with_a_model(name, found, bench.chat)


def rates(name: str, found: Found, how: str = "") -> Iterator[Figure]:
    least, most_passed, most_accused = TARGETS[name]
    name = f"{name}{how}"
    accuracy = _balanced([(case, claim.verdict == Verdict.MATCHES) for case, claim in found])
    yield Figure(f"{name}: balanced accuracy on {len(found)} claims", accuracy, "%", at_least=least)
    passed = [claim.verdict == Verdict.MATCHES for case, claim in found if not case.is_supported]
    yield _share(f"{name}: unsupported claims that match", passed, most_passed)
    sound = [claim.verdict for case, claim in found if case.is_supported]
    accused = [verdict == Verdict.DIFFERS for verdict in sound]
    yield _share(f"{name}: supported claims that differ", accused, most_accused)
    left = [verdict == Verdict.UNCLEAR for verdict in sound]
    yield _share(f"{name}: supported claims that are unclear", left)


def by_overlap(name: str, every: Sequence[Case]) -> Figure:
    others = [(case, case.overlap()) for case in every if not case.is_held_out]
    cut = max(range(21), key=lambda n: _balanced([(c, s >= n / 20) for c, s in others])) / 20
    accuracy = _balanced([(case, case.overlap() >= cut) for case in every if case.is_held_out])
    return Figure(f"{name}: balanced accuracy by word overlap", accuracy, "%")


def with_altered_figures(name: str, found: Found) -> Figure:
    chance = random.Random(0)
    still = [
        case.judged(_altered(case.claim, figure, chance)).verdict == Verdict.MATCHES
        for case, claim in found
        if claim.verdict == Verdict.MATCHES
        for figure in re.finditer(r"\d+", case.claim)
    ]
    return _share(f"{name}: still match with a figure altered", still, 2)


def with_a_model(name: str, found: Found, model: Model) -> Iterator[Figure]:
    """The unclear claims are put to it as a check puts them."""
    empty = Prompt(opinions.INSTRUCTIONS, "", opinions.ANSWER_TOKENS, opinions.SCHEMA)
    room = model.context_tokens() - tokens.size(empty) - empty.max_tokens
    after, asked = [], []
    for case, claim in found:
        if opinions.is_worth_asking(claim):
            judge = case.judge()
            answer = model.complete(replace(empty, material=opinions.question(claim, judge, room)))
            asked.append((case, opinions.decided(claim, judge, answer.text)))
        else:
            after.append((case, claim))
    for verdict, is_supported in ((Verdict.MATCHES, True), (Verdict.DIFFERS, False)):
        right = [case.is_supported == is_supported for case, c in asked if c.verdict == verdict]
        yield _share(
            f"{name}: of {len(asked)} unclear claims, the model's “{verdict}” right", right
        )
    yield from rates(name, after + asked, " with the model")


def _share(what: str, hits: Sequence[bool], most: float | None = None) -> Figure:
    value = 100 * sum(hits) / (len(hits) or 1)
    return Figure(f"{what} ({sum(hits)} of {len(hits)})", value, "%", at_most=most)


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
