"""Gathering by code, for a small model or none: rounds of searching and reading."""

import math
from collections.abc import Sequence
from dataclasses import replace

from language.turns import in_turns
from research.engine import omissions, questions
from research.engine.corpus import ANCHORS
from research.engine.gathering import leads
from research.engine.gathering.notebook import Lead, Notebook, Section
from research.engine.gathering.searching import Search
from research.engine.passages import Passage
from research.engine.sources import papers
from research.engine.sources.contract import Hit

LEVELS = 2  # of contents that are followed in one round


class CodeDriver:
    def __init__(self, notebook: Notebook) -> None:
        self.notebook, self.corpus = notebook, notebook.corpus
        self.rounds_left = notebook.budget.rounds
        self.started: set[Section] = set()

    def found(self) -> list[list[Passage]]:
        """The best so far, for each section."""
        return [
            each.kept or [match.key for match in self.corpus.rank(each.question)[:ANCHORS]]
            for each in self.notebook.sections
        ]

    def redirect(self, messages: Sequence[str]) -> None:
        """A message that neither leaves out nor denies anything becomes a further question."""
        notebook = self.notebook
        for text in messages:
            if topics := omissions.topics_in(text):
                notebook.leave_out(topics)
                continue
            if omissions.is_unclear(text):
                continue
            # The later wish counts.
            self.corpus.left_out = [
                each for each in self.corpus.left_out if not omissions.mentions(text, [each])
            ]
            added = questions.in_brief(text, notebook.assignment.topic)
            notebook.sections += [Section(each, is_added=True) for each in added]
        self.rounds_left = max(self.rounds_left + 1, 2)  # a first search may find nothing

    def take_a_turn(self) -> bool:
        """Returns whether another is worth taking."""
        notebook, is_first = self.notebook, not self.started
        if not is_first and notebook.is_late:
            notebook.trail.ran_out_of_time = True
            return False
        if is_first:
            self._follow_own_links()
        before = [] if is_first else self.found()
        has_new = not self.started.issuperset(notebook.sections)
        # The first round gets half, since every later one builds on it.
        share = 0.5 if is_first else 1 / self.rounds_left
        notebook.search(self._searches(), math.ceil(notebook.searcher.left * share))
        unread, most = self._best_unread(), math.ceil(notebook.pages_left * share)
        spared = notebook.pages_left - most
        if not is_first:
            self._follow_contents(math.ceil(most / 2))
        notebook.open(unread, notebook.pages_left - spared)
        self.rounds_left -= 1
        if self.rounds_left and (has_new or not all(before) or self.found() != before):
            return True
        if len(notebook.trail.read) < len(notebook.trail.skipped):
            # Where most pages were dead or walled, the next results get one more chance.
            notebook.open(self._best_unread(), notebook.budget.pages // 2)
        return False

    def _follow_own_links(self) -> None:
        notebook = self.notebook
        own = [each for each in self.corpus.documents if each.is_own]
        links = leads.own_links(notebook.questions, own)
        allowed = [(hit, None) for hit in links if notebook.assignment.filters.allows_site(hit.url)]
        notebook.open(allowed, notebook.pages_left // (4 if notebook.searcher.sources else 1))

    def _follow_contents(self, most: int) -> None:
        """From the pages with the best passages first, and then from a chapter to its sections."""
        notebook, corpus = self.notebook, self.corpus
        best = [passage.document for passage in in_turns(self.found())]
        documents = list({id(each): each for each in [*best, *corpus.documents]}.values())
        spared = notebook.pages_left - most
        for _ in range(LEVELS):
            if notebook.pages_left <= spared:
                return
            known = len(corpus.documents)
            hits = in_turns(
                leads.in_contents(corpus, each, documents, self._is_wanted)
                for each in notebook.questions
            )
            notebook.open([(hit, None) for hit in hits], notebook.pages_left - spared)
            documents = corpus.documents[known:]

    def _is_wanted(self, hit: Hit) -> bool:
        return (
            self.notebook.pages.is_new(hit)
            and self.notebook.assignment.filters.allows_site(hit.url)
            and not omissions.heads(hit.title, hit.url, self.corpus.left_out)
        )

    def _searches(self) -> list[Search]:
        """The outline's own come first, and then those in the words of what was found."""
        notebook, numbered = self.notebook, list(enumerate(self.notebook.sections))
        new = [(n, each) for n, each in numbered if each not in self.started]
        old = [(n, each) for n, each in numbered if each in self.started]
        self.started.update(notebook.sections)
        if not (notebook.searcher.left and notebook.searcher.sources):
            return []
        named = in_turns(leads.next_searches(self.corpus, each.question, n) for n, each in old)
        wanted = [*_planned(new), *in_turns([_planned(old) if len(old) > 1 else [], named])]
        new_ones = [each for each in wanted if each.words not in notebook.assignment.searched]
        on_topic = [e for e in new_ones if not omissions.mentions(e.words, self.corpus.left_out)]
        return on_topic if notebook.found else on_topic or new_ones

    def _best_unread(self) -> list[Lead]:
        notebook = self.notebook
        works = {hit.url: hit for hit in papers.merge(each.hit for each in notebook.found)}
        found = [replace(f, hit=works[f.hit.url]) for f in notebook.found if f.hit.url in works]
        ranked = (
            leads.worth_opening(
                self.corpus,
                question,
                [each for each in found if each.search.question == number],
                scholarly=notebook.assignment.filters.scholarly,
            )
            for number, question in enumerate(notebook.questions)
        )
        return [
            (each.hit, each.source)
            for each in in_turns(ranked)
            if not omissions.heads(each.hit.title, each.hit.url, self.corpus.left_out)
        ]


def _planned(sections: Sequence[tuple[int, Section]]) -> list[Search]:
    return in_turns(
        [Search(words, n, is_main=place == 0) for place, words in enumerate(each.question.searches)]
        for n, each in sections
    )
