"""A run's notebook: its outline, what is kept for each section, and what has been tried.

Both drivers fill it, so code can take over from a model with nothing lost.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from language.sentences import shortened
from research.engine import omissions
from research.engine.assignment import Assignment, Kit
from research.engine.corpus import Corpus
from research.engine.gathering.reading import OpenedPages, identity
from research.engine.gathering.searching import Found, Search, Searcher
from research.engine.gathering.trail import Trail
from research.engine.passages import Passage
from research.engine.questions import Question
from research.engine.sources.contract import Hit, Source
from research.engine.steps import Part, Standing

SHARE_FOR_GATHERING = 0.5  # of the time. The rest is for writing.
SHOWN, SHOWN_LENGTH = 3, 220  # of a section's passages, for whoever is watching

Lead = tuple[Hit, Source | None]


@dataclass(eq=False)
class Section:
    question: Question
    kept: list[Passage] = field(default_factory=list)
    sums: list[str] = field(default_factory=list)  # each written out, with its result
    is_added: bool = False  # by its owner, during the run


class Notebook:
    def __init__(self, assignment: Assignment, kit: Kit) -> None:
        assert kit.web
        self.assignment, self.budget, self.journal = assignment, assignment.budget, kit.journal
        self.sections: list[Section] = []
        self.corpus = Corpus(kit.journal, (*assignment.attachments, *assignment.documents))
        self.trail = Trail(attached=[each.page.title for each in assignment.attachments])
        self.searcher = Searcher(assignment, kit.web.sources, kit.journal, self.trail)
        self.pages = OpenedPages(
            assignment, kit.web.reader, kit.journal, self.trail, kit.web.sources
        )
        self.pages.opened.update(identity(each.page.url) for each in assignment.documents)
        self._saved = len(self.pages.opened)
        self.found: list[Found] = []
        self.notes = ""  # a model's, on what it has learnt and what is open
        self.standing = Standing()
        self.is_driven_by_code = False
        self._conferences = count()

    @property
    def questions(self) -> list[Question]:
        return [section.question for section in self.sections]

    @property
    def brief(self) -> str:
        """With what its owner has said since."""
        said = map(omissions.in_words, self.standing.said)
        later = (f"Added later, and it comes first: {each}" for each in said)
        return "\n\n".join([self.assignment.brief, *later])

    @property
    def pages_left(self) -> int:
        """The person's own pages are all read, and leave at least half of the budget."""
        own = len(self.assignment.urls)
        spent = len(self.pages.opened) - self._saved - own + min(own, self.budget.pages // 2)
        return max(0, self.budget.pages - max(0, spent))

    @property
    def is_late(self) -> bool:
        return self.journal.seconds > SHARE_FOR_GATHERING * self.budget.seconds

    def search(self, searches: Sequence[Search], limit: int) -> list[Found]:
        self.found += (new := self.searcher.search(searches, limit))
        return new

    def open(self, leads: Sequence[Lead], limit: int) -> None:
        """The first `limit` that are new."""
        fresh: dict[str, Lead] = {}
        for hit, source in leads:
            if len(fresh) < limit and self.pages.is_new(hit):
                fresh.setdefault(identity(hit.url), (hit, source))
        for document in self.pages.open(list(fresh.values())):
            self.corpus.add(document)

    def open_own_pages(self) -> None:
        urls = self.assignment.urls
        self.open([(Hit(url, ""), None) for url in urls], len(urls))

    def leave_out(self, topics: Sequence[str]) -> None:
        """Where nothing else of the brief would be left, its sections only lose those passages."""
        self.corpus.left_out += topics
        numbered = list(enumerate(self.sections))
        staying = [n for n, s in numbered if not omissions.asks_only_for(s.question.text, topics)]
        if all(self.sections[n].is_added for n in staying):
            staying = [n for n, s in numbered if n in staying or not s.is_added]
        places = {old: new for new, old in enumerate(staying)}
        self.sections = [self.sections[old] for old in places]
        self.found = [
            replace(each, search=replace(each.search, question=places[each.search.question]))
            for each in self.found
            if each.search.question in places
        ]
        for section in self.sections:
            section.kept = [each for each in section.kept if not self.corpus.is_left_out(each)]

    def confer(
        self,
        found: Sequence[Sequence[Passage]] = (),
        *,
        asks: tuple[str, ...] = (),
        is_writing: bool = False,
    ) -> tuple[str, ...]:
        """Show the owner what has been `found` for each section. Returns what they have added."""
        outline = tuple(
            Part(section.question.text, tuple(map(_glimpse, passages[:SHOWN])), len(passages))
            for section, passages in zip(self.sections, found, strict=False)
        )
        known = self.standing.said
        standing = Standing(outline=outline, asks=asks, is_writing=is_writing, said=known)
        standing = replace(standing, is_driven_by_code=self.is_driven_by_code)
        self.standing = self.journal.confer(next(self._conferences), standing)
        return self.standing.said[len(known) :]


def _glimpse(passage: Passage) -> tuple[str, str]:
    text = " ".join(" ".join(passage.quotes).split())
    return passage.document.page.title, shortened(text, SHOWN_LENGTH)
