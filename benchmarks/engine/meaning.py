"""Whether passages are found by their meaning: in stored texts, and in real manuals."""

import json
import re
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import html

from benchmarks.engine.bench import Bench, ended, small_models, start
from benchmarks.engine.ranking import Baseline, Library
from benchmarks.figures import Figure, require
from research.reports.plain import plain_text
from tests.small_web import SmallWeb

MANUALS = ("postgresql-doc-15/html", "python3.11/html", "sqlite3", "python-django-doc/html")
INDEXES = re.compile("genindex|bookindex|contents|keyword_index|crossref|_sources")
OWN_QUESTIONS = Path(__file__).with_name("manual-questions.json")
OPENING = 5000  # characters
ARTICLE = 5  # XQuAD's paragraphs come five to an article


def scholarqa(bench: Bench) -> Iterator[Figure]:
    with small_models():
        yield from _scholarqa(bench.data.read("scholarqa"))


def _scholarqa(data: Any) -> Iterator[Figure]:
    for name, ranking in (("", Library), ("by plain BM25, ", Baseline)):
        best = ranking(data["passages"]).best
        shares = [
            len(set(best(each["question"], 10)).intersection(each["passages"]))
            / len(each["passages"])
            for each in data["questions"]
        ]
        measure = f"{name}the experts' passages among ten, for {len(shares)} questions"
        yield Figure(measure, statistics.mean(shares), at_least=None if name else 0.68)


def xquad(bench: Bench) -> Iterator[Figure]:
    with small_models():
        yield from _xquad(bench.data.read("xquad"))


def _xquad(data: Any) -> Iterator[Figure]:
    questions, codes = data["questions"], list(data["paragraphs"])
    libraries = {code: Library(data["paragraphs"][code]) for code in codes}
    pairs = [(code, code) for code in codes] + [(code, "en") for code in codes if code != "en"]
    for asked, written in pairs:
        library, baseline = libraries[written], Baseline(data["paragraphs"][written])
        ours, plain = (
            statistics.mean(q["paragraph"] in ranking.best(q[asked], 5) for q in questions)
            for ranking in (library, baseline)
        )
        target = 0.95 if asked == written else 0.9
        yield Figure(f"{asked} finds its paragraph in {written} among five", ours, at_least=target)
        yield Figure("by plain BM25", plain)
        shown = statistics.mean(q["paragraph"] in library.shown(q[asked]) for q in questions)
        yield Figure("it passes the threshold, and is shown", shown)
        firsts = (q["paragraph"] // ARTICLE * ARTICLE for q in questions)
        strays = (
            bool(library.shown(q[asked], range(first, first + ARTICLE)))
            for q, first in zip(questions, firsts, strict=True)
        )
        yield Figure("with its article taken away, another is shown", statistics.mean(strays))


def manuals(bench: Bench) -> Iterator[Figure]:
    """A question is answered if the text holds one of its phrases."""
    given = bench.data.has_file("manual-questions")
    questions = (
        bench.data.read("manual-questions") if given else json.loads(OWN_QUESTIONS.read_text())
    )
    questions = questions[: bench.setup.scaled(len(questions))]
    by_engine, by_baseline, seconds = 0, 0, []
    with SmallWeb(len(MANUALS)) as web, bench.site(web) as site:
        serve_manuals(web)
        for each in questions:
            started = time.monotonic()
            job = ended(site, start(site, each["question"], "engine-quick"), every=0.2)
            seconds.append(time.monotonic() - started)
            brief = plain_text(job["result"]["answer"]["answer"]) if job["result"] else ""
            by_engine += _answers(brief, each["anyOf"])
            by_baseline += _answers(_by_plain_bm25(web, each["question"]), each["anyOf"])
    measure = f"of {len(questions)} questions, the answer is in the first {OPENING:,} characters"
    yield Figure(measure, by_engine, at_least=round(0.7 * len(questions)))
    yield Figure("by plain BM25 over the paragraphs of one search's ten pages", by_baseline)
    yield Figure("a quick brief, median", statistics.median(seconds), "s", at_most=20)
    yield Figure("the slowest", max(seconds), "s")


def serve_manuals(web: SmallWeb) -> None:
    for server, name in zip(web.servers, MANUALS, strict=True):
        folder = Path("/usr/share/doc", name)
        require(folder.is_dir(), f"{folder} is missing; docs/performance.md names its package")
        for file in sorted(folder.rglob("*.html")):
            if not INDEXES.search(str(file)) and (page := file.read_bytes()):
                url, tree = f"{server.url}/{file.relative_to(folder)}", html.fromstring(page)
                web.serve(url, page)
                web.list(url, tree.findtext(".//title") or file.name, " ".join(tree.itertext()))


def _by_plain_bm25(web: SmallWeb, question: str) -> str:
    """Each paragraph is ranked under its page's title and its heading."""
    paragraphs = []
    for hit in web.search(question):
        heading = ""
        for element in html.fromstring(web.pages[hit["url"]][2]).iter("h1", "h2", "h3", "p", "tr"):
            words = " ".join(element.text_content().split())
            if element.tag in ("p", "tr"):
                paragraphs.append((f"{hit['title']} {heading}", words))
            else:
                heading = words
    best = Baseline([" ".join(each) for each in paragraphs]).best(question, 100)
    return "\n\n".join(paragraphs[number][1] for number in best)


def _answers(text: str, phrases: list[str]) -> bool:
    opening = " ".join(text[:OPENING].split()).casefold()
    return any(phrase.casefold() in opening for phrase in phrases)
