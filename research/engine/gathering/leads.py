"""Deciding, without a chat model, which results to open and what to search for next."""

import math
import threading
from collections.abc import Callable, Sequence
from functools import partial

from language import words
from language.index import Index
from language.ranking import Entry, Query, Ranker, good
from research.engine import naming
from research.engine.corpus import ANCHORS, Corpus
from research.engine.documents import Document
from research.engine.gathering.searching import Found, Search
from research.engine.questions import Question
from research.engine.sources.contract import Hit
from research.engine.steps import Ranked, Step, StepKind
from research.engine.words import search_words
from research.reports.links import host_of

EMBEDDED_RESULTS, SNIPPET = 30, 300
PLACE_WEIGHT, NAMED = 0.05, 0.06
TRUSTED_PLACES = 10  # of a search for the question itself, which are opened whatever they show
NAMES = 5  # to look up in a round, for each question
EMBEDDED_ENTRIES, FOLLOWED = 20, 2  # of menus, at one level, for each question


def worth_opening(
    corpus: Corpus, question: Question, found: Sequence[Found], *, scholarly: bool
) -> list[Found]:
    """Best first: by what the result shows, by its place, and by who names it."""
    shown = list(dict.fromkeys((each.hit.title, each.hit.snippet[:SNIPPET]) for each in found))
    step = Step(StepKind.RANK, f"{question}{shown}", Ranked, partial(_bearing, question, shown))
    bearing = {shown[n]: score for n, score in corpus.journal.run([step])[0].best} if shown else {}
    least = min(bearing.values(), default=0)
    said = "\n".join([question.text, *(m.key.text for m in corpus.rank(question)[:ANCHORS])])
    scored = []
    for each in found:
        score = bearing.get((each.hit.title, each.hit.snippet[:SNIPPET]))
        if each.source.is_scholarly and not scholarly and score is None:
            continue  # such an index answers any question with papers
        is_named = naming.is_named(said, each.hit.title)
        is_trusted = each.place < (TRUSTED_PLACES if each.search.is_main else 2)
        if score is not None or is_named or is_trusted:
            by_place = PLACE_WEIGHT / (1 + each.place) * (0.5 if each.search.name else 1)
            scored.append(((score or least) + by_place + NAMED * is_named, each))
    return [each for _, each in sorted(scored, key=lambda pair: -pair[0])]


def _bearing(question: Question, shown: list[tuple[str, str]], stop: threading.Event) -> Ranked:
    """Its first search may be in another language than the question, and that of the results."""
    ranker = Ranker(Entry(number, *each) for number, each in enumerate(shown))
    best: dict[int, float] = {}
    for text in [question.text, *question.facets]:
        for match in ranker.rank(Query(text), embed=0 if best else EMBEDDED_RESULTS):
            if match.bears:
                best.setdefault(match.key, match.score)
    return Ranked(best=tuple(best.items()))


def next_searches(corpus: Corpus, question: Question, number: int) -> list[Search]:
    """In the words of the best passages, and for each name in them with what they leave open."""
    anchors = [match.key for match in corpus.rank(question)[:ANCHORS]]
    asked, known = search_words(question.wording).split(), set(words.terms(question.text))
    candidates: dict[str, tuple[float, str]] = {}
    for rank, passage in enumerate(anchors):
        text, title = passage.text, passage.document.page.title
        covered = set(words.terms(f"{title} {text}"))
        lacking = " ".join([w for w in asked if not covered.issuperset(words.terms(w))][:3])
        about = known | set(words.terms(title))
        for place, name in enumerate(
            n for n in words.names(text) if not about.issuperset(words.terms(n))
        ):
            # A single word is as often a nationality as a lead, and a long list says little.
            score = (1 if " " in name else 0.6) / math.sqrt(1 + place) / (1 + rank)
            candidates[name] = max(candidates.get(name, (0, "")), (score, lacking))
    best = sorted(candidates, key=lambda name: -candidates[name][0])[:NAMES]
    named = [Search(f"{name} {candidates[name][1]}".strip(), number, name=name) for name in best]
    theirs = words.keywords(" ".join(f"{each.section} {each.text}" for each in anchors[:2]), 4)
    again = " ".join(dict.fromkeys([*words.names(question.text), *theirs]))
    # The brief's subject, which a short question is searched with, can crowd out its own words.
    alone = [] if any(map(corpus.has, asked)) else [Search(" ".join(asked), number)]
    return [*alone, *([Search(again, number)] if theirs else []), *named]


def in_contents(
    corpus: Corpus,
    question: Question,
    documents: Sequence[Document],
    is_wanted: Callable[[Hit], bool],
) -> list[Hit]:
    """The pages on their own sites whose entries in these documents' menus fit best.

    The first documents' entries are weighed even if they have none of the question's words.
    """
    listed = [
        (link, document.page)
        for document in documents
        for link in document.page.contents
        if host_of(link.url) == host_of(document.page.url) and is_wanted(Hit(link.url, link.text))
    ]
    if not listed:
        return []
    entries = [Entry(n, page.title, link.text) for n, (link, page) in enumerate(listed)]
    text = corpus.without_common_names(question.text)

    def rank(stop: threading.Event) -> Ranked:
        first = range(min(len(entries), EMBEDDED_ENTRIES // 2))
        matches = Ranker(entries).rank(Query(text), embed=EMBEDDED_ENTRIES, first=first)
        return Ranked(best=tuple((m.key, m.score) for m in good(matches)[:EMBEDDED_ENTRIES]))

    [ranked] = corpus.journal.run([Step(StepKind.RANK, f"{text}{entries}", Ranked, rank)])
    urls = dict.fromkeys(listed[number][0].url for number, __ in ranked.best)
    return [Hit(url, "") for url in urls][:FOLLOWED]


def own_links(questions: Sequence[Question], own: Sequence[Document]) -> list[Hit]:
    """Links from the person's own pages to others on the same site, whose words match."""
    links = Index(
        (Hit(link.url, link.text), "", link.text)
        for document in own
        for link in document.page.links
        if host_of(link.url) == host_of(document.page.url)
    )
    return links.search(" ".join(question.wording for question in questions))
