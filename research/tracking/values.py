"""Reading a cell's words as a value, so that 22,900 and 22.900 € and €22.9k are one."""

import re
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

from filetext.views import STRUCK, Price
from language import dates, numerals, quantities, spelling, units, words
from language.cues import Cue
from language.translation import current_language, gettext_noop, respelled
from language.translation import gettext as _
from research.tracking.naming import MONEY, meaning
from research.tracking.results import OTHER_UNIT, Value
from research.tracking.tables import Column, Type

# Raised whenever the same words may be read as another value than before.
EDITION = 6
LONGEST = 200
RANGE = gettext_noop("It is a range.")
SEVERAL = gettext_noop("It has several figures.")
TWO_READINGS = gettext_noop("It can be read in two ways.")
BOUND = gettext_noop("It is only a bound.")

_NOTHING = re.compile(
    r"[\W_]*|(?:n/?a|k\.? ?a|tbd|tba|unknown|unbekannt|none found|no data|undisclosed"
    r"|(?:not|nicht) (?:found|available|stated|disclosed|published|known|gefunden|bekannt))\b.*",
    re.IGNORECASE,
)
_YES = re.compile(r"(?:yes|ja|true|included|available|supported)\b|[✓✔✅☑]", re.IGNORECASE)
_NO = re.compile(r"(?:no|nein|false|none|not (?:included|supported))\b|[✗✘❌✕×]", re.IGNORECASE)
_TOTAL = meaning("total sum")  # of money, unless it says of what
_ASIDE = re.compile(r" ?\([^()]*\)")
# Every cell asks these of its column's unit. They are given nothing else, so they keep no text.
_unit_in, _scale_in = lru_cache(units.named_in), lru_cache(numerals.scale_in)


def read(text: str, column: Column, *, header: str = "", language: str = "") -> Value | None:
    """None if the words give no value of the column's type. `header` may name a unit or scale."""
    text = " ".join(STRUCK.sub("", text).split())
    if column.type == Type.YESNO:
        # In "Available: no", the label is not the answer.
        answer = _answer(text.partition(": ")[2]) or _answer(text)
        return Value(text[:LONGEST], answer, edition=EDITION) if answer else None
    if _NOTHING.fullmatch(text) or len(text) > LONGEST:
        return None
    if column.type == Type.TEXT:
        return Value(text, " ".join(spelling.split(text)))
    if column.type == Type.CHOICE:
        return _choice(text, column)
    # "22,900 € (2026)" is read without its aside, and "(22,900 €)" with it.
    reader = _date if column.type == Type.DATE else _number
    texts = (_ASIDE.sub("", text), text)
    found = (reader(each, column, header, language or None) for each in texts)
    marked = (replace(v, text=text, edition=EDITION, measure=column.unit) for v in found if v)
    return next(marked, None)


def read_typed(text: str, column: Column) -> Value | None:
    """What a person types. In English, 1.250 stays in doubt, since so many others use it too."""
    language = current_language()
    return read(text, column, language="" if language == "en" else language)


def of_price(price: Price, column: Column) -> Value:
    wanted = unit_of(column)
    if not units.agree(price.currency, wanted):
        return in_another_unit(price.text, price.currency, column.unit or wanted)
    if price.is_bound:
        return Value(price.text, doubt=BOUND)
    number = (Decimal(price.amount) / (numerals.scale_in(column.unit) or 1)).normalize() + 0
    unit = wanted or price.currency
    return Value(price.text, f"{number:f}", number, unit, "", price.per, EDITION, column.unit)


def in_another_unit(text: str, unit: str, wanted: str) -> Value:
    doubt = OTHER_UNIT % {"unit": unit, "wanted": wanted}
    return Value(text, unit=unit, doubt=doubt, wanted=wanted)


def fits(value: Value, column: Column) -> bool:
    """Not if the column has been given another unit since the value was read."""
    scales = {_scale_in(each) for each in (value.measure or column.unit, column.unit)}
    return value.number is None or (units.agree(value.unit, unit_of(column)) and len(scales) == 1)


def unit_shown(value: Value, column: Column) -> str:
    return (column.unit if fits(value, column) else value.measure) or value.unit


def unit_of(column: Column) -> str:
    return _unit_in(column.unit) or units.named_in("".join(_ASIDE.findall(column.name)))


def is_money(column: Column) -> bool:
    """A column of numbers is one of money if its unit or its name says so."""
    if column.type != Type.NUMBER:
        return column.type == Type.MONEY
    if unit := unit_of(column):
        return units.is_money(unit)
    said = meaning(column.name)
    return bool(said & MONEY) and (said <= MONEY or bool(said & (MONEY - _TOTAL)))


def are_same(one: Value, other: Value) -> bool:
    if one.doubt or other.doubt:
        return one.text == other.text
    if one.edition != other.edition and one.text == other.text:
        return True
    if one.number is None and _signs(one) != _signs(other):
        return False
    is_alike = units.agree(one.unit, other.unit) and units.agree(one.per, other.per)
    return one.key == other.key and is_alike


def shown(value: Value, column: Column) -> str:
    """In one spelling, whichever its source used."""
    if value.doubt or column.type == Type.TEXT or not (value.text or value.key):
        return value.text
    if column.type == Type.YESNO:
        return _("yes") if value.key == "yes" else _("no")
    if value.number is None:
        return value.key
    unit = unit_shown(value, column)
    has_cents = value.number.as_tuple().exponent == -1 and units.is_money(value.unit)
    figure = f"{value.number:,f}0" if has_cents and not _scale_in(unit) else f"{value.number:,f}"
    amount = f"{respelled(figure)}{unit if unit == '%' else f' {unit}'}".strip()
    per = period_of(value)
    # A column's own unit may say the period already, as "EUR a month" does.
    return f"{amount}/{per}" if per and unit == _unit_in(unit) else amount


def period_of(value: Value) -> str:
    """As it follows a slash: "month", and not "months"."""
    return value.per.removesuffix("s") if value.per[3:] else value.per


def _signs(value: Value) -> list[str]:
    """What tells AA+ from AA-, and C from C++. A text's key leaves it out."""
    text = "" if value.key in ("yes", "no") else value.text.replace("−", "-").replace("–", "-")
    return re.findall(r"(?<=[^\W\d])[+#-]+(?!\w)", text)


def _answer(text: str) -> str:
    if Cue.SOLD_OUT.is_all_of(text) or (_NO.match(text) and not text.lower().startswith("no data")):
        return "no"
    return "yes" if _YES.match(text) or Cue.IN_STOCK.is_all_of(text) else ""


def _choice(text: str, column: Column) -> Value | None:
    """Where "not sold" is a choice, it does not name "sold" too."""
    said = spelling.spaced(text)
    keys = {" ".join(spelling.split(each)): each for each in column.choices}
    named = [key for key in keys if f" {key} " in said]
    named = [key for key in named if not any(f" {key} " in f" {o} " for o in named if o != key)]
    if len(named) != 1 or words.denials(text) > words.denials(named[0]):
        return None
    return Value(text, keys[named[0]], edition=EDITION)


def _number(text: str, column: Column, header: str, language: str | None) -> Value | None:
    found = quantities.find(text, language)
    found = [each for each in found if not each.is_spelled] or found
    is_dated = any(each.month for each in dates.find(text, language))
    found = [each for each in found if not each.is_year] or ([] if is_dated else found)
    if not found:
        return Value(text, "0", Decimal(0)) if text.lower() in ("free", "kostenlos") else None
    if len(found) > 1:
        return Value(text, doubt=RANGE if found[0].opens_a_range else SEVERAL)
    (figure,), wanted = found, unit_of(column)
    unit = figure.unit or units.named_in(header)
    if not units.agree(unit, wanted):
        return in_another_unit(text, unit, column.unit or wanted)
    if figure.bound in ("above", "below"):
        return Value(text, doubt=BOUND)
    if not figure.unit and (unit or wanted):  # which may settle how the digits are read
        figure = quantities.with_unit(figure, unit or wanted, language)
    if (number := figure.value) is None:
        return Value(text, doubt=TWO_READINGS)
    own_scale = numerals.scale_in(column.unit) or Decimal(1)  # of a column that counts in millions
    number *= (1 if figure.is_scaled else numerals.scale_in(header) or own_scale) / own_scale
    number = number.normalize() + 0
    return Value(text, f"{number:f}", number, wanted or unit, per=figure.per)


def _date(text: str, column: Column, header: str, language: str | None) -> Value | None:
    parts = [each for each in dates.find(text, language) if each.month]
    years = {int(each.readings[0]) for each in quantities.find(text, language) if each.is_year}
    years |= {each.year for each in parts if each.year}
    if not years:
        return Value(text, doubt=gettext_noop("It has no year.")) if parts else None
    if len(years) > 1 or len(parts) > 1:
        return Value(text, doubt=RANGE)
    (year,) = years
    if not parts:
        return Value(text, "-".join([str(year), *re.findall(r"\b[QH][1-4]\b", text)[:1]]))
    if key := replace(parts[0], year=year).iso:
        return Value(text, key)
    return Value(
        text, doubt=TWO_READINGS if parts[0].is_ambiguous else gettext_noop("There is no such day.")
    )
