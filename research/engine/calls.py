"""Asking the model: within its context and the job's budget, and again after a passing fault."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from language.translation import gettext as _
from language.translation import grouped, ngettext
from research.engine.assignment import Assignment, Kit, Notes
from research.engine.llm import tokens
from research.engine.llm.contract import Model, ModelFailed, Prompt, PromptTooLong, RateLimited
from research.engine.llm.discovery import USUAL_CONTEXT
from research.engine.passages import Passage
from research.engine.steps import Answered, Measured, Step, StepKind

PAUSES = (0, 2, 15)  # in seconds, before each try
MAX_BACKOFF_SECONDS = 60  # for a rate limit that lasts longer than it said
MAX_SHRINKS = 4
LEAST_ROOM = 150


@dataclass(frozen=True)
class Material:
    """The variable part of a prompt, and the passages in it."""

    text: str
    passages: tuple[Passage, ...] = ()


class Calls:
    def __init__(self, model: Model, assignment: Assignment, kit: Kit) -> None:
        self.model, self.assignment, self.kit = model, assignment, kit
        self.spent = 0
        self.has_failed = False
        self._context = 0

    @property
    def context(self) -> int:
        """Not a `cached_property`, whose lock in Python 3.11 would be shared by all jobs."""
        if not self._context:
            step = Step(StepKind.MEASURE, "", Measured, partial(_measure, self.model))
            self._context = self.kit.journal.run([step])[0].context_tokens or USUAL_CONTEXT
        return self._context

    def ask(
        self,
        instructions: str,
        fill: Callable[[int], Material],
        max_tokens: int,
        schema: dict[str, Any] | None = None,
    ) -> tuple[Answered, Material]:
        """`fill` makes material of at most so many tokens. Raises `ModelFailed`."""
        instructions += f"\nToday is {self.assignment.today}." if self.assignment.today else ""
        tries = faults = shrinks = 0
        pause = 0.0
        while True:
            prompt, material = self._fit(instructions, fill, max_tokens, schema)
            step = self._step(prompt, material, f"{tries} {shrinks}", pause)
            answer = self.kit.journal.run([step])[0]
            if not answer.failure:
                self.spent += answer.input_tokens + answer.output_tokens or tokens.size(prompt)
                return answer, material
            self.spent += answer.billed_tokens or 0
            if answer.was_too_long and shrinks < MAX_SHRINKS:
                sent = tokens.size(prompt) + prompt.max_tokens
                self._context = min(answer.context_tokens or self.context, sent * 2 // 3)
                shrinks, pause = shrinks + 1, 0
                continue
            if answer.wait is not None:
                backoff = min(2 ** (tries - faults), MAX_BACKOFF_SECONDS)
                pause = self._announce_pause(answer, max(math.ceil(answer.wait), backoff))
            elif answer.may_pass and (faults := faults + 1) < len(PAUSES):
                pause = self._announce_pause(answer, PAUSES[faults])
            else:
                raise self._give_up(answer.failure, answer.cure)
            tries += 1

    def _announce_pause(self, failed: Answered, seconds: int) -> float:
        """Counts a pause as the job's time, and returns how much of it is still to come.

        That is less for a job that was killed meanwhile. The clock decides nothing else.
        """
        journal = self.kit.journal
        if journal.seconds + seconds > self.assignment.budget.seconds:
            cause = f"{failed.failure} " + _("The job has too little time left to wait for it.")
            raise self._give_up(cause, failed.cure)
        journal.seconds += seconds
        if seconds:
            when = ngettext(
                "It is asked again in %(count)s second.",
                "It is asked again in %(count)s seconds.",
                seconds,
            ) % {"count": seconds}
            journal.say(_("Waiting for the model"), f"{failed.failure} {when}")
        return min(seconds, max(0, failed.at + seconds - time.time()))

    def _give_up(self, cause: str, cure: str) -> ModelFailed:
        self.has_failed = True
        return ModelFailed(cause, cure)

    def _fit(
        self,
        instructions: str,
        fill: Callable[[int], Material],
        max_tokens: int,
        schema: dict[str, Any] | None,
    ) -> tuple[Prompt, Material]:
        budget = self.assignment.budget
        max_tokens = min(max_tokens, self.context // 3)
        fixed = max_tokens + tokens.size(Prompt(instructions, "", max_tokens, schema))
        if self.kit.journal.seconds > budget.seconds:
            raise ModelFailed(_("The job's time ran out."))
        if budget.tokens - self.spent - fixed < LEAST_ROOM:
            raise ModelFailed(_("The job's budget of tokens ran out."))
        if self.context - fixed < LEAST_ROOM:
            raise ModelFailed(
                _("The model's context of %(context)s tokens is too small.")
                % {"context": grouped(self.context)},
                _("Give the model server a longer context, and check LLM_CONTEXT_TOKENS."),
            )
        material = fill(min(self.context, budget.tokens - self.spent) - fixed)
        is_private = self.assignment.is_private
        return Prompt(instructions, material.text, max_tokens, schema, is_private), material

    def _step(
        self, prompt: Prompt, material: Material, attempt: str, pause: float
    ) -> Step[Answered]:
        key = f"{attempt} {prompt.instructions} {prompt.material}"
        work = partial(_complete, self.model, prompt)
        notes = self.kit.notes
        before = partial(notes.record, material.passages, sent=True) if notes else None
        after = partial(_correct_receipt, notes) if notes else None
        most = tokens.size(prompt) + prompt.max_tokens
        return Step(StepKind.MODEL, key, Answered, work, before, after, pause, tokens=most)


def _correct_receipt(notes: Notes, answer: Answered) -> None:
    if answer.never_left:
        notes.mark_undelivered()


def _measure(model: Model, stop: threading.Event) -> Measured:
    return Measured(context_tokens=model.context_tokens())


def _complete(model: Model, prompt: Prompt, stop: threading.Event) -> Answered:
    try:
        done = model.complete(prompt, stop)
    except PromptTooLong as error:
        return replace(_failed(error), was_too_long=True, context_tokens=error.context_tokens or 0)
    except RateLimited as error:
        return replace(_failed(error), wait=error.seconds)
    except ModelFailed as error:
        return _failed(error)
    read, written = done.input_tokens, done.output_tokens
    billed = read + written if read and written else None
    return Answered("", done.text, done.is_cut, read, written, billed_tokens=billed)


def _failed(error: ModelFailed) -> Answered:
    return Answered(
        str(error),
        cure=error.cure,
        at=time.time(),
        may_pass=error.may_pass,
        never_left=error.never_left,
        billed_tokens=error.billed_tokens,
    )
