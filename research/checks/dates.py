"""Dates as figures, so that 4 May 2026, May 4th, 2026 and 2026-05-04 agree.

A date comes apart into its year and its day, since a page often gives the year elsewhere.
"""

import re
from decimal import Decimal

from research.engine.figures import Figure

DAY, MONTH = "day of the year", "month of the year"  # in place of a unit

_MONTHS = (
    "January Januar Jan|February Februar Feb|March März Mar|April Apr|May Mai|June Juni Jun|"
    "July Juli Jul|August Aug|September Sept Sep|October Oktober Oct Okt|November Nov|"
    "December Dezember Dec Dez"
)
_NUMBERS = {
    spelling: number
    for number, names in enumerate(_MONTHS.split("|"), 1)
    for name in names.split()
    for spelling in (name, name.upper())
}
_NAME = "|".join(_NUMBERS)
_DATE = re.compile(
    r"(?<![\w.,/])(?=[\dJFMASOND])(?:"
    r"(?P<iso>[12]\d{3})[-/](?P<iso_month>[01]\d)[-/](?P<iso_day>[0-3]\d)(?!\d)"
    r"|(?P<one>[0-3]?\d)(?P<mark>[./])(?P<other>[0-3]?\d)(?P=mark)(?P<year>[12]\d{3})\b"
    rf"|(?P<before>[0-3]?\d)(?:st|nd|rd|th|\.)?(?: of | |-)(?P<late>{_NAME})\b"
    rf"|(?P<early>{_NAME})\b(?:\.? (?:the )?(?P<after>[0-3]?\d)(?:st|nd|rd|th)?\b(?![.,]\d))?"
    r")"
)
_ALSO_A_WORD = ("May", "MAY", "March", "Mar", "MAR", "Jan", "August")
_A_YEAR_FOLLOWS = re.compile(r"\.?,? (?:of )?[12]\d{3}")


def take_from(text: str) -> tuple[list[Figure], str]:
    """The dates, and the text with blanks where they were."""
    found: list[Figure] = []

    def blank(date: re.Match[str]) -> str:
        found.extend(figures := _figures(date))
        return " " * len(date[0]) if figures else date[0]

    return found, _DATE.sub(blank, text)


def month_of(day: Figure) -> Figure:
    months = tuple(value // 100 for value in day.values)
    return Figure(day.text, months, unit=MONTH, start=day.start, end=day.end)


def _figures(date: re.Match[str]) -> list[Figure]:
    def figure(text: str, unit: str, *values: int) -> Figure:
        return Figure(text, tuple(map(Decimal, values)), False, unit, *date.span())

    if name := date["early"] or date["late"]:
        if day := date["before"] or date["after"]:
            return [figure(date[0], DAY, _NUMBERS[name] * 100 + int(day))]
        follows_in = date.string[max(0, date.start() - 3) : date.start()].lower() in ("in ", "im ")
        is_month = follows_in or _A_YEAR_FOLLOWS.match(date.string, date.end())
        return [figure(name, MONTH, _NUMBERS[name])] if is_month or name not in _ALSO_A_WORD else []
    if date["iso"]:
        days = [(int(date["iso_month"]), int(date["iso_day"]))]
    else:
        one, other = int(date["one"]), int(date["other"])
        days = [(other, one), *([(one, other)] if date["mark"] == "/" else [])]
    year = date["iso"] or date["year"]
    values = [month * 100 + day for month, day in days if month <= 12]
    return [figure(date[0], DAY, *values), figure(year, "", int(year))] if values else []
