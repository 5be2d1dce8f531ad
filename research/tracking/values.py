"""Reading a cell's words as a value, so that 22,900 and 22.900 € and €22.9k are one."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal

from research.checks import dates, facts
from research.engine import figures, units
from research.engine.figures import Figure
from research.tracking.results import Value
from research.tracking.tables import Column, Type
from vault.search import spelling

LONGEST = 200
RANGE = "It is a range."
SEVERAL = "It has several figures."
TWO_READINGS = "It can be read in two ways."
BOUND = "It is only a bound."

_NOTHING = re.compile(
    r"[\W_]*|(?:n/?a|k\.? ?a|tbd|tba|unknown|unbekannt|none found|no data|undisclosed"
    r"|(?:not|nicht) (?:found|available|stated|disclosed|published|known|gefunden|bekannt))\b.*",
    re.IGNORECASE,
)
_YES = re.compile(r"(?:yes|ja|true|included|available|supported)\b|[✓✔✅☑]", re.IGNORECASE)
_NO = re.compile(r"(?:no|nein|false|none|not (?:included|supported))\b|[✗✘❌✕×]", re.IGNORECASE)
_ASIDE = re.compile(r" ?\([^()]*\)")
_JOINS_A_RANGE = re.compile(r" ?(?:[-–—]|to|bis|and|und) ?")
_SCALE = re.compile(r"(?i)\b(?:thousand|million|billion|bn|mio|mrd|tsd)(?=s?\b)")


def read(text: str, column: Column, *, header: str = "", language: str = "") -> Value | None:
    """None if the words give no value of the column's type. `header` may name a unit or scale."""
    text = " ".join(text.split())
    if column.type == Type.YESNO:
        answer = "yes" if _YES.match(text) else "no" if _NO.match(text) else ""
        return (
            Value(text[:LONGEST], answer)
            if answer and not text.lower().startswith("no data")
            else None
        )
    if _NOTHING.fullmatch(text) or len(text) > LONGEST:
        return None
    if column.type == Type.TEXT:
        return Value(text, " ".join(spelling.split(text)))
    # "22,900 € (2026)" is read without its aside, and "(22,900 €)" with it.
    reader = _date if column.type == Type.DATE else _number
    found = (reader(each, column, header, language) for each in (_ASIDE.sub("", text), text))
    return next((replace(value, text=text) for value in found if value), None)


def unit_of(column: Column) -> str:
    return units.named_in(column.unit) or units.named_in("".join(_ASIDE.findall(column.name)))


def are_same(one: Value, other: Value) -> bool:
    if one.doubt or other.doubt:
        return one.text == other.text
    return one.key == other.key and units.agree(one.unit, other.unit)


def shown(value: Value, column: Column) -> str:
    """In one spelling, whichever its source used."""
    if value.doubt or column.type == Type.TEXT:
        return value.text
    if value.number is None:
        return value.key
    unit = column.unit or value.unit
    return f"{value.number:,f}{unit if unit == '%' else f' {unit}'}".strip()


def _number(text: str, column: Column, header: str, language: str) -> Value | None:
    days, rest = dates.take_from(text)
    found = figures.in_text(rest) or figures.in_words(rest)
    found = [each for each in found if not each.is_year] or ([] if days else found)
    if not found:
        return Value(text, "0", Decimal(0)) if text.lower() in ("free", "kostenlos") else None
    if len(found) > 1:
        is_range = _JOINS_A_RANGE.fullmatch(rest[found[0].end : found[1].start])
        return Value(text, doubt=RANGE if is_range else SEVERAL)
    (figure,), wanted = found, unit_of(column)
    unit = figure.unit or units.named_in(header)
    if not units.agree(unit, wanted):
        return Value(text, unit=unit, doubt=f"It is in {unit}, not in {column.unit or wanted}.")
    if figure.hedge in ("above", "below"):
        return Value(text, doubt=BOUND)
    if (number := _reading(figure, unit or wanted, language)) is None:
        return Value(text, doubt=TWO_READINGS)
    own_scale = _scale(column.unit)  # of a column that counts in millions
    number *= (1 if figure.is_scaled else _scale(header) or own_scale or 1) / Decimal(
        own_scale or 1
    )
    number = (-number if figure.is_negative else number).normalize() + 0
    return Value(text, f"{number:f}", number, wanted or unit)


def _reading(figure: Figure, unit: str, language: str) -> Decimal | None:
    """Whether 22.900 is above or below a thousand follows from its unit or its language."""
    if len(figure.values) < 2:
        return next(iter(figure.values), None)
    small, large = sorted(figure.values)
    by_language = {"en": figure.values[0], "de": figure.values[1]}.get(language)
    if units.is_money(unit) and not figure.is_scaled:  # only fuel is priced to three places
        return None if by_language == small and small < 3 else large
    return by_language or (large if "," in figure.text else None)


def _scale(label: str) -> Decimal | None:
    return (
        figures.in_text(f"1 {found[0]}")[0].values[0] if (found := _SCALE.search(label)) else None
    )


def _date(text: str, column: Column, header: str, language: str) -> Value | None:
    found = facts.figures_in(text, language)
    years = {each.text for each in found if each.is_year}
    parts = [each for each in found if each.unit in (dates.DAY, dates.MONTH)]
    quarters = re.findall(r"\b[QH][1-4]\b", text)
    if not years:
        return Value(text, doubt="It has no year.") if parts else None
    if len(years) > 1 or len(parts) > 1:
        return Value(text, doubt=RANGE)
    (year,) = years
    if not parts:
        return Value(text, "-".join([year, *quarters[:1]]))
    if len(set(parts[0].values)) > 1:
        return Value(text, doubt=TWO_READINGS)
    if parts[0].unit == dates.MONTH:
        return Value(text, f"{year}-{parts[0].values[0]:02}")
    try:
        return Value(text, str(date(int(year), *divmod(int(parts[0].values[0]), 100))))
    except ValueError:
        return Value(text, doubt="There is no such day.")
