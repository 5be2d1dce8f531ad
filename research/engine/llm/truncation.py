"""Tells from a reply's token count whether the server cut the prompt without saying so.

Ollama and LM Studio do that. Our estimate alone cannot tell, because a large vocabulary needs a
fraction of it for some languages, and because some servers report made-up counts.
"""

from research.engine.llm import tokens
from research.engine.llm.contract import Prompt

MIN_COUNT = 200  # no context is so short, so a lower count is a placeholder
MARGIN = 8  # servers keep a few tokens more or fewer than the length that they cut to
CONTEXT_STEP = 1024


def is_suspect(prompt: Prompt, counted: int, context: int | None) -> bool:
    """Whether it is worth asking the server for its context length once more."""
    return counted >= MIN_COUNT and (
        counted < _fewest_tokens(prompt)
        or _is_round(counted)
        or (context is not None and _fills(counted, context))
    )


def was_cut(prompt: Prompt, counted: int, stated: int | None, assumed: int) -> bool:
    """`stated` is the server's own context length, and `assumed` the one that we work with."""
    size, is_too_few = tokens.size(prompt), counted < _fewest_tokens(prompt)
    if stated is None:
        return is_too_few and (_is_round(counted) or size > assumed)
    if abs(counted - stated) <= 1:
        return True
    return size > stated > counted and (is_too_few or _fills(counted, stated))


def _fewest_tokens(prompt: Prompt) -> float:
    """No tokenizer needs fewer. The second bound is for scripts that have no spaces."""
    words = len(prompt.instructions.split()) + len(prompt.material.split())
    return max(words * 0.9, tokens.size(prompt) / 8)


def _fills(counted: int, context: int) -> bool:
    """A server that shifts its context keeps half of it."""
    return any(abs(counted - kept) <= MARGIN for kept in (context, context // 2))


def _is_round(counted: int) -> bool:
    return (counted + MARGIN) % CONTEXT_STEP <= 2 * MARGIN
