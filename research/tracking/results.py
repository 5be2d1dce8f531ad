"""What a job has seen of the things that its mission tracks.

All of it is stored, so new fields need defaults.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from enum import StrEnum

from language import sentences
from language.translation import current_language, gettext_noop, grouped, ngettext
from language.translation import gettext as _
from research.checks.claims import Verdict
from research.tracking.tables import Row

OTHER_UNIT = gettext_noop("It is in %(unit)s, not in %(wanted)s.")


@dataclass(frozen=True)
class Value:
    """`text` is as its source wrote it. Two values are the same if their `key` is."""

    text: str
    key: str = ""
    number: Decimal | None = None
    unit: str = ""
    doubt: str = ""  # why it cannot be compared, such as that it is a range. It is in English.
    per: str = ""  # the unit that it is divided by, such as "months"
    edition: int = 1  # of the rules that read it
    measure: str = ""  # its column's unit at the time, such as "million EUR"
    wanted: str = ""  # the column's unit, if the doubt is that it has another

    @property
    def shown_doubt(self) -> str:
        if self.wanted:
            return _(OTHER_UNIT) % {"unit": self.unit, "wanted": self.wanted}
        return self.doubt and _(self.doubt)


@dataclass(frozen=True)
class Anchor:
    """Where on its page a value stands, so that later runs can look there."""

    name: str  # the words that tie it to its row
    place: str = ""
    subject: str = ""  # of the page, if the value is the price of the page's own product
    rivals: tuple[str, ...] | None = None  # the other sums in its place, if they were noted


class RestsOn(StrEnum):
    PAGE = "page"
    FULL_TEXT = "full_text"
    ABSTRACT = "abstract"
    INDEX = "index"  # a scholarly one, which gives a paper's year and venue


@dataclass(frozen=True)
class Sighting:
    """A value for a cell, with its source. A vendor's has no quote, since we read no page."""

    row: str
    column: str
    value: Value = field(repr=False)
    url: str = field(default="", repr=False)
    title: str = field(default="", repr=False)
    quote: str = field(default="", repr=False)
    header: str = field(default="", repr=False)  # of the table that the quote is a row of
    source: int = 0  # its number in the job's report
    is_private: bool = False
    anchor: Anchor | None = field(default=None, repr=False)
    is_the_sellers: bool = False  # unlike a price in a review
    is_reread: bool = False  # the page is as it was, and only an upgrade has read it otherwise
    basis: str = field(default="", repr=False)  # the source's words for what it is, such as "net"
    rests_on: RestsOn = RestsOn.PAGE
    version: str = ""  # of the text, the column and the reader, so that it is not read twice
    span: tuple[int, int] | None = None  # of the quote in that text
    page: int = 0  # of a note that came from a PDF
    has_failed: bool = False  # its cell could not be read


def shortened(quote: str, most: int) -> str:
    """On one line, without the marks of a heading or a table's row."""
    return sentences.shortened(" ".join(quote.replace("#", "").strip("| ").split()), most)


def resting_on(seen: Sighting) -> str:
    """Which part of a paper was read."""
    if seen.rests_on == RestsOn.FULL_TEXT:
        return _("full text")
    return _("abstract") if seen.rests_on == RestsOn.ABSTRACT else ""


def basis_of(seen: Sighting) -> str:
    """What stands beside a value wherever it is compared with others."""
    return " · ".join(filter(None, [seen.basis, resting_on(seen)]))


class ChangeKind(StrEnum):
    VALUE = "value"  # of a cell. Its first has no `old`.
    DISPUTED = "disputed"  # another source gives the value `new`
    PAGE = "page"
    ITEM = "item"  # of a feed
    NEW = "new"  # a finding, as are the next two
    CHANGED = "changed"
    DROPPED = "dropped"


@dataclass(frozen=True)
class Change:
    """The one description of a change, for pages, programs and messages. `text` says of what."""

    kind: ChangeKind
    text: str = field(repr=False)
    old: str = field(default="", repr=False)
    new: str = field(default="", repr=False)
    url: str = field(default="", repr=False)
    alerts: bool = True  # unlike a value that moved by less than its column's alert asks for
    is_private: bool = False
    verdict: Verdict | None = None  # of a finding that its report doubts
    # On a watched page, the part that a click would ignore or tell, as in `parts.Part`.
    page: str = ""
    place: str = field(default="", repr=False)
    peers: int = 1
    # `text`, `old` and `new` in each language, where words or separators in them are ours.
    wordings: tuple[tuple[str, tuple[str, str, str]], ...] = field(default=(), repr=False)

    @property
    def for_the_reader(self) -> "Change":
        stored = self.text, self.old, self.new
        text, old, new = dict(self.wordings).get(current_language(), stored)
        return replace(self, text=text, old=old, new=new, wordings=())

    @property
    def sentence(self) -> str:
        parts = {"text": self.text, "old": self.old, "new": self.new}
        if self.kind == ChangeKind.DISPUTED:
            return _("%(text)s: another source says %(new)s, not %(old)s") % parts
        if self.old and self.new:
            return f"{self.text}: {self.old} → {self.new}"
        if self.old:
            return _("%(text)s: removed “%(old)s”") % parts
        if self.kind == ChangeKind.PAGE and self.new:
            return _("%(text)s: added “%(new)s”") % parts
        return ": ".join(filter(None, [self.text, self.new]))


class Standing(StrEnum):
    KEPT = "kept"
    REJECTED = "rejected"
    UNCONFIRMED = "unconfirmed"  # nothing that was read settles one of the conditions


@dataclass(frozen=True)
class Listed:
    """A document, a thing or a paper that a job has looked at for a row."""

    row: Row = field(repr=False)
    standing: Standing = Standing.KEPT
    remark: str = field(default="", repr=False)  # such as why it was rejected
    quote: str = field(default="", repr=False)
    url: str = field(default="", repr=False)


@dataclass(frozen=True)
class Listing:
    """The rows that a table has found."""

    entries: tuple[Listed, ...] = ()
    summary: str = ""
    is_private: bool = False
    at: datetime | None = None  # the start of the run that made it

    @property
    def kept(self) -> list[Listed]:
        return [each for each in self.entries if each.standing == Standing.KEPT]

    @property
    def left_out(self) -> list[Listed]:
        return [each for each in self.entries if each.standing != Standing.KEPT]


@dataclass(frozen=True)
class Unconfirmed:
    """A watched page of which every copy so far might be a wall or a teaser."""

    page: str  # its key
    name: str = field(repr=False)
    url: str = field(repr=False)
    words: str = field(repr=False)
    in_browser: bool = False


@dataclass(frozen=True)
class Tally:
    """What became of the watched pages."""

    changed: int
    same: int
    first: int
    in_part: int
    unconfirmed: int
    unread: int

    @property
    def sentence(self) -> str:
        same, first, unread = self.same, self.first, self.unread
        counts = {
            _("%(count)s changed"): self.changed,
            ngettext("%(count)s unchanged", "%(count)s unchanged", same): same,
            ngettext(
                "%(count)s saved for the first time", "%(count)s saved for the first time", first
            ): first,
            _("%(count)s perhaps read only in part"): self.in_part,
            _("%(count)s not yet confirmed"): self.unconfirmed,
            ngettext("%(count)s could not be read", "%(count)s could not be read", unread): unread,
        }
        listed = ", ".join(said % {"count": grouped(n)} for said, n in counts.items() if n)
        return _("Watched pages: %(counts)s.") % {"counts": listed}


@dataclass(frozen=True)
class Tracked:
    sightings: tuple[Sighting, ...] = ()  # for each cell, the likeliest first
    other_rows: tuple[str, ...] = field(default=(), repr=False)  # that stood beside tracked ones
    changes: tuple[Change, ...] = ()  # on watched pages
    first_copies: int = 0
    minor: tuple[Change, ...] = ()
    candidates: tuple[Sighting, ...] = ()  # that the person could pick for a cell
    gone: tuple[tuple[str, str], ...] = ()  # the cells whose place a page no longer has
    unread_pages: tuple[str, ...] = field(default=(), repr=False)  # as their last copies name them
    names: tuple[tuple[str, str], ...] = field(default=(), repr=False)  # new pages', by their keys
    # Those that were taken from what has turned out to be a wall.
    wrong_names: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    nearest: tuple[Sighting, ...] = ()  # for the cells without a value. The quote may be empty.
    listing: Listing | None = None
    has_read_nothing: bool = False  # of the watched pages
    unconfirmed: tuple[Unconfirmed, ...] = ()
    tally: Tally | None = None
