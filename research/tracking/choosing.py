"""Reading a cell without a chat model: by labels, layout, arithmetic and the two small models.

The column's name is the only question. Where two values fit as well, neither is taken.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from language import models, quantities, spelling, units, words
from language.cues import Cue
from language.index.vocabulary import Vocabulary
from language.ranking import Entry, Query, Ranker
from research.tracking import candidates, values
from research.tracking.candidates import Candidate
from research.tracking.lines import Line, Lines
from research.tracking.naming import essence
from research.tracking.tables import Column, Type

EMBEDDED_LINES, EMBEDDED_LABELS, SENTENCES, JUDGED = 10, 24, 3, 4
SYNONYM, RELATED = 0.915, 0.78  # the closeness of a label to the column's name
SUPPORTED = 0.9
BEFORE, AFTER = 150, 40  # characters around a value that the entailment model reads
NEXT_TO = 5  # words between a thing's name and its value
OPENING = 1000  # characters, in which a document says what it is
_THE_PRICE = essence("price total amount sum Gesamtpreis Gesamtbetrag Summe Betrag")
_KINDS = ("period of time", "price", "size", "name")  # of what a column asks for
_THE_DATE = essence("date Datum")


class Fit(IntEnum):
    NONE = 0
    RELATED = 2  # it needs other backing
    NAMED = 4
    EXACT = 6


@dataclass(frozen=True)
class Scored:
    candidate: Candidate
    fit: Fit


class Chooser:
    def __init__(self, lines: Lines, column: Column, *, by_meaning: bool = True) -> None:
        self.lines, self.column = lines, column
        self.query = Query(column.name)
        if not by_meaning:
            self.query.vector = None
        self.asked = essence(column.name)
        self.is_the_price = values.is_money(column) and (
            self.asked <= _THE_PRICE or Cue.PRICE.is_all_of(column.name)
        )

    @cached_property
    def nearest(self) -> list[Line]:
        """The lines that bear on the column, best first. A bare label stands for what follows."""
        lines = self.lines
        ranker = Ranker(
            Entry(n, lines.words(line.lead or line.header), lines.said(line))
            for n, line in enumerate(lines.all)
            if not line.is_label
        )
        matches = ranker.rank(self.query, embed=EMBEDDED_LINES)
        return [lines.all[each.key] for each in matches if each.bears or each.shared]

    @cached_property
    def candidates(self) -> list[Candidate]:
        if self.column.is_a_figure:
            return candidates.of(self.lines, self.column)
        is_short = len(self.lines.text) <= OPENING
        sentences = self.lines.all if is_short else self.nearest[:SENTENCES]
        return candidates.of(self.lines, self.column, set(sentences))

    @cached_property
    def scored(self) -> list[Scored]:
        return self._scored([each for each in self.candidates if self._may_be_meant(each)])

    @property
    def likeliest(self) -> list[Line]:
        """The lines with a value of the right type."""
        ranked = sorted(self.scored, key=lambda each: (-each.fit, not each.candidate.addends))
        is_typed = self.column.type != Type.TEXT
        found = (each.candidate.line for each in ranked if is_typed or each.fit >= Fit.NAMED)
        return list(dict.fromkeys(found))

    def choose(self) -> Scored | None:
        scored = self.scored
        if self.column.is_numeric:
            return self._figure(scored)
        named = [each for each in scored if each.fit >= Fit.NAMED]
        labelled = [each for each in named if each.candidate.is_labelled]
        if labelled:
            return _only(self._best(labelled))
        if self.column.type == Type.DATE and self.asked <= _THE_DATE and not named:
            return _only([Scored(each, Fit.RELATED) for each in self.candidates])
        return self._judged(named or scored)

    def _may_be_meant(self, candidate: Candidate) -> bool:
        """Not a sum for shipping, nor one that is denied or past, unless the column asks for it."""
        if not self.column.is_numeric:
            return True
        cues = [Cue.QUALIFIED, *[Cue.OTHER_SUM] * self.is_the_price]
        if any(cue.is_in(candidate.label) and not cue.is_in(self.column.name) for cue in cues):
            return False
        after = self.lines.words((candidate.span[1], candidate.line.end)).split()[:2]
        # "100 EUR less than" is a difference, and "100 EUR plus tax" a sum.
        is_a_difference = Cue.QUALIFIED.is_in("".join(after[:1])) and all(
            map(words.is_stop_word, after[1:])
        )
        return candidate.is_labelled or not (is_a_difference or words.denials(" ".join(after)))

    def _scored(self, found: Sequence[Candidate]) -> list[Scored]:
        fits = {each: self._fit_by_words(each) for each in found}
        unsure = [e.label for e in found if e.is_labelled and fits[e] < Fit.NAMED]
        labels = list(dict.fromkeys(unsure))[-EMBEDDED_LABELS:]
        closeness: dict[str, float] = {}
        if labels and (asked := self.query.vector) is not None:
            with suppress(models.Unavailable):
                closeness = dict(zip(labels, models.embed(labels) @ asked, strict=True))
        for each in found:
            near = closeness.get(each.label, 0) if each.is_labelled else RELATED
            by_meaning = Fit.NAMED if near >= SYNONYM else Fit(Fit.RELATED * bool(near >= RELATED))
            fits[each] = max(fits[each], by_meaning)
        return [Scored(each, fit) for each, fit in fits.items() if fit]

    def _fit_by_words(self, candidate: Candidate) -> Fit:
        if candidate.is_labelled:
            said = essence(re.sub(r"\S*\d\S*", " ", candidate.label))
            if said == self.asked and not re.search(r"\(.*\w{4}", candidate.label):
                return Fit.EXACT
            if self._is_named_in(candidate.label):
                return Fit.NAMED
            return Fit.RELATED if self.is_the_price or said & self.asked else Fit.NONE
        line = candidate.line
        before = " ".join(candidate.label.split()[-NEXT_TO:])
        after = " ".join(self.lines.words((candidate.span[1], line.end)).split()[:3])
        beside = essence(before if self.column.type == Type.TEXT else f"{before} {after}")
        is_named = self._is_named_in(f"{self.lines.words(line.lead)} {self.lines.said(line)}")
        is_the_name = essence(candidate.value.text) & self.asked and self.column.type == Type.TEXT
        is_beside = beside & self.asked or self._is_named_in(before)
        return Fit.NAMED if is_named and is_beside and not is_the_name else Fit.NONE

    def _is_named_in(self, text: str) -> bool:
        """Also within a compound, as "Preis" is in "Gesamtpreis"."""
        if self.asked <= essence(text):
            return bool(self.asked)
        vocabulary = Vocabulary(set(spelling.findable(text)))
        return all(vocabulary.match(word).is_known for word in self.query.words)

    def _figure(self, scored: list[Scored]) -> Scored | None:
        are_bare = all(each.candidate.is_bare for each in scored)  # as in a spreadsheet
        scored = [
            each
            for each in scored
            if each.fit >= Fit.NAMED
            or not each.candidate.is_bare
            or (are_bare and each.candidate.addends)
        ]
        if self.is_the_price:
            totals = [each for each in scored if each.candidate.addends]
            parts = {span for each in totals for span in each.candidate.addends}
            scored = [e for e in scored if e.candidate.span not in parts or e.fit == Fit.EXACT]
        best = self._best(scored)
        if not (first := _only(best)):
            return None
        found = first.candidate
        others = [
            e.candidate for e in scored if not values.are_same(e.candidate.value, found.value)
        ]
        if first.fit == Fit.RELATED and not (self.is_the_price and (found.addends or not others)):
            return None
        if any(each.candidate.is_labelled for each in best):
            return (
                first if first.fit == Fit.EXACT or not self._is_also_answered_in_words() else None
            )
        # A sentence may give a list price, a deposit or an earlier sum just as well.
        rivals = others if self.is_the_price else [e for e in others if e.line == found.line]
        return None if rivals else first

    def _is_also_answered_in_words(self) -> bool:
        """As by "Security deposit: none", beside "Pet deposit: $300"."""
        return any(
            self._is_named_in(each.label) and not any(map(str.isdigit, each.value.text))
            for each in candidates.of(self.lines, Column(self.column.name))
            if not (each.line.is_row or each.by_lead)
        )

    def _best(self, scored: list[Scored]) -> list[Scored]:
        """Of "Order date" and "Invoice date", a document means the one that names its own kind."""
        kind = essence(self.lines.said(self.lines.all[0])) - self.asked if scored else set()

        def rank(each: Scored) -> tuple[int, bool, bool]:
            found = each.candidate
            is_a_total = self.is_the_price and bool(found.addends)
            is_its_own = found.is_labelled and bool(kind & essence(found.label))
            return each.fit + 3 * is_a_total, found.is_labelled, is_its_own

        top = max(map(rank, scored), default=None)
        return [each for each in scored if rank(each) == top]

    def _judged(self, scored: list[Scored]) -> Scored | None:
        """The entailment model says whether the line states it. It knows English only."""
        if not scored:
            return None
        if scored[0].fit >= Fit.NAMED:
            if self.column.type == Type.TEXT:  # the value follows its name
                places = {line: n for n, line in enumerate(self.nearest)}
                scored = [min(scored, key=lambda e: places.get(e.candidate.line, len(places)))]
            return _only(scored)
        if self.query.vector is None or self.lines.language not in ("en", None):
            return None
        if self.column.type == Type.TEXT:
            scored = [e for e in scored if self._is_a_duration(e.candidate) and self._asks_how_long]
        elif self.column.type == Type.DATE:
            scored = [each for each in scored if each.candidate.span[0] < OPENING]
        if not 0 < len(scored) <= JUDGED:
            return None
        name = self.column.name.lower()
        pairs = [
            (self._around(e.candidate), f"The {name} is {e.candidate.value.text}.") for e in scored
        ]
        with suppress(models.Unavailable):
            judged = zip(scored, models.entail(pairs), strict=True)
            return _only([each for each, verdict in judged if verdict.supports >= SUPPORTED])
        return None

    def _around(self, candidate: Candidate) -> str:
        (start, end), line = candidate.span, candidate.line
        return self.lines.words((max(line.start, start - BEFORE), min(line.end, end + AFTER)))

    def _is_a_duration(self, candidate: Candidate) -> bool:
        """The entailment model would take any other quantity for the answer too."""
        text = candidate.value.text
        found = quantities.find(text, self.lines.language)
        is_denied = words.denials(self.lines.said(candidate.line))
        return (
            bool(found)
            and not is_denied
            and units.is_duration(found[0].unit or units.named_in(text))
        )

    @cached_property
    def _asks_how_long(self) -> bool:
        with suppress(models.Unavailable):
            return int((models.embed(_KINDS) @ self.query.vector).argmax()) == 0
        return False


def _only(scored: Sequence[Scored]) -> Scored | None:
    """The first, if they all say the same."""
    is_agreed = all(values.are_same(e.candidate.value, scored[0].candidate.value) for e in scored)
    return scored[0] if scored and is_agreed else None
