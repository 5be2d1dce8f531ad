"""The passages of all that a job has read, ranked for its questions."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from language import ranking, words
from language.ranking import Entry, Match, Query, Ranker
from language.turns import in_turns
from research.engine import naming, omissions, passages
from research.engine.documents import Document
from research.engine.passages import Passage
from research.engine.questions import Question
from research.engine.steps import Journal, Ranked, Step, StepKind
from research.reports.links import host_of

# Embedding takes about a tenth of a second for each passage, so only candidates get a vector.
EMBEDDED, EMBEDDED_FOR_A_FACET, EMBEDDED_NEARBY, EMBEDDED_HEADINGS = 40, 8, 28, 60
EMBEDDED_IN_A_PAGE = 12
KEPT = 100
ANCHORS = 4  # the best passages, from which the search goes on
NAMED_PAGE = 0.03  # added to the best passage of a page that the question names
BRIDGE = 0.05  # the most by which a page's best passage trails a passage that names the page
COMMON_PAGES = 5  # the fewest that make a name common
CONTENTS_PAGE = 0.05  # taken off what such a page says, since it only announces its chapters
# A short passage on this many pages of one site is its furniture, not its content.
BOILERPLATE_PAGES, BOILERPLATE_SIZE = 3, 350


class Corpus:
    """Scores vary between machines, so each ranking is a step that a resumed job finds again."""

    def __init__(self, journal: Journal, documents: Iterable[Document] = ()) -> None:
        self.journal = journal
        self.documents: list[Document] = []
        self.passages: list[Passage] = []
        self._ranker: Ranker[int] = Ranker()  # by their places in `passages`
        self._headings: Ranker[int] = Ranker()  # by the place of their first passage
        self._digest = hashlib.sha256()
        self._copies: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        self._announcing: set[int] = set()  # the passages of contents pages
        self._rankings: dict[str, Ranked] = {}
        self._places: dict[Passage, int] = {}
        self.left_out: list[str] = []  # topics, whose passages are in no ranking
        self._is_about: dict[tuple[int, tuple[str, ...]], bool] = {}  # by document and topics
        for document in documents:
            self.add(document)

    def add(self, document: Document) -> None:
        self.documents.append(document)
        page, entries = document.page, []
        self._digest.update(f"{page.title}\0{page.text}\0".encode(errors="replace"))
        distinct: dict[str, Passage] = {}
        for passage in passages.split(document):
            distinct.setdefault(passage.text, passage)
        for number, (text, passage) in enumerate(distinct.items(), len(self.passages)):
            self.passages.append(passage)
            self._places[passage] = number
            section = "" if passage.section in page.title else passage.section
            entries.append(Entry(number, " › ".join(filter(None, [page.title, section])), text))
            if page.url and not document.record_id and len(text) < BOILERPLATE_SIZE:
                self._copies[host_of(page.url), text].append(number)
        if 2 * sum(len(each.text) for each in page.contents) > sum(map(len, distinct)):
            self._announcing.update(each.key for each in entries)
        self._ranker.add(entries)
        firsts = {each.heading: each.key for each in reversed(entries)}
        self._headings.add(Entry(number, "", text) for text, number in reversed(firsts.items()))

    @property
    def is_ranked_by_meaning(self) -> bool:
        return all(each.by_meaning for each in self._rankings.values())

    def has(self, text: str) -> bool:
        return bool(self._ranker.index.search(text, 1, require_all=True))

    def without_common_names(self, text: str) -> str:
        """A name that most pages have, as a manual has its product's, tells none from another."""
        rest, enough = text, max(COMMON_PAGES, len(self.documents) // 2 + 1)
        for name in words.names(text):
            if sum(name in each.page.text for each in self.documents) >= enough:
                rest = " ".join(rest.replace(name, "").split())
        return rest if words.terms(rest) else text

    def is_left_out(self, passage: Passage) -> bool:
        key = id(passage.document), tuple(self.left_out)
        if key not in self._is_about:
            self._is_about[key] = omissions.is_about(passage.document.page, self.left_out)
        texts = (passage.section, passage.text)
        return self._is_about[key] or any(omissions.mentions(e, self.left_out) for e in texts)

    def place_of(self, passage: Passage) -> int:
        return self._places[passage]

    def sequel_of(self, passage: Passage) -> Passage | None:
        """The next passage of the section, if this one opens it."""
        place, section = self.place_of(passage), (id(passage.document), passage.heading)
        around = self.passages[max(place - 1, 0) : place + 2]
        same = [each for each in around if (id(each.document), each.heading) == section]
        return same[1] if same[0] is passage and same[1:] else None

    def passages_of(self, document: Document) -> list[Passage]:
        return [each for each in self.passages if each.document is document]

    def rank(self, question: Question, embed: int = EMBEDDED) -> list[Match[Passage]]:
        """The passages that bear on it, best first."""
        key = "\n".join([self._digest.hexdigest(), question.text, *question.searches])
        return self._ranked(key, partial(self._rank, question, embed)) if self.passages else []

    def rank_within(self, document: Document, text: str) -> list[Passage]:
        """One page's passages, best first, however far off they are."""
        places = list(map(self.place_of, self.passages_of(document)))

        def rank(stop: threading.Event) -> Ranked:
            ranker, query = Ranker(self._ranker.entries[n] for n in places), Query(text)
            best = ranker.rank(query, embed=EMBEDDED_IN_A_PAGE)[:EMBEDDED_IN_A_PAGE]
            scores = tuple((each.key, each.score) for each in best)
            return Ranked(best=scores, by_meaning=query.vector is not None)

        return [each.key for each in self._ranked(f"{places[:1]} {len(places)} {text}", rank)]

    def _ranked(self, key: str, work: Callable[[threading.Event], Ranked]) -> list[Match[Passage]]:
        if key not in self._rankings:
            [self._rankings[key]] = self.journal.run([Step(StepKind.RANK, key, Ranked, work)])
        if failure := self._rankings[key].failure:
            raise RuntimeError(failure)
        best = self._rankings[key].best
        matches = (Match(self.passages[number], score, bears=True) for number, score in best)
        return [each for each in matches if not (self.left_out and self.is_left_out(each.key))]

    def _rank(self, question: Question, embed: int, stop: threading.Event) -> Ranked:
        index, query = self._ranker.index, Query(question.text)
        searched = in_turns([index.search(each, 4) for each in question.searches])
        matches = self._ranker.rank(query, embed=embed, first=searched[: embed // 3])
        if embed == EMBEDDED:
            nearby = self._nearby(query, matches[:ANCHORS])[:EMBEDDED_NEARBY]
            matches = self._ranker.rank(query, embed=len(nearby), first=nearby)
        if query.vector is not None:  # a stray quote costs the reader less than no brief at all
            matches = [replace(m, bears=m.bears or m.score >= ranking.NEARLY) for m in matches]
        furniture = {n for e in self._copies.values() if len(e) >= BOILERPLATE_PAGES for n in e}
        matches = [
            replace(m, score=m.score - CONTENTS_PAGE) if m.key in self._announcing else m
            for m in matches
            if m.key not in furniture
        ]
        matches = sorted(self._beyond_names(query, matches), key=lambda each: -each.score)
        matches = self._with_named_pages(question, matches)
        best = tuple((each.key, each.score) for each in matches if each.bears)
        return Ranked(best=best[:KEPT], by_meaning=query.vector is not None)

    def _beyond_names(self, query: Query, matches: list[Match[int]]) -> list[Match[int]]:
        """Where nothing answers, whatever repeats a common name would come first."""
        if query.vector is None or any(each.score >= ranking.ANSWERS for each in matches):
            return matches
        if (rest := self.without_common_names(query.text)) == query.text:
            return matches
        scores = {each.key: each.score for each in self._ranker.rank(Query(rest), embed=0)}
        return [replace(m, score=min(m.score, scores.get(m.key, m.score))) for m in matches]

    def _nearby(self, query: Query, anchors: list[Match[int]]) -> list[int]:
        """Candidates that need none of the question's words.

        They stand under a fitting heading, open a page that the best passages name, stand beside
        those, or have their words.
        """
        entries = self._ranker.entries
        said = " ".join(entries[each.key].as_embedded for each in anchors)
        headings = self._headings.rank(query, embed=EMBEDDED_HEADINGS)
        under = [n for each in headings[:5] for n in range(each.key, each.key + 3)]
        firsts = self._firsts().values()
        named = [n for n in firsts if naming.names_page(said, self.passages[n].document)]
        beside = [n for each in anchors[:2] for n in (each.key + 1, each.key - 1)]
        alike = self._ranker.index.search(" ".join(words.keywords(said, 12)), EMBEDDED_NEARBY // 2)
        return [n for n in dict.fromkeys(in_turns([under, named, beside, alike])) if n in entries]

    def _with_named_pages(self, question: Question, matches: list[Match[int]]) -> list[Match[int]]:
        """Some answers take two pages: one that names something, and that thing's own page."""
        leads: dict[int, Match[int]] = {}
        for match in matches:
            leads.setdefault(id(self.passages[match.key].document), match)
        for page, number in self._firsts().items():
            leads.setdefault(page, Match(number, ranking.UNMEASURED, bears=False))
        scored = {each.key: each for each in matches}
        anchors = ranking.good(matches)[:ANCHORS]
        for lead in leads.values():
            document, score = self.passages[lead.key].document, lead.score
            if anchors and naming.names_page(question.text, document):
                score = max(score + NAMED_PAGE, anchors[0].score - BRIDGE)
            for anchor in anchors:
                passage = self.passages[anchor.key]
                if passage.document is document:
                    continue
                halfway = (anchor.score + lead.score) / 2
                if naming.names_page(passage.text, document):
                    score = max(score, halfway, anchor.score - BRIDGE)
                elif naming.names_page(self.passages[lead.key].text, passage.document):
                    score = max(score, halfway)
            if score > lead.score:
                scored[lead.key] = replace(lead, score=score, bears=True)
        return sorted(scored.values(), key=lambda each: -each.score)

    def _firsts(self) -> dict[int, int]:
        """The first passage of each document, by the document's id."""
        return {id(each.document): n for n, each in reversed(list(enumerate(self.passages)))}
