"""Tells a difference that comes by itself, with the clock or with each visitor."""

import re
from datetime import date, datetime, timedelta
from functools import cache

from language import dates
from language.cues import Cue, ages
from language.locales import COMMON, locales_of

_FIGURE = r"\d[\d.,]*(?: ?[kKM]\b)?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\b\.?)?"
_ZONED = rf"T?{_TIME}(?:Z|[+-]\d\d:?\d\d| ?[A-Z]{{3,4}}\b)?"
_ALWAYS = re.compile(
    r"(?:©|\(c\)) ?\d{4}(?: ?[-–] ?\d{4})?"
    r"|\b(?=[\da-f-]*\d)(?=[\da-f-]*[a-f])[\da-f-]{16,36}\b"  # the id of a request
    r"|(?<![\dT:])(?<!\d )(?:\d+ ?[^\W\d]{1,7} )?"  # seconds, unless the time is a round one
    r"(?!\d\d?:\d[05]:00\b(?!:))\d\d? ?: ?\d\d ?: ?\d\d(?: ?: ?\d\d)?\b"
    r"|\b(?:\d+ ?[dtj][^\W\d]{0,4},? )?\d+ ?(?:h|hrs?|hours?|std\.?),? \d+ ?m(?:in\w*)?\b"
    r"(?:,? \d+ ?s(?:e[ck]\w*)?\b)?|\b\d+ ?m(?:in\w*)?,? \d+ ?s(?:e[ck]\w*)?\b",  # a countdown
    re.IGNORECASE,
)
_EPOCH = re.compile(r"\b(\d{10})(?:\d{3}|\.\d+)?\b")
_SECONDS = re.compile(r"\d([.,]\d{3,})? ?(?:m?s\b|(?:milli)?se[ckg]|м?с\b|сек|秒)", re.IGNORECASE)
_RECENT = timedelta(days=1)


def without_clockwork(
    text: str, at: datetime, language: str | None, *, keeps_times: bool = False
) -> str:
    """`at` is when the page was read."""
    if _times_itself(text):
        return re.sub(_FIGURE, "", text)
    days = [each for each in dates.find(text, language) if each.month]
    is_stamped = Cue.UPDATED.is_in(text) and len(text) < 100
    stamps = [d for d in days if is_stamped or (d.first and _is_now(d.first, at, text))]
    plain = text
    for day in reversed(stamps):
        plain = plain[: day.start] + plain[day.end :]
    if keeps_times:
        return plain
    if stamps or is_stamped:
        plain = re.sub(_ZONED, lambda time: "" if _is_a_stamp(time) else time[0], plain)
    plain = _EPOCH.sub(lambda m: "" if abs(int(m[1]) - at.timestamp()) < 86400 else m[0], plain)
    plain = _ALWAYS.sub("", ages(language).sub("", plain))
    counted = Cue.COUNTED.pattern.pattern
    between = r"(?: [^\W\d]+){0,3}" if len(text) < 80 else ""
    counter = (
        rf"(?<![^\w\s(·•|])\b{_FIGURE}(?:{between} ?)(?:{counted})|(?:{counted}):? \(?{_FIGURE}\)?$"
    )
    plain = re.sub(counter, "", plain, flags=re.IGNORECASE)
    return Cue.UPDATED.pattern.sub("", plain) if plain != text else text


def follows_the_visits(old: str, old_at: datetime, new: str, new_at: datetime) -> bool:
    """Whether they differ only in a time that was, in one zone, that of each visit."""
    before, after = (re.findall(_TIME, each, re.IGNORECASE) for each in (old, new))
    rest = {re.sub(_TIME, "", each, flags=re.IGNORECASE) for each in (old, new)}
    if len(rest) > 1 or len(before) != len(after):
        return False

    def ahead(time: str, at: datetime) -> int:
        hour, minute = map(int, re.findall(r"\d+", time)[:2])
        return 60 * (hour - at.hour) + minute - at.minute

    def is_a_clock(one: str, other: str) -> bool:
        zone = ahead(other, new_at)
        follows = (zone - ahead(one, old_at) + 1) % 720 <= 2 and (zone + 1) % 15 <= 2
        # Opening hours are round, and so are the times of a schedule's visits.
        return follows and (Cue.CLOCK.is_in(new) or not (_is_round(one) and _is_round(other)))

    moved = [pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]]
    return bool(moved) and all(is_a_clock(*pair) for pair in moved)


def _is_round(time: str) -> bool:
    return bool(re.match(r"T?\d+:\d[05](?!:(?!00))", time))


def _is_a_stamp(time: re.Match[str]) -> bool:
    """In a line with today's date or a word for an update, unless other words say what it is."""
    if re.match(r"T?\d+:\d\d:", time[0]) and not _is_round(time[0]):
        return True
    before, after = time.string[: time.start()], time.string[time.end() :]
    cues = list(Cue.UPDATED.pattern.finditer(before))
    own = before[cues[-1].end() :] if cues else Cue.UPDATED.pattern.sub("", f"{before} {after}")
    return all(word.casefold() in _days() for word in re.findall(r"[^\W\d_]{4,}", own))


@cache
def _days() -> frozenset[str]:
    """The days of the week, and the words for today and yesterday."""
    names = (
        name for each in locales_of(None, *COMMON) for name in each.days["format"]["wide"].values()
    )
    return frozenset(map(str.casefold, names)) | set(Cue.TODAY.value.split(","))


def _is_now(day: date, at: datetime, text: str) -> bool:
    """Today's date counts with a time, or on its own. "Closes today" is news."""
    is_bare = len(re.findall(r"[^\W\d]{2,}", text)) < 3
    return abs(day - at.date()) <= _RECENT and bool(is_bare or re.search(_TIME, text))


def _times_itself(text: str) -> bool:
    """Whether it says how long the page took to make. How fast a product is, is news."""
    took = _SECONDS.search(text) if len(text) < 100 and Cue.BUILT.is_in(text) else None
    is_of_the_page = Cue.PAGE.is_in(" ".join(text.split()[:2]))
    return bool(took and (took[1] or is_of_the_page))
