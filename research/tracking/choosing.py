"""Reading a cell without a chat model: by labels, layout, arithmetic and the two small models.

The column's name is the only question. Where two values fit as well, neither is taken.
Reading by meaning raises `models.Unavailable`, since it would find less without saying so.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from language import models, quantities, spelling, units, words
from language.cues import Cue
from language.detection import language_of
from language.index.vocabulary import Vocabulary
from language.ranking import Entry, Query, Ranker
from research.tracking import candidates, values
from research.tracking.candidates import Candidate
from research.tracking.lines import Line, Lines
from research.tracking.misfits import OPENING, THE_PRICE, Misfits
from research.tracking.naming import essence
from research.tracking.restating import are_related
from research.tracking.tables import Column, Type

EMBEDDED_LINES, EMBEDDED_LABELS, SENTENCES, JUDGED = 10, 24, 3, 4
SYNONYM, RELATED, AHEAD = 0.9, 0.85, 0.01  # a label's closeness to the column's name
SUPPORTED = 0.9
BEFORE, AFTER = 150, 40  # characters around a value that the entailment model reads
NEXT_TO = 5  # words between a thing's name and its value
SHORT_ANSWER, TITLE = 4, 12  # words
_TIME, _NAME = "period of time", "name"
_KINDS = (_TIME, "price", "size", _NAME)  # of what a column asks for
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
    def __init__(self, lines: Lines, column: Column, about: str, by_meaning: bool) -> None:
        self.lines, self.column, self.about, self.by_meaning = lines, column, about, by_meaning
        self.query = Query(column.name)
        self.asked = essence(column.name)
        self.misfits = Misfits(lines, column, about, by_meaning)
        self.is_the_price = self.misfits.is_the_price

    @cached_property
    def nearest(self) -> list[Line]:
        """The lines that bear on the column, best first. A bare label stands for what follows."""
        lines = self.lines
        ranker = Ranker(
            Entry(n, lines.words(line.lead or line.header), lines.said(line))
            for n, line in enumerate(lines.all)
            if not line.is_label
        )
        self.query.vector = models.embed([self.column.name])[0] if self.by_meaning else None
        matches = ranker.rank(self.query, embed=EMBEDDED_LINES, or_fail=True)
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
        return self._scored([each for each in self.candidates if self.misfits.may_be_meant(each)])

    @property
    def likeliest(self) -> list[Line]:
        """The lines with a value of the right type."""
        ranked = sorted(self.scored, key=lambda each: (-each.fit, not each.candidate.addends))
        found = [each.candidate for each in ranked if each.fit >= Fit.NAMED]
        if self.column.type != Type.TEXT:
            found += [*(each.candidate for each in ranked), *self.candidates]
        return list(dict.fromkeys(each.line for each in found))

    def choose(self) -> Scored | None:
        best = self._choose()
        if not best or self.misfits.may_be_replaced(found := best.candidate):
            return None
        is_settled = best.fit == Fit.EXACT or found.addends
        is_named = self.is_named_in(found.label)
        return None if not is_settled and self.misfits.answers_another(found, is_named) else best

    def _choose(self) -> Scored | None:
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

    def _scored(self, found: Sequence[Candidate]) -> list[Scored]:
        """Where no label has the column's words, the one that is clearly closest in meaning."""
        fits = {each: self._fit_by_words(each) for each in found}
        labelled = [each for each in found if each.is_labelled]
        if self.by_meaning and labelled and max(fits.values()) < Fit.NAMED:
            near = self._closest([each for each in labelled if not each.is_bare] or labelled)
            for each, own in near.items():
                rivals = (near[e] for e in near if not values.are_same(e.value, each.value))
                is_a_sentence = each.by_lead and self.lines.said(each.line).endswith(".")
                if own >= max(SYNONYM, AHEAD + max(rivals, default=0)) and not is_a_sentence:
                    fits[each] = Fit.NAMED
                elif own >= RELATED:
                    fits[each] = Fit.RELATED
        return [Scored(each, fit) for each, fit in fits.items() if fit]

    @property
    def _is_english(self) -> bool:
        """The entailment model takes any date for a "Lieferdatum", as for any unknown word."""
        name = self.column.name
        is_known = self.column.type != Type.DATE or "date" in name.lower().split()
        return self.lines.language in ("en", None) and (is_known or language_of(name) == "en")

    def _closest(self, found: Sequence[Candidate]) -> dict[Candidate, float]:
        """The model makes little of a lone word, so each has the value, in two spellings."""
        near = dict.fromkeys(found[-EMBEDDED_LABELS:], 0.0)
        for spelled in (str, lambda label: f"- {label.lower()}"):
            name = spelled(self.column.name)
            texts = (f"{n}: {e.value.text[:AFTER]}" for e in near for n in (spelled(e.label), name))
            asked, *vectors = models.embed([name, *texts])
            for each, said, wanted in zip(near, vectors[::2], vectors[1::2], strict=True):
                near[each] += float(said @ (asked + wanted)) / 4
            near = dict(sorted(near.items(), key=lambda pair: -pair[1])[:JUDGED])
        return near

    def _fit_by_words(self, candidate: Candidate) -> Fit:
        if candidate.is_labelled:
            said = essence(re.sub(r"\S*\d\S*", " ", candidate.label))
            if said == self.asked and not re.search(r"\(.*\w{4}", candidate.label):
                return Fit.EXACT
            if self.is_named_in(candidate.label) or (
                said and said <= _THE_DATE and self._asks_its_date
            ):
                return Fit.NAMED
            return Fit.RELATED if self.is_the_price or said & self.asked else Fit.NONE
        line = candidate.line
        before = " ".join(candidate.label.split()[-NEXT_TO:])
        after = " ".join(self.lines.words((candidate.span[1], line.end)).split()[:3])
        beside = essence(before if self.column.type == Type.TEXT else f"{before} {after}")
        is_named = self.is_named_in(f"{self.lines.words(line.lead)} {self.lines.said(line)}")
        is_the_name = essence(candidate.value.text) & self.asked and self.column.type == Type.TEXT
        is_beside = beside & self.asked or self.is_named_in(before)
        return Fit.NAMED if is_named and is_beside and not is_the_name else Fit.RELATED

    @cached_property
    def _asks_its_date(self) -> bool:
        """The plain "Date" of what calls itself an offer is its "Offer date"."""
        first = " ".join(self.lines.said(self.lines.all[0]).split()[:TITLE])
        kind = essence(f"{self.lines.document.page.title} {first}")
        return self.column.type == Type.DATE and self.asked <= kind

    def _is_hinted_at(self, candidate: Candidate) -> bool:
        """By the words before it, as a delivery time is by "We deliver in"."""
        said = essence(candidate.label)
        if self.is_the_price:
            last = candidate.label if candidate.is_labelled else candidate.label.rpartition(" ")[2]
            return bool(said & THE_PRICE) or Cue.PRICE.is_in(last)
        own = essence(self.column.name.split()[0])  # not the "period" of "Notice period"
        return are_related(said, own)

    def is_named_in(self, text: str) -> bool:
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
            scored = [each for each in scored if not is_a_part(each, scored)]
        best = self._best(scored)
        if not (first := _only(best)):
            return self._the_whole(scored) if self.is_the_price else None
        found = first.candidate
        others = [
            e.candidate for e in scored if not values.are_same(e.candidate.value, found.value)
        ]
        is_backed = found.addends or (not others and self._is_hinted_at(found))
        if first.fit == Fit.RELATED and not (self.is_the_price and is_backed):
            return None
        if first.fit < Fit.EXACT and self.is_also_answered_in_words():
            return None
        if any(each.candidate.is_labelled for each in best):
            return first
        # A sentence may give a list price, a deposit or an earlier sum just as well.
        rivals = (
            others
            if self.is_the_price
            else [e for e in others if e.line == found.line and e.span > found.span]
        )
        return None if rivals else first

    def _the_whole(self, scored: list[Scored]) -> Scored | None:
        """The last sum if it alone is called the total, or the largest if others back it."""
        named = [e for e in scored if e.fit >= Fit.NAMED and e.candidate.is_labelled]
        sums = {e.candidate.value.number or 0: e for e in named if not e.candidate.is_bare}
        if not sums:
            return None
        if [each for each in named if self._is_called_the_total(each.candidate)] == named[-1:]:
            return named[-1]
        top = sums[whole := max(sums)]
        others = {e.value.number or 0 for e in self.candidates if e.line != top.candidate.line}
        is_backed = any(whole - each in (others | {0}) - {each} for each in others)
        namesakes = [each for each in named if each.candidate.label == top.candidate.label]
        return _only(namesakes) if is_backed else None

    def _is_called_the_total(self, candidate: Candidate) -> bool:
        said = essence(Cue.NET_OR_GROSS.pattern.sub("", candidate.label))
        return said <= THE_PRICE and bool(said - self.asked) and not candidate.is_bare

    def is_also_answered_in_words(self) -> bool:
        """As by "Security deposit: none", beside "Pet deposit: $300", or "Price on request."."""
        # With its capital nouns, "Preis auf Anfrage." looks like a heading.
        is_german, said_in = self.lines.language == "de", self.lines.said
        sentences = (
            said_in(each).split()
            for each in self.lines.all
            if not each.is_label or (is_german and said_in(each).endswith("."))
        )
        return any(
            essence(said[0]) == self.asked and said[1].isalpha() and words.is_stop_word(said[1])
            for said in sentences
            if 1 < len(said) <= SHORT_ANSWER and not any(map(str.isdigit, "".join(said)))
        ) or any(
            self.is_named_in(each.label) and not any(map(str.isdigit, each.value.text))
            for each in candidates.of(self.lines, Column(self.column.name))
            if not (each.line.is_row or each.by_lead)
        )

    def _best(self, scored: list[Scored]) -> list[Scored]:
        """Of "Order date" and "Invoice date", a document means the one that names its own kind."""
        kind = essence(self.lines.said(self.lines.all[0])) - self.asked if scored else set()
        for first in (e.candidate for e in scored if e.fit >= Fit.NAMED):
            if first.is_labelled and first.line == self.lines.all[0]:  # a rival is no title
                kind -= essence(first.label)

        def rank(each: Scored) -> tuple[int, bool, bool]:
            found = each.candidate
            is_a_total = self.is_the_price and bool(found.addends)
            is_below = found.is_labelled and found.line != self.lines.all[0]
            is_its_own = is_below and bool(kind & essence(found.label))
            return each.fit + 3 * is_a_total, found.is_labelled, is_its_own

        top = max(map(rank, scored), default=None)
        return [each for each in scored if rank(each) == top]

    def _judged(self, scored: list[Scored]) -> Scored | None:
        """The entailment model says whether the line states it. It knows English only."""
        if not scored:
            return None
        if scored[0].fit >= Fit.NAMED:
            are_figures = all(self.misfits.quantity(each.candidate) for each in scored)
            if self.column.type == Type.TEXT and not are_figures:  # the value follows its name
                places = {line: n for n, line in enumerate(self.nearest)}
                scored = [min(scored, key=lambda e: places.get(e.candidate.line, len(places)))]
            return _only(scored)
        if not (self.by_meaning and self._is_english):
            return None
        if self.column.type == Type.TEXT:
            scored = [e for e in scored if self._is_hinted_at(e.candidate)]
            scored = [e for e in scored if self._is_a_duration(e.candidate) and self._asks_how_long]
        elif self.column.type == Type.DATE:
            scored = [each for each in scored if each.candidate.span[0] < OPENING]
        if not 0 < len(scored) <= JUDGED:
            return None
        name = self.column.name.lower()
        pairs = [
            (self._around(e.candidate), f"The {name} is {e.candidate.value.text}.") for e in scored
        ]
        judged = zip(scored, models.entail(pairs), strict=True)
        return _only([each for each, verdict in judged if verdict.supports >= SUPPORTED])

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

    @property
    def _asks_how_long(self) -> bool:
        return self._kinds[0] == _TIME

    @property
    def asks_for_time(self) -> bool:
        """Rather than for a name, as "Warranty" does and "Supplier" does not."""
        may_tell = self.by_meaning and self.column.type == Type.TEXT
        return may_tell and self._kinds.index(_TIME) < self._kinds.index(_NAME)

    @cached_property
    def _kinds(self) -> list[str]:
        """The closest to the column's name first."""
        vectors = models.embed([self.column.name, *_KINDS])
        return [_KINDS[place] for place in (-vectors[1:] @ vectors[0]).argsort()]


def is_a_part(one: Scored, scored: Sequence[Scored]) -> bool:
    """Of a total. What is called just as the column is yields only to a total that names it too."""
    return any(
        one.candidate.value.number in each.candidate.addends
        for each in scored
        if one.fit < Fit.EXACT or each.fit >= Fit.NAMED
    )


def _only(scored: Sequence[Scored]) -> Scored | None:
    """The first, if they all say the same."""
    is_agreed = all(values.are_same(e.candidate.value, scored[0].candidate.value) for e in scored)
    return scored[0] if scored and is_agreed else None
