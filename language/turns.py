"""Taking from several ranked lists fairly."""

from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import TypeVar

T = TypeVar("T")


def in_turns(queues: Iterable[Iterable[T]]) -> list[T]:
    """The first of each, then the second of each, and so on."""
    return [each for each in chain.from_iterable(zip_longest(*queues)) if each is not None]
