"""From what was read to the finished report: written by the model, or else made of quotes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from language import ranking
from language.translation import gettext as _
from language.turns import in_turns
from research.engine import passages, phrases, planning, words
from research.engine.assignment import QUICK, Assignment, GaveUp, Kit
from research.engine.calls import Calls
from research.engine.corpus import Corpus
from research.engine.documents import Document
from research.engine.gathering.notebook import Section
from research.engine.llm.contract import ModelFailed
from research.engine.passages import Passage
from research.engine.questions import Question
from research.engine.writing import charts, choosing, quoting
from research.engine.writing.citing import Bibliography
from research.engine.writing.writer import Writer
from research.reports.content import Chart, Content
from research.reports.escaping import escape

# How far a passage may fall short of the best. A model can pass over a weak one.
QUOTE_MARGIN, WRITING_MARGIN = 0.09, 0.12
TOKENS_IN_A_PASSAGE = 150

Chosen = list[list[Passage]]


@dataclass(frozen=True)
class Finished:
    content: Content
    charts: tuple[Chart, ...] = ()
    documents: Mapping[int, Document] = field(default_factory=dict)  # by their sources' numbers
    own: frozenset[str] = frozenset()  # the writer's sentences that need no citation
    cells: tuple[tuple[str, str], ...] = ()  # each a row of its tables, and a cell's quote


class Composer:
    """`corpora` take turns, so that a person's few notes are not crowded out by the web.

    Code adds to the passages that each section has kept, unless these are `complete`.
    """

    def __init__(
        self,
        assignment: Assignment,
        kit: Kit,
        sections: Sequence[Section],
        corpora: Sequence[Corpus],
        *,
        are_complete: bool = False,
        is_a_part: bool = False,
    ) -> None:
        self.assignment, self.kit, self.sections, self.corpora = assignment, kit, sections, corpora
        self.are_complete, self.is_a_part = are_complete, is_a_part
        self.phrases = phrases.of(assignment)

    def compose(
        self, title: str, calls: Calls | None, facts: str = "", *, is_capable: bool = False
    ) -> Finished | None:
        """None if no passage bears on any question."""
        if calls is None:
            return self._quoted(title, self.sections, self.phrases.no_model)
        budget = self.assignment.budget
        each = budget.evidence_tokens // TOKENS_IN_A_PASSAGE // max(len(self.sections), 4)
        # Further passages on a simple question mostly lead a small model astray.
        if budget == QUICK:
            each = min(4 * each // len(self.sections), budget.quotes)
        chosen = self._choose(self.sections, max(each, 3), WRITING_MARGIN)
        if not any(chosen):
            return None
        try:
            return self.written(title, chosen, calls, facts, is_capable=is_capable)
        except ModelFailed as cause:
            if self.is_a_part:  # quotes would be a poor exchange for a written section
                raise GaveUp("model_failed", cause.with_cure) from None
            preface = self.phrases.model_failed.format(cause="") + self.phrases.no_model
            setback = _("The report is made of quotes.") + f" {cause.with_cure}"
        plain, quoted = planning.plain_plan(self.assignment), None
        if not any(each.kept for each in self.sections):
            # The model's questions are a last resort, as when the pages are in another language.
            own = [*map(Section, plain.questions), *(e for e in self.sections if e.is_added)]
            quoted = self._quoted(title and plain.title, own, preface)
        quoted = quoted or self._quoted(title, self.sections, preface)
        return quoted and replace(quoted, content=replace(quoted.content, setback=setback))

    def written(
        self, title: str, chosen: Chosen, calls: Calls, facts: str = "", *, is_capable: bool = False
    ) -> Finished:
        bibliography = Bibliography(in_turns(chosen))
        writer = Writer(self.assignment, calls, bibliography, facts, is_capable=is_capable)
        sections = [replace(s, kept=kept) for s, kept in zip(self.sections, chosen, strict=True)]
        text = writer.write(sections, is_a_part=self.is_a_part)
        missing = (each.question.text for each in sections if not each.kept)
        gaps = [self.phrases.no_passage_on.format(question=each) for each in missing]
        whole = bibliography.renumber(self._whole(title, text, gaps))
        drawn = [] if self.is_a_part else charts.draw(whole)
        content = Content(
            whole,
            bibliography.sources,
            chart_positions=tuple(position for position, __ in drawn),
            notices=(*bibliography.notices, *writer.notices),
            confided=tuple(p.text for p in bibliography.numbers if p.document.is_attached),
            setback=writer.setback,
        )
        pictures = tuple(chart for __, chart in drawn)
        own, cells = frozenset(writer.own), tuple(writer.cells)
        return Finished(content, pictures, bibliography.documents, own, cells)

    def _quoted(self, title: str, sections: Sequence[Section], preface: str) -> Finished | None:
        most, questions = self.assignment.budget.quotes, [each.question for each in sections]
        each = most * 2 if len(questions) == 1 else most * 2 // 3
        chosen = self._choose(sections, each, QUOTE_MARGIN)
        if not any(chosen):
            return None
        bibliography = Bibliography(in_turns(chosen))
        if self.kit.notes:
            self.kit.notes.record(list(bibliography.numbers), sent=False)
        unanswered = []
        if all(corpus.is_ranked_by_meaning for corpus in self.corpora):
            unanswered = [each for each in questions if not self._is_answered(each)]
        else:
            preface += f" {self.phrases.by_words_alone}"
        text = quoting.brief(questions, chosen, bibliography.numbers, self.phrases, unanswered)
        whole = self._whole(title, f"*{escape(preface)}*\n\n{text}", self._unmentioned(questions))
        whole = bibliography.renumber(whole)
        content = Content(whole, bibliography.sources, notices=bibliography.notices)
        return Finished(content, documents=bibliography.documents)

    def _is_answered(self, question: Question) -> bool:
        """A passage can be close to a question although no page has heard of what it names."""
        for word in words.named(question.wording):
            if not any(corpus.has(word) for corpus in self.corpora):
                return False
        matches = (match for corpus in self.corpora for match in corpus.rank(question))
        return any(match.score >= ranking.ANSWERS for match in matches)

    def _choose(self, sections: Sequence[Section], each: int, margin: float) -> Chosen:
        if self.are_complete:
            return [section.kept for section in sections]
        pages = self.assignment.budget.cited_pages // len(self.corpora)
        questions = [section.question for section in sections]
        by_corpus = [
            choosing.choose(corpus, questions, each=each, pages=pages, margin=margin)
            for corpus in self.corpora
        ]
        chosen = [
            list(dict.fromkeys([*section.kept, *in_turns(lists)[:each]]))
            for section, *lists in zip(sections, *by_corpus, strict=True)
        ]
        if not any(chosen) and not self.assignment.subject:
            # "Sum this up" shares no word with the page that it names, so the page's start is used.
            named = [page for page in self.corpora[-1].documents if page.is_own][:pages]
            chosen[0] = in_turns(list(islice(passages.split(page), each)) for page in named)[:each]
        return chosen

    def _unmentioned(self, questions: Sequence[Question]) -> list[str]:
        """Quotes that match most of a question can hide that its point was not found."""
        if self.kit.notes:  # only their best passages were taken, and the rest may have the words
            return []
        asked = (word for each in questions for word in words.search_words(each.wording).split())
        own = (word for word in dict.fromkeys(asked) if word in self.assignment.brief)
        absent = [word for word in own if not any(corpus.has(word) for corpus in self.corpora)]
        quoted = ", ".join(self.phrases.in_quotes.format(word) for word in absent[:8])
        return [self.phrases.never_mentioned.format(words=quoted)] if absent else []

    def _whole(self, title: str, text: str, gaps: list[str]) -> str:
        blocks = [f"# {escape(title)}" if title else "", text]
        if gaps and not self.is_a_part:
            blocks += [f"## {self.phrases.not_found}", "\n".join(f"- {escape(g)}" for g in gaps)]
        return "\n\n".join(filter(None, blocks)) + "\n"
