"""Cutting a long result into pages that an assistant's client accepts."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from plumbing.errors import Refusal
from research.engine.llm import tokens

T = TypeVar("T")

# By our estimate, which errs high. Claude Code refuses a result of over 25,000.
PAGE_TOKENS = 10_000
LONGEST_BLOCK = 4000  # characters


def size(item: object) -> int:
    return tokens.estimate(json.dumps(item, ensure_ascii=False, default=str))


def blocks(text: str) -> Iterator[str]:
    """They join to the text. Each is a paragraph, or else some lines or a piece of a long one."""
    for paragraph in re.split(r"(?<=\n\n)", text):
        start = 0
        while start < len(paragraph):
            end = start + LONGEST_BLOCK
            if end < len(paragraph):
                ends = (paragraph.rfind(gap, start, end) + 1 for gap in ("\n", ". "))
                end = next(filter(None, ends), end)
            yield paragraph[start:end]
            start = end


def pages(items: Iterable[T]) -> list[list[T]]:
    found: list[list[T]] = [[]]
    used = 0
    for item in items:
        own = size(item)
        if found[-1] and used + own > PAGE_TOKENS:
            found.append([])
            used = 0
        found[-1].append(item)
        used += own
    return found


def page(items: Iterable[T], number: int, call: str) -> tuple[list[T], dict[str, Any]]:
    """Its items, and what tells the assistant of the rest. `call` is how to ask again."""
    every = pages(items)
    if number > len(every):
        raise Refusal(f"There is no page {number}. The last is {len(every)}.")
    pointer: dict[str, Any] = {"page": number, "pages": len(every)}
    if number < len(every):
        pointer["next"] = f"This is not all. For more, call {call} with page {number + 1}."
    return every[number - 1], pointer
