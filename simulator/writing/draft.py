"""A text with its sources, before any vendor's way of citing has been applied."""

from dataclasses import dataclass
from textwrap import shorten
from urllib.parse import urlsplit

from simulator.runs import Note

QUOTED_NOTES = 12


@dataclass(frozen=True)
class Source:
    title: str
    url: str = ""  # a private note has none

    @property
    def domain(self) -> str:
        return urlsplit(self.url).netloc


@dataclass(frozen=True)
class Claim:
    text: str
    sources: tuple[Source, ...] = ()


@dataclass(frozen=True)
class Chart:
    scores: tuple[int, ...]


Piece = str | Claim | Chart
Draft = list[Piece]

OVERVIEW = Source("Placeholder overview", "https://example.org/simulated/overview")
PRICES = Source("Placeholder price list", "https://example.com/simulated/prices")
SURVEY = Source("Placeholder survey – résumé", "https://example.net/simulated/survey")


def claims_of(draft: Draft) -> list[Claim]:
    """The text alone, for vendors that draw no charts and cite nothing but links."""
    return [
        Claim(piece)
        if isinstance(piece, str)
        else Claim(piece.text, tuple(source for source in piece.sources if source.url))
        for piece in draft
        if not isinstance(piece, Chart)
    ]


def sources_of(claims: list[Claim]) -> list[Source]:
    """In order of first appearance."""
    return list(dict.fromkeys(source for claim in claims for source in claim.sources))


def quote_notes(notes: list[Note]) -> Draft:
    draft: Draft = []
    for note in notes[:QUOTED_NOTES]:
        passage = shorten(note.passage, 240, placeholder="…")
        text = f"**{note.title}**: “{passage}”" if passage else f"**{note.title}**"
        draft += ["\n- ", Claim(text, (Source(note.title),))]
    return draft
