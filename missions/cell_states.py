"""One cell of a tracked table, and what a run's sightings do to it. It is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from language import units
from research.tracking import values
from research.tracking.results import Sighting, Value

TREND = 24  # the values in a cell's small line
MOST_OTHERS = 4


@dataclass(frozen=True)
class CellState:
    row: str
    column: str  # its key and its type, since a number cannot go on as a date
    present: Sighting | None = None
    since: datetime | None = None
    seen_at: datetime | None = None  # when a source last gave it
    looked_at: datetime | None = None  # the start of the last run that looked for it
    before: Sighting | None = None
    trend: tuple[float, ...] = ()
    others: tuple[Sighting, ...] = ()  # what else the last run saw: other values, and doubtful ones
    is_missing: bool = False
    is_own: bool = False  # the person typed it, or emptied the cell
    is_pinned: bool = False
    overruled: Value | None = None  # what the person corrected, which a source may go on saying
    candidates: tuple[Sighting, ...] = ()  # other figures of its pages, which the person can pick
    is_gone: bool = False  # its page was read, and no longer has its place to itself
    last_read: Sighting | None = None  # a document's value, or the nearest passage to an empty cell

    @property
    def is_emptied(self) -> bool:
        return self.is_own and self.present is None

    @property
    def nearest(self) -> Sighting | None:
        is_shown = self.last_read and self.last_read.quote and not (self.present or self.others)
        return self.last_read if is_shown and not self.is_own else None

    @property
    def found_at(self) -> datetime | None:
        """The start of the run that gave the present value and its quote, if that is known."""
        return None if self.is_own or self.is_pinned else self.seen_at

    def after(self, sightings: Sequence[Sighting], at: datetime) -> "CellState":
        """A value that was not found, or cannot be compared, leaves the last one standing."""
        sightings = [self._compared(each) for each in sightings]
        good = [each for each in sightings if not each.value.doubt]
        if self.present and self.present.is_the_sellers:  # a review does not stand in for its shop
            good = [e for e in good if e.is_the_sellers or e.url == self.present.url]
        state = replace(self, looked_at=at, is_missing=not good)
        if good and (found := self._likeliest(good)) and not self._holds_against(found):
            if self.present and values.are_same(found.value, self.present.value):
                stays_public = found.is_private and not self.present.is_private
                present = self.present if stays_public or self.is_pinned else found
                state = replace(
                    state,
                    present=present,
                    seen_at=at,
                    is_own=self.is_own and present is self.present,
                )
            else:
                state = replace(state.with_value(found, at), is_own=False, overruled=None)
        others: list[Sighting] = []
        for each in sightings:
            known = [*others, *filter(None, [state.present])]
            if not any(values.are_same(each.value, k.value) for k in known):
                others.append(each)
        return replace(state, others=tuple(others[:MOST_OTHERS]))._in_one_spelling(self.present)

    def with_value(self, seen: Sighting, at: datetime) -> "CellState":
        number = seen.value.number
        trend = (*self.trend, *([] if number is None else [float(number)]))[-TREND:]
        return replace(self, present=seen, before=self.present, since=at, seen_at=at, trend=trend)

    def _in_one_spelling(self, last: Sighting | None) -> "CellState":
        """Of "$" and "USD", the one that says more."""
        if not (last and self.present and units.is_money(self.present.value.unit)):
            return self
        given = (each.value.unit for each in (self.present, last) if each.value.unit)
        unit = min(given, key=lambda each: len(units.meanings(each)))

        def spelled(seen: Sighting) -> Sighting:
            is_it = seen.value.unit and units.agree(seen.value.unit, unit)
            return replace(seen, value=replace(seen.value, unit=unit)) if is_it else seen

        return replace(
            self, present=spelled(self.present), before=self.before and spelled(self.before)
        )

    def _compared(self, seen: Sighting) -> Sighting:
        """In a column without a unit, that of the present value counts."""
        unit = self.present.value.unit if self.present else ""
        is_the_same = self.present and values.are_same(seen.value, self.present.value)
        if seen.value.doubt or is_the_same or units.agree(seen.value.unit, unit):
            return seen
        other = values.in_another_unit(seen.value.text, seen.value.unit, unit)
        return replace(seen, value=replace(seen.value, doubt=other.doubt, wanted=unit))

    def _likeliest(self, good: list[Sighting]) -> Sighting:
        """Where sources disagree, the cell stays with its own, or it would flip between them."""
        if (present := self.present) is None:
            return good[0]
        ranked = sorted(good, key=lambda each: not values.are_same(each.value, present.value))
        sellers = [] if present.is_the_sellers else [e for e in ranked if e.is_the_sellers]
        own = [each for each in ranked if each.url == present.url]
        return (own if own and (own[0].is_the_sellers or not sellers) else sellers or ranked)[0]

    def _holds_against(self, found: Sighting) -> bool:
        is_corrected = self.overruled is not None and values.are_same(found.value, self.overruled)
        is_the_same = self.present is not None and values.are_same(found.value, self.present.value)
        return (self.is_pinned or is_corrected) and not is_the_same
