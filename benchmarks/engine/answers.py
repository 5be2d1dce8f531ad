"""Whether a small real model, given what the engine found, puts the answer first."""

import re
import statistics
import time
from collections.abc import Iterator

from benchmarks.engine.bench import Bench, Job, cited, ended, start
from benchmarks.figures import Figure, require
from tests.servers import ollama

QUESTIONS, FIRST_WORDS = 12, 80
EVIDENCE_BRIEF = "no model wrote this"

_NOT_PROSE = re.compile(r"^#.*|\[cite:[^\]]*\]|\[\d[\d, ]*\]", re.MULTILINE)


def small_model(bench: Bench) -> Iterator[Figure]:
    ollama.install()
    with ollama.Ollama("1.7B") as server:
        yield from written_by(bench, server.url, server.model)


def written_by(bench: Bench, url: str, model: str) -> Iterator[Figure]:
    """The file's first questions, one at a time."""
    questions = bench.questions("hotpotqa")[: bench.setup.scaled(QUESTIONS)]
    right, unwritten, tokens, times = [], 0, [], []
    with (
        bench.encyclopedia() as (web, titles),
        bench.site(web, LLM_BASE_URL=url, LLM_MODEL=model) as site,
    ):
        for question in questions:
            started = time.monotonic()
            job = ended(site, start(site, question.text, "engine-quick"), every=1)
            times.append(time.monotonic() - started)
            opening = opening_of(job)
            is_right = says(opening, question.answer)
            if is_right:
                right.append(question)
            unwritten += not opening
            tokens += [job["result"]["usage"]["input_tokens"]] if job["result"] else []
            judged = {"right": is_right, "opening": opening, "seconds": round(times[-1])}
            bench.keep("model", question, job, **judged, cited=[titles[url] for url in cited(job)])
    require(any(tokens), "the model was never asked")
    measure = f"{model}, answer in the first {FIRST_WORDS} words, of {len(questions)} questions"
    yield Figure(measure, len(right), at_least=len(questions) / 2)
    given_away = sum(says(question.text, question.answer) for question in right)
    yield Figure("of those, answers that the question itself names as a choice", given_away)
    yield Figure("questions without a written report, which count as wrong", unwritten)
    yield Figure("prompt tokens for a question, the most", max(tokens), at_most=3000)
    yield Figure("prompt tokens for a question, median", statistics.median(tokens))
    yield Figure("time for a question, median", statistics.median(times), "s")


def opening_of(job: Job) -> str:
    """The model's first words. The title repeats the question, and a brief's quotes are ours."""
    report = job["result"]["answer"]["answer"] if job["result"] else ""
    text = re.split(r"^## (?:Not found|How this was researched)$", report, flags=re.MULTILINE)[0]
    if EVIDENCE_BRIEF in text:
        return ""
    return " ".join(_NOT_PROSE.sub("", text).split()[:FIRST_WORDS])


def says(text: str, answer: str) -> bool:
    """As whole words in a row, whatever their case, punctuation and articles."""
    return bool(_words(answer)) and f" {_words(answer)} " in f" {_words(text)} "


def _words(text: str) -> str:
    words = re.findall(r"\w+", re.sub(r"&#\d+;", " ", text).casefold())
    return " ".join(word for word in words if word not in ("a", "an", "the"))
