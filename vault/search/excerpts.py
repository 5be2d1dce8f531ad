"""Shows where a text matches a query."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Container, Iterator

from vault.search import spelling
from vault.search.vocabulary import Vocabulary
from vault.search.words import MAX_QUERY_WORDS, query_words, telling

Span = tuple[int, int]

_SENTENCE_END = re.compile(r"[.!?\n。！？](?:(?<![.!?])\s*|[\"'”’»)]*\s+)")
_ENOUGH_SENTENCES = 100


def passage(text: str, query: str, size: int = 1200) -> str:
    """The best-matching stretch of at most `size` characters, or the start if nothing matches."""
    if len(text) <= size:
        return text
    if size <= 0:
        return ""
    spans = list(_sentences(text, longest=max(size // 3, min(size, 60))))
    hits = _hits([text[start:end] for start, end in spans], query)
    first, last = _best_window(spans, hits, size)
    # Context on both sides: one sentence before the match for every two after it.
    while True:
        before = first, last
        for earlier, later in ((0, 1), (1, 0), (0, 1)):
            low, high = first - earlier, last + later
            if low >= 0 and high < len(spans) and spans[high][1] - spans[low][0] <= size:
                first, last = low, high
        if (first, last) == before:
            return text[spans[first][0] : spans[last][1]].strip()


def highlight(text: str, query: str) -> list[tuple[str, bool]]:
    """Pieces that join to `text`, each True where a query word matches."""
    words = list(spelling.WORD.finditer(text))
    findable = {typed: spelling.findable(typed) for typed in {word[0] for word in words}}
    matching = _matching({word for found in findable.values() for word in found}, query).keys()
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


def _matching(words: set[str], query: str) -> dict[str, dict[str, float]]:
    """For each word of the text that matches: the query words it answers, and how well."""
    asked = query_words(query)
    vocabulary = Vocabulary(words)
    matching: dict[str, dict[str, float]] = {}
    for wanted in heapq.nlargest(
        MAX_QUERY_WORDS, asked, key=lambda word: (word in words, telling(word, asked[word]))
    ):
        for word, weight in vocabulary.match(wanted).weights.items():
            matching.setdefault(word, {})[wanted] = weight
    return matching


def _sentences(text: str, longest: int) -> Iterator[Span]:
    """Covers the text with sentences and lines, breaking long ones between words if it can."""
    # In a long text, short sentences go together, which keeps the work and the memory down.
    shortest = min(len(text) // _ENOUGH_SENTENCES, longest // 2)
    start = 0
    while start < len(text):
        boundary = _SENTENCE_END.search(text, start + shortest)
        end = boundary.end() if boundary else len(text)
        while end - start > longest:
            cut = text.rfind(" ", start + 1, start + longest) + 1 or start + longest
            yield start, cut
            start = cut
        yield start, end
        start = end


def _hits(sentences: list[str], query: str) -> dict[int, dict[tuple[str, float], float]]:
    """For each sentence that matches: (query word, closeness) and what that is worth."""
    words = spelling.findable_in_each(sentences)
    matching = _matching(set().union(*words), query)
    found = {}
    for number, own in enumerate(words):
        if answered := {hit for word in matching.keys() & own for hit in matching[word].items()}:
            found[number] = sorted(answered)
    spread = Counter(wanted for answered in found.values() for wanted in dict(answered))
    rarity = {wanted: math.log(1 + len(sentences) / count) for wanted, count in spread.items()}
    return {
        number: {(wanted, weight): weight * rarity[wanted] for wanted, weight in answered}
        for number, answered in found.items()
    }


def _best_window(
    spans: list[Span], hits: dict[int, dict[tuple[str, float], float]], size: int
) -> tuple[int, int]:
    """The first and last sentence of the best stretch. Another word beats the same word again."""
    numbers = list(hits)
    inside: Counter[tuple[str, float]] = Counter()
    best, best_score, score, tail = (0, 0), 0.0, 0.0, 0
    for last in numbers:
        for hit, worth in hits[last].items():
            inside[hit] += 1
            score += worth * _gain(inside[hit])
        while spans[last][1] - spans[numbers[tail]][0] > size:
            for hit, worth in hits[numbers[tail]].items():
                score -= worth * _gain(inside[hit])
                inside[hit] -= 1
            tail += 1
        if score > best_score + 1e-6:
            best, best_score = (numbers[tail], last), score
    return best


def _gain(occurrence: int) -> float:
    return 1.0 if occurrence == 1 else 0.5 / occurrence**2
