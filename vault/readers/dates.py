"""Finds a date in a file name or a field, and gives none rather than guess."""

import datetime
import re
from contextlib import suppress

UNDATED = (
    "The text went in without a date, because its date is unclear: 01-02-2024, for one, "
    "could be in January or February. Write it year first, as in 2024-02-01."
)

_MONTH_NAMES = (
    "january jan januar jänner",
    "february feb februar",
    "march mar märz maerz mär mrz",
    "april apr",
    "may mai",
    "june jun juni",
    "july jul juli",
    "august aug",
    "september sep sept",
    "october oct oktober okt",
    "november nov",
    "december dec dezember dez",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_YEAR = r"(?P<year>(?:1[89]|20)\d\d)"
_MONTH = r"(?P<month>\d\d?)"
_DAY = r"(?P<day>\d\d?)"
_ORDINAL = rf"{_DAY}(?:st|nd|rd|th)?"
_NAME = rf"(?<![^\W\d_])(?P<month>{'|'.join(_MONTHS)})"
_GAP = r"[-_./, ]{1,3}"
_SPELLINGS = [
    re.compile(rf"(?<!\d){spelling}(?!\d)")
    for spelling in (
        rf"{_YEAR}(?P<gap>[-_./ ]|\. ){_MONTH}(?P=gap){_DAY}",
        rf"{_YEAR} ?[年년] ?{_MONTH} ?[月월] ?{_DAY}",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:[0-2]\d[0-5]\d(?:[0-5]\d)?)?",
        rf"{_ORDINAL}(?: of |{_GAP})?{_NAME}{_GAP}{_YEAR}",
        rf"{_NAME}{_GAP}{_ORDINAL}{_GAP}{_YEAR}",
        rf"{_YEAR}{_GAP}{_NAME}{_GAP}{_DAY}",
        rf"{_DAY}\. ?{_MONTH}\. ?{_YEAR}",  # with dots, the day comes first
    )
]
_EITHER_ORDER = re.compile(rf"(?<!\d)(\d\d?)([-_./ ])(\d\d?)\2{_YEAR}(?!\d)")


def find_date(text: str) -> datetime.date | None:
    """The day as written: a time and its zone after it change nothing."""
    readings = _readings(text)
    return readings.pop() if len(readings) == 1 else None


def day_at(moment: object, *, per_second: int) -> datetime.date | None:
    """In UTC, for an export that counts from 1970 and names no time zone."""
    with suppress(TypeError, ValueError, OverflowError, OSError):
        if (seconds := float(moment) / per_second) > 0:  # type: ignore[arg-type]
            return datetime.datetime.fromtimestamp(seconds, datetime.UTC).date()
    return None


def is_ambiguous(text: str) -> bool:
    return len(_readings(text)) > 1


def _readings(text: str) -> set[datetime.date]:
    text = " ".join(text[:300].lower().replace("–", "-").split())
    for spelling in _SPELLINGS:
        if match := spelling.search(text):
            month = _MONTHS.get(match["month"]) or int(match["month"])
            if date := _date(int(match["year"]), month, int(match["day"])):
                return {date}
    if match := _EITHER_ORDER.search(text):
        year, first, second = int(match["year"]), int(match[1]), int(match[3])
        return set(filter(None, [_date(year, first, second), _date(year, second, first)]))
    return set()


def _date(year: int, month: int, day: int) -> datetime.date | None:
    try:
        return datetime.date(year, month, day)
    except ValueError:
        return None
