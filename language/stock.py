"""What a shop's words say of whether a product can be had. "Yes" needs good grounds."""

import re
from enum import Enum, auto
from functools import cache

from language import dates
from language.cues import Cue
from language.locales import COMMON, locales_of

LONGEST = 100  # characters of a statement
MOST_DAYS = 7  # of delivery, for what counts as being there


class Stock(Enum):
    """Of two in one line, the earlier here counts."""

    OUT = auto()
    LATER = auto()
    IN = auto()
    PROMISED = auto()  # an offer to tell of new stock, which many shops hide on every page


def stated(words: str) -> Stock | None:
    said = set(map(_of_clause, _clauses(words)))
    if Cue.NOTIFY.is_in(words) and said - {None} and not Cue.SOLD_OUT.is_in(words):
        return None if any(map(str.isdigit, words)) else Stock.PROMISED  # a figure names one size
    return next((each for each in Stock if each in said), None)


def is_denied(words: str) -> bool:
    """Whether they say so of the product itself, unlike "Gift wrap: unavailable"."""
    if stated(words) not in (Stock.OUT, Stock.LATER):
        return False
    first, *rest = _clauses(words)
    own = [words, first, *(each for each in rest if len(each.split()) > 3)]
    more = Cue.BACK, Cue.LATER, Cue.FROM, Cue.DAYS
    return any(stated(each) and _is_bare(_undated(each), *more) for each in own)


def sentence_in(paragraph: str) -> str:
    """The sentence in it that says only whether a product can be had."""
    for each in re.split(r"(?<=\D[.!?])\s+|(?<=\d{4}\.)\s+", paragraph):
        each = each.rstrip(".!")
        said = stated(each) if len(each) <= LONGEST and "?" not in each else None
        is_bare = said and _is_bare(_undated(each), Cue.BACK, Cue.LATER, Cue.FROM)
        if said == Stock.PROMISED or is_bare:
            return each
    return ""


def is_mentioned(words: str) -> bool:
    cues = (Cue.STOCK, Cue.AVAILABLE, Cue.IN_STOCK, Cue.SOLD_OUT, Cue.TO_ORDER)
    return any(cue.is_in(words) for cue in cues)


def is_restated(old: str, new: str) -> bool:
    """Whether the words for the stock differ. A counter or a day of delivery may move."""

    def gist(words: str) -> list[str]:
        said = " ".join(filter(is_mentioned, _clauses(words))).casefold()
        return re.findall(r"\w+", Cue.PIECES.pattern.sub("", re.sub(r"\d+", "0", said)))

    if stated(old) == stated(new) == Stock.IN:
        return gist(old) != gist(new)
    return any(stated(each) or (is_mentioned(each) and len(each) <= LONGEST) for each in (old, new))


def _clauses(words: str) -> list[str]:
    return re.split(r"[;!|·•()、。，（）]|(?<!\d)[,.] | [-–—] ", words)


def _of_clause(clause: str) -> Stock | None:
    if Cue.SOLD_OUT.is_in(clause) or Cue.TO_ORDER.is_in(clause):
        return Stock.OUT
    if not is_mentioned(clause):
        return Stock.LATER if _is_awaited(clause) else None
    # "Available" is also said of colours and of gift wrap, so it counts only on its own.
    is_plain = Cue.IN_STOCK.is_in(Cue.AVAILABLE.pattern.sub("", clause))
    is_offered = is_plain or Cue.AVAILABLE.is_in(clause)
    is_bare = _is_bare(clause)
    if Cue.LATER.is_in(clause) or _names_a_start(clause):
        return Stock.LATER
    if not is_offered:
        return None
    figures = [int(each) for each in re.findall(r"\d{1,9}", clause)]
    if Cue.NOT.is_in(clause) or figures == [0]:
        return Stock.OUT if is_plain or is_bare else None
    if figures and Cue.DAYS.is_in(clause) and _is_bare(clause, Cue.DAYS):
        return Stock.IN if max(figures) <= MOST_DAYS else Stock.LATER
    opening = " ".join(clause.rpartition(": ")[2].split()[:5])
    return Stock.IN if is_bare or (is_plain and Cue.IN_STOCK.is_in(opening)) else None


def _is_awaited(clause: str) -> bool:
    """As "back soon" and "back on 15 March" say, with no word for the stock."""
    is_back = Cue.BACK.is_in(clause)
    if not (is_back or Cue.SOON.is_in(clause)):
        return False
    undated = _undated(clause)
    has_a_time = Cue.LATER.is_in(clause) or undated != clause
    return has_a_time and _is_bare(undated, Cue.BACK, Cue.LATER, Cue.FROM)


def _is_bare(words: str, *more: Cue) -> bool:
    cues = (Cue.SOLD_OUT, Cue.TO_ORDER, *more, Cue.IN_STOCK, Cue.AVAILABLE, Cue.NOW, Cue.STOCK)
    for cue in (*cues, Cue.PIECES, Cue.NOT):
        words = cue.pattern.sub(" ", words)
    return not any(map(str.isalpha, words))


def _names_a_start(clause: str) -> bool:
    """As "available from 15 March" does, unlike "in stock for delivery on 15 March"."""
    if Cue.OTHER_SUM.is_in(Cue.AVAILABLE.pattern.sub("", clause)):
        return False
    undated = _undated(clause)
    if undated != clause and _is_bare(undated, Cue.FROM):
        return True
    following = (clause[each.end() :].split()[:3] for each in Cue.FROM.pattern.finditer(clause))
    return any(_undated(each) != each for each in map(" ".join, following))


def _undated(words: str) -> str:
    for day in reversed([each for each in dates.find(words, None) if each.month]):
        words = words[: day.start] + words[day.end :]
    words = re.sub(r"\b\d\d?\.\d\d?\.|\d+月(?:\d+日|[上中下]旬)?|\d+월(?: ?\d+일)?", "", words)
    return re.sub(r"\w+", lambda word: "" if word[0].casefold() in _months() else word[0], words)


@cache
def _months() -> frozenset[str]:
    return frozenset(
        name.casefold()
        for locale in locales_of(None, *COMMON)
        for name in locale.months["format"]["wide"].values()
    )
