"""Having the model write, from as many passages as its context and the budget allow."""

import threading
from collections.abc import Callable, Sequence

from language.turns import in_turns
from research.engine import phrases, prompts, quoting
from research.engine.assignment import MAX, QUICK, Assignment
from research.engine.calls import Calls, Material
from research.engine.checking import Checked, Checker
from research.engine.citing import Bibliography
from research.engine.llm import tokens
from research.engine.llm.contract import ModelFailed
from research.engine.passages import Passage
from research.engine.questions import Question
from research.engine.steps import Step, StepKind
from research.reports.content import MARKER, cited_numbers
from research.reports.escaping import escape

# With less context than this, a report is written one section at a time.
WHOLE_REPORT_CONTEXT = 16_000
SHORT_TOKENS, SECTION_TOKENS, REPORT_TOKENS = 700, 1_800, 6_000
QUOTES_IN_PLACE_OF_A_SECTION = 3
UNSUPPORTED = "The sources did not support the model's draft."
CUT = "The model reached its length limit, so part of the text may be missing."


class Unsupported(ModelFailed):
    """The model answered, but not from the passages, as when it says that they hold no answer."""


class Writer:
    """Its texts cite passages by their numbers in `bibliography`. It raises `ModelFailed`."""

    def __init__(self, assignment: Assignment, calls: Calls, bibliography: Bibliography) -> None:
        self.assignment, self.calls, self.bibliography = assignment, calls, bibliography
        self.phrases = phrases.of(assignment)
        self.notices: dict[str, None] = {}
        self.own: set[str] = set()  # its sentences that need no citation

    def write(self, questions: Sequence[Question], chosen: Sequence[Sequence[Passage]]) -> str:
        budget = self.assignment.budget
        if budget == QUICK:
            return self._short_answer(in_turns(chosen))
        if budget == MAX or self.calls.context < WHOLE_REPORT_CONTEXT:
            return self._in_sections(questions, chosen)
        self._say(f"The report, from {len(self.bibliography.passages)} passages")
        outline = "\n".join(f"- {question.text}" for question in questions)
        ask = f"The passages were gathered for these questions:\n{outline}\n\nWrite the report."
        fill = self._from_passages(in_turns(chosen), ask, budget.evidence_tokens)
        return self._draft(prompts.REPORT, fill, REPORT_TOKENS)

    def _short_answer(self, passages: Sequence[Passage]) -> str:
        """The question comes last, since a small model answers whatever it read last."""
        self._say(f"The answer, from {len(passages)} passages")
        assignment = self.assignment

        def fill(room: int) -> Material:
            ask = f"Question: {tokens.shorten(assignment.brief, room // 3)}{prompts.CUE}"
            before = prompts.part("earlier", assignment.earlier, min(room // 4, 6000))
            limit = min(room, tokens.estimate(before + ask) + QUICK.evidence_tokens)
            numbers = self.bibliography.numbers
            return prompts.with_passages(before, passages, numbers, ask, limit, is_short=True)

        return self._draft(prompts.SHORT_ANSWER, fill, SHORT_TOKENS, tries=1)

    def _in_sections(
        self, questions: Sequence[Question], chosen: Sequence[Sequence[Passage]]
    ) -> str:
        answered = [(q, found) for q, found in zip(questions, chosen, strict=True) if found]
        share = self.assignment.budget.evidence_tokens // max(len(answered), 4)
        written, sections, failure = [], [], ModelFailed(UNSUPPORTED)
        self.calls.has_failed = False
        for question, passages in answered:
            heading = f"## {escape(question.text)}"
            try:
                if self.calls.has_failed:
                    raise failure
                self._say(question.text)
                fill = self._from_passages(passages, f"This section: {question.text}", share)
                text = self._draft(prompts.SECTION, fill, SECTION_TOKENS, level=3)
                written.append(f"{heading}\n\n{text}")
            except ModelFailed as error:
                failure, best = error, passages[:QUOTES_IN_PLACE_OF_A_SECTION]
                quotes = quoting.quotes(best, self.bibliography.numbers, self.phrases)
                text = f"*{self.phrases.section_of_quotes}*\n\n{quotes}"
                self.notices[f"Some sections are quotes. {error}"] = None
            sections.append(f"{heading}\n\n{text}")
        if not written:
            raise failure
        if len(sections) == 1:
            return sections[0].partition("\n\n")[2]
        return "\n\n".join(filter(None, [self._opening(written), *sections]))

    def _opening(self, sections: list[str]) -> str:
        def fill(room: int) -> Material:
            brief = self._brief(room)
            share = (room - tokens.estimate(brief) - 40) // len(sections)
            short = (MARKER.sub(r"[\1]", tokens.shorten(each, share)) for each in sections)
            text = brief + prompts.part("sections", "\n\n".join(short), room)
            cited = cited_numbers("".join(sections))
            passages = tuple(self.bibliography.passages[number] for number in cited)
            return Material(f"{text}Write the opening.", passages)

        self._say("The opening")
        try:
            return self._draft(prompts.OPENING, fill, SECTION_TOKENS // 2)
        except ModelFailed as error:
            self.notices[f"The report has no summary. {error}"] = None
            return ""

    def _from_passages(
        self, passages: Sequence[Passage], ask: str, limit: int
    ) -> Callable[[int], Material]:
        def fill(room: int) -> Material:
            before, after = self._brief(room), tokens.shorten(ask, room // 6)
            room = min(room, tokens.estimate(before + after) + limit)
            return prompts.with_passages(before, passages, self.bibliography.numbers, after, room)

        return fill

    def _brief(self, room: int) -> str:
        earlier = prompts.part("earlier", self.assignment.earlier, min(room // 8, 3000))
        return earlier + prompts.part("brief", self.assignment.brief, room // 3)

    def _draft(
        self,
        instructions: str,
        fill: Callable[[int], Material],
        max_tokens: int,
        *,
        tries: int = 2,
        level: int = 2,
    ) -> str:
        def with_evidence(room: int) -> Material:
            if not (material := fill(room)).passages:
                raise ModelFailed("The model's context is too small for any passage.")
            return material

        instructions = instructions.format(language=phrases.language_name(self.assignment))
        for reminder in ("", prompts.AGAIN)[:tries]:
            answer, material = self.calls.ask(instructions + reminder, with_evidence, max_tokens)
            shown = {self.bibliography.numbers[each]: each for each in material.passages}
            checked = self._checked(answer.text, shown, answer.is_cut, level)
            if checked.is_usable:
                self.notices |= {CUT: None} if answer.is_cut else {}
                self.own.update(checked.own)
                return checked.text
        raise Unsupported(UNSUPPORTED)

    def _checked(self, draft: str, shown: dict[int, Passage], is_cut: bool, level: int) -> Checked:
        """Scores vary between machines, and the next prompt depends on this, so it is a step."""

        def check(stop: threading.Event) -> Checked:
            checker = Checker(shown, self.assignment.brief, self.phrases)
            return checker.check(draft, is_cut=is_cut, level=level)

        key = repr((draft, [(n, each.text) for n, each in shown.items()], is_cut, level))
        [checked] = self.calls.kit.journal.run([Step(StepKind.JUDGE, key, Checked, check)])
        if checked.failure:
            raise RuntimeError(checked.failure)
        return checked

    def _say(self, text: str) -> None:
        self.calls.kit.journal.say("Writing", text)
