"""The kinds of job. A new one needs an entry here, and a case in `worker/engine_jobs.py`."""

from dataclasses import dataclass

from django.db import models
from django.utils.translation import pgettext_lazy

from research.providers.contract import Task


class Kind(models.TextChoices):
    RESEARCH = "research", pgettext_lazy("kind of job", "Research")
    PLAN = "plan", pgettext_lazy("kind of job", "Plan")
    NOTES = "notes", pgettext_lazy("kind of job", "Pass over notes")
    QUESTION = "question", pgettext_lazy("kind of job", "Question")
    REVIEW = "review", pgettext_lazy("kind of job", "Review")
    TEXT = "text", pgettext_lazy("kind of job", "Checked text")
    CHECK = "check", pgettext_lazy("kind of job", "Check")  # of its parent's report
    # For one sentence of its parent's report
    SOURCE = "source", pgettext_lazy("kind of job", "Search for a source")
    WATCH = "watch", pgettext_lazy("kind of job", "Look at the watched pages")


@dataclass(frozen=True)
class Traits:
    task: Task = Task.ANSWER  # which sets its model and its price
    noun: str = "report"  # for what it makes
    is_free: bool = False  # it asks no model
    searches: bool = False  # the web, unless it is private
    has_brief: bool = True  # for the engine
    reads_saved_pages: bool = False  # of the reports that it builds on
    is_about_parent: bool = False  # and is deleted with it
    is_in_thread: bool = True  # under its parent's report
    is_prose: bool = True  # whose sentences can be selected and sourced
    takes_marks: bool = True
    is_shareable: bool = False  # and can be checked on request


TRAITS: dict[str, Traits] = {
    Kind.RESEARCH: Traits(Task.RESEARCH, searches=True, is_shareable=True),
    Kind.PLAN: Traits(Task.PLAN, noun="plan", is_prose=False, takes_marks=False),
    Kind.NOTES: Traits(Task.RESEARCH, reads_saved_pages=True),
    Kind.QUESTION: Traits(
        reads_saved_pages=True, is_about_parent=True, takes_marks=False, is_shareable=True
    ),
    Kind.REVIEW: Traits(is_about_parent=True, is_in_thread=False),
    Kind.TEXT: Traits(noun="text", has_brief=False, is_shareable=True),
    Kind.CHECK: Traits(has_brief=False, is_about_parent=True, is_in_thread=False),
    Kind.SOURCE: Traits(
        noun="search", searches=True, is_about_parent=True, is_prose=False, takes_marks=False
    ),
    Kind.WATCH: Traits(is_free=True, has_brief=False, is_prose=False),
}
RESEARCH_KINDS = tuple(kind for kind, traits in TRAITS.items() if traits.task == Task.RESEARCH)
