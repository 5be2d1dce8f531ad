"""What a text says for or against a value that a chat model found in it.

Code's own refusals are cautious, and the model is asked so as to get past them. So one of them
counts here only where the text has a better answer.
"""

from dataclasses import dataclass
from functools import cached_property

from language import dates, quantities, units
from language.passages import Span
from research.tracking import values
from research.tracking.choosing import Chooser, Fit, Scored, is_a_part
from research.tracking.lines import Line, Lines
from research.tracking.results import Value
from research.tracking.tables import Column


@dataclass(frozen=True)
class Pick:
    value: Value
    span: Span
    lines: Lines
    line: Line

    def agrees_with(self, other: "Pick") -> bool:
        """Two answers may cut the same words differently."""
        overlaps = self.span[0] < other.span[1] and other.span[0] < self.span[1]
        is_reworded = overlaps and self.lines is other.lines and self.value.number is None
        return is_reworded or values.are_same(self.value, other.value)


class Vetting:
    """It goes by words and layout alone, so it comes out the same on every machine."""

    def __init__(self, pick: Pick, column: Column, about: str, asks_for_time: bool) -> None:
        self.pick, self.column, self.asks_for_time = pick, column, asks_for_time
        self.chooser = Chooser(pick.lines, column, about, by_meaning=False)

    @property
    def is_refused(self) -> bool:
        """As of the wrong kind, as a part of the total, or as the answer to another question."""
        if not self.column.is_a_figure:
            return self.asks_for_time and not self._is_named and self._is_no_time
        chooser = self.chooser
        if self._own:
            return chooser.is_the_price and all(is_a_part(e, chooser.scored) for e in self._own)
        misfits = [e for e in chooser.candidates if values.are_same(e.value, self.pick.value)]
        if not misfits or any(
            chooser.misfits.may_be_meant(e) or (e.is_labelled and chooser.is_named_in(e.label))
            for e in misfits
        ):
            return False
        is_outdone = any(each.fit == Fit.EXACT for each in self._rivals)
        is_labelled = all(each.is_labelled for each in misfits)
        return (is_labelled and is_outdone) or chooser.is_also_answered_in_words()

    @property
    def is_tied(self) -> bool:
        """To the column, better than any other value: by its words, as a total, or being alone."""
        if not self.column.is_a_figure:
            return self._is_named
        if not self._own:
            return False
        if self._has_no_rival:
            return True
        best = max(each.fit for each in self._own)
        is_a_total = self.chooser.is_the_price and any(e.candidate.addends for e in self._own)
        return is_a_total or (best >= Fit.NAMED and all(e.fit < best for e in self._rivals))

    @cached_property
    def _own(self) -> list[Scored]:
        scored = self.chooser.scored
        return [e for e in scored if values.are_same(e.candidate.value, self.pick.value)]

    @property
    def _rivals(self) -> list[Scored]:
        return [each for each in self.chooser.scored if each not in self._own]

    @property
    def _has_no_rival(self) -> bool:
        misfits = self.chooser.misfits
        return all(
            values.are_same(each.value, self.pick.value)
            or not misfits.may_be_meant(each)
            or misfits.may_be_replaced(each)
            for each in self.chooser.candidates
        )

    @cached_property
    def _is_named(self) -> bool:
        lines, line = self.pick.lines, self.pick.line
        return self.chooser.is_named_in(
            f"{lines.words(line.lead or line.header)} {lines.said(line)}"
        )

    @property
    def _is_no_time(self) -> bool:
        """It is a heading, a sum of money, or a count of something else."""
        lines, line, (start, end) = self.pick.lines, self.pick.line, self.pick.span
        said, start, end = lines.text[line.start : line.end], start - line.start, end - line.start
        if any(each.month for each in dates.find(self.pick.value.text, lines.language)):
            return False
        found = quantities.find(said.replace("\n", " "), lines.language)
        if figures := [each for each in found if each.start < end and start < each.end]:
            is_a_count = self.pick.value.text.isdecimal() and bool(figures[0].counted)
            is_a_time = any(units.is_duration(e.unit or units.named_in(said)) for e in figures)
            return not is_a_time and (is_a_count or all(each.currency for each in figures))
        is_the_title = lines.said(line) == lines.document.page.title
        return is_the_title or (line.is_label and line == lines.all[0])
