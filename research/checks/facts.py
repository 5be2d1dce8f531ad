"""What can be compared in a sentence: its words, figures, names and sense."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

from language.words import names, terms
from research.checks import dates
from research.engine import figures, units
from research.engine.figures import Figure

REFERENCE = "place in a text"  # in place of a unit, for the 5 of "Section 5"
CLAUSE = 120  # the most characters on each side of a figure that say what it is of

_NEGATION = re.compile(
    r"\b(?:not(?! only| just)|no(?!\.? ?\d)|never|none|neither|nor|cannot|without|unable"
    r"|fail(?:s|ed)? to|nicht(?! nur)|kein\w{0,2}|nie|niemals|ohne)\b|n['’]t\b",
    re.IGNORECASE,
)
_OPPOSITES = (
    (
        "rise rose risen increase grow grew grown growth gain climb stieg gestiegen wuchs",
        "fall fell fallen decrease decline drop shrink shrank reduce sank gesunken fiel",
    ),
    ("higher highest höher", "lower lowest niedriger"),
    ("win won gewann", "lose lost verlor"),
    ("profit gewinn", "loss verlust"),
    ("approve accept genehmigt", "reject deny abgelehnt"),
    ("allow permit legal erlaubt", "ban forbid prohibit illegal verboten"),
    ("include inklusive", "exclude exklusive"),
    ("enable", "disable"),
    ("faster fastest", "slower slowest"),
    ("larger largest bigger biggest", "smaller smallest"),
    ("cheaper cheapest", "dearer costlier"),
    ("safe", "unsafe"),
    ("effective", "ineffective"),
)
_SIDES = [(frozenset(terms(one)), frozenset(terms(other))) for one, other in _OPPOSITES]
_CLAUSE_END = re.compile(
    r"[,;] |[.!?] |\n| [·|] | (?:and|but|while|whereas|versus|und|aber|während) "
)
_LIKE_A_NAME = re.compile(r"\b(?:[A-Z]\w*[A-Z]\w*)\b")
_OPENS_BEFORE_AN_ACRONYM = re.compile(r"^[A-Z][a-z]+(?= \w*[A-Z]\w*[A-Z])")  # as in "Choose GIN"
_CONDITION = re.compile(r"\b(?:if|unless|wenn|falls|sofern)\b[^,;.]*", re.IGNORECASE)
_REFERS = re.compile(
    r"(?:\b(?:section|chapter|table|figure|article|abschnitt|kapitel|tabelle|artikel)|§) ?$", re.I
)
_YEAR = re.compile(r"(?P<year>[12]\d{3})")
_A_YEAR_NEXT = re.compile(rf"\.?,? (?:of )?{_YEAR.pattern}\b")
_DIGITS = re.compile(r"\d+(?:st|nd|rd|th|s)?")


@dataclass(frozen=True)
class Facts:
    text: str
    language: str
    terms: frozenset[str]
    figures: tuple[Figure, ...]
    names: tuple[str, ...]
    spelled: tuple[Figure, ...]  # those that are in words, which the writer may have counted

    @classmethod
    def of(cls, text: str, language: str = "") -> Self:
        """`language` is that of the whole text, since one sentence may be too short to tell."""
        found = figures_in(text, language)
        spelled = [each for each in figures.in_words(text) if _is_a_count(each)]
        rest = _without(text, [*found, *spelled])
        # In German every noun has a capital.
        named = (
            names(_OPENS_BEFORE_AN_ACRONYM.sub("", rest))
            if language == "en"
            else _LIKE_A_NAME.findall(rest)
        )
        own = frozenset(term for term in terms(rest) if not _DIGITS.fullmatch(term))
        return cls(text, language, own, (*found, *spelled), tuple(named), tuple(spelled))

    def written(self, figure: Figure) -> str:
        return figure.text if figure.is_year else self.text[figure.start : figure.end]


def figures_in(text: str, language: str) -> list[Figure]:
    days, rest = dates.take_from(text)
    found = figures.in_text(rest, language)
    for place, each in enumerate(found):
        if _REFERS.search(rest, max(0, each.start - 12), each.start):
            found[place] = replace(each, unit=REFERENCE)
    for place, (one, other) in enumerate(pairwise(list(found))):
        if rest[one.end : other.start].strip() in ("-", "–", "to", "bis"):
            found[place : place + 2] = _as_a_range(one, other)
    return [*days, *found]


def agrees(claimed: Figure, given: Figure) -> bool:
    if {claimed.unit, given.unit} & {dates.DAY, dates.MONTH}:
        return claimed.unit == given.unit and not set(claimed.values).isdisjoint(given.values)
    return not (claimed.is_year and given.unit) and figures.agrees(claimed, given)


def are_alike(one: Figure, other: Figure) -> bool:
    """Whether one could stand in the other's place, as 49 USD could for 490 EUR."""
    both_money = units.is_money(one.unit) and units.is_money(other.unit)
    return both_money or (one.unit == other.unit and one.is_year == other.is_year)


def clause_at(text: str, start: int, end: int) -> str:
    before = _CLAUSE_END.split(text[max(0, start - CLAUSE) : start])[-1]
    return f"{before} {_CLAUSE_END.split(text[end : end + CLAUSE])[0]}"


def neighbours(text: str, figure: Figure) -> set[str]:
    """The terms next to a figure, which say what a bare 5 counts."""
    before = _CLAUSE_END.split(text[max(0, figure.start - CLAUSE) : figure.start])[-1]
    after = _CLAUSE_END.split(text[figure.end : figure.end + CLAUSE])[0]
    return {*terms(before)[-2:], *terms(after)[:3]}


def year_after(text: str, date: Figure) -> str:
    """The year that a day or month is given with, if any."""
    found = _YEAR.search(date.text) or _A_YEAR_NEXT.match(text, date.end)
    return found["year"] if found else ""


def denied(text: str) -> set[str]:
    """The terms that stand only just after a "not". A condition denies nothing."""
    text = _CONDITION.sub("", text)
    after = (clause_at(text[found.end() :], 0, 0) for found in _NEGATION.finditer(text))
    counts = Counter(term for clause in after for term in terms(clause)[:2])
    return set(counts) - set(Counter(terms(text)) - counts)


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def are_opposed(one: set[str] | frozenset[str], other: set[str]) -> bool:
    """Whether one says only "rose", say, and the other only "fell"."""
    for up, down in _SIDES:
        sides = [(bool(each & up), bool(each & down)) for each in (one, other)]
        if sorted(sides) == [(False, True), (True, False)]:
            return True
    return False


def _is_a_count(figure: Figure) -> bool:
    """ "One" and "third" are seldom figures: one of the first, a third party."""
    return figure.values[0] > 1 and not figure.text.endswith(("second", "third", "th"))


def _as_a_range(low: Figure, high: Figure) -> tuple[Figure, Figure]:
    """The ends of "1.2 to 1.5 million EUR" share a scale and unit, and "2019-20" a century."""
    if low.is_year and re.fullmatch(r"\d\d", high.text) and not high.unit:
        year = figures.in_text(low.text[:2] + high.text)[0]
        return low, replace(high, text=year.text, values=year.values)
    if low.is_year or not (low.values and high.values):
        return low, high
    scaled = figures.in_text(low.text + high.text.lstrip("0123456789.,"))[0].values
    is_shared = high.is_scaled and not low.is_scaled and scaled and scaled[0] < high.values[0]
    unit = low.unit or high.unit
    return (
        replace(low, values=scaled if is_shared else low.values, unit=unit),
        replace(high, unit=high.unit or unit),
    )


def _without(text: str, found: Sequence[Figure]) -> str:
    letters = list(text)
    for figure in found:
        letters[figure.start : figure.end] = "·" * (figure.end - figure.start)
    return "".join(letters)
