"""Choosing the passages that answer a question."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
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
BRIDGE = 0.7  # of a passage's score, for the lead of a page that it names
BRIDGE_BACK = 0.4  # the same, for a lead that names the passage's page
FACET = 0.95  # the score of the best passage for one of a question's facets
PASSAGES_FOR_A_FACET = 3
SAME_PAGE = 0.85  # what is left of a score for each passage already taken from that page
SAME_WORDS = 0.7  # the share of its words that makes a passage a copy of another

_PROSE = re.compile(r"[^\W\d]{2}[\"'”’)]*[.!。](?:\s|$)|\w[.)]\.?$|。")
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
    if question not in corpus.rankings:
        corpus.rankings[question] = _rank(corpus, question)
    return list(corpus.rankings[question])


def _rank(corpus: Corpus, question: Question) -> list[Match]:
    wording = corpus.terms(question.wording)
    phrasings = [wording, *(corpus.terms(each) for each in question.searches)]
    weights = {term: SEARCH_WEIGHT for each in phrasings for term in each}
    weights |= dict.fromkeys(wording, 1.0)
    worth = corpus.matches(weights)
    # Where the pages lack half of a phrasing's words, they are about something else.
    known = {term for found in worth.values() for term in found}
    # A search that adds the brief's subject to the question would let the subject alone pass.
    others = (set(each) for each in phrasings[1:] if not set(each).issuperset(wording))
    wanted = [set(wording), *(each for each in others if len(each) > 1)]
    wanted = [each for each in wanted if 2 * len(each & known) > len(each)]
    setting = _settings(worth)
    relevant = {
        passage: sum(found.values()) * setting[passage]
        for passage, found in worth.items()
        if _is_enough(found, wanted)
    }
    pairs = set(pairwise(wording))
    scores = {
        passage: (relevant[passage] + _phrases(corpus, passage, pairs) * setting[passage])
        * _substance(passage)
        for passage in _best(relevant, CANDIDATES)
    }
    top = max(scores.values(), default=1.0)

    leads = _leads(corpus, worth)
    for lead in leads:
        if names_page(question.text, lead.document):
            own = sum(worth.get(lead, {}).values()) * setting.get(lead, 0)
            scores[lead] = scores.get(lead, own) + NAMED_PAGE * top * _substance(lead)
    direct = dict(scores)
    for anchor in _best(direct, ANCHORS):
        covered = worth.get(anchor, {})
        for lead in leads:
            adds = sum(n * (0.3 if t in covered else 1) for t, n in worth.get(lead, {}).items())
            if link := _link(anchor, lead, question):
                bridged = min(link * direct[anchor] + adds, 0.99 * direct[anchor])
                bridged *= _substance(lead)
                scores[lead] = max(scores.get(lead, 0), bridged)
    top = max(scores.values(), default=1.0)
    return [Match(passage, scores[passage] / top) for passage in _best(scores, CANDIDATES)]


def _settings(worth: dict[Passage, dict[str, float]]) -> dict[Passage, float]:
    """How much each passage's section and page are about the question, up to 1.

    Words in common with a lone passage on another subject are more often chance.
    """

    def shares(place: Callable[[Passage], object]) -> dict[Passage, float]:
        totals: defaultdict[object, dict[str, float]] = defaultdict(dict)
        for passage, found in worth.items():
            total = totals[place(passage)]
            for term, value in found.items():
                total[term] = total.get(term, 0) + value
        weight = {key: sum(map(math.log1p, each.values())) for key, each in totals.items()}
        top = max(weight.values(), default=1.0)
        return {passage: weight[place(passage)] / top for passage in worth}

    pages = shares(lambda passage: id(passage.document))
    sections = shares(lambda passage: (id(passage.document), passage.heading))
    return {passage: 0.4 + 0.3 * (pages[passage] + sections[passage]) for passage in worth}


def _link(anchor: Passage, lead: Passage, question: Question) -> float:
    """Any page that was found for a question may name its subject, so that is no link."""
    if lead.document is anchor.document:
        return 0
    if names_page(anchor.text, lead.document):
        return BRIDGE
    is_subject = names_page(question.text, anchor.document)
    return BRIDGE_BACK if not is_subject and names_page(lead.text, anchor.document) else 0


def names_page(text: str, document: Document) -> bool:
    return is_named(text, document.page.title)


def is_named(text: str, title: str) -> bool:
    """Whether the text has this title as a name, leaving aside a site's name or a "(film)"."""
    name = _QUALIFIER.sub("", title).removeprefix("The ")
    if len(name) < 3 or (words.is_stop_word(name) and " " not in name):
        return False
    if " " not in name:  # in lower case it would be an ordinary word
        is_ordinary = name.isalpha() and name.islower()
        return not is_ordinary and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
    return f" {' '.join(spelling.split(name))} " in f" {' '.join(spelling.split(text))} "


def choose(
    corpus: Corpus, questions: Sequence[Question], *, each: int, pages: int, floor: float
) -> list[list[Passage]]:
    """Up to `each` passages for every question, from at most `pages` pages, and none twice.

    The questions take turns, so that the first cannot use up the pages. A passage must score at
    least `floor` of its question's best.
    """
    waiting = [[m for m in _with_facets(corpus, q) if m.score >= floor] for q in questions]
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


def _with_facets(corpus: Corpus, question: Question) -> list[Match]:
    """A part of the answer may share no word with the question, so its own search ranks it."""
    found = (rank(corpus, Question(facet, ()))[:PASSAGES_FOR_A_FACET] for facet in question.facets)
    parts = [Match(each.passage, FACET * each.score) for matches in found for each in matches]
    return [*rank(corpus, question), *parts]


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
    if not (_PROSE.search(text.partition("```")[0]) or "| " in text):
        return 0.4 if text.count("\n") > 5 else 0.6
    first = text.split(maxsplit=1)[0]
    starts_midway = first.isalpha() and first.islower() and words.is_stop_word(first)
    return 0.7 if starts_midway else 1.0


def _leads(corpus: Corpus, worth: dict[Passage, dict[str, float]]) -> list[Passage]:
    """Each page's best passage for the question, or else its first."""
    leads: dict[int, Passage] = {}
    for passage in corpus.passages:
        leads.setdefault(id(passage.document), passage)
    best: dict[int, float] = {}
    for passage, found in worth.items():
        page, most = id(passage.document), sum(found.values())
        # Substance is slow to judge, and can only lower a score.
        if most > best.get(page, 0) and (score := most * _substance(passage)) > best.get(page, 0):
            leads[page], best[page] = passage, score
    return list(leads.values())
