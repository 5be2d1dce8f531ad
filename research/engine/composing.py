"""From what was read to the finished report: written by the model, or else made of quotes."""

from collections.abc import Sequence
from dataclasses import dataclass

from research.engine import charts, phrases, quoting, ranking, words
from research.engine.assignment import Assignment, Kit
from research.engine.calls import Calls
from research.engine.citing import Bibliography
from research.engine.corpus import Corpus
from research.engine.documents import Document
from research.engine.llm.contract import ModelFailed
from research.engine.passages import Passage
from research.engine.questions import Question
from research.engine.turns import in_turns
from research.engine.writing import Writer
from research.reports.content import Chart, Content
from research.reports.escaping import escape

# The share of the best passage's score that the others need. A model can pass over a weak one.
QUOTE_FLOOR, WRITING_FLOOR = 0.4, 0.25
TOKENS_IN_A_PASSAGE = 150

Chosen = list[list[Passage]]


@dataclass(frozen=True)
class Finished:
    content: Content
    charts: tuple[Chart, ...] = ()
    documents: tuple[Document, ...] = ()  # in the order of the content's sources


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
        budget = self.assignment.budget
        each = budget.quotes if len(self.questions) == 1 else budget.quotes * 2 // 3
        quotes = self._choose(each, QUOTE_FLOOR)
        if not any(quotes):
            return None
        preface = self.phrases.no_model
        if calls:
            try:
                return self._written(title, calls)
            except ModelFailed as cause:
                preface = f"{self.phrases.model_failed.format(cause=cause)} {preface}"
        bibliography = Bibliography(in_turns(quotes))
        if self.kit.notes:
            self.kit.notes.record(list(bibliography.numbers), sent=False)
        text = quoting.brief(self.questions, quotes, bibliography.numbers, self.phrases)
        return self._finish(title, f"*{escape(preface)}*\n\n{text}", bibliography, [])

    def _written(self, title: str, calls: Calls) -> Finished:
        budget = self.assignment.budget
        each = budget.evidence_tokens // TOKENS_IN_A_PASSAGE // len(self.questions)
        chosen = self._choose(min(max(each, 3), 60), WRITING_FLOOR)
        bibliography = Bibliography(in_turns(chosen))
        writer = Writer(self.assignment, calls, bibliography)
        text = writer.write(self.questions, chosen)
        unanswered = [q for q, found in zip(self.questions, chosen, strict=True) if not found]
        return self._finish(title, text, bibliography, unanswered, tuple(writer.notices), True)

    def _choose(self, each: int, floor: float) -> Chosen:
        pages = self.assignment.budget.cited_pages // len(self.corpora)
        by_corpus = [
            ranking.choose(corpus, self.questions, each=each, pages=pages, floor=floor)
            for corpus in self.corpora
        ]
        chosen = [in_turns(lists)[:each] for lists in zip(*by_corpus, strict=True)]
        if not any(chosen):  # as for "Sum this up", which shares no word with the page
            named = [p for c in self.corpora for p in c.passages if p.document.is_own]
            by_page = {id(p.document): p.document for p in named}.values()
            leads = [[p for p in named if p.document is page] for page in list(by_page)[:pages]]
            chosen[0] = in_turns(leads)[:each]
        return chosen

    def _finish(
        self,
        title: str,
        text: str,
        bibliography: Bibliography,
        unanswered: Sequence[Question],
        notices: tuple[str, ...] = (),
        with_charts: bool = False,
    ) -> Finished:
        blocks = [f"# {escape(title)}" if title else "", text, self._not_found(unanswered)]
        whole = bibliography.renumber("\n\n".join(filter(None, blocks))) + "\n"
        drawn = charts.draw(whole) if with_charts else []
        content = Content(
            whole,
            bibliography.sources,
            chart_positions=tuple(position for position, _ in drawn),
            notices=(*bibliography.notices, *notices),
        )
        return Finished(content, tuple(chart for _, chart in drawn), bibliography.documents)

    def _not_found(self, unanswered: Sequence[Question]) -> str:
        lines = [self.phrases.no_passage_on.format(question=each.text) for each in unanswered]
        topic = self.assignment.topic
        names = (
            words.names(words.without_addresses(topic)) if words.language_of(topic) == "en" else []
        )
        absent = [name for name in names if not any(corpus.has(name) for corpus in self.corpora)]
        if absent:
            quoted = ", ".join(f"“{name}”" for name in absent[:8])
            lines.append(self.phrases.never_mentioned.format(names=quoted))
        listed = "\n".join(f"- {escape(line)}" for line in lines)
        return listed and f"## {self.phrases.not_found}\n\n{listed}"
