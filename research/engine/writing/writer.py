"""Having the model write: each section from its own passages, and then the opening from those."""

import re
import threading
from collections.abc import Callable, Sequence
from functools import partial

from language.translation import gettext as _
from language.translation import gettext_noop, ngettext
from language.turns import in_turns
from research.engine import phrases, prompts
from research.engine.assignment import QUICK, Assignment
from research.engine.calls import Calls, Material
from research.engine.gathering.notebook import Section
from research.engine.llm import tokens
from research.engine.llm.contract import ModelFailed
from research.engine.passages import Passage
from research.engine.steps import Step, StepKind
from research.engine.writing import quoting
from research.engine.writing.checking import Checked, Checker
from research.engine.writing.citing import Bibliography
from research.reports.content import MARKER, cited_numbers
from research.reports.escaping import escape

SHORT_TOKENS, SECTION_TOKENS = 700, 2_000
KEPT_TOKENS = 12_000  # of the passages that a model has kept for one section
QUOTES_IN_PLACE_OF_A_SECTION = 3
UNSUPPORTED = gettext_noop("What the model wrote did not rest on the passages that it was given.")
NOT_PROSE = gettext_noop("The model answered with JSON in place of a text.")
CUT = gettext_noop("The model reached its length limit, so part of the text may be missing.")
_JSON = re.compile(r'\s*(?:```\w*\s*)?(?:\{|\[\s*[\]{"])')

Fill = Callable[[int], Material]


class Unsupported(ModelFailed):
    """The model answered, but not from the passages, as when it says that they hold no answer."""


class Writer:
    """Its texts cite passages by their numbers in `bibliography`. It raises `ModelFailed`.

    `facts` says how the research went. A model that `is_capable` has driven it.
    """

    def __init__(
        self,
        assignment: Assignment,
        calls: Calls,
        bibliography: Bibliography,
        facts: str = "",
        *,
        is_capable: bool = False,
    ) -> None:
        self.assignment, self.calls, self.bibliography = assignment, calls, bibliography
        self.facts, self.is_capable = facts, is_capable
        self.phrases = phrases.of(assignment)
        self.notices: dict[str, None] = {}
        self.setback = ""  # why some of the text is missing, or is quotes
        self.own: set[str] = set()  # its sentences that need no citation
        self.cells: list[tuple[str, str]] = []
        self.sound: list[str] = []  # all that have passed, on which later ones may build

    def write(self, sections: Sequence[Section], *, is_a_part: bool = False) -> str:
        """A text that `is_a_part` will stand under a heading of another report."""
        answered = [each for each in sections if each.kept]
        self.calls.has_failed = False
        if self.assignment.budget == QUICK and not self.is_capable:
            return self._short_answer(in_turns(each.kept for each in answered))
        if len(answered) == 1:
            return self._section(answered[0], [], is_whole=not is_a_part)
        written, parts, failure = [], [], ModelFailed(_(UNSUPPORTED))
        for section in answered:
            heading = f"{'###' if is_a_part else '##'} {escape(section.question.text)}"
            try:
                if self.calls.has_failed:
                    raise failure
                text = self._section(section, [each for each in answered if each is not section])
                written.append(f"{heading}\n\n{text}")
            except ModelFailed as error:
                failure, best = error, section.kept[:QUOTES_IN_PLACE_OF_A_SECTION]
                quotes = quoting.quotes(best, self.bibliography.numbers, self.phrases)
                text = f"*{self.phrases.section_of_quotes}*\n\n{quotes}"
                self.setback = _("Some sections are quotes.") + f" {error.with_cure}"
            parts.append(f"{heading}\n\n{text}")
        if not written:
            raise failure
        return "\n\n".join(filter(None, [self._opening(written), *parts]))

    def _short_answer(self, passages: Sequence[Passage]) -> str:
        """The question comes last, since a small model answers whatever it read last."""
        n = len(passages)
        self._say(ngettext("The answer, from %d passage", "The answer, from %d passages", n) % n)
        assignment = self.assignment

        def fill(room: int) -> Material:
            ask = f"Question: {tokens.shorten(assignment.brief, room // 3)}{prompts.CUE}"
            before = prompts.part("earlier", assignment.earlier, min(room // 4, 6000))
            limit = min(room, tokens.estimate(before + ask) + QUICK.evidence_tokens)
            numbers = self.bibliography.numbers
            return prompts.with_passages(before, passages, numbers, ask, limit, is_short=True)

        # A second try would double the wait for a small model, which seldom does better in it.
        return self._text(prompts.SHORT_ANSWER, fill, SHORT_TOKENS, may_repair=False)

    def _section(self, section: Section, others: list[Section], *, is_whole: bool = False) -> str:
        self._say(section.question.text)
        share = self.assignment.budget.evidence_tokens // max(len(others) + 1, 4)
        lines = {
            "Worked out during the research": "; ".join(section.sums),
            "Other sections": "; ".join(each.question.text for each in others),
            "This section": "" if is_whole else section.question.text,
        }
        ask = "\n".join(f"{label}: {text}" for label, text in lines.items() if text)

        def fill(room: int) -> Material:
            before, after = self._brief(room), tokens.shorten(ask, room // 5)
            most = tokens.estimate(before + after) + (KEPT_TOKENS if self.is_capable else share)
            numbers = self.bibliography.numbers
            return prompts.with_passages(before, section.kept, numbers, after, min(room, most))

        instructions = prompts.ANSWER if is_whole else prompts.SECTION
        return self._text(instructions, fill, SECTION_TOKENS, level=2 if is_whole else 3)

    def _opening(self, sections: list[str]) -> str:
        def fill(room: int) -> Material:
            brief = self._brief(room)
            short = prompts.shared_out(sections, room - tokens.estimate(brief) - 40)
            text = brief + prompts.part("sections", MARKER.sub(r"[\1]", "\n\n".join(short)), room)
            cited = cited_numbers("".join(sections))
            passages = tuple(self.bibliography.passages[number] for number in cited)
            return Material(f"{text}Write the opening.", passages)

        self._say(_("The opening"))
        try:
            return self._text(prompts.OPENING, fill, SECTION_TOKENS, level=3)
        except ModelFailed as error:
            self.setback = self.setback or _("The report has no summary.") + f" {error.with_cure}"
            return ""

    def _brief(self, room: int) -> str:
        assignment = self.assignment
        earlier = prompts.part("earlier", assignment.earlier, min(room // 6, 3000))
        run = prompts.part("run", self.facts, min(room // 12, 800))
        return earlier + run + prompts.part("brief", assignment.brief, room // 3)

    def _text(
        self, instructions: str, fill: Fill, most: int, *, may_repair: bool = True, level: int = 2
    ) -> str:
        """Doubts go back to the model once, and the better of its two drafts stands."""
        instructions = instructions.format(language=phrases.language_name(self.assignment))
        draft, checked, is_cut = self._draft(instructions, fill, most, level)
        if may_repair and (checked.doubts or not checked.is_usable):
            n = len(checked.doubts)
            said = ngettext(
                "Going over %d doubtful sentence", "Going over %d doubtful sentences", n
            )
            self._say(said % n if n else _("Going over its doubtful sentences"))
            doubts = "\n".join(checked.doubts) if checked.is_usable else prompts.CITES_NOTHING
            again = partial(_with_doubts, fill, draft if checked.is_usable else "", doubts)
            try:
                __, second, was_cut = self._draft(instructions + prompts.REPAIR, again, most, level)
            except ModelFailed:
                if not checked.is_usable:
                    raise
            else:
                is_better = len(second.doubts) < len(checked.doubts) and was_cut <= is_cut
                if second.is_usable and (is_better or not checked.is_usable):
                    checked, is_cut = second, was_cut
        if not checked.is_usable:
            raise ModelFailed(_(NOT_PROSE)) if _JSON.match(draft) else Unsupported(_(UNSUPPORTED))
        self.notices |= {_(CUT): None} if is_cut else {}
        self.own.update(checked.own)
        self.sound += checked.sound
        self.cells += checked.cells
        return checked.text

    def _draft(
        self, instructions: str, fill: Fill, most: int, level: int
    ) -> tuple[str, Checked, bool]:
        """Its check is a step, since scores vary between machines and later prompts rest on it."""

        def with_evidence(room: int) -> Material:
            if not (material := fill(room)).passages:
                raise ModelFailed(_("The model's context is too small for any passage."))
            return material

        answer, material = self.calls.ask(instructions, with_evidence, most)
        shown = {self.bibliography.numbers[each]: each for each in material.passages}
        given = "\n".join([self.assignment.brief, *self.sound])

        def check(stop: threading.Event) -> Checked:
            checker = Checker(shown, given, self.phrases, self.calls.kit.quote_for)
            return checker.check(answer.text, is_cut=answer.is_cut, level=level)

        texts = [(n, each.text) for n, each in shown.items()]
        key = repr((answer.text, texts, answer.is_cut, level, len(self.sound)))
        [checked] = self.calls.kit.journal.run([Step(StepKind.JUDGE, key, Checked, check)])
        if checked.failure:
            raise RuntimeError(checked.failure)
        return answer.text, checked, answer.is_cut

    def _say(self, text: str) -> None:
        self.calls.kit.journal.say(_("Writing"), text)


def _with_doubts(fill: Fill, draft: str, doubts: str, room: int) -> Material:
    more = prompts.part("draft", draft, room // 3) + prompts.part("doubts", doubts, room // 6)
    material = fill(room - tokens.estimate(more) - 2)
    return Material(f"{material.text}\n\n{more}".rstrip(), material.passages)
