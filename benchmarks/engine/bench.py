"""A real site whose engine searches a small web, and nothing else."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.engine.datasets import Data, Question
from benchmarks.figures import require
from benchmarks.sites import Setup, Site
from language import models
from research.engine.llm.chat import Chat
from tests.language import real_models
from tests.real_site import eventually
from tests.small_web import SmallWeb

HOSTS = 10
JOB_SECONDS = 3600

Job = dict[str, Any]  # as the REST API shows it


@dataclass(frozen=True)
class Bench:
    setup: Setup
    data: Data
    kept: Path | None = None
    chat: Chat | None = None

    def questions(self, name: str) -> list[Question]:
        questions = self.data.questions(name)
        require(questions, f"{self.data.folder} has no questions in {name}-questions.json")
        return questions

    @contextmanager
    def encyclopedia(self) -> Iterator[tuple[SmallWeb, dict[str, str]]]:
        """The public pages as one web, and their titles by address."""
        with SmallWeb(HOSTS) as web:
            titles = {
                # The space keeps a paragraph that starts with "<" from being taken for markup.
                web.publish(title, *(f" {text}" for text in texts), host=number % HOSTS): title
                for number, (title, texts) in enumerate(self.data.pages().items())
            }
            yield web, titles

    @contextmanager
    def site(self, web: SmallWeb, serves: bool = True, **variables: str) -> Iterator[Site]:
        only = {"SEARCH_SOURCES": "searxng", "SEARXNG_URL": web.url, "DEFAULT_FEEDS": ""}
        only["MODELS_DIR"] = str(real_models.FOLDER)
        with self.setup.site(**only, ALLOW_PRIVATE_URLS="1", **variables) as site:
            if serves:
                site.serve_with_workers()
            yield site

    def keep(self, part: str, question: Question, job: Job, **judged: object) -> None:
        if self.kept:
            asked = {"question": question.text, "answer": question.answer}
            line = {"part": part, **asked, "needed": sorted(question.needed), **judged, "job": job}
            with self.kept.open("a") as file:
                print(json.dumps(line), file=file)


@contextmanager
def small_models() -> Iterator[None]:
    """For a part that calls them from this process."""
    with tempfile.TemporaryDirectory() as run_folder:
        models.configure(real_models.FOLDER, Path(run_folder), download=False)
        require(models.ready(), "the small models are missing, so run `nightbrief models`")
        try:
            yield
        finally:
            models.stop()


def start(site: Site, brief: str, provider: str) -> str:
    return site.call("POST", "/research/async", query=brief, provider=provider)["taskId"]


def ended(site: Site, job_id: str, every: float = 0.5) -> Job:
    def when_ended() -> Job | None:
        job = site.call("GET", f"/research/async/{job_id}")
        return job if job["finishedAt"] else None

    return eventually(when_ended, JOB_SECONDS, every)


def cited(job: Job) -> list[str]:
    """Addresses. A job that failed has none."""
    return [each["url"] for each in job["result"]["answer"]["citations"]] if job["result"] else []
