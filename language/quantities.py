"""Finds quantities as they are written, and compares them across units and spellings."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache
from importlib.metadata import distribution
from itertools import product
from pathlib import Path

from language import dates, numerals, units
from language.cues import Cue
from language.detection import name_of
from language.lexicon import UNSPACED
from language.units import Unit

_SPACES = str.maketrans("\u00a0\u202f\u2009，．", "   ,.")
_WORD = re.compile(r" ?([^\W\d_]{1,30})")
_AFTER_DIGITS = re.compile(r"(?:[,.][-–](?!\d))?[ -]?")
_OPENS_A_NAME = re.compile(r"[^\W\d]\.[^\W\d]\b|(?<= )[^\W\d][-&'’][^\W\d]")  # M.R.P., T-shirt
_CENTS = re.compile(  # 8€90 and 8 € 90
    r"(?:[€$£]|(?P<apart> ?€ ))(?P<cents>\d\d)(?![.,:/-]?\d|[%€$£])"
)
# Not the code 3E5, nor the unit in "5.2 x 10^9/L".
_EXPONENT = re.compile(r"(?:[eE]([+-]\d\d?)| ?[x×*·] ?10\^([+-]?\d\d?))(?![\w/])")
COMMONEST_WORDS = 100


@dataclass(frozen=True, slots=True)
class Quantity:
    """`text`, from `start` to `end`, takes in its bound, sign, unit and period."""

    text: str
    start: int
    end: int
    readings: tuple[Decimal, ...]  # two for 1.250 in an unknown language, the smaller first
    unit: str = ""  # a symbol of `units`, such as "kg", "%", "days", "EUR" or "$"
    per: str = ""  # a symbol too: "months" for "a month", and "kWh" for "/kWh"
    bound: str = ""  # "above", "below" or "about"
    counted: str = ""  # the word after a number without a unit, unless it is a very common one
    is_scaled: bool = False  # by a word such as "million"
    is_spelled: bool = False
    opens_a_range: bool = False  # which the next quantity closes

    @property
    def value(self) -> Decimal | None:
        return self.readings[0] if len(self.readings) == 1 else None

    @property
    def currency(self) -> str:
        return self.unit if units.is_money(self.unit) else ""

    @property
    def period(self) -> str:
        return self.per if units.is_duration(self.per) else ""

    @property
    def is_year(self) -> bool:
        """Whether it could be one."""
        return not self.unit and bool(re.search(r"(?<![\d.,−-])(?:1\d|2[01])\d\d$", self.text))


def find(text: str, language: str | None = None) -> list[Quantity]:
    """In reading order, without dates, times and versions.

    `language` is that of the whole document. It settles whether 1.250 is above a thousand.
    """
    plain = text.translate(_SPACES)
    taken = bytearray(len(text))
    for day in dates.find(plain, language):
        if day.month:
            taken[day.start : day.end] = b"\1" * len(day.text)
    numbers = [
        (*m.span(), numerals.readings(m[0]), False) for m in numerals.DIGITS.finditer(plain)
    ] + [(start, end, {"": n}, True) for n, start, end in numerals.in_words(plain, language)]
    found: list[Quantity] = []
    for start, end, readings, is_spelled in sorted(numbers, key=lambda each: each[0]):
        done = found[-1].end if found else 0
        if not readings or start < done or taken[start]:
            continue
        if each := _read(plain, done, start, end, readings, language):
            # In most languages, the word for one is also the article.
            if is_spelled and each.value == 1 and not each.unit and language not in ("en", None):
                continue
            if found and numerals.JOINS_A_RANGE.fullmatch(plain, done, each.start):
                found[-1], each = _range(found[-1], each)
            found.append(replace(each, text=text[each.start : each.end], is_spelled=is_spelled))
    return found


def with_unit(quantity: Quantity, unit: str, language: str | None = None) -> Quantity:
    """Read again with the unit that its table's header gives: 22.900 EUR has one reading."""
    found = find(f"{quantity.text} {unit}", language)
    readings = found[0].readings if len(found) == 1 else quantity.readings
    is_scaled = quantity.is_scaled or any(each.is_scaled for each in found)
    return replace(quantity, unit=unit, readings=readings, is_scaled=is_scaled)


def same_kind(one: Quantity, other: Quantity) -> bool:
    """Both are lengths, say, or sums in one currency. A bare number may be anything."""
    return any(_conversions(one, other))


def equal(one: Quantity, other: Quantity) -> bool:
    """Whether the amounts are the same in some reading. Bounds are not compared."""
    return any(Fraction(value) in _in_terms_of(one, other) for value in one.readings)


def agrees(claimed: Quantity, given: Quantity) -> bool:
    """Whether `claimed` is `given` or an honest rounding of it, with no opposite bound."""
    if {claimed.bound, given.bound} == {"above", "below"}:
        return False
    reaches = (_reach(claimed, value) for value in claimed.readings)
    return any(low <= v <= high for low, high in reaches for v in _in_terms_of(claimed, given))


def _reach(quantity: Quantity, value: Decimal) -> tuple[Fraction, Fraction]:
    """The exact values that may be written so. Rounding moves one by a twentieth at most."""
    exact = Fraction(value)
    if quantity.is_year and not quantity.bound:
        return exact, exact
    written, bare = (int(each.as_tuple().exponent) for each in (value, value.normalize()))
    # The zeros of 22,900 may be exact. Those of 20,000 or "about 500" are not.
    is_round = quantity.bound or (written == 0 and bare >= 3)
    step = Fraction(10) ** (bare if is_round else written)
    half, whole = min(step / 2, abs(exact) / 20), min(step, abs(exact) / 5)
    down, up = {"above": (Fraction(), whole), "below": (whole, Fraction())}.get(
        quantity.bound, (half, half)
    )
    return exact - down, exact + up


def _in_terms_of(target: Quantity, given: Quantity) -> set[Fraction]:
    return {
        (Fraction(value) - theirs.zero) * theirs.size / ours.size + ours.zero
        for ours, theirs in _conversions(target, given)
        for value in given.readings
    }


def _conversions(one: Quantity, other: Quantity) -> Iterator[tuple[Unit, Unit]]:
    if any(not (each.unit or each.counted or each.per) for each in (one, other)):
        yield Unit(""), Unit("")
        return
    # A period that only one of them gives may go without saying in the other.
    for with_per in [True] if one.per and other.per else [True, False]:
        for ours, theirs in product(_meanings(one, with_per), _meanings(other, with_per)):
            # "64 MB" is not "64 MB" in its other sense, or it would equal 67 MB.
            if ours.kind == theirs.kind and (one.unit != other.unit or one.per != other.per):
                yield ours, theirs
            elif ours == theirs:
                yield ours, ours


def _meanings(quantity: Quantity, with_per: bool) -> list[Unit]:
    own = units.meanings(quantity.unit) or [Unit("count")]
    if not (with_per and quantity.per):
        return own
    pairs = product(own, units.meanings(quantity.per))
    return [Unit(f"{unit.kind}/{per.kind}", unit.size / per.size) for unit, per in pairs]


def _read(
    text: str, done: int, start: int, end: int, readings: dict[str, Decimal], language: str | None
) -> Quantity | None:
    """Around the number at `start:end`. The text up to `done` belongs to the one before."""
    names, digits = units.names(language), text[start:end]
    is_negative = _has_minus(text, done, start) or text[start - 2 : start] in ("$-", "€-", "£-")
    start -= is_negative
    unit, first = names.before(text, at := _back(text, start))
    if not (unit and first >= done and units.may_lead(unit, text[first:at])):
        unit, first = "", start
        before = text[max(start - 2, done) : start].removesuffix("-")[-1:]
        if (before.isalpha() and before < UNSPACED) or before == "_":
            return None  # part of a name, such as A4 or COVID-19
    elif not is_negative and (is_negative := _has_minus(text, done, first)):
        first -= 1

    if exponent := _EXPONENT.match(text, end):
        times = int(exponent[1] or exponent[2])
        readings, end = {"": min(readings.values()).scaleb(times)}, exponent.end()
    power, end = _scale(text, end, bool(unit), language)
    values = [n.scaleb(power) for n in _likely(readings, language)]
    above = power
    while above and text[end - 1] >= UNSPACED and (rest := numerals.DIGITS.match(text, end)):
        lower, last = _scale(text, rest.end(), False, language)  # as in 3万5000
        if lower >= above or not (parts := numerals.readings(rest[0])):
            break
        values, above, end = [values[0] + max(parts.values()).scaleb(lower)], lower, last
    following, last = names.at(text, at := _skip(text, end))
    if numerals.periods(language).at(text, at)[1] > last or (
        text[end:last] == "s" and digits.endswith("0")  # "5 an hour" and "the 1990s"
    ):
        following = ""
    cents = None if unit or power else _cents(text, end, language)
    if cents and not re.search(r"[.,]\d\d?$", digits):
        readings = {"": max(readings.values()) + Decimal(cents["cents"]).scaleb(-2)}
        values, unit, end = [readings[""]], following, cents.end()
    elif text[end:last] == "m" and not unit:  # metres or millions
        values, end = [values[0], values[0].scaleb(6)], last
    elif following and (not unit or (units.agree(unit, following) and not _leads(text, last))):
        unit, end = following if len(following) > len(unit) else unit, last
    if units.is_money(unit) and not power and len(set(readings.values())) > 1:
        small, large = sorted(readings.values())  # only fuel is priced to three places
        values = [small, large] if values == [small] and small < 3 else [large]

    is_an_ending = text[end : end + 1].islower()  # as in "4th"
    word = None if unit or is_an_ending else _WORD.match(text, end)
    per, last = _per(text, end, language)
    counted = word[1] if word and not per and word[1].lower() not in _common(language) else ""
    if counted and word:
        per, last = _per(text, word.end(), language)
    end = last if per else end
    bound, first, end = _bound(text, done, first, end)
    signed = tuple(-n if is_negative else n for n in values)
    return Quantity("", first, end, signed, unit, per, bound, counted, bool(power))


def _cents(text: str, end: int, language: str | None) -> re.Match[str] | None:
    """After a space, two digits may count something else, as in "8 € 90 days"."""
    found = _CENTS.match(text, end)
    if not (found and found["apart"]):
        return found
    rest = text[found.end() : found.end() + 30].lstrip(" ")
    is_all = rest[:1] in ".,;!?|()*~\n" or Cue.WITH_TAX.pattern.match(rest)
    return found if is_all or _per(text, found.end(), language)[0] else None


def _likely(readings: dict[str, Decimal], language: str | None) -> list[Decimal]:
    values = sorted(set(readings.values()))
    if len(values) > 1 and (sign := numerals.decimal_sign(language)) in readings:
        return [readings[sign]]
    # Three digits after a comma are seldom decimals.
    return values[-1:] if readings.get(".") == values[-1] else values


def _scale(text: str, end: int, is_money: bool, language: str | None) -> tuple[int, int]:
    at = _skip(text, end)
    power, last = numerals.scales(language).at(text, at)
    if not power or _OPENS_A_NAME.match(text, at) or units.names(language).at(text, at)[1] > last:
        return 0, end
    if last == at + 1 and text[at] < UNSPACED and text[at] not in "kK":
        is_money |= units.is_money(units.names(language).at(text, _skip(text, last))[0])
        if not (is_money or text[at] == "M" or (at == end and text[at] == "B")):
            return 0, end
    return int(power), last


def _per(text: str, end: int, language: str | None) -> tuple[str, int]:
    """Passes over one other word, as in "per user per month"."""
    for _ in range(2):
        at = end + text.startswith(" ", end)
        if (period := numerals.periods(language).at(text, at))[0]:
            return period
        divides, at = numerals.dividers(language).at(text, at)
        if divides and (unit := units.names(language).at(text, _skip(text, at)))[0]:
            return unit
        if not (divides and (word := _WORD.match(text, at))):
            break
        end = word.end()
    return "", end


def _bound(text: str, done: int, start: int, end: int) -> tuple[str, int, int]:
    bound, first = numerals.BOUNDS.before(text, _back(text, start))
    if bound == "from":  # a lowest price, unless it stands in a sentence: "it fell from 49"
        opens = (
            text[max(first - 2, 0) : first].strip(" ") in ("", ":", "|") or text[first].isupper()
        )
        bound = "above" if opens else ""
    if bound and first >= done:
        return bound, first, end
    bound, last = numerals.BOUNDS_AFTER.at(text, end + text.startswith(" o", end))
    return (bound, start, last) if bound and not _leads(text, last) else ("", start, end)


def _range(low: Quantity, high: Quantity) -> tuple[Quantity, Quantity]:
    """In "2 to 3 million EUR a year", the ends share what only one of them says."""
    if low.is_year and (high.unit or not high.is_year):
        return low, high
    if high.is_scaled and not low.is_scaled and not (low.unit and not low.currency):
        power = int(high.readings[0].log10() // 3 * 3) if high.readings[0] > 0 else 0
        if (scaled := tuple(n.scaleb(power) for n in low.readings))[0] <= high.readings[0]:
            low = replace(low, readings=scaled, is_scaled=True)
    bound = low.bound if low.bound == "about" else ""
    unit, per = low.unit or high.unit, low.per or high.per
    low = replace(low, unit=unit, per=per, bound=bound, counted=high.counted, opens_a_range=True)
    return low, replace(high, unit=high.unit or low.unit)


def _has_minus(text: str, done: int, start: int) -> bool:
    is_range = 0 < done == start - 2 and text[done] == " "
    is_free = text[max(start - 2, 0) : start - 1].strip() in "([:|~≈"
    return start > done and not is_range and text[start - 1] in "-−" and is_free


def _leads(text: str, at: int) -> bool:
    return text[at : at + 2].strip()[:1].isdigit()


def _back(text: str, at: int) -> int:
    return at - (text[at - 1 : at] == " ")


def _skip(text: str, at: int) -> int:
    return match.end() if (match := _AFTER_DIGITS.match(text, at)) else at


@cache
def _common(language: str | None) -> frozenset[str]:
    """The commonest words of the language's Wikipedia, which jusText lists in order."""
    path = distribution("justext").locate_file(f"justext/stoplists/{name_of(language or 'en')}.txt")
    with suppress(OSError):
        return frozenset(Path(str(path)).read_text("utf-8").lower().split()[:COMMONEST_WORDS])
    return frozenset()
