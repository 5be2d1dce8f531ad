"""The days that a typed time frame means, in English or German."""

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from vault.readers.dates import find_date

UNITS = {
    "hours": "hours?|hrs?|h|stunden?",
    "days": "days?|d|tag(?:e|en|es)?",
    "weeks": "weeks?|w|wochen?",
    "months": "months?|monat(?:e|en|s)?",
    "years": "years?|y|jahr(?:e|en|es)?",
}
NUMBERS = (
    "one two three four five six seven eight nine ten eleven twelve",
    "ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
)

_COUNTS = {word: n for words in NUMBERS for n, word in enumerate(words.split(), 1)}
_FILLER = re.compile(r"\b(?:only|nur|in|within|over|during|the|de[rnms]|die|das|im|innerhalb)\b")
_SPAN = re.compile(
    r"(?:(?:last|past|previous|recent|letzte\w?|vergangene\w?|(?P<this>this|diese\w?)) )?"
    rf"(?:(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) ?)?"
    rf"(?:{'|'.join(f'(?P<{unit}>{words})' for unit, words in UNITS.items())})"
)
_ONLY_A_DATE = re.compile(r"[\d./ -]+|\d\S* \S+ \d{4}|\S+ \d\d?\D{0,3} \d{4}")
_FROM = re.compile(r"(?:since|from|after|seit|ab|von) (.+)")
_TO = re.compile(r" (?:to|until|bis|-) |–|(?<=^\d{4})-(?=\d{4}$)")


def days_of(typed: str, today: date) -> tuple[date, date | None] | None:
    """The first and the last day. None where the words are not understood, rather than a guess."""
    text = " ".join(_FILLER.sub(" ", typed.casefold()).split()).strip(".")
    if text in ("today", "heute"):
        return today, None
    if span := _SPAN.fullmatch(text):
        unit = next(unit for unit in UNITS if span[unit])
        if span["this"] and unit in ("months", "years"):
            return today.replace(day=1, month=1 if unit == "years" else today.month), None
        count = int(_COUNTS.get(span["count"]) or span["count"] or 1)
        if unit == "hours":
            return today - timedelta(days=-(-count // 24)), None
        return today - relativedelta(**{unit: count}), None
    since = _FROM.fullmatch(text)
    periods = [_period(part.strip(), today) for part in _TO.split(since[1] if since else text)]
    if len(periods) > 2 or not (periods[0] and periods[-1]):
        return None
    return periods[0][0], None if since and len(periods) == 1 else periods[-1][1]


def _period(text: str, today: date) -> tuple[date, date] | None:
    if text in ("yesterday", "gestern", "today", "heute", "now", "present"):
        return today - timedelta(days=text in ("yesterday", "gestern")), today
    if re.fullmatch(r"(?:19|20)\d\d", text):
        return date(int(text), 1, 1), date(int(text), 12, 31)
    if _ONLY_A_DATE.fullmatch(text) and (day := find_date(text)):
        return day, day
    if re.fullmatch(r"[^\W\d]+\.? \d{4}", text) and (day := find_date(f"1 {text}")):
        return day, day + relativedelta(day=31)
    return None
