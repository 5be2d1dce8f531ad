"""Choosing the passages that are quoted or shown to the model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from language import ranking, spelling
from language.ranking import Match
from research.engine.corpus import EMBEDDED_FOR_A_FACET, Corpus
from research.engine.passages import Passage
from research.engine.questions import Question

PASSAGES_FOR_A_FACET = 3
SAME_PAGE = 0.004  # taken off a score for each passage that was already taken from its page
SAME_WORDS = 0.7  # the share of its words that makes a passage a copy of another


def choose(
    corpus: Corpus, questions: Sequence[Question], *, each: int, pages: int, margin: float
) -> list[list[Passage]]:
    """Up to `each` passages for every question, from at most `pages` pages.

    The questions take turns, so that the first cannot use up the pages. A passage may fall short
    of its question's best by `margin`. Only a question that is left with none repeats its best.
    """
    good = (ranking.good(_with_facets(corpus, question), margin) for question in questions)
    waiting = [_with_sequel(corpus, matches) for matches in good]
    best = [[match.key for match in matches[:1]] for matches in waiting]
    chosen: list[list[Passage]] = [[] for _ in questions]
    taken: list[set[str]] = []
    used: set[int] = set()
    for _ in range(each):
        for matches, mine in zip(waiting, chosen, strict=True):
            from_page = Counter(id(passage.document) for passage in mine)
            matches.sort(key=lambda m: SAME_PAGE * from_page[id(m.key.document)] - m.score)
            while matches:
                passage = matches.pop(0).key
                own = set(spelling.split(passage.text))
                has_room = id(passage.document) in used or len(used) < pages
                if has_room and not any(_is_copy(own, other) for other in taken):
                    mine.append(passage)
                    taken.append(own)
                    used.add(id(passage.document))
                    break
    return [mine or own for mine, own in zip(chosen, best, strict=True)]


def _with_facets(corpus: Corpus, question: Question) -> list[Match[Passage]]:
    """A part of the answer may be far from the question's wording, so its own search ranks it."""
    matches = corpus.rank(question)
    top = matches[0].score if matches else ranking.BEARS
    for facet in question.facets:
        found = corpus.rank(Question(facet, ()), EMBEDDED_FOR_A_FACET)[:PASSAGES_FOR_A_FACET]
        matches += [replace(m, score=top - SAME_PAGE + m.score - found[0].score) for m in found]
    return matches


def _with_sequel(corpus: Corpus, matches: list[Match[Passage]]) -> list[Match[Passage]]:
    """A section often opens with the problem, in the question's words, and solves it next."""
    sequel = corpus.sequel_of(matches[0].key) if matches else None
    return [replace(m, score=matches[0].score) if m.key is sequel else m for m in matches]


def _is_copy(own: set[str], other: set[str]) -> bool:
    """The same words with other figures are a disagreement, which the reader should see."""
    has_news = any(word[0].isdigit() for word in own - other)
    return not has_news and len(own & other) >= SAME_WORDS * len(own | other)
