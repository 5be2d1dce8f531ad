"""Whether the engine, with no model, cites the pages that a question needs, and quotes truly."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

from benchmarks.engine.bench import Bench, Job, cited, ended, start
from benchmarks.engine.datasets import NAMES, Question
from benchmarks.figures import Figure, require

AMONG, AT_ONCE = 6, 4
TARGETS = {"hotpotqa": 0.85}


@dataclass(frozen=True)
class Attempt:
    question: Question
    cited: list[str]  # titles
    searched: list[str]  # the same, of the results of one search for the whole question
    quotes: list[dict[str, str]]


def needed_pages(name: str, bench: Bench) -> Iterator[Figure]:
    attempts = _attempts(name, bench)
    by_engine = sum(each.question.needed <= set(each.cited[:AMONG]) for each in attempts)
    by_search = sum(each.question.needed <= set(each.searched[:AMONG]) for each in attempts)
    count = len(attempts)
    measure = f"{NAMES[name]}, all needed pages among the {AMONG} cited, {by_engine} of {count}"
    yield Figure(measure, by_engine / count, at_least=TARGETS.get(name))
    yield Figure(
        f"among the first {AMONG} of one search, {by_search} of {count}", by_search / count
    )


def verbatim(bench: Bench) -> Iterator[Figure]:
    """The published text is asked too, since the snapshot itself could have garbled it."""
    attempts = (each for name in NAMES if bench.data.has(name) for each in _attempts(name, bench))
    quotes = [quote for each in attempts for quote in each.quotes]
    require(quotes, "nothing was quoted")
    pages = bench.data.pages()
    astray = sum(each["quote"] not in each["snapshot"] for each in quotes)
    changed = sum(
        _spaced(each["quote"]) not in _spaced(" ".join(pages[each["title"]])) for each in quotes
    )
    yield Figure(f"quotes that are not in their snapshot, of {len(quotes):,}", astray, at_most=0)
    yield Figure("quotes that are not in the published text, apart from spacing", changed)


@cache
def _attempts(name: str, bench: Bench) -> list[Attempt]:
    questions = bench.questions(name)
    questions = questions[: bench.setup.scaled(len(questions))]
    with bench.encyclopedia() as (web, titles), bench.site(web) as site:
        needed = {title for question in questions for title in question.needed}
        require(needed <= set(titles.values()), f"the corpora lack pages that {name} needs")

        def research(question: Question) -> Job:
            job = ended(site, start(site, question.text, "engine-quick"))
            bench.keep(name, question, job, cited=[titles[url] for url in cited(job)])
            return job

        with ThreadPoolExecutor(AT_ONCE) as people:
            jobs = list(people.map(research, questions))
        quotes = site.inside("jobs.quotes")
        return [
            Attempt(
                question,
                [titles[url] for url in cited(job)],
                [hit["title"] for hit in web.search(question.text)],
                [each | {"title": titles[each["url"]]} for each in quotes.get(job["taskId"], [])],
            )
            for question, job in zip(questions, jobs, strict=True)
        ]


def _spaced(text: str) -> str:
    return " ".join(text.split())
