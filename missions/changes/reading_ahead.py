"""Keeping the parsing of reports out of transactions.

A step of a run decides under the mission's lock, which on SQLite holds up every writer. So the step
first asks its slow questions without the lock, and under it gets the same answers from memory.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_answers: ContextVar[dict[Hashable, Any]] = ContextVar("answers")


@contextmanager
def remembering() -> Iterator[None]:
    """The answers hold private text, so they are kept no longer than this."""
    token = _answers.set(_answers.get({}))
    try:
        yield
    finally:
        _answers.reset(token)


def remembered(work: Callable[P, T]) -> Callable[P, T]:
    """For a function whose result depends on its arguments alone."""

    @wraps(work)
    def recall(*args: P.args, **kwargs: P.kwargs) -> T:
        answers, key = _answers.get({}), (work, args, tuple(kwargs.items()))
        if key not in answers:
            answers[key] = work(*args, **kwargs)
        return answers[key]

    return recall
