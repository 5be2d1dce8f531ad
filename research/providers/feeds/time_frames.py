"""The days that a typed time frame means."""

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from language import dates, quantities
from language.detection import language_of

_UNITS = ("days", "weeks", "months", "years")
_SHORT = {unit[0]: unit for unit in _UNITS}
_FILLER = {"only", "in", "within", "over", "during", "the"}
_FILLER |= {"nur", "der", "den", "dem", "des", "die", "das", "im", "innerhalb"}
_PAST = ("past", "previous", "recent", "vergangene")
_FROM = ("since", "from", "after", "seit", "ab", "von")
_TO = re.compile(r" (?:to|until|bis|-) |–|(?<=^\d{4})-(?=\d{4}$)")


def days_of(typed: str, today: date) -> tuple[date, date | None] | None:
    """The first and the last day. None where the words are not understood, rather than a guess."""
    words = (word for word in typed.casefold().strip(". ").split() if word not in _FILLER)
    text = " ".join("last" if word.startswith(_PAST) else word for word in words)
    named = dates.relative_names()
    unit, offset = named.get(text) or named.get(typed.casefold().strip()) or ("", 0)
    if unit in ("months", "years") and not offset:
        return today.replace(day=1, month=1 if unit == "years" else today.month), None
    if unit == "days" and not offset:
        return today, None
    if unit and unit != "days":
        return today - relativedelta(**{unit: 1}), None
    for language in dict.fromkeys([language_of(typed), "en", "de"]):
        if length := _length(text, language):
            return today - length, None
    opening, __, rest = text.partition(" ")
    since = opening in _FROM
    periods = [_period(part.strip(), today) for part in _TO.split(rest if since else text)]
    if len(periods) > 2 or not (periods[0] and periods[-1]):
        return None
    return periods[0][0], None if since and len(periods) == 1 else periods[-1][1]


def _length(text: str, language: str | None) -> relativedelta | None:
    """Of "last 7 days" or "24h". Any word that does not mean "last" may change the sense."""
    text = re.sub(r"(?<=\d) ?([dwy])$", lambda end: " " + _SHORT[end[1]], text)
    words = [word for word in text.split() if word not in dates.words_for_last()]
    text = " ".join(words)
    for counted in (text, f"1 {text}"):
        for each in quantities.find(counted, language):
            count = int(each.value or 0)
            is_a_count = count == each.value and 0 < count < 1000
            if each.text != counted or each.bound or each.per or not is_a_count:
                continue
            if each.unit in _UNITS:
                return relativedelta(**{each.unit: count})
            if each.unit == "h":
                return relativedelta(days=-(-count // 24))
    return None


def _period(text: str, today: date) -> tuple[date, date] | None:
    unit, offset = dates.relative_names().get(text, ("", 0))
    if unit == "days" or text in ("now", "present"):
        return today + timedelta(days=offset), today
    found = dates.parse(text)
    if found and found.text == text and found.first and found.last:
        return found.first, found.last
    return None
