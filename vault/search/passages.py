"""The passages of some texts that bear on a question, and no others."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from vault.search import spelling
from vault.search.questions import Question
from vault.search.ranking import Word

K = TypeVar("K", bound=Hashable)
Span = tuple[int, int]

SIZE = 700  # characters: a paragraph or two
MOST_PASSAGES = 4  # of one text, for one question
FLOOR = 0.55  # the share of the best text's score that the others need
WITHOUT_A_FIGURE = 0.7  # of a word's worth. Its line with a figure is more often the answer.
IN_THE_TITLE = 0.8
UNKNOWN = 1.5  # the worth of a word that no text has, so that scores compare across indexes
LEAST_GAIN = 0.35  # of a word's worth, for which a further passage is taken
AS_GOOD = 0.9  # of the best passage's score, for one that adds no word

PAGE_MARK = re.compile(r"^\[Page (\d{1,5})\]$", re.MULTILINE)
_LINE = re.compile(r"[^\n]+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=\D)|[\n。]")
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Match(Generic[K]):
    key: K
    spans: tuple[Span, ...]  # the best first
    score: float  # 1 if it has all of the question's words
    is_in_the_text: bool = True  # and not only in its title


class Text:
    """Cut up once, for any number of questions."""

    def __init__(self, title: str, body: str) -> None:
        self.title, self.body = title, body
        self.spans = list(split(body)) or [(0, 0)]
        title_words, *words = spelling.findable_in_each(
            [title, *(body[a:b] for a, b in self.spans)]
        )
        self._title, self._words = set(title_words), list(map(set, words))

    def match(
        self, key: K, question: Question, words: Mapping[str, Word], *, all: bool
    ) -> Match[K] | None:
        """Its best passage, then those that add words, and what they are worth with the title."""
        title = _worth(self._title, question.all_words, words)
        of_its_kind = (
            _worth(set().union(*self._words), question.kind, words) if question.kind else {}
        )
        about = {word: IN_THE_TITLE * worth for word, worth in title.items()} | of_its_kind
        found = {n: own for n in range(len(self.spans)) if (own := self._worth(n, question, words))}

        def is_enough(own: dict[str, float]) -> bool:
            shared = own.keys() | about.keys()
            is_named = shared & question.names or title.keys() & {*question.words}
            return len(shared) >= question.enough - bool(is_named)

        if not (found or title.keys() - {*question.kind}):
            return None
        if not (all or any(map(is_enough, [*found.values(), {}]))):
            return None
        chosen, covered = _covering(found, words)
        total = sum(max(covered.get(w, 0), about.get(w, 0)) for w in covered.keys() | about.keys())
        whole = sum(words[each].rarity for each in question.all_words if words[each].is_known)
        whole = max(whole, total) + UNKNOWN * sum(not words[w].is_known for w in question.words)
        return Match(key, tuple(self.spans[n] for n in chosen or [0]), total / whole, bool(found))

    def _worth(
        self, number: int, question: Question, words: Mapping[str, Word]
    ) -> dict[str, float]:
        if not (found := _worth(self._words[number], question.words, words)):
            return {}
        lines = filter(_DIGIT.search, _SENTENCE_END.split(self.body[slice(*self.spans[number])]))
        beside_figures = set(spelling.findable(" ".join(lines)))
        best = _worth(beside_figures, list(found), words)
        return {w: max(best.get(w, 0), WITHOUT_A_FIGURE * worth) for w, worth in found.items()}


def relevant(
    texts: Mapping[K, Text], question: Question, words: Mapping[str, Word], *, all: bool = False
) -> list[Match[K]]:
    """Best first, and among equals in the order given. With `all`, any word will do."""
    rated = (text.match(key, question, words, all=all) for key, text in texts.items())
    found = sorted(filter(None, rated), key=lambda match: -match.score)
    return [each for each in found if all or each.score >= FLOOR * found[0].score]


def in_turns(rankings: Sequence[Sequence[Match[K]]]) -> list[Match[K]]:
    """One match for each text. Every question's best comes before any question's second."""
    places = sorted(
        ((place, match) for ranking in rankings for place, match in enumerate(ranking)),
        key=lambda pair: pair[0],
    )
    merged: dict[K, Match[K]] = {}
    for _, match in places:
        first = merged.get(match.key, match)
        spans = tuple(dict.fromkeys([*first.spans, *match.spans]))
        merged[match.key] = Match(
            match.key,
            spans,
            max(first.score, match.score),
            first.is_in_the_text or match.is_in_the_text,
        )
    return list(merged.values())


def split(body: str) -> Iterator[Span]:
    """No passage crosses a page or a heading, and short paragraphs go together."""
    start = end = -1
    for first, last in _lines(body):
        is_mark = PAGE_MARK.fullmatch(body, first, last)
        ends_a_paragraph = first - end > 1 and end - start > SIZE // 4
        is_break = is_mark or body.startswith("#", first) or ends_a_paragraph
        if start >= 0 and (is_break or (last - start > SIZE and end - start > SIZE // 8)):
            yield start, end
            start = -1
        if not is_mark:
            start, end = first if start < 0 else start, last
    if start >= 0:
        yield start, end


def with_table_headers(body: str, spans: Sequence[Span]) -> list[Span]:
    """In the order of the text. Rows from the middle of a table bring its first row along."""
    found = set(spans)
    for start, _ in spans:
        top = body.rfind("\n\n", 0, start) + 2 if "\n\n" in body[:start] else 0
        if body.startswith("|", start) and body.startswith("|", top) and top < start:
            found.add((top, min(body.find("\n", top), top + SIZE)))
    merged: list[Span] = []
    for start, end in sorted(found):
        if merged and not body[merged[-1][1] : start].strip():
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _lines(body: str) -> Iterator[Span]:
    """A long one is cut after a sentence, or else between words."""
    for line in _LINE.finditer(body):
        start, end = line.span()
        while end - start > SIZE:
            reach = start + SIZE // 3, start + SIZE
            cut = body.rfind(". ", *reach) + 2 if ". " in body[slice(*reach)] else 0
            cut = cut or body.rfind(" ", *reach) + 1 or start + SIZE
            yield start, cut
            start = cut
        yield start, end


def _worth(own: set[str], asked: Sequence[str], words: Mapping[str, Word]) -> dict[str, float]:
    return {word: worth for word in asked if (worth := words[word].worth_in(own))}


def _covering(
    found: dict[int, dict[str, float]], words: Mapping[str, Word]
) -> tuple[list[int], dict[str, float]]:
    covered: dict[str, float] = {}
    chosen: list[int] = []

    def gain(number: int) -> float:
        more = ((w, worth - covered.get(w, 0)) for w, worth in found[number].items())
        return sum(
            worth for word, worth in more if not covered or worth >= LEAST_GAIN * words[word].rarity
        )

    while found and len(chosen) < MOST_PASSAGES and gain(best := max(found, key=gain)):
        chosen.append(best)
        covered |= {w: max(worth, covered.get(w, 0)) for w, worth in found[best].items()}
    least = AS_GOOD * sum(found[chosen[0]].values()) if chosen else 0
    chosen += [n for n, own in found.items() if n not in chosen and sum(own.values()) >= least]
    return chosen[:MOST_PASSAGES], covered
