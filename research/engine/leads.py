"""Deciding, without a model, which results to open and what to search for next."""

import math
from collections import Counter
from collections.abc import Sequence

from research.engine import ranking, words
from research.engine.corpus import Corpus
from research.engine.documents import Document
from research.engine.questions import Question
from research.engine.searching import Found, Search
from research.engine.sources.contract import Hit
from research.reports.links import host_of
from research.reports.sentences import sentence_spans

PLACE_WEIGHT = 0.5
NAMED = 0.6
# A result is opened if it has this share of the question's words, or if a source ranks it high.
FLOOR, TRUSTED_PLACES = 0.2, 10
NAMES = 6  # to look up in a round, for each question
# A scholarly index answers any question with papers, so a paper must share this much of it.
PAPER_FLOOR = 0.4


def worth_opening(
    corpus: Corpus, question: Question, found: Sequence[Found], *, scholarly: bool
) -> list[Found]:
    """Best first: by the question's words in the result, by its place, and by who names it."""
    wanted = list(dict.fromkeys(corpus.terms(question.wording)))
    shown = [set(corpus.terms(f"{each.hit.title} {each.hit.snippet}")) for each in found]
    spread = Counter(term for terms in shown for term in terms)
    anchors = ranking.rank(corpus, question)[: ranking.ANCHORS]

    def share(asked: Sequence[str], terms: set[str]) -> float:
        rarity = [math.log(2 + len(found) / (1 + spread[term])) for term in asked]
        held = sum(n for term, n in zip(asked, rarity, strict=True) if term in terms)
        return held / (sum(rarity) or 1)

    scored = []
    for each, terms in zip(found, shown, strict=True):
        title, score = each.hit.title, share(wanted, terms)
        if each.search.is_main:  # its words may be in another language than the question's
            score = max(score, 0.8 * share(corpus.terms(each.search.words), terms))
        if each.source.is_scholarly and not scholarly and score < PAPER_FLOOR:
            continue
        is_on_topic = score >= FLOOR or (each.search.is_main and each.place < TRUSTED_PLACES)
        score += PLACE_WEIGHT / (1 + each.place) * (0.5 if each.search.name else 1)
        naming = [match.score for match in anchors if ranking.is_named(match.passage.text, title)]
        named = 1 if ranking.is_named(question.text, title) else max(naming, default=0)
        if is_on_topic or named or (each.search.name and each.place < 2):
            scored.append((score + NAMED * named, each))
    return [each for _, each in sorted(scored, key=lambda pair: -pair[0])]


def next_searches(corpus: Corpus, question: Question, number: int) -> list[Search]:
    """The names in the best passages, each with the words of the question that those lack."""
    wanted = corpus.terms(question.wording)
    known = set(wanted)
    candidates: dict[str, tuple[float, str]] = {}
    for match in ranking.rank(corpus, question)[: ranking.ANCHORS]:
        text, title = match.passage.text.replace("\n", ". "), match.passage.document.page.title
        covered = set(corpus.terms(f"{title} {text}"))
        asked = words.search_words(question.wording).split()
        lacking = " ".join([w for w in asked if not covered.issuperset(corpus.terms(w))][:3])
        about = known | set(corpus.terms(title))
        for start, end in sentence_spans(text):
            sentence = text[start:end]
            closeness = len(known.intersection(corpus.terms(sentence))) / (len(known) or 1)
            news = [n for n in words.names(sentence) if not about.issuperset(corpus.terms(n))]
            for place, name in enumerate(news):
                # A single word is as often a nationality or a country as a lead.
                score = match.score**2 * (0.5 + closeness) * (1 if " " in name else 0.6)
                # Of a long list of names, each says less about the passage than one of two.
                score /= math.sqrt(1 + place)
                candidates[name] = max(candidates.get(name, (0, "")), (score, lacking))
    best = sorted(candidates, key=lambda name: -candidates[name][0])[:NAMES]
    return [Search(f"{name} {candidates[name][1]}".strip(), number, name=name) for name in best]


def own_links(corpus: Corpus, questions: Sequence[Question], own: Sequence[Document]) -> list[Hit]:
    """Links from the person's own pages to others on the same site, whose words match."""
    wanted = {term for question in questions for term in corpus.terms(question.wording)}
    scored = [
        (shared, Hit(link.url, link.text))
        for document in own
        for link in document.page.links
        if host_of(link.url) == host_of(document.page.url)
        and (shared := len(wanted.intersection(corpus.terms(link.text))))
    ]
    return [hit for _, hit in sorted(scored, key=lambda pair: -pair[0])]
