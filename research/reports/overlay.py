"""What is laid over a report's text on its page: doubts, and the reader's own marks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar
from xml.etree.ElementTree import Element

from language.translation import gettext as _
from language.translation import gettext_noop
from research.reports import corrections, marks, statements
from research.reports.content import Content
from research.reports.marks import Mark, Stretch
from research.reports.spans import element
from research.reports.statements import Statement
from research.reports.wording import Wording

UNCITED, UNCHECKED, DIFFERS = "uncited", "unchecked", "differs"
FLAGS = {
    DIFFERS: gettext_noop("differs"),
    "unclear": gettext_noop("unclear"),
    "unreadable": gettext_noop("unreadable"),
    UNCITED: gettext_noop("no source"),
    UNCHECKED: gettext_noop("not checked"),
}


class Judged(Protocol):
    """A check's claim."""

    @property
    def text(self) -> str: ...
    @property
    def sources(self) -> tuple[int, ...]: ...
    @property
    def verdict(self) -> str: ...
    @property
    def is_checked(self) -> bool: ...


T = TypeVar("T", bound=Judged)


@dataclass(frozen=True)
class Found:
    """The claims on the text as it stands, and the numbers of the sentences that have none."""

    claims: tuple[Any, ...] = field(default=(), repr=False)
    uncited_figures: int = 0
    uncited_others: int = 0
    unchecked: int = 0  # although they cite a source


@dataclass(frozen=True)
class Overlay:
    """Doubts are shown with a `path`, under which each sentence has a page by its number.

    A file has no such pages, and marks only what differs. A clean one has its corrections made.
    """

    marks: tuple[Mark, ...] = ()
    claims: tuple[Judged, ...] = field(default=(), repr=False)
    path: str = ""
    tables_path: str = ""  # under which each table can be tracked, by its number
    is_a_file: bool = False
    is_clean: bool = False

    def lay_over(self, body: Element, content: Content, wording: Wording) -> Found:
        is_wanted = content.sources and (self.path or self.claims)
        said = statements.in_tree(body, content, self.marks) if is_wanted else []
        pairs = list(zip(said, claims_for(said, self.claims), strict=True))
        doubts = [self._doubt(*pair) for pair in pairs]
        stretches = [
            Stretch(each.start, each.end, {"class": f"doubt {doubt}"}, flag)
            for number, (each, doubt) in enumerate(zip(said, doubts, strict=True))
            if each.end > each.start and (flag := self._flag(doubt, number, wording)) is not None
        ]
        made = corrections.placed(body, self.marks) if self.is_clean else []
        own = marks.of_reader(body, () if self.is_clean else self.marks, wording, self.is_a_file)
        marks.paint(body, [*stretches, *own])
        if made:
            corrections.rewrite(body, made)
        if self.tables_path:
            _offer_tracking(body, self.tables_path)
        others = (s for s, claim in pairs if s.cites_nothing and not claim)
        return Found(
            claims=tuple(claim for __, claim in pairs if claim),
            uncited_figures=doubts.count(UNCITED),
            uncited_others=sum(not each.has_an_uncited_figure for each in others)
            if self.claims
            else 0,
            unchecked=doubts.count(UNCHECKED),
        )

    def _doubt(self, said: Statement, claim: Judged | None) -> str:
        if claim:
            return str(claim.verdict) if claim.is_checked else ""
        if self.claims and said.sources and said.text:
            return UNCHECKED
        return UNCITED if said.has_an_uncited_figure else ""

    def _flag(self, doubt: str, number: int, wording: Wording) -> Element | None:
        if self.path and doubt in FLAGS:
            link = {"class": f"flag {doubt}", "href": f"{self.path}{number}/"}
            return element("a", _(FLAGS[doubt]), link)
        if doubt == DIFFERS:
            return element("strong", f" [{wording.differs}]", {"class": "added"})
        return None


def claims_for(said: Sequence[Statement], claims: Sequence[T]) -> list[T | None]:
    """Each statement's claim.

    A stored one may have been cut otherwise than its sentence is now. A doubt then holds for the
    sentence that contains it, or for its parts. A match vouches for no words but its own.
    """
    exact = {(claim.text, claim.sources): claim for claim in claims}
    texts = {text for each in said for text in (each.text, each.original)}
    strays = [
        c for c in claims if c.verdict in FLAGS and c.is_checked and c.text and c.text not in texts
    ]
    strays.sort(key=lambda claim: claim.verdict != DIFFERS)

    def overlaps(each: Statement, claim: T) -> bool:
        is_within = each.text in claim.text or claim.text in each.text
        has_its_source = not each.sources or not set(each.sources).isdisjoint(claim.sources)
        return is_within and has_its_source and bool(each.text) and not each.original

    return [
        exact.get((each.text, each.sources)) or next((c for c in strays if overlaps(each, c)), None)
        for each in said
    ]


def _offer_tracking(body: Element, path: str) -> None:
    numbers = {table: number for number, table in enumerate(body.iter("table"))}
    blocks = []
    for block in body:
        blocks.append(block)
        if block in numbers and len(list(block.iter("th"))) > 1:
            blocks.append(offer := element("div", "", {"class": "track"}))
            offer.append(element("a", _("Track this table"), {"href": f"{path}{numbers[block]}/"}))
    body[:] = blocks


NOTHING = Overlay()
