"""The rounds of searching and reading that give a job its evidence."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from language.turns import in_turns
from research.engine import leads
from research.engine.assignment import Assignment, Web
from research.engine.corpus import Corpus
from research.engine.questions import Question
from research.engine.reading import OpenedPages, identity
from research.engine.searching import Found, Search, Searcher
from research.engine.sources import papers
from research.engine.sources.contract import Hit, Source
from research.engine.steps import Journal
from research.engine.trail import Trail

SHARE_OF_TIME = 0.5  # the rest is for writing

GapFinder = Callable[[Corpus, Sequence[Question]], list[Search]]


class Gathering:
    def __init__(
        self, assignment: Assignment, questions: Sequence[Question], web: Web, journal: Journal
    ) -> None:
        self.assignment, self.budget, self.journal = assignment, assignment.budget, journal
        self.questions = list(questions)
        self.corpus, self.trail = Corpus(journal), Trail()
        self.searcher = Searcher(assignment, web.sources, journal, self.trail)
        self.pages = OpenedPages(assignment, web.reader, journal, self.trail)
        self.found: list[Found] = []

    def run(self, find_gaps: GapFinder | None = None) -> None:
        self._read_own_pages()
        for done in range(self.budget.rounds):
            if done and self.journal.seconds > SHARE_OF_TIME * self.budget.seconds:
                self.trail.ran_out_of_time = True
                break
            to_go = self.budget.rounds - done
            searches = self._later_searches(find_gaps) if done else self._first_searches()
            # The first round gets half, since every later one builds on it.
            share = 1 / to_go if done else 0.5
            self.found += self.searcher.search(searches, math.ceil(self.searcher.left * share))
            self._open(self._best_unread(), math.ceil(self._pages_left() * share))
        self._make_up_for_skipped_pages()
        if not self._pages_left():
            self.trail.remarks.append(f"The budget of {self.budget.pages} pages was used up.")
        if not self.searcher.left:
            self.trail.remarks.append(f"The budget of {self.budget.searches} searches was used up.")

    def _pages_left(self) -> int:
        """The person's own pages are all read, and leave at least half of the budget."""
        own = len(self.assignment.urls)
        spent = len(self.pages.opened) - own + min(own, self.budget.pages // 2)
        return max(0, self.budget.pages - spent)

    def _read_own_pages(self) -> None:
        urls = self.assignment.urls
        self._open([(Hit(url, ""), None) for url in urls], len(urls))
        links = leads.own_links(self.questions, self.corpus.documents)
        allowed = [(hit, None) for hit in links if self.assignment.filters.allows_site(hit.url)]
        self._open(allowed, self._pages_left() // (4 if self.searcher.sources else 1))

    def _first_searches(self) -> list[Search]:
        return in_turns(
            [Search(words, number, is_main=place == 0) for place, words in enumerate(q.searches)]
            for number, q in enumerate(self.questions)
        )

    def _later_searches(self, find_gaps: GapFinder | None) -> list[Search]:
        if not (self.searcher.left and self.searcher.sources):
            return []
        gaps = find_gaps(self.corpus, self.questions) if find_gaps else []
        for gap in gaps:  # so that passages are also chosen by these words
            question = self.questions[gap.question]
            self.questions[gap.question] = replace(
                question,
                searches=(*question.searches, gap.words),
                facets=(*question.facets, gap.words),
            )
        names = (leads.next_searches(self.corpus, q, n) for n, q in enumerate(self.questions))
        unasked = self._first_searches() if len(self.questions) > 1 else []
        return [*gaps, *([] if gaps else in_turns([unasked, in_turns(names)]))]

    def _best_unread(self) -> list[tuple[Hit, Source | None]]:
        works = {hit.url: hit for hit in papers.merge(each.hit for each in self.found)}
        found = [
            replace(each, hit=works[each.hit.url]) for each in self.found if each.hit.url in works
        ]
        ranked = (
            leads.worth_opening(
                self.corpus,
                question,
                [each for each in found if each.search.question == number],
                scholarly=self.assignment.filters.scholarly,
            )
            for number, question in enumerate(self.questions)
        )
        return [(each.hit, each.source) for each in in_turns(ranked)]

    def _make_up_for_skipped_pages(self) -> None:
        """Where most pages were dead or walled, the next results get one more chance."""
        if len(self.trail.read) < len(self.trail.skipped) and not self.trail.ran_out_of_time:
            self._open(self._best_unread(), self.budget.pages // 2)

    def _open(self, hits: Sequence[tuple[Hit, Source | None]], count: int) -> None:
        fresh: dict[str, tuple[Hit, Source | None]] = {}
        for hit, source in hits:
            if len(fresh) < count and self.pages.is_new(hit):
                fresh.setdefault(identity(hit.url), (hit, source))
        for document in self.pages.open(list(fresh.values())):
            self.corpus.add(document)
