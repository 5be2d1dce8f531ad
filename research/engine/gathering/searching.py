"""Putting searches to the sources, within the budget and the filters."""

import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from language.detection import language_of
from language.translation import gettext as _
from language.translation import gettext_noop
from research.engine import words
from research.engine.assignment import Assignment
from research.engine.gathering.trail import Trail
from research.engine.sources.contract import Hit, Query, Source, SourceFailed
from research.engine.sources.feeds import Feeds
from research.engine.sources.http import LATER
from research.engine.steps import Journal, Searched, Step, StepKind
from research.reports.links import is_web_url

FAILURES_TO_GIVE_UP = 2
OTHER_SITE = gettext_noop("They are on sites that the filters leave out.")
TOO_OLD = gettext_noop("They were published before the start date.")


@dataclass(frozen=True)
class Search:
    words: str
    question: int
    is_main: bool = False  # scholarly indexes are slow and rationed, and get only these
    name: str = ""  # where it looks for the page of something that a passage named


@dataclass(frozen=True)
class Found:
    hit: Hit
    search: Search
    place: int
    source: Source


class Searcher:
    def __init__(
        self, assignment: Assignment, sources: Sequence[Source], journal: Journal, trail: Trail
    ) -> None:
        self.assignment, self.journal, self.trail = assignment, journal, trail
        self.filters = assignment.filters
        scholarly = [source for source in sources if source.is_scholarly]
        self.sources = scholarly if scholarly and self.filters.scholarly else list(sources)
        self.failures: Counter[str] = Counter()
        self.asked: set[str] = set()

    @property
    def left(self) -> int:
        return self.assignment.budget.searches - len(self.asked)

    def search(self, searches: Sequence[Search], limit: int) -> list[Found]:
        """The first `limit` that are new. One that finds nothing is tried with fewer words."""
        fresh: dict[str, Search] = {}
        for each in searches:
            if each.words.casefold() not in self.asked and len(fresh) < min(limit, self.left):
                fresh[each.words.casefold()] = each
                self.asked.add(each.words.casefold())
        if not (fresh and self.sources):
            return []
        self.journal.say(_("Searching"), " · ".join(each.words for each in fresh.values()))
        only_scholarly = all(source.is_scholarly for source in self.sources)
        pairs = [
            (source, each, each.words)
            for each in fresh.values()
            for source in self.sources
            if each.is_main or only_scholarly or not source.is_scholarly
        ]
        found, empty = self._ask(pairs)
        shorter = [(source, each, words.fewer_words(each.words)) for source, each in empty]
        again = [(source, each, fewer) for source, each, fewer in shorter if fewer != each.words]
        return found + self._ask(again)[0]

    def _ask(
        self, pairs: list[tuple[Source, Search, str]]
    ) -> tuple[list[Found], list[tuple[Source, Search]]]:
        pairs = [p for p in pairs if p[2] and self.failures[p[0].id] < FAILURES_TO_GIVE_UP]
        results = self.journal.run([self._step(source, text) for source, __, text in pairs])
        found, empty = [], []
        for (source, search, text), result in zip(pairs, results, strict=True):
            outcome = _("failed") if result.failure else str(len(result.hits))
            self.trail.searches.setdefault(text, {})[source.name] = outcome
            if problem := result.failure or result.warning:
                # A dead feed is a gap. One of a search server's many engines is not.
                is_gap = bool(result.failure) or isinstance(source, Feeds)
                self.trail.source_missed(source.name, problem, is_relied_on=is_gap)
            if result.hits or not problem:
                self.trail.answered[text] = None
            elif result.cure:
                self.trail.cures[result.cure] = None
            self.failures[source.id] = self.failures[source.id] + 1 if result.failure else 0
            if not (result.hits or result.failure or search.name):
                empty.append((source, search))
            hits = (hit for hit in result.hits if self._passes(hit))
            found += [Found(hit, search, place, source) for place, hit in enumerate(hits)]
        return found, empty

    def _step(self, source: Source, text: str) -> Step[Searched]:
        assignment = self.assignment
        language = language_of(assignment.topic) or assignment.language_code or "en"
        work = partial(_search, source, Query(text, language, self.filters))
        return Step(StepKind.SEARCH, f"{source.id} {text}", Searched, work, source_id=source.id)

    def _passes(self, hit: Hit) -> bool:
        if not is_web_url(hit.url):
            return False
        copy = hit.paper.full_text_url if hit.paper else ""
        is_wanted = self.filters.allows_site(hit.url)
        if not is_wanted and not (self.filters.include_domains and self.filters.allows_site(copy)):
            self.trail.left_out[hit.url] = _(OTHER_SITE)
        elif not self.filters.allows_date(hit.published):
            self.trail.left_out[hit.url] = _(TOO_OLD)
        return hit.url not in self.trail.left_out


def _search(source: Source, query: Query, stop: threading.Event) -> Searched:
    try:
        results = source.search(replace(query, stop=stop))
    except SourceFailed as failure:
        # Its reader is told to try again anyway, and waiting needs no operator.
        return Searched(str(failure), cure="" if failure.cure == _(LATER) else failure.cure)
    return Searched(hits=results.hits, warning=results.warning)
