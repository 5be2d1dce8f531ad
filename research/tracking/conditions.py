"""Yes or no without a chat model: a bound is compared by code, and a statement is weighed."""

from collections.abc import Sequence
from fractions import Fraction

from language import models, quantities, support, units, words
from language.cues import Cue
from language.quantities import Quantity
from language.translation import gettext as _
from research.tracking import candidates
from research.tracking.lines import Line, Lines
from research.tracking.naming import essence
from research.tracking.results import Value
from research.tracking.tables import Column, Type

STILL_SO, SAYS_SO = 0.5, 0.95  # the entailment model's support
BEFORE_A_SUBJECT = 4  # words

Answer = tuple[bool, Line, str]  # with the words that it rests on, if they are a figure


def by_its_bound(lines: Lines, column: Column) -> Answer | None:
    """For a column such as "under 10 kW". Every such figure must lie on the same side."""
    if (limit := _limit_in(column)) is None:
        return None
    about = essence(column.name.replace(limit.text, " "))
    figures = candidates.of(lines, Column("", Type.MONEY if limit.currency else Type.NUMBER))
    sides = [
        (side, each.line, each.value.text)
        for each in figures
        if about <= essence(f"{each.label} {lines.said(each.line)}")
        if (side := _side_of(each.value, limit)) is not None
    ]
    if not sides or len({side for side, *_ in sides}) > 1 or sides[0][0] == 0:
        return None
    side, line, written = sides[0]
    return (side > 0) == (limit.bound == "above"), line, written


def by_its_words(
    lines: Lines, nearest: Sequence[Line], column: Column, about: str
) -> Answer | None:
    """A "no" needs a denial, since the entailment model also sees one in another subject."""
    if _limit_in(column):
        return None
    claim = support.Sentence.of(f"{about or 'It'} {column.name.rstrip('?')}.", lines.language)
    passages = {
        support.Passage(lines.said(line), lines.language, about): line
        for line in sorted(nearest, key=lambda line: line.start)
        if not line.is_row  # whose words are those of all its columns
    }
    finding = support.weigh(claim, list(passages))
    if finding.reason == _(support.NO_MODELS):
        raise models.Unavailable(finding.reason)
    if finding.stance == support.Stance.OPEN or finding.passages[0] not in passages:
        return None
    holds, line = finding.stance == support.Stance.SUPPORTS, passages[finding.passages[0]]
    said = lines.said(line)
    if holds:
        is_sure = _says_so(said, column, about) and not _is_of_another_time(said, column, about)
    else:
        is_sure = bool(words.denials(said))
    return (holds, line, "") if is_sure else None


def _says_so(said: str, column: Column, about: str) -> bool:
    """A check goes largely by shared words, and here the row's name gives it most of them."""
    first, space, rest = column.name.rstrip("?").partition(" ")
    place = said.lower().find(about.lower()) if about else -1
    if len(said[: max(place, 0)].split()) > BEFORE_A_SUBJECT:
        return False  # the model takes whatever is said of its subject to hold for the row too
    subject = about if place >= 0 else "It"
    claims = (f"{subject} {verb}{first.lower()}{space}{rest}." for verb in ("", "is "))
    return any(each.supports >= SAYS_SO for each in models.entail([(said, c) for c in claims]))


def _is_of_another_time(said: str, column: Column, about: str) -> bool:
    """The entailment model reads over "was … until 2021", unless it is asked about now."""

    def is_dated(text: str) -> bool:
        return any(each.is_year for each in quantities.find(text))

    first, __, rest = column.name.rstrip("?").partition(" ")
    has_a_verb = words.is_stop_word(first)
    if is_dated(column.name) or Cue.FORMERLY.is_in(column.name):
        return False
    if not (is_dated(said) or (has_a_verb and Cue.FORMERLY.is_in(said))):
        return False
    now = f"{first.lower()} now" if has_a_verb else f"is now {first.lower()}"
    subject = about if about and about in said else "It"
    return models.entail([(said, f"{subject} {now} {rest}.")])[0].supports < STILL_SO


def _limit_in(column: Column) -> Quantity | None:
    bounds = (each for each in quantities.find(column.name) if each.bound in ("above", "below"))
    return next((each for each in bounds if each.unit and each.value is not None), None)


def _side_of(value: Value, limit: Quantity) -> int | None:
    """1 above the limit, -1 below it, and None for a figure of another kind."""
    if value.number is None or not value.unit or limit.value is None:
        return None
    for own in units.meanings(value.unit):
        for other in units.meanings(limit.unit):
            if own.kind == other.kind:
                size = (Fraction(value.number) - own.zero) * own.size
                most = (Fraction(limit.value) - other.zero) * other.size
                return (size > most) - (size < most)
    return None
