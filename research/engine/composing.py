"""From what was read to the finished report: written by the model, or else made of quotes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from language import ranking
from language.turns import in_turns
from research.engine import charts, choosing, passages, phrases, planning, quoting, words
from research.engine.assignment import QUICK, Assignment, Kit
from research.engine.calls import Calls
from research.engine.citing import Bibliography
from research.engine.corpus import Corpus
from research.engine.documents import Document
from research.engine.llm.contract import ModelFailed
from research.engine.passages import Passage
from research.engine.questions import Question
from research.engine.writing import Writer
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


class Composer:
    """`corpora` take turns, so that a person's few notes are not crowded out by the web."""

    def __init__(
        self,
        assignment: Assignment,
        kit: Kit,
        questions: Sequence[Question],
        corpora: Sequence[Corpus],
    ) -> None:
        self.assignment, self.kit = assignment, kit
        self.questions, self.corpora = questions, corpora
        self.phrases = phrases.of(assignment)

    def compose(self, title: str, calls: Calls | None) -> Finished | None:
        """None if no passage bears on any question."""
        if calls is None:
            return self._quoted(title, self.questions, self.phrases.no_model)
        budget = self.assignment.budget
        each = budget.evidence_tokens // TOKENS_IN_A_PASSAGE // len(self.questions)
        # Further passages on a simple question mostly lead a small model astray.
        most = budget.quotes if budget == QUICK else 60
        chosen = self._choose(self.questions, min(max(each, 3), most), WRITING_MARGIN)
        if not any(chosen):
            return None
        try:
            return self.written(title, chosen, calls)
        except ModelFailed as cause:
            preface = f"{self.phrases.model_failed.format(cause=cause)} {self.phrases.no_model}"
        plain = planning.plain_plan(self.assignment)
        # The model's questions are a last resort, as when the pages are in another language.
        own = self._quoted(title and plain.title, plain.questions, preface)
        return own or self._quoted(title, self.questions, preface)

    def written(self, title: str, chosen: Chosen, calls: Calls) -> Finished:
        bibliography = Bibliography(in_turns(chosen))
        writer = Writer(self.assignment, calls, bibliography)
        text = writer.write(self.questions, chosen)
        gaps = [
            self.phrases.no_passage_on.format(question=question.text)
            for question, found in zip(self.questions, chosen, strict=True)
            if not found
        ]
        whole = bibliography.renumber(self._whole(title, text, gaps))
        drawn = charts.draw(whole)
        content = Content(
            whole,
            bibliography.sources,
            chart_positions=tuple(position for position, _ in drawn),
            notices=(*bibliography.notices, *writer.notices),
        )
        pictures = tuple(chart for _, chart in drawn)
        return Finished(content, pictures, bibliography.documents, frozenset(writer.own))

    def _quoted(self, title: str, questions: Sequence[Question], preface: str) -> Finished | None:
        most = self.assignment.budget.quotes
        each = most * 2 if len(questions) == 1 else most * 2 // 3
        chosen = self._choose(questions, each, QUOTE_MARGIN)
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
        matches = (match for corpus in self.corpora for match in corpus.rank(question))
        return any(match.score >= ranking.ANSWERS for match in matches)

    def _choose(self, questions: Sequence[Question], each: int, margin: float) -> Chosen:
        pages = self.assignment.budget.cited_pages // len(self.corpora)
        by_corpus = [
            choosing.choose(corpus, questions, each=each, pages=pages, margin=margin)
            for corpus in self.corpora
        ]
        chosen = [in_turns(lists)[:each] for lists in zip(*by_corpus, strict=True)]
        if not any(chosen) and not self.assignment.subject:
            # "Sum this up" shares no word with the page that it names, so the page's start is used.
            named = [page for page in self.corpora[-1].documents if page.is_own][:pages]
            chosen[0] = in_turns([list(islice(passages.split(page), each)) for page in named])[
                :each
            ]
        return chosen

    def _unmentioned(self, questions: Sequence[Question]) -> list[str]:
        """Quotes that match most of a question can hide that its point was not found."""
        if self.kit.notes:  # only their best passages were taken, and the rest may have the words
            return []
        asked = (word for each in questions for word in words.search_words(each.wording).split())
        absent = [w for w in dict.fromkeys(asked) if not any(c.has(w) for c in self.corpora)]
        quoted = ", ".join(f"“{word}”" for word in absent[:8])
        return [self.phrases.never_mentioned.format(words=quoted)] if absent else []

    def _whole(self, title: str, text: str, gaps: list[str]) -> str:
        blocks = [f"# {escape(title)}" if title else "", text]
        if gaps:
            blocks += [f"## {self.phrases.not_found}", "\n".join(f"- {escape(g)}" for g in gaps)]
        return "\n\n".join(filter(None, blocks)) + "\n"
