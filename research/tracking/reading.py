"""The one way to fill a cell. Code reads it, and the chat model where code is not certain.

A value always stands in its quote. Where nobody is sure, the cell gets the nearest passage.
"""

import hashlib
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from language import models, words
from language.cues import Cue
from language.passages import Span
from language.translation import gettext as _
from language.turns import in_turns
from research.engine.assignment import Assignment, Kit
from research.engine.calls import Calls
from research.engine.llm.contract import ModelFailed
from research.engine.passages import Passage
from research.engine.steps import Result, Step, StepKind
from research.tracking import asking, candidates, conditions, values
from research.tracking.choosing import Chooser, Fit
from research.tracking.lines import Line, Lines
from research.tracking.misfits import OPENING
from research.tracking.naming import essence
from research.tracking.results import Value
from research.tracking.tables import Column, Type
from research.tracking.vetting import Pick, Vetting

TOKENS_FOR_A_CELL, SECONDS_FOR_A_CELL = 5000, 120  # since it may be asked for twice
WHOLE = 3000  # characters, up to which the model sees all of a text
NEAREST, CANDIDATES = 5, 6  # the lines that it sees of a longer one, beside its opening
BASIS_WORDS = 4

Shown = dict[Passage, tuple[Lines, Line]]

_CLAUSE_END = re.compile(
    r",(?!\d)|[;|)]|\b[au]nd\b|[.!?](?!\w|\s+(?:[a-z\d]|[A-Z]{2}))|^\W*\d|\S+ \S+:|\S+:"
)


@dataclass(frozen=True)
class Reading:
    value: Value | None = None
    passage: Passage | None = None  # in which it stands, or else the nearest
    basis: str = ""
    has_failed: bool = False  # wholly or in part, so another try may give more


@dataclass(frozen=True)
class Chosen(Result):
    """What code makes of one text. Lines are given by their places."""

    value: Value | None = None
    line: int | None = None
    with_lead: bool = False
    basis: str = ""
    is_certain: bool = False
    nearest: tuple[int, ...] = ()
    with_candidates: tuple[int, ...] = ()
    asks_for_time: bool = False


class CellReader:
    def __init__(
        self,
        assignment: Assignment,
        kit: Kit,
        cells: int,
        by_meaning: Callable[[], bool] = models.ready,
    ) -> None:
        """`cells` is the most that it will be asked for."""
        self.kit, self.by_meaning = kit, by_meaning
        budget = replace(
            assignment.budget,
            tokens=assignment.budget.tokens + TOKENS_FOR_A_CELL * cells,
            seconds=assignment.budget.seconds + SECONDS_FOR_A_CELL * cells,
        )
        assignment = replace(assignment, budget=budget)
        self.calls = Calls(kit.model, assignment, kit) if kit.model else None
        self.notices: list[str] = []

    def version(self, text: str, column: Column) -> str:
        """The same for two readings that would come out the same."""
        reader = bool(self.calls), self.by_meaning(), values.EDITION
        return _digest(text, column.name, column.type, column.unit, column.choices, reader)

    def read(self, texts: Sequence[Lines], column: Column, about: str = "") -> Reading:
        """`about` names the row, unless each text is all about it."""
        pairs = [(lines, self._choose(lines, column, about)) for lines in texts if lines.all]
        reading = self._read(pairs, column, about)
        if not (reading.has_failed or any(chosen.failure for __, chosen in pairs)):
            return reading
        notice = _(
            "An error kept some cells from being read in full. The next run tries them again."
        )
        self.notices += [notice] * (notice not in self.notices)
        return replace(reading, has_failed=True)

    def _read(self, pairs: Sequence[tuple[Lines, Chosen]], column: Column, about: str) -> Reading:
        own = [_as_a_reading(lines, chosen, column) for lines, chosen in pairs]
        found = [each for each in own if each.value]
        nearest = next((Reading(None, each.passage) for each in own if each.passage), Reading())
        is_agreed = all(
            each.value and found[0].value and values.are_same(each.value, found[0].value)
            for each in found
        )
        by_code = found[0] if found and is_agreed else nearest
        if not self.calls or (by_code.value and any(chosen.is_certain for __, chosen in pairs)):
            return by_code
        shown = dict(in_turns([_to_show(lines, chosen, column) for lines, chosen in pairs]))
        try:
            said = asking.ask_for(self.calls, column, about, list(shown))
            if said.knows_nothing:
                return nearest
            if column.type in (Type.YESNO, Type.CHOICE):
                by_model = _as_an_option(said, shown, pairs, column)
            else:
                by_model = self._vetted(self.calls, said, shown, pairs, column, about)
        except ModelFailed as cause:
            self.give_up(cause)
            return by_code
        return by_model or replace(by_code, has_failed=said.is_garbled)

    def _vetted(
        self,
        calls: Calls,
        said: asking.Said,
        shown: Shown,
        pairs: Sequence[tuple[Lines, Chosen]],
        column: Column,
        about: str,
    ) -> Reading | None:
        """A weak model takes the first thing that it sees, so a loose value is asked for twice."""
        if not (found := _picked(said, shown, column, about)):
            return None
        passage, pick = found
        lines, chosen = next(pair for pair in pairs if pair[0] is pick.lines)
        if passage in shown:
            reading = Reading(pick.value, passage, _basis(lines, pick.line, pick.span, column))
        else:
            reading, passage = Reading(pick.value, passage), said.named or passage
        if chosen.value and values.are_same(chosen.value, pick.value):
            return reading
        vetting = Vetting(pick, column, about, chosen.asks_for_time)
        if vetting.is_refused:
            return None
        if len(said.shown) == 1 or (vetting.is_tied and not chosen.value):
            return reading
        last = said.shown[0] if passage == said.shown[-1] else passage
        again = asking.ask_for(calls, column, about, said.shown, last)
        second = _picked(replace(again, named=said.named), shown, column, about)
        return reading if second and pick.agrees_with(second[1]) else None

    def give_up(self, cause: ModelFailed) -> None:
        self.calls = None
        stopped = _("The model stopped helping, so code read the rest.")
        self.notices.append(f"{stopped} {cause.with_cure}")

    def _choose(self, lines: Lines, column: Column, about: str) -> Chosen:
        """A step, since scores vary between machines, and so that no cell is read twice."""
        by_meaning = self.by_meaning()
        key = _digest(lines.text, [each.start for each in lines.all], column, about, by_meaning)

        def work(stop: threading.Event) -> Chosen:
            try:
                return _by_code(lines, column, about, by_meaning)
            except models.Unavailable as cause:
                return replace(_by_code(lines, column, about, False), failure=str(cause))

        [chosen] = self.kit.journal.run([Step(StepKind.CELL, key, Chosen, work)])
        return chosen


def _by_code(lines: Lines, column: Column, about: str, by_meaning: bool) -> Chosen:
    chooser = Chooser(lines, column, about, by_meaning)
    places = {line: place for place, line in enumerate(lines.all)}
    if column.type == Type.YESNO and (answer := conditions.by_its_bound(lines, column)):
        holds, line, figure = answer
        return Chosen(value=_yes_or_no(holds), line=places[line], basis=figure, is_certain=True)
    chosen = Chosen(with_candidates=tuple(places[each] for each in chooser.likeliest))
    best = chooser.choose()
    if best and best.candidate.value.text.casefold() != about.casefold():
        found = best.candidate
        sums = {each.value.key for each in chooser.candidates if not each.is_bare}
        chosen = replace(
            chosen,
            value=found.value,
            line=places[found.line],
            with_lead=found.by_lead,
            basis=_basis(lines, found.line, found.span, column),
            is_certain=best.fit == Fit.EXACT and not (chooser.is_the_price and len(sums) > 1),
        )
    if chosen.is_certain:
        return chosen
    nearest = [each for each in chooser.nearest[:NEAREST] if not each.is_quoted]
    nearest = nearest or chooser.likeliest[: int(chooser.is_the_price)]
    nearest += [each for each in chooser.nearest[:NEAREST] if each.is_quoted]
    if column.type == Type.DATE:  # a line with a date says more than one with the column's word
        dated = chooser.likeliest
        nearest = nearest if set(nearest) & set(dated) else [*dated[:1], *nearest]
    may_weigh = by_meaning and column.type == Type.YESNO and not best
    if may_weigh and (answer := conditions.by_its_words(lines, nearest, column, about)):
        chosen = replace(chosen, value=_yes_or_no(answer[0]), line=places[answer[1]])
    near = tuple(places[each] for each in nearest)
    return replace(chosen, nearest=near, asks_for_time=chooser.asks_for_time)


def _as_an_option(
    said: asking.Said, shown: Shown, pairs: Sequence[tuple[Lines, Chosen]], column: Column
) -> Reading | None:
    """Yes, no or one of a list, whose words need not be in the quote."""
    near = {(id(lines), lines.all[n]) for lines, chosen in pairs for n in chosen.nearest}
    for passage in filter(None, [said.named, *said.shown]):
        lines, line = shown[passage]
        is_named = passage is said.named and column.is_a_condition
        if (is_named or (id(lines), line) in near) and (value := values.read(said.answer, column)):
            return Reading(value, passage)
    return None


def _picked(
    said: asking.Said, shown: Shown, column: Column, about: str
) -> tuple[Passage, Pick] | None:
    """Where the answer stands, with the model's own passage tried first."""
    if said.answer.casefold() not in about.casefold():
        for passage in dict.fromkeys(filter(None, [said.named, *said.shown])):
            if standing := asking.standing_in(*shown[passage], column, said.answer):
                return passage, Pick(*standing, *shown[passage])
    return _across_lines(said, shown, column)


def _across_lines(said: asking.Said, shown: Shown, column: Column) -> tuple[Passage, Pick] | None:
    """A value that a line break cuts in two, at either end of the model's passage."""
    if not said.named:
        return None
    lines, line = shown[said.named]
    place = lines.all.index(line)
    for first, last in pairwise(lines.all[max(place - 1, 0) : place + 2]):
        if lines.text[first.end : last.start].strip() or first.is_row or last.is_row:
            continue
        if standing := asking.standing_in(
            lines, both := Line(first.start, last.end), column, said.answer
        ):
            is_split = standing[1][0] < first.end < standing[1][1]
            return (lines.passage(both), Pick(*standing, lines, both)) if is_split else None
    return None


def _yes_or_no(holds: bool) -> Value:
    answer = "yes" if holds else "no"
    return Value(answer, answer, edition=values.EDITION)


def _as_a_reading(lines: Lines, chosen: Chosen, column: Column) -> Reading:
    if chosen.line is not None:
        passage = lines.passage(lines.all[chosen.line], with_lead=chosen.with_lead)
        return Reading(chosen.value, passage, chosen.basis)
    if not chosen.nearest:
        return Reading()
    line = lines.all[chosen.nearest[0]]
    names_it = bool(essence(lines.words(line.lead)) & essence(column.name))
    passage = lines.passage(line, with_lead=names_it)
    place = chosen.nearest[0]
    rivals = [lines.all[n] for n in chosen.with_candidates[:2] if abs(n - place) <= 1]
    if line in rivals and not any(each.is_row for each in rivals):  # a doubt shows both sides
        start = min(passage.start, *(each.start for each in rivals))
        passage = replace(passage, start=start, end=max(each.end for each in rivals))
    return Reading(None, passage)


def _to_show(
    lines: Lines, chosen: Chosen, column: Column
) -> list[tuple[Passage, tuple[Lines, Line]]]:
    """The likeliest first. Nothing, if the text has no figure and the column asks for one."""
    if column.is_a_figure and not (chosen.with_candidates or any(map(str.isdigit, lines.text))):
        return []
    first = in_turns([list(chosen.nearest), list(chosen.with_candidates[:CANDIDATES])])
    first = [chosen.line, *first] if chosen.line is not None else first
    is_short = sum(each.end - each.start for each in lines.all) <= WHOLE
    opened = lines.all[0].start + OPENING
    rest = (n for n, line in enumerate(lines.all) if is_short or line.start < opened)
    beside = (place + step for place in first[:3] for step in (1, -1))
    places = (n for n in dict.fromkeys([*first, *beside, *rest]) if 0 <= n < len(lines.all))
    found = [lines.all[place] for place in places]
    shown = {(line.start, line.end) for line in found}

    def passage(line: Line) -> Passage:
        whole = lines.passage(line, with_lead=line.lead not in shown)
        return replace(whole, header=None) if line.header in shown else whole

    return [(passage(line), (lines, line)) for line in found]


def _basis(lines: Lines, line: Line, span: Span, column: Column) -> str:
    """The words that tell a net sum from a gross one, or the price of one from that of all."""
    if not values.is_money(column):
        return ""
    own = (each for each in candidates.in_line(lines, column, line) if each.span == span)
    label = next((each.label for each in own if each.is_labelled), "")
    is_plain = essence(label.replace("(", " ")) <= essence(column.name) or not essence(label)
    after = _CLAUSE_END.split(lines.words((span[1], line.end)).lstrip("( "))[0].split()
    if lines.language == "de" and after and _ends_a_verb(after[-1]):
        after.pop()
    said = [
        "" if is_plain else " ".join(label.split()[-2 * BASIS_WORDS :]),
        " ".join(after[:BASIS_WORDS]) + "…" * bool(after[BASIS_WORDS:]),
    ]
    return " … ".join(each for each in said if any(map(str.isalpha, each)))


def _ends_a_verb(word: str) -> bool:
    """A German clause closes with the rest of its verb, as in "bieten wir für 90 Euro an"."""
    is_a_part = words.is_stop_word(word) or word.endswith("en")
    return word.islower() and is_a_part and not Cue.QUALIFIED.is_all_of(word)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:24]
