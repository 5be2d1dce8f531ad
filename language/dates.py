"""Finds dates as they are written. The names of months come from the CLDR."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Literal

from language import units
from language.locales import COMMON, locale_of, locales_of, months

LONGEST = 300

_YEAR = r"(?P<year>(?:1\d|2[01])\d\d)"
_MONTH = r"(?P<month>0?[1-9]|1[0-2])"
_DAY = r"(?P<day>0?[1-9]|[12]\d|3[01])"
_ORDINAL = rf"{_DAY}(?:st|nd|rd|th|er|\.?[º°])?"
_GAP = r"(?:(?:\sday)?\sof\s| del? |[-–_./,\s]{1,3})"
_NAME = r"(?<![^\W\d_])(?P<name>NAMES)(?![^\W\d_])"
_ALONE, _ENDS = r"(?<![A-Za-z$€£¥])(?<!\d[.,:])", r"(?![.,:]\d|\s?[%$€£¥])"
# The more exact spellings come first, and keep their place in the text.
_SPELLINGS = (
    rf"{_YEAR}(?P<gap>[-–_./ ]|\. ){_MONTH}(?P=gap){_DAY}",
    rf"(?:{_YEAR} ?[年년] ?)?{_MONTH} ?[月월] ?{_DAY}(?: ?[日일号])?",
    rf"(?=1[89]|20){_YEAR}(?=\d{{4}}(?:\d{{4}}|\d{{6}})?(?!\d))(?P<month>0[1-9]|1[0-2]){_DAY}"
    r"(?:[0-2]\d[0-5]\d(?:[0-5]\d)?)?",
    rf"{_ORDINAL}{_GAP}?{_NAME}{_GAP}{_YEAR}",
    rf"{_NAME}{_GAP}(?:the )?{_ORDINAL}{_GAP}{_YEAR}",
    rf"{_YEAR}{_GAP}{_NAME}{_GAP}{_DAY}",
    rf"{_DAY}\. ?{_MONTH}\. ?{_YEAR}",  # with dots, the day comes first
    rf"(?P<one>[0-3]?\d)(?P<gap>[-–_./ ])(?P<other>[0-3]?\d)(?P=gap){_YEAR}",
    rf"{_YEAR} ?[年년] ?{_MONTH} ?[月월]",
    rf"{_NAME}{_GAP}{_YEAR}",
    rf"{_ALONE}{_YEAR}[-/](?P<month>0[1-9]|1[0-2])(?![-/.]\d)",
    rf"{_ALONE}(?<!/)(?P<month>0[1-9]|1[0-2])/{_YEAR}",
    rf"{_ALONE}{_ORDINAL}(?: of | de |\.?\s|-){_NAME}",
    rf"{_NAME}\.? (?:the )?{_ORDINAL}(?!\w){_ENDS}",
    rf"{_ALONE}{_YEAR}(?![A-Za-z]){_ENDS}",
)


@dataclass(frozen=True, slots=True)
class Date:
    """If it `is_ambiguous`, as 04/05/2026 is, `day` and `month` may be the other way round."""

    text: str
    start: int
    end: int
    year: int | None
    month: int | None = None
    day: int | None = None
    is_ambiguous: bool = False

    @property
    def precision(self) -> Literal["year", "month", "day"]:
        return "day" if self.day else "month" if self.month else "year"

    @property
    def first(self) -> date | None:
        """Its first day. None if it is ambiguous, has no year or does not exist."""
        with suppress(ValueError):
            if self.year and not self.is_ambiguous:
                return date(self.year, self.month or 1, self.day or 1)
        return None

    @property
    def last(self) -> date | None:
        if not (first := self.first) or self.day:
            return first
        month = self.month or 12
        return date(first.year, month, monthrange(first.year, month)[1])

    @property
    def iso(self) -> str | None:
        """As exact as it was written: 2026, 2026-05 or 2026-05-04."""
        length = {"year": 4, "month": 7, "day": 10}[self.precision]
        return str(self.first)[:length] if self.first else None


def find(text: str, language: str | None = None) -> list[Date]:
    """In reading order. Any number that could be a year counts as one."""
    return sorted(_found(text, language, is_prose=True), key=lambda each: each.start)


def parse(text: str, language: str | None = None) -> Date | None:
    """The most exact date in a field or a file name. A time and its zone change nothing."""
    return next(_found(" ".join(text[:LONGEST].split()), language, is_prose=False), None)


def spaced(text: str) -> str:
    """With the spaces that recognition has lost around a month's name, as in "1 March2026"."""

    def mended(match: re.Match[str]) -> str:
        apart = " ".join(filter(None, match.groups()))
        is_a_date = apart != match[0] and any(e.month and e.text == apart for e in find(apart))
        return apart if is_a_date else match[0]

    return re.sub(r"(?<!\S)(\d\d?\.?)?([^\W\d_]{3,})(\d{4})?(?=[.,;:)]?(?!\S))", mended, text)


@cache
def relative_names() -> dict[str, tuple[str, int]]:
    """Such as "last month" and "heute", in lower case: ("months", -1) and ("days", 0)."""
    return {
        name.casefold(): (f"{unit}s", offset)
        for locale in locales_of(*COMMON, "ja", "zh")
        for unit in ("day", "week", "month", "year")
        for offset, name in locale._data["date_fields"][unit]["relative"].items()
        if offset in (-1, 0)
    }


@cache
def words_for_last() -> frozenset[str]:
    """What stands beside the unit in "last week" or "le mois dernier", with endings."""
    past = (name for name, (unit, offset) in relative_names().items() if offset and unit != "days")
    words = {word for name in past if " " in name for word in name.split()}
    plain = {word for word in words if not units.names(None).at(word, 0)[0]}
    return frozenset(plain | {f"{word}s" for word in plain} | {f"{word}r" for word in plain})


def _found(text: str, language: str | None, *, is_prose: bool) -> Iterator[Date]:
    if not any(map(str.isdigit, text)):
        return
    taken = bytearray(len(text))
    for spelling in _SPELLINGS:
        for match in _pattern(spelling, language).finditer(text):
            parts, (start, end) = match.groupdict(), match.span()
            year, month, day = (int(parts.get(n) or 0) or None for n in ("year", "month", "day"))
            is_ambiguous = False
            if name := parts.get("name"):
                month = _numbers(language).get(name.casefold())
                if not month or (is_prose and not (year and day) and not _is_month(name, language)):
                    continue
            elif "one" in parts:
                day, month = int(parts["one"]), int(parts["other"])
                if month > 12:
                    day, month = month, day
                if not (day and 1 <= month <= 12) or (is_prose and parts["gap"] == " "):
                    continue
                is_ambiguous = month != day <= 12 and not _puts_the_day_first(language)
            elif is_prose and day and (match[0].isdigit() or parts.get("gap") == " "):
                continue  # only numbers
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                yield Date(match[0], start, end, year, month, day, is_ambiguous)


def _is_month(name: str, language: str | None) -> bool:
    """With no day or no year beside it, "may", "set" or "ago" is just a word."""
    known = months(language, "en") | months(*COMMON, widths="wide")
    return name in known or (name[0].isupper() and (name.title() in known or name.lower() in known))


def _puts_the_day_first(language: str | None) -> bool:
    return locale_of(language).date_formats["short"].pattern.startswith("d")


@cache
def _pattern(spelling: str, language: str | None) -> re.Pattern[str]:
    """Made on demand, so that parsing a date in digits loads no names."""
    if "NAMES" in spelling:
        names = sorted({name.lower() for name in months(language, *COMMON)}, key=len, reverse=True)
        spelling = spelling.replace("NAMES", "|".join(map(re.escape, names)))
    return re.compile(rf"(?<!\d){spelling}(?!\d)", re.IGNORECASE)


@cache
def _numbers(language: str | None) -> dict[str, int]:
    return {name.casefold(): number for name, number in months(language, *COMMON).items()}
