"""Steps: the calls that leave the process, which a journal remembers.

The loop is ordinary code that depends only on its assignment and on its steps' results. After a
crash it runs again from the top, and the journal answers the steps that it already has. So the
loop must not read a clock, or depend on the order of a set.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Generic, Protocol, TypeVar

from filetext.pages import Page
from research.engine.sources.contract import Hit


class StepKind(StrEnum):
    SEARCH = "search"
    READ = "read"
    MEASURE = "measure"  # asking the model's server for its context length
    MODEL = "model"
    RANK = "rank"
    JUDGE = "judge"
    CELL = "cell"  # what code reads in a text for one cell of a table
    ATTACHMENT = "attachment"
    CONFER = "confer"  # showing the owner where a run stands, and hearing what they have said


@dataclass(frozen=True)
class Result:
    """Results are stored, so new fields need defaults. `failure` is a sentence for the reader."""

    failure: str = ""
    cure: str = field(default="", kw_only=True)  # what an operator can do about the failure


@dataclass(frozen=True)
class Searched(Result):
    hits: tuple[Hit, ...] = ()
    warning: str = ""


@dataclass(frozen=True)
class Read(Result):
    page: Page | None = None
    at: datetime | None = None


@dataclass(frozen=True)
class Ranked(Result):
    best: tuple[tuple[int, float], ...] = ()  # the numbers of passages or results, with scores
    by_meaning: bool = False


@dataclass(frozen=True)
class Measured(Result):
    context_tokens: int = 0


@dataclass(frozen=True)
class Answered(Result):
    text: str = field(default="", repr=False)
    is_cut: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    may_pass: bool = False
    was_too_long: bool = False
    context_tokens: int = 0  # the limit that a refusal named
    never_left: bool = False  # it is certain that no server got the prompt
    billed_tokens: int | None = None  # None where that is not known
    wait: float | None = None  # the seconds that a rate limit asked for, or 0 if it named none
    at: float = 0  # when it failed, in Unix time


@dataclass(frozen=True)
class Part:
    """A section of the outline, with the titles and first words of its best passages."""

    heading: str = field(repr=False)
    glimpses: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    passages: int = 0


@dataclass(frozen=True)
class Standing(Result):
    """Where a run stands between two turns, and what its owner has said by then."""

    outline: tuple[Part, ...] = ()
    asks: tuple[str, ...] = field(default=(), repr=False)  # while it waits for their answers
    is_writing: bool = False  # so it hears nothing more
    said: tuple[str, ...] = field(default=(), repr=False)
    write_now: bool = False
    is_driven_by_code: bool = False


R = TypeVar("R", bound=Result)


@dataclass(frozen=True)
class Step(Generic[R]):
    """Two steps of a job with the same `kind` and `key` are the same step.

    `work` runs in another thread, and is given an event that is set when its answer is no longer
    wanted. `before` runs just ahead of it, and `after` as its result is kept. If the journal has
    the result, neither runs, and nobody waits for the `pause`.
    """

    kind: StepKind
    key: str = field(repr=False)
    result: type[R]
    work: Callable[[threading.Event], R]
    before: Callable[[], None] | None = None
    after: Callable[[R], None] | None = None
    pause: float = 0  # in seconds, ahead of `before`
    # For the daily limits. A step beyond them gets a failure, and none of it runs.
    tokens: int = 0  # of a model call's prompt and its longest answer
    source_id: str = ""  # of a search


class Journal(Protocol):
    seconds: float  # that the steps so far took, when they first ran

    def run(self, steps: Sequence[Step[R]]) -> list[R]:
        """Run them side by side, and keep each result as it arrives."""

    def say(self, heading: str, text: str) -> None:
        """Tell whoever is watching. Saying the same again does nothing."""

    def confer(self, number: int, standing: Standing) -> Standing:
        """Show it to the owner, and add their words. The same `number` gives the same answer.

        If it `asks` and they are there, the job is put aside for their answer, for a few minutes.
        """


class NoJournal:
    """Runs each step at once, keeps nothing, and has nobody to tell."""

    seconds = 0.0

    def run(self, steps: Sequence[Step[R]]) -> list[R]:
        return [step.work(threading.Event()) for step in steps]

    def say(self, heading: str, text: str) -> None:
        pass

    def confer(self, number: int, standing: Standing) -> Standing:
        return standing
