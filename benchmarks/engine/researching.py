"""The whole researcher with a capable chat model: what it reads, gets right and doubts."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager

from benchmarks.engine import answers, meaning
from benchmarks.engine.bench import Bench, Job, ended, start
from benchmarks.engine.datasets import Question
from benchmarks.figures import Figure, require
from benchmarks.sites import Site
from tests.small_web import SmallWeb

QUESTIONS = 10

_DOUBT = re.compile(r" \*\([^\n]*?\)\*")


def long_briefs(bench: Bench) -> Iterator[Figure]:
    """Whether a report covers its brief's facts takes a reader, so `--keep` the reports."""
    briefs = bench.data.read("manual-briefs")
    with SmallWeb(len(meaning.MANUALS)) as web, _site(bench, web) as site:
        meaning.serve_manuals(web)
        ids = [start(site, each["brief"], "engine") for each in briefs]
        jobs = [ended(site, id, every=2) for id in ids]
        checks = [site.call("GET", f"/checks/{id}")["claims"] for id in ids]
    for number, (each, job, claims) in enumerate(zip(briefs, jobs, checks, strict=True), 1):
        bench.keep("briefs", Question(each["brief"], "", frozenset()), job, claims=claims)
        require(job["result"], f"brief {number} got no report")
        yield Figure(f"brief {number}: pages read", _used(job, "pages"), at_most=30)
        yield Figure("tokens", _used(job, "total_tokens"))
        yield Figure(
            "sentences marked as doubts", len(_DOUBT.findall(job["result"]["answer"]["answer"]))
        )
        verdicts = Counter(c["verdict"] for c in claims if c["basis"] in ("source", "calculation"))
        yield from (Figure(f"verdicts: {name}", count) for name, count in sorted(verdicts.items()))


def chains(bench: Bench) -> Iterator[Figure]:
    """MuSiQue's first questions, each of which takes two to four pages."""
    questions = bench.questions("musique")[: bench.setup.scaled(QUESTIONS)]
    with bench.encyclopedia() as (web, _), _site(bench, web) as site:
        ids = [start(site, each.text, "engine") for each in questions]
        jobs = [ended(site, id, every=2) for id in ids]
    right = 0
    for question, job in zip(questions, jobs, strict=True):
        right += (is_right := answers.says(answers.opening_of(job), question.answer))
        bench.keep("chains", question, job, right=is_right)
    measure = f"of {len(jobs)} questions, the answer is in the first {answers.FIRST_WORDS} words"
    yield Figure(measure, right, at_least=0.8 * len(jobs))
    yield Figure("pages read in all", sum(_used(j, "pages") for j in jobs), at_most=8 * len(jobs))
    yield Figure("searches in all", sum(_used(job, "searches") for job in jobs))
    yield Figure("tokens in all", sum(_used(job, "total_tokens") for job in jobs))


def _site(bench: Bench, web: SmallWeb) -> AbstractContextManager[Site]:
    require(bench.chat, "name a chat server with --chat")
    assert bench.chat
    server = bench.chat.server
    model = {"LLM_BASE_URL": server.base_url, "LLM_MODEL": server.model, "LLM_API_KEY": server.key}
    model["LLM_CONTEXT_TOKENS"] = str(server.context_tokens)
    return bench.site(web, **model, LLM_CONCURRENCY=str(QUESTIONS), LLM_IS_LOCAL="true")


def _used(job: Job, name: str) -> int:
    return job["result"]["usage"][name] if job["result"] else 0
