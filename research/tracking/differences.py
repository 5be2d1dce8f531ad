"""What has changed between two copies of a page, and which of that is only noise."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from filetext.pages import Page, view_of
from filetext.views import Role, View
from language import dates, quantities, sentences
from language.detection import language_of
from language.translation import gettext as _
from language.translation import grouped, ngettext
from research.checks.pages import cells_of
from research.engine.documents import Document
from research.tracking.alignment import aligned
from research.tracking.clockwork import follows_the_visits, without_clockwork
from research.tracking.parts import Choices, Part
from research.tracking.results import Change, ChangeKind

MOST_CHANGES = 30  # of one page
MOST_PAIRED = 300
ALIKE = 0.4  # the share of words that a new sentence has in common with the one that it replaces
SHORT, LONGEST = 60, 600

_PLAIN = str.maketrans("‘’‚“”„«»‐‑‒–—−", '\'\'\'"""""------')


@dataclass(frozen=True, eq=False)
class Piece:
    """A sentence, a short line or a table's row. A short one means something only in its place."""

    text: str
    key: str
    line: int
    role: Role
    place: str
    label: str
    caption: str  # the line before it, where that names it
    is_disabled: bool

    @property
    def kind(self) -> str:
        return self.place.rpartition("/")[2].partition(".")[0].partition(":")[0]


Pair = tuple[Piece | None, Piece | None]


class _Copy:
    def __init__(self, document: Document, view: View, parts: Sequence[Part]) -> None:
        self.at, self.view = document.retrieved_at, view
        self.language = language_of(document.page.text[:3000])
        self.choices = Choices(self.view, parts)
        self.pieces = list(_pieces(self.view))
        self.whole = "".join(each.key for each in self.pieces)

    def undated(self, piece: Piece) -> str:
        """With its times, of which one copy alone cannot tell whether they are a clock's."""
        return without_clockwork(piece.text, self.at, self.language, keeps_times=True)

    def steady(self, piece: Piece | None) -> str:
        """Its key, without what changes by itself."""
        if piece is None:
            return ""
        key = _key(without_clockwork(piece.text, self.at, self.language))
        return (
            f"{key} {piece.is_disabled}" if any(map(str.isalnum, key)) or key == piece.key else ""
        )


def between(
    old: Document, new: Document, parts: Sequence[Part] = ()
) -> tuple[list[Change], list[Change]]:
    """The changes to tell, and the minor ones."""
    views = aligned(view_of(old.page), view_of(new.page))
    before, after = _Copy(old, views[0], parts), _Copy(new, views[1], parts)
    gone, come = _lacking(before.pieces, after.pieces), _lacking(after.pieces, before.pieces)
    pairs = list(_paired(gone, come, before, after))
    if before.whole == after.whole:  # only cut into other lines
        pairs = [(a, b) for a, b in pairs if a and b and a.is_disabled != b.is_disabled]
    pairs.sort(key=lambda pair: next(filter(None, reversed(pair))).line)
    verdicts = [_is_told(*pair, before, after) for pair in pairs]
    shown = [b for (__, b), told in zip(pairs, verdicts, strict=True) if told and b]
    touched = {a.line for a, __ in pairs if a}, {b.line for __, b in pairs if b}
    found: dict[bool, list[Change]] = {True: [], False: []}
    for (a, b), is_told in zip(pairs, verdicts, strict=True):
        copy, piece = (after, b) if b else (before, a)
        assert piece
        is_told = is_told and not _repeats(piece, shown)
        if len(found[is_told]) > MOST_CHANGES:
            found[is_told].append(found[is_told][-1])  # it is only counted
            continue
        box = _part_around(piece, copy, touched[bool(b)])
        place, peers = copy.view.place(box), copy.view.peers(box)
        described = _described(a, b, copy.view, new.page)
        found[is_told] += (replace(each, place=place, peers=peers) for each in described)
    if not pairs and [p.text for p in before.pieces] != [p.text for p in after.pieces]:
        said = _("Its text is the same, in another order or spelling")
        found[False].append(Change(ChangeKind.PAGE, f"{new.page.title}: {said}", url=new.page.url))
    for changes in found.values():
        if more := len(changes[MOST_CHANGES:]):
            rest = ngettext(
                "%(title)s, and %(count)s more change",
                "%(title)s, and %(count)s more changes",
                more,
            ) % {"title": new.page.title, "count": grouped(more)}
            changes[MOST_CHANGES:] = [Change(ChangeKind.PAGE, rest, url=new.page.url)]
    return found[True], found[False]


def squeezed(text: str) -> str:
    """Only its letters and digits."""
    return "".join(filter(str.isalnum, _key(text)))


def _key(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN)
    return "".join(plain.split()).strip(".·•|,")


def _pieces(view: View) -> Iterator[Piece]:
    last = -1
    for number, line in enumerate(view.lines):
        words, place = view.words(number), view.place(line.box)
        is_whole = line.header >= 0 or len(words) <= SHORT
        caption = ""
        if last >= 0 and line.header < 0 and not line.role:
            steps = {
                view.boxes[each.box].step.partition(":")[0] for each in (line, view.lines[last])
            }
            gains_a_figure = re.search(r"\d", words) and not re.search(r"\d", view.words(last))
            caption = _key(view.words(last)) if len(steps) > 1 or gains_a_figure else ""
        spans = [(0, len(words))] if is_whole else sentences.spans(words.translate(_PLAIN))
        for text in (words[start:end] for start, end in spans):
            if key := _key(text):
                context = (_key(view.words(line.label)), caption) if is_whole else ("", "")
                yield Piece(text, key, number, line.role, place, *context, line.is_disabled)
        last = last if line.role else number


def _lacking(pieces: list[Piece], others: list[Piece]) -> list[Piece]:
    def identity(piece: Piece) -> Hashable:
        return piece.key, piece.label, piece.caption, piece.is_disabled, bool(piece.role)

    # Of several that are alike, those that stayed in their place are the ones that stayed.
    for name in (lambda each: (identity(each), each.place), identity):
        pieces, others = _without(pieces, others, name), _without(others, pieces, name)
    return pieces


def _without(
    pieces: list[Piece], others: list[Piece], name: Callable[[Piece], Hashable]
) -> list[Piece]:
    left, found = Counter(map(name, others)), []
    for piece in pieces:
        left[name(piece)] -= 1
        if left[name(piece)] < 0:
            found.append(piece)
    return found


def _paired(gone: list[Piece], come: list[Piece], before: _Copy, after: _Copy) -> Iterator[Pair]:
    """From the surest way to tell that one piece took another's place, to the least sure."""

    def match(name: Callable[[Piece], Hashable]) -> list[tuple[Piece, Piece]]:
        waiting = defaultdict(list)
        for each in reversed(gone):
            waiting[name(each)].append(each)
        found = [(waiting[n].pop(), each) for each in come if (n := name(each)) and waiting[n]]
        taken = {each for pair in found for each in pair}
        gone[:], come[:] = ([e for e in side if e not in taken] for side in (gone, come))
        return found

    def same(piece: Piece) -> Hashable:
        return piece.key, piece.is_disabled

    def spot(piece: Piece) -> Hashable:
        is_named = piece.label or piece.caption
        is_free = is_named and piece not in restless and not piece.text.startswith("| ")
        return is_free and (piece.label, piece.caption, piece.kind, piece.role)

    match(lambda p: (same(p), p.place, p.label))
    moved = {each.key for each in gone} & {each.key for each in come}
    sides = ((before, gone[:MOST_PAIRED]), (after, come[:MOST_PAIRED]))
    restless = {p for copy, side in sides for p in side if not copy.steady(p)}
    pairs = match(lambda p: p.key in moved and spot(p) and (spot(p), p.place))  # two were swapped
    match(lambda p: (same(p), p.label))
    pairs += match(lambda p: spot(p) and (spot(p), p.place))
    match(same)
    pairs += match(lambda p: p.text.startswith("| ") and (p.label, cells_of(p.text)[0]))
    yield from ((a, b) for a, b in pairs if same(a) != same(b))
    waiting = {piece: _words(piece) for piece in gone[:MOST_PAIRED]}
    for piece in come[:MOST_PAIRED]:
        own = _words(piece)
        scores = {
            old: len(words & own) / (len(words | own) or 1) + 0.05 * (old.place == piece.place)
            for old, words in waiting.items()
            if bool(old.role) == bool(piece.role)
            and (old.role == Role.DATA) == (piece.role == Role.DATA)
            if not (old.text.startswith("| ") and piece.text.startswith("| "))
        }
        if scores and scores[best := max(scores, key=scores.__getitem__)] >= ALIKE:
            del waiting[best]
            gone.remove(best)
            come.remove(piece)
            yield best, piece
    yield from match(lambda p: not p.text.startswith("| ") and (p.place, p in restless))
    yield from match(
        lambda p: (
            p.label and p not in restless and not p.text.startswith("| ") and (p.label, p.role)
        )
    )
    yield from ((None, each) for each in come)
    yield from ((each, None) for each in gone)


def _words(piece: Piece) -> set[str]:
    return set(re.findall(r"\w+", re.sub(r"\d[\d.,]*", "0", piece.text.casefold())))


def _is_told(old: Piece | None, new: Piece | None, before: _Copy, after: _Copy) -> bool:
    sides = [(piece, copy) for piece, copy in ((old, before), (new, after)) if piece]
    if said := {copy.choices.about(piece.line) for piece, copy in sides} - {None}:
        return True in said
    roles = {piece.role for piece, __ in sides}
    if roles & {Role.CONTENT, Role.DATA}:
        return _differ(old, new, before, after)
    if Role.NOISE in roles or not (old and new):
        return False
    if Role.CARD in roles:  # cards come and go, but one that stays can have news
        stays = old.label == new.label and old.key != old.label
        return stays and _differ(old, new, before, after)
    # A buy box may be marked up as a header or a dialog.
    return _words(old) == _words(new) and _sums(old.text) != _sums(new.text)


def _differ(old: Piece | None, new: Piece | None, before: _Copy, after: _Copy) -> bool:
    if before.steady(old) == after.steady(new):
        return False
    if not (old and new) or old.is_disabled != new.is_disabled:
        return True
    if old.text.startswith("| ") and _is_respelled(cells_of(old.text), cells_of(new.text)):
        return False
    was, now = before.undated(old), after.undated(new)
    return not follows_the_visits(was, before.at, now, after.at)


def _is_respelled(old: Sequence[str], new: Sequence[str]) -> bool:
    """As when another program saves a table: 980 as 980.0, or 2026-03-14 as 14.03.2026."""
    pairs = zip(old, new, strict=True)
    return len(old) == len(new) and all(a == b or _meant(a) == _meant(b) for a, b in pairs)


def _meant(cell: str) -> Hashable:
    if (day := dates.parse(cell)) and day.text == cell and day.day and day.iso:
        return day.iso
    if re.fullmatch(r"[1-9][\d.,\s]*", cell) and len(found := quantities.find(cell)) == 1:
        number = found[0].value if found[0].text == cell else None
        if number is not None:  # 3.1 and 3.10 may be two versions
            return number, number != int(number) and re.sub(r"\D", "", cell)
    return _key(cell)


def _sums(text: str) -> list[object]:
    return [each.readings for each in quantities.find(text) if each.currency]


def _repeats(piece: Piece, shown: list[Piece]) -> bool:
    """Whether it is the page's data, and says only what the page shows as well."""
    if piece.role != Role.DATA or not (figure := re.search(r"price: ([\d.]+)", piece.text)):
        return False
    visible = (
        quantities.find(each.text) for each in shown[:MOST_CHANGES] if each.role != Role.DATA
    )
    return any(float(figure[1]) in map(float, q.readings) for found in visible for q in found)


def _part_around(piece: Piece, copy: _Copy, touched: set[int]) -> int:
    """The largest box in which all has changed, or all is noise."""
    box, *outer = copy.view.lineage(copy.view.lines[piece.line].box)
    for each in outer[:-1]:
        lines = copy.choices.lines_in[each]
        is_noise = piece.role and piece.role != Role.DATA and piece.kind != "datum"
        if not all(n in touched or (is_noise and copy.view.lines[n].role) for n in lines):
            break
        box = each
    return box


def _described(old: Piece | None, new: Piece | None, view: View, page: Page) -> Iterator[Change]:
    def change(where: list[str], before: str, after: str) -> Change:
        place = " › ".join(dict.fromkeys(filter(None, [page.title, *where])))
        return Change(ChangeKind.PAGE, place[:LONGEST], before[:LONGEST], after[:LONGEST], page.url)

    def written(piece: Piece | None) -> str:
        if piece is None:
            return ""
        text = " · ".join(cells_of(piece.text)) if piece.text.startswith("| ") else piece.text
        is_all_that_differs = old and new and old.key == new.key and piece.is_disabled
        return _("%(words)s (disabled)") % {"words": text} if is_all_that_differs else text

    either = new or old
    assert either
    line = view.lines[either.line]
    rows = [cells_of(p.text) for p in (old, new) if p and p.text.startswith("| ")]
    names = cells_of(view.words(line.header)) if line.header >= 0 else []
    if len(rows) == 2 and len(rows[0]) == len(rows[1]) == len(names) and rows[0] != rows[1]:
        for name, before, after in zip(names, *rows, strict=True):
            if _key(before) != _key(after):
                is_a_name = len(names) > 2 or not re.search(r"\d", name)
                yield change([rows[1][0], name if is_a_name else ""], before, after)
    else:
        section = _("Its data") if either.kind == "datum" else view.words(line.label)
        yield change([section if section != either.text else ""], written(old), written(new))


def word_by_word(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Runs of words, each with "del", "ins" or, where both texts have them, ""."""
    before, after = (re.findall(r"~~.+?~~|\S+", each) for each in (old, new))
    for how, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        runs = [("", after[c:d])] if how == "equal" else [("del", before[a:b]), ("ins", after[c:d])]
        yield from ((tag, " ".join(words)) for tag, words in runs if words)


def pieces_of(change: Change) -> tuple[tuple[str, str], ...]:
    """Its old and new words for a reader. A sentence is compared word by word, a value whole."""
    if change.kind == ChangeKind.DISPUTED:
        said = _("Another source says %(new)s instead of %(old)s.")
        before, after = (each % {"old": change.old} for each in said.split("%(new)s"))
        return ("", before.strip()), ("ins", change.new), ("", after.strip())
    is_a_value = change.kind == ChangeKind.VALUE or len(f"{change.old} {change.new}".split()) < 7
    if change.old and change.new and is_a_value:
        return ("del", change.old), ("", "→"), ("ins", change.new)
    return tuple(word_by_word(change.old, change.new))
