"""Choosing the passages that answer a question."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from research.engine import words
from research.engine.corpus import Corpus
from research.engine.documents import Document
from research.engine.passages import Passage
from research.engine.questions import Question
from vault.search import spelling

CANDIDATES = 150
ANCHORS = 4
SEARCH_WEIGHT = 0.4  # of a word that only the question's searches have
PHRASE_WEIGHT = 0.25
NAMED_PAGE = 0.35  # of the best score, for the lead of a page that the question names
BRIDGE = 0.55  # of a passage's score, for the lead of a page that it names
SAME_PAGE = 0.85  # what is left of a score for each passage already taken from that page
SAME_WORDS = 0.7  # the share of its words that makes a passage a copy of another

_QUALIFIER = re.compile(r"\s*\([^()]*\)$|\s+[-–—|:]\s.*|,\s.*")


@dataclass(frozen=True)
class Match:
    passage: Passage
    score: float  # 1 for the best


def rank(corpus: Corpus, question: Question) -> list[Match]:
    """The relevant passages, best first.

    Some answers take two pages: one that matches the question and names something, and that
    thing's own page, which may share hardly a word with the question.
    """
    wording = corpus.terms(question.wording)
    phrasings = [wording, *(corpus.terms(each) for each in question.searches)]
    weights = {term: SEARCH_WEIGHT for each in phrasings for term in each}
    worth = corpus.matches(weights | dict.fromkeys(wording, 1.0))
    wanted = [set(each) for each in phrasings if len(set(each)) > 1 or each == wording]
    relevant = {p: sum(found.values()) for p, found in worth.items() if _is_enough(found, wanted)}
    pairs = set(pairwise(wording))
    scores = {
        passage: (relevant[passage] + _phrases(corpus, passage, pairs)) * _substance(passage)
        for passage in _best(relevant, CANDIDATES)
    }
    top = max(scores.values(), default=1.0)

    leads = _leads(corpus, worth)
    for lead in leads:
        if names_page(question.text, lead.document):
            scores[lead] = scores.get(lead, sum(worth.get(lead, {}).values())) + NAMED_PAGE * top
    direct = dict(scores)
    for anchor in _best(direct, ANCHORS):
        for lead in leads:
            if lead.document is not anchor.document and names_page(anchor.text, lead.document):
                known = worth.get(anchor, {})
                adds = sum(n * (0.3 if t in known else 1) for t, n in worth.get(lead, {}).items())
                bridged = min(BRIDGE * direct[anchor] + adds, 0.99 * direct[anchor])
                scores[lead] = max(scores.get(lead, 0), bridged)
    top = max(scores.values(), default=1.0)
    return [Match(passage, scores[passage] / top) for passage in _best(scores, CANDIDATES)]


def names_page(text: str, document: Document) -> bool:
    return is_named(text, document.page.title)


def is_named(text: str, title: str) -> bool:
    """Whether the text has this title as a name, leaving aside a site's name or a "(film)"."""
    name = _QUALIFIER.sub("", title).removeprefix("The ")
    if len(name) < 3 or (words.is_stop_word(name) and " " not in name):
        return False
    if " " not in name:  # in lower case it would be an ordinary word
        return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
    return f" {' '.join(spelling.split(name))} " in f" {' '.join(spelling.split(text))} "


def choose(
    corpus: Corpus, questions: Sequence[Question], *, each: int, pages: int, floor: float
) -> list[list[Passage]]:
    """Up to `each` passages for every question, from at most `pages` pages, and none twice.

    The questions take turns, so that the first cannot use up the pages. A passage must score at
    least `floor` of its question's best.
    """
    waiting = [[m for m in rank(corpus, q) if m.score >= floor] for q in questions]
    chosen: list[list[Passage]] = [[] for _ in questions]
    taken: list[set[str]] = []
    used: set[int] = set()
    for _ in range(each):
        for matches, mine in zip(waiting, chosen, strict=True):
            from_page = Counter(id(passage.document) for passage in mine)
            matches.sort(key=lambda m: -m.score * SAME_PAGE ** from_page[id(m.passage.document)])
            while matches:
                passage = matches.pop(0).passage
                own = set(spelling.split(passage.text))
                has_room = id(passage.document) in used or len(used) < pages
                if has_room and not any(_is_copy(own, other) for other in taken):
                    mine.append(passage)
                    taken.append(own)
                    used.add(id(passage.document))
                    break
    return chosen


def _is_copy(own: set[str], other: set[str]) -> bool:
    """The same words with other figures are a disagreement, which the reader should see."""
    has_news = any(word[0].isdigit() for word in own - other)
    return not has_news and len(own & other) >= SAME_WORDS * len(own | other)


def _best(scores: dict[Passage, float], count: int) -> list[Passage]:
    return sorted(scores, key=lambda passage: -scores[passage])[:count]


def _is_enough(found: dict[str, float], phrasings: list[set[str]]) -> bool:
    """One word in common is chance, unless it is half of what was asked."""
    for phrasing in filter(None, phrasings):
        shared = len(phrasing & found.keys())
        if shared >= min(3, max(2, len(phrasing) / 4)) or (shared and len(phrasing) <= 2):
            return True
    return False


def _phrases(corpus: Corpus, passage: Passage, pairs: set[tuple[str, str]]) -> float:
    shared = sorted(pairs.intersection(pairwise(corpus.terms(passage.text))))
    return PHRASE_WEIGHT * sum(min(corpus.rarity(a), corpus.rarity(b)) for a, b in shared)


def _substance(passage: Passage) -> float:
    """Code and lists of headings repeat a question's words without answering it."""
    text = passage.text
    has_prose = re.search(r"[^\W\d]{2}[\"'”’)]*[.!。](?:\s|$)", text.partition("```")[0])
    return 1.0 if has_prose or "| " in text else 0.6


def _leads(corpus: Corpus, worth: dict[Passage, dict[str, float]]) -> list[Passage]:
    """Each page's best passage for the question, or else its first."""
    leads: dict[int, Passage] = {}
    for passage in corpus.passages:
        leads.setdefault(id(passage.document), passage)
    best: dict[int, float] = {}
    for passage, found in worth.items():
        page, score = id(passage.document), sum(found.values()) * _substance(passage)
        if score > best.get(page, 0):
            leads[page], best[page] = passage, score
    return list(leads.values())
