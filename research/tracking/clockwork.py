"""Tells a difference that comes by itself, with the clock or with each visitor."""

import re
from datetime import date, datetime, timedelta

from language import dates
from language.cues import Cue, ages

_FIGURE = r"\d[\d.,]*(?: ?[kKM]\b)?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\b\.?)?"
_ALWAYS = re.compile(
    r"(?:©|\(c\)) ?\d{4}(?: ?[-–] ?\d{4})?"
    r"|\b(?=[\da-f-]*\d)(?=[\da-f-]*[a-f])[\da-f-]{16,36}\b"  # the id of a request
    r"|(?<![\dT:])(?<!\d )(?:\d+ ?[^\W\d]{1,7} )?\d\d? ?: ?\d\d ?: ?\d\d(?: ?: ?\d\d)?\b"  # seconds
    r"|\b(?:\d+ ?[dtj][^\W\d]{0,4},? )?\d+ ?(?:h|hrs?|hours?|std\.?),? \d+ ?m(?:in\w*)?\b"
    r"(?:,? \d+ ?s(?:e[ck]\w*)?\b)?|\b\d+ ?m(?:in\w*)?,? \d+ ?s(?:e[ck]\w*)?\b",  # a countdown
    re.IGNORECASE,
)
_EPOCH = re.compile(r"\b(\d{10})(?:\d{3}|\.\d+)?\b")
_SECONDS = re.compile(r"\d([.,]\d{3,})? ?(?:m?s\b|(?:milli)?se[ckg]|м?с\b|сек|秒)", re.IGNORECASE)
_RECENT = timedelta(days=1)


def without_clockwork(text: str, at: datetime, language: str | None) -> str:
    """`at` is when the page was read."""
    if _times_itself(text):
        return re.sub(_FIGURE, "", text)
    days = [each for each in dates.find(text, language) if each.month]
    is_stamped = Cue.UPDATED.is_in(text) and len(text) < 100
    stamps = [d for d in days if is_stamped or (d.first and _is_now(d.first, at, text))]
    plain = text
    for day in reversed(stamps):
        plain = plain[: day.start] + plain[day.end :]
    if stamps or is_stamped or f":{at.minute:02}" in text:  # the minute is the same in most zones
        plain = re.sub(rf"T?{_TIME}(?:Z|[+-]\d\d:?\d\d| ?[A-Z]{{3,4}}\b)?", "", plain)
    plain = _EPOCH.sub(lambda m: "" if abs(int(m[1]) - at.timestamp()) < 86400 else m[0], plain)
    plain = _ALWAYS.sub("", ages(language).sub("", plain))
    counted = Cue.COUNTED.pattern.pattern
    between = r"(?: [^\W\d]+){0,3}" if len(text) < 80 else ""
    counter = (
        rf"(?<![^\w\s(·•|])\b{_FIGURE}(?:{between} ?)(?:{counted})|(?:{counted}):? \(?{_FIGURE}\)?$"
    )
    plain = re.sub(counter, "", plain, flags=re.IGNORECASE)
    return Cue.UPDATED.pattern.sub("", plain) if plain != text else text


def _is_now(day: date, at: datetime, text: str) -> bool:
    """Today's date counts with a time, or on its own. "Closes today" is news."""
    is_bare = len(re.findall(r"[^\W\d]{2,}", text)) < 3
    return abs(day - at.date()) <= _RECENT and bool(is_bare or re.search(_TIME, text))


def _times_itself(text: str) -> bool:
    """Whether it says how long the page took to make. How fast a product is, is news."""
    took = _SECONDS.search(text) if len(text) < 100 and Cue.BUILT.is_in(text) else None
    is_of_the_page = Cue.PAGE.is_in(" ".join(text.split()[:2]))
    return bool(took and (took[1] or is_of_the_page))
