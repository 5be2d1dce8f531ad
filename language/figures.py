"""All that must be compared exactly in a sentence: quantities, dates, versions and codes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from language import dates, numerals, quantities, spelling, units, words
from language.dates import Date
from language.quantities import Quantity

_CLAUSE_END = re.compile(r"[,;.!?] | [·|] ")


@dataclass(frozen=True, slots=True)
class Figure:
    """With no `value`, it is a version or a code, and is compared as it is written."""

    text: str
    start: int
    end: int
    value: Quantity | Date | None = None

    @property
    def quantity(self) -> Quantity | None:
        return self.value if isinstance(self.value, Quantity) else None

    @property
    def is_a_word(self) -> bool:
        """Such as "three", which the writer may have counted."""
        return bool(self.quantity and self.quantity.is_spelled and not self.quantity.unit)


def find(text: str, language: str | None, header: str = "") -> list[Figure]:
    """In reading order. A row's figures have the units and scales of its table's `header`.

    A date's year is also a figure by itself, since a page often gives the year elsewhere.
    """
    found = []
    for day in dates.find(text, language):
        if day.month:
            found.append(Figure(day.text, day.start, day.end, day))
            if (at := day.text.find(str(day.year))) >= 0:
                [year] = quantities.find(str(day.year))
                found.append(Figure(year.text, day.start + at, day.start + at + 4, year))
    for each in quantities.find(text, language):
        readings = _under(column_at(header, text, each.start), each, language) if header else [each]
        found += [Figure(each.text, each.start, each.end, reading) for reading in readings]
    for token in words.TOKEN.finditer(text):
        is_taken = any(each.start < token.end() and token.start() < each.end for each in found)
        if not is_taken and any(map(str.isdecimal, token[0])):
            found.append(Figure(token[0], *token.span()))
    return sorted(found, key=lambda each: (each.start, -each.end))


def agrees(claimed: Figure, given: Figure) -> bool:
    """Whether the amounts agree. Only the whole sentence tells whether the bounds do."""
    match claimed.value, given.value:
        case Quantity() as ours, Quantity() as theirs:
            if ours.is_year and theirs.unit:
                return False
            if are_opposite(claimed, given):
                return quantities.equal(ours, theirs)
            return quantities.agrees(ours, theirs)
        case Date() as ours, Date() as theirs:
            days = {(theirs.month, theirs.day), (theirs.month, None)}
            if ours.is_ambiguous or theirs.is_ambiguous:
                days |= {(theirs.day, theirs.month), (theirs.day, None)}
            is_that_year = ours.year == theirs.year or not (ours.year and theirs.year)
            return is_that_year and (ours.month, ours.day) in days
    return claimed.text.casefold().lstrip("v") == given.text.casefold().lstrip("v")


def are_opposite(one: Figure, other: Figure) -> bool:
    """As "more than 30%" and "less than 30%" are, unless one of them is denied."""
    return {each.quantity.bound for each in (one, other) if each.quantity} == {"above", "below"}


def are_alike(one: Figure, other: Figure) -> bool:
    """Whether one could stand in the other's place, as 49 USD could for 490 EUR."""
    match one.value, other.value:
        case Quantity() as ours, Quantity() as theirs:
            if ours.readings == theirs.readings or (ours.currency and theirs.currency):
                return True
            if ours.unit and theirs.unit:
                return quantities.same_kind(ours, theirs)
            if ours.unit or theirs.unit or ours.is_year or theirs.is_year:
                return ours.is_year and theirs.is_year
            return words.terms(ours.counted) == words.terms(theirs.counted)
        case Date() as ours, Date() as theirs:
            return bool(theirs.day) or (ours.month != theirs.month)
        case None, None:
            return re.sub(r"\d+", "", one.text) == re.sub(r"\d+", "", other.text)
    return False


def clause_of(figure: Figure, text: str, among: Sequence[Figure]) -> str:
    """The words that say what it is of. Those between two like figures go to the second."""
    like = [each for each in among if are_alike(figure, each)]
    start = max((each.end for each in like if each.end <= figure.start), default=0)
    end = min((each.start for each in like if each.start >= figure.end), default=len(text))
    after, *rest = _CLAUSE_END.split(text[figure.end : end])
    before = _CLAUSE_END.split(text[start : figure.start])[-1]
    return f"{before} {figure.text} {after if rest or end == len(text) else ''}"


def neighbours(figure: Figure, text: str) -> set[tuple[str, str]]:
    """The word just before it and the one just after, as far as they say something."""
    before, after = spelling.split(text[: figure.start]), spelling.split(text[figure.end :])
    sides = {"before": before[-1:], "after": after[:1]}
    return {(side, term) for side, word in sides.items() for term in words.terms("".join(word))}


def column_at(header: str, row: str, offset: int) -> str:
    column = row.count("|", 0, offset)
    return "".join(header.split("|")[column : column + 1])


def _under(column: str, quantity: Quantity, language: str | None) -> list[Quantity]:
    unit, scale = units.named_in(column), numerals.scale_in(column)
    if unit and not quantity.unit and (units.is_money(unit) or not quantity.is_year):
        quantity = quantities.with_unit(quantity, unit, language)
    if not scale or quantity.is_scaled:
        return [quantity]
    return [replace(quantity, readings=tuple(n * scale for n in quantity.readings)), quantity]
