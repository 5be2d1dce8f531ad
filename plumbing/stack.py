"""Room for Python's own stack of calls.

CPython keeps its frames in pieces of 16 KiB, and maps and unmaps one whenever a call crosses from
one into the next. A loop at such a depth, as in a template or the ORM, spends its time on that.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")


def with_room(call: Callable[..., Result], *arguments: Any) -> Result:
    return call(*arguments)


# A frame of 256 KiB gets a piece of twice that size. What stays untouched takes no memory.
with_room.__code__ = with_room.__code__.replace(co_stacksize=2**15)


def middleware(get_response: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Each request has a thread of its own, and so a new stack."""
    return lambda request: with_room(get_response, request)
