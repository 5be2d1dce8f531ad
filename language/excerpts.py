"""Shows where a text matches a query."""

import heapq
import re
from collections.abc import Container

from language import passages, sentences, spelling
from language.index import Index
from language.index.vocabulary import Vocabulary
from language.passages import Span
from language.words import MAX_QUERY_WORDS, query_words, telling


def snippet(text: str, query: str, size: int = 260) -> list[tuple[str, bool]]:
    """A few lines in pieces, each with whether it matches the query."""
    return highlight(" ".join(passage(text, query, size).split()), query)


def passage(text: str, query: str, size: int = 260) -> str:
    """The best sentence with those around it, or the start, in at most `size` characters."""
    if len(text) <= size:
        return text
    whole = [each.span for each in passages.split(text if query else text[: 2 * size])]
    start, end = whole[_best(text, whole, query)] if whole else (0, size)
    spans = [
        piece
        for first, last in sentences.spans(text[start:end])
        for piece in sentences.pieces(text, start + first, start + last, max(size, 1))
    ]
    if not (spans and size):
        return ""
    first = last = _best(text, spans, query)
    for earlier, later in [(0, 1), (1, 0)] * len(spans):
        low, high = first - earlier, last + later
        if low >= 0 and high < len(spans) and spans[high][1] - spans[low][0] <= size:
            first, last = low, high
    return text[spans[first][0] : spans[last][1]].strip()


def _best(text: str, spans: list[Span], query: str) -> int:
    index = Index((number, "", text[start:end]) for number, (start, end) in enumerate(spans))
    return next(iter(index.search(query, 1)), 0)


def highlight(text: str, query: str) -> list[tuple[str, bool]]:
    """Pieces that join to `text`, each True where a query word matches."""
    words = list(spelling.WORD.finditer(text))
    findable = {typed: spelling.findable(typed) for typed in {word[0] for word in words}}
    matching = _matching({word for found in findable.values() for word in found}, query)
    marked = bytearray(len(text))
    for word in words:
        if not matching.isdisjoint(findable[word[0]]):
            for start, end in _marks(word[0], matching):
                marked[word.start() + start : word.start() + end] = b"\1" * (end - start)
    return [
        (text[run.start() : run.end()], bool(marked[run.start()]))
        for run in re.finditer(b"\0+|\1+", marked)
    ]


def _marks(typed: str, matching: Container[str]) -> list[Span]:
    """A whole word, or only the matching characters in a run of CJK."""
    if not spelling.is_unspaced(typed):
        return [(0, len(typed))]
    inside = [
        (start, start + length)
        for length in (1, 2)
        for start in range(len(typed) - length + 1)
        if spelling.fold(typed[start : start + length]) in matching
    ]
    return inside or [(0, len(typed))]


def _matching(words: set[str], query: str) -> set[str]:
    asked, vocabulary = query_words(query), Vocabulary(words)
    wanted = heapq.nlargest(
        MAX_QUERY_WORDS, asked, key=lambda word: (word in words, telling(word, asked[word]))
    )
    return {word for each in wanted for word in vocabulary.match(each).weights}
