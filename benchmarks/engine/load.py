"""Jobs that read many long pages from slow hosts: their time, and what they cost the site."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from statistics import median

from benchmarks.engine import meaning
from benchmarks.engine.bench import HOSTS, JOB_SECONDS, Bench, Job, cited, ended, start
from benchmarks.figures import Figure, p95, require
from benchmarks.prose import Writer
from benchmarks.sites import Site
from benchmarks.speed import context
from benchmarks.speed.pages import view
from tests.small_web import SmallWeb

PAGES, PAGE_BYTES, LATENCY, JOBS = 50, 150_000, 0.3, 10
# A search gives ten results, so it takes five subjects to find all the pages.
SUBJECTS = ("ferries", "orchards", "glaciers", "windmills", "lighthouses")
BETWEEN_VIEWS, BETWEEN_SAMPLES = 0.2, 0.5  # seconds


def one_job(bench: Bench) -> Iterator[Figure]:
    """From an idle site, so the start of the engine's process and of its parsers is included."""
    with _long_pages(bench) as (site, brief, pages):
        cpu, started = site.cpu_seconds(), time.perf_counter()
        job = ended(site, start(site, brief, "engine"), every=0.25)
        seconds, cpu = time.perf_counter() - started, site.cpu_seconds() - cpu
        _require_read(job, pages)
    yield Figure(f"request → report, {pages} pages of {PAGE_BYTES // 1000} KB", seconds, "s", 20)
    yield Figure("CPU time of all processes meanwhile", cpu, "s")


def ten_jobs(bench: Bench) -> Iterator[Figure]:
    count = bench.setup.scaled(JOBS, at_least=2)
    with _long_pages(bench) as (site, brief, pages), ThreadPoolExecutor(1) as thread:
        site.sign_in()
        for path in ("/", "/library/"):  # a first view loads templates, whatever the engine does
            view(site, path, "</html>", 1)
        cpu, started = site.cpu_seconds(), time.perf_counter()
        job_ids = [start(site, brief, "engine") for _ in range(count)]
        watching = thread.submit(_watch, site)
        paths, times = cycle(["/", "/library/", f"/research/{job_ids[-1]}/"]), []
        while not watching.done():
            times.append(view(site, next(paths), "</html>", 1))
            time.sleep(BETWEEN_VIEWS)
        seconds, cpu = time.perf_counter() - started, site.cpu_seconds() - cpu
        memory, at_once = watching.result()
        require(at_once == count, f"only {at_once} jobs ran at once")
        for job_id in job_ids:
            _require_read(ended(site, job_id), pages)
    yield Figure(f"peak PSS of all processes, {count} jobs of {pages} pages", memory, "MiB", 600)
    yield Figure(f"pages meanwhile, p95 of {len(times)}", p95(times), "ms", 300)
    yield Figure("until the last report", seconds, "s")
    yield Figure("CPU time of all processes meanwhile", cpu, "s")


def ten_questions(bench: Bench) -> Iterator[Figure]:
    """Nine quick briefs on the real manuals, and a check, so that both small models are loaded."""
    questions = json.loads(meaning.OWN_QUESTIONS.read_text())[: JOBS - 1]
    with SmallWeb(len(meaning.MANUALS)) as web, bench.site(web) as site:
        meaning.serve_manuals(web)
        text = f"Readers carry on while [one process writes]({web.servers[2].url}/wal.html)."
        started = time.perf_counter()
        job_ids = [start(site, each["question"], "engine-quick") for each in questions]
        site.call("POST", "/checks", text=text)
        memory, at_once = _watch(site)
        seconds = time.perf_counter() - started
        require(at_once == JOBS, f"only {at_once} jobs ran at once")
        require(all(cited(ended(site, id)) for id in job_ids), "a job cited nothing")
    yield Figure(f"peak PSS of all processes, {JOBS} jobs at once", memory, "MiB", 1331)
    yield Figure("until the last report", seconds, "s")


def many_notes(bench: Bench) -> Iterator[Figure]:
    """The notes get random vectors, which take as long to search as real ones.

    Those are close to no question, so a note is shown only if it has all of a question's words.
    """
    count, writer = bench.setup.scaled(context.NOTES), Writer(1)
    with SmallWeb(1) as web, bench.site(web, serves=False) as site:
        context.import_notes(site, count)
        site.inside("seeding.random_vectors")
        site.serve_with_workers()
        site.sign_in()
        asked = (f"/library/?q=What about {writer.query(2)}?" for _ in range(21))
        first, *later = (view(site, path, "<mark>", 1) for path in asked)
    yield Figure(f"a library question over {count:,} notes, median", median(later), "ms", 500)
    yield Figure("the first, which loads the notes and the model", first / 1000, "s")


def _watch(site: Site) -> tuple[float, int]:
    """The peak of memory and of running jobs, once none is left."""
    memory, at_once, deadline = 0.0, 0, time.monotonic() + JOB_SECONDS
    while site.column("SELECT id FROM research_job WHERE finished_at IS NULL"):
        require(time.monotonic() < deadline, "some jobs never ended")
        memory, at_once = max(memory, site.memory()), max(at_once, site.count_jobs("running"))
        time.sleep(BETWEEN_SAMPLES)
    return memory, at_once


def _require_read(job: Job, pages: int) -> None:
    require(cited(job), f"the job cited nothing: {job['error']}")
    trail = job["result"]["answer"]["answer"].partition("## How this was researched")[2]
    require(f"Pages read: {pages}." in trail, f"it did not read {pages} pages: {trail}")


@contextmanager
def _long_pages(bench: Bench) -> Iterator[tuple[Site, str, int]]:
    """The site, a brief that needs every page, and how many those are."""
    pages, writer = bench.setup.scaled(PAGES, at_least=len(SUBJECTS)), Writer(0)
    with SmallWeb(HOSTS, LATENCY) as web:
        brief = publish_long_pages(web, pages, writer)
        with bench.site(web) as site:
            yield site, brief, pages


def publish_long_pages(web: SmallWeb, pages: int, writer: Writer) -> str:
    """Returns the brief. It asks for common words, which match many passages."""
    asked = {subject: f"the {writer.query(3)} in {subject}" for subject in SUBJECTS}
    for number in range(pages):
        subject = SUBJECTS[number * len(SUBJECTS) // pages]
        title, blocks = f"Survey {number} of {subject}", long_page(writer, subject)
        url = web.publish(title, *blocks, host=number % HOSTS, listed=False)
        web.list(url, title, f"All about {asked[subject]}.")
    return "\n".join(["A survey.", *(f"- What of {each}?" for each in asked.values())])


def long_page(writer: Writer, subject: str) -> list[str]:
    blocks: list[str] = []
    while sum(map(len, blocks)) < PAGE_BYTES:
        blocks.append(_section(writer, subject))
    return blocks


def _section(writer: Writer, subject: str) -> str:
    """Nearly all of it is text, which costs the engine more than scripts and menus would."""
    link = f'<a href="/{writer.words(1)}">{writer.words(2)}</a>'
    cells = (f"<td>{writer.words(2)}</td><td>{writer.randint(1, 9999)}</td>" for _ in range(4))
    return (
        f"<h2>{writer.words(4).capitalize()}</h2>"
        f"<p>The {subject} {link} <em>{writer.words(2)}</em>. {writer.paragraph(400)}.</p>"
        + "".join(f"<p>{writer.paragraph(writer.randint(200, 900))}.</p>" for _ in range(5))
        + f"<ul>{''.join(f'<li>{writer.sentence()}</li>' for _ in range(3))}</ul>"
        + f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"
    )
