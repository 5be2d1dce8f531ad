"""What has changed between two copies of a page, leaving out what only looks different."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache

from filetext.pages import Page
from language.locales import months
from research.checks.pages import cells_of, lines_of
from research.tracking.results import Change, ChangeKind

MOST_CHANGES = 30  # of one page
MOST_PAIRED = 300
ALIKE = 0.4  # the share of words that a new sentence has in common with the one that it replaces
LONGEST = 600

_SPAN = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|year)s?|[smhdw]"
_NAME = r"(?:MONTHS|[a-z]+(?:day|tag))\.?"
_DAY = (
    rf"(?:\d{{1,4}}[./-]\d\d?[./-]\d{{2,4}}"
    rf"|(?:{_NAME},? ){{1,2}}\d\d?(?:st|nd|rd|th)?\b(?: {_NAME})?"
    rf"|\d\d?(?:st|nd|rd|th|\.)? {_NAME})(?:,? \d{{4}})?"
)
_CLOCK = r"t?\d\d?:\d\d(?::\d\d)?(?: ?[ap]\.?m\.?)?(?: ?(?:z|utc|gmt|[a-z]{1,2}[sd]?t|uhr)\b)?"
# Words that change by themselves, with the clock or with each visitor.
_RESTLESS = (
    rf"(?:\b(?:last |zuletzt )?(?:updated|modified|generated|refreshed|aktualisiert|stand)"
    rf"(?: on| at| am)?:? )(?:(?:{_CLOCK}|today|yesterday|{_DAY})(?:,| at| um| on)? ?){{1,3}}"
    rf"|(?:\b(?:last )?(?:updated|posted|published|aktualisiert):? )?"
    rf"(?:\b(?:\d+|an?|one|a few) ?(?:{_SPAN}) ago\b|\bjust now\b|\bgerade eben\b"
    r"|\bvor (?:\d+|einer|einem) (?:sekunde|minute|stunde|tag|woche|monat|jahr)e?n?\b)"
    r"|^\d[\d.,]* ?[km]? (?:views|comments?|likes?|shares?|aufrufe|kommentare?)$"
    r"|(?<=[·•|] )\d[\d.,]* ?[km]? (?:views|comments?|likes?|shares?|aufrufe|kommentare?)\b"
    r"|\b\d+ (?:people|others|visitors) (?:are )?(?:viewing|reading|looking at)"
    r" this(?: \w+)?(?: now)?"
    r"|(?:©|\(c\)|\bcopyright)(?: ©)? ?\d{4}(?: ?- ?\d{4})?"
    r"|^(?:advertisement|anzeige|werbung|sponsored|ad)\b(?:$|:.*)"
    r"|\b(?:request|session|trace|ray) ?id:? [\w-]{8,}"
)
_PLAIN = str.maketrans("‘’‚“”„«»‐‑‒–—−", '\'\'\'"""""------')


@dataclass(frozen=True)
class Piece:
    """A sentence, a heading or a table's row."""

    text: str
    key: str
    section: str
    header: str

    @property
    def cells(self) -> list[str]:
        return cells_of(self.text) if self.header else []


def between(old: Page, new: Page) -> list[Change]:
    """A piece that only moved, even between the main text and the rest, is no change."""
    before, after = list(_pieces(old.text)), list(_pieces(new.text))
    gone, come = _lacking(before, after, new.rest), _lacking(after, before, old.rest)
    if "".join(each.key for each in gone) == "".join(each.key for each in come):
        return []  # only cut into other paragraphs
    changes = [change for pair in _paired(gone, come) for change in _described(*pair, new)]
    if more := len(changes[MOST_CHANGES:]):
        rest = Change(ChangeKind.PAGE, f"{new.title}, and {more:,} more changes", url=new.url)
        changes[MOST_CHANGES:] = [rest]
    return changes


def word_by_word(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Runs of words, each with "del", "ins" or, where both texts have them, ""."""
    before, after = old.split(), new.split()
    for how, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        runs = [("", after[c:d])] if how == "equal" else [("del", before[a:b]), ("ins", after[c:d])]
        yield from ((tag, " ".join(words)) for tag, words in runs if words)


def _pieces(text: str) -> Iterator[Piece]:
    lines = list(lines_of(text))
    for line in lines:
        own, section, header = (
            text[each.start : each.end] if each else ""
            for each in (line, *(lines[n] if n >= 0 else None for n in (line.above, line.header)))
        )
        if any(map(str.isalnum, key := _key(own))) or (header and key):
            yield Piece(own, key, section, header)


@cache
def _restless() -> re.Pattern[str]:
    names = sorted({name.casefold() for name in months("en", "de")}, key=len, reverse=True)
    return re.compile(_RESTLESS.replace("MONTHS", "|".join(names)))


def _key(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN)
    return "".join(_restless().sub("", plain).split()).strip(".·•|,")


def _lacking(pieces: list[Piece], others: list[Piece], elsewhere: str) -> list[Piece]:
    """A short piece such as "49 EUR" means something only under its heading."""

    def identity(piece: Piece) -> tuple[str, str]:
        return piece.key, _key(piece.section) if len(piece.key) < 40 and re.search(
            r"\d", piece.key
        ) else ""

    left, outside = Counter(map(identity, others)), {each.key for each in _pieces(elsewhere)}
    found = []
    for piece in pieces:
        left[identity(piece)] -= 1
        if left[identity(piece)] < 0 and piece.key not in outside:
            found.append(piece)
    return found


def _paired(gone: list[Piece], come: list[Piece]) -> Iterator[tuple[Piece | None, Piece | None]]:
    waiting = {n: (piece, _words(piece)) for n, piece in enumerate(gone)}
    for place, piece in enumerate(come):
        own = _words(piece)
        near = list(waiting.items())[:MOST_PAIRED] if place < MOST_PAIRED else []
        scores = {n: _likeness(old, words, piece, own) for n, (old, words) in near}
        best = max(scores, key=scores.__getitem__, default=None)
        is_a_pair = best is not None and (scores[best] >= ALIKE or len(gone) == len(come) == 1)
        old = waiting.pop(best)[0] if best is not None and is_a_pair else None
        if old is None or old.key != piece.key:  # else only its heading was reworded
            yield old, piece
    yield from ((piece, None) for piece, _ in waiting.values())


def _words(piece: Piece) -> set[str]:
    return set(re.findall(r"\w+", re.sub(r"\d[\d.,]*", "0", piece.text.casefold())))


def _likeness(old: Piece, theirs: set[str], new: Piece, own: set[str]) -> float:
    if old.header and new.header:
        return float(old.cells[0] == new.cells[0])
    return len(theirs & own) / (len(theirs | own) or 1) + 0.01 * (old.section == new.section)


def _described(old: Piece | None, new: Piece | None, page: Page) -> Iterator[Change]:
    def change(where: list[str], before: str, after: str) -> Change:
        place = " › ".join(dict.fromkeys(filter(None, [page.title, *where])))
        return Change(ChangeKind.PAGE, place[:LONGEST], before[:LONGEST], after[:LONGEST], page.url)

    if old and new and new.header and len(old.cells) == len(new.cells) == len(cells_of(new.header)):
        for name, before, after in zip(cells_of(new.header), old.cells, new.cells, strict=True):
            if _key(before) != _key(after):
                yield change([new.cells[0], name], before, after)
    elif either := new or old:
        texts = (" · ".join(each.cells) or each.text if each else "" for each in (old, new))
        yield change([either.section], *texts)


def pieces_of(change: Change) -> tuple[tuple[str, str], ...]:
    """Its old and new words for a reader. A sentence is compared word by word, a value whole."""
    if change.kind == ChangeKind.DISPUTED:
        return ("", "Another source says"), ("ins", change.new), ("", f"instead of {change.old}.")
    is_a_value = change.kind == ChangeKind.VALUE or len(f"{change.old} {change.new}".split()) < 7
    if change.old and change.new and is_a_value:
        return ("del", change.old), ("", "→"), ("ins", change.new)
    return tuple(word_by_word(change.old, change.new))
