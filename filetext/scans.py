"""The picture of a page whose text was recognised, and where on it a quote stands."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png")
MOST_SHOWN = 10


@dataclass(frozen=True)
class Spot:
    """Some words, and their place in the picture's pixels."""

    text: str = field(repr=False)
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True)
class Scan:
    """It is stored, so new fields need defaults."""

    page: int
    width: int
    height: int
    webp: str = field(repr=False)  # in base64
    spots: tuple[Spot, ...] = field(repr=False)  # in the order of reading


def locate(scans: Sequence[Scan], quotes: Iterable[str]) -> dict[int, list[Spot]]:
    """By page, wherever the words of a quote stand."""
    owners = [
        (scan.page, spot) for scan in scans for spot in scan.spots for _ in _letters(spot.text)
    ]
    whole = "".join(_letters(spot.text) for scan in scans for spot in scan.spots)
    found: dict[int, list[Spot]] = {}
    for page, spot in dict.fromkeys(
        owner
        for quote in quotes
        for part in _parts(quote, whole)
        for match in re.finditer(re.escape(part), whole)
        for owner in owners[match.start() : match.end()]
    ):
        found.setdefault(page, []).append(spot)
    return found


def to_show(
    scans: Sequence[Scan], quotes: Iterable[str], page: str
) -> list[tuple[Scan, list[Spot]]]:
    """The page that was asked for, or else those with a quote, or else the first."""
    spots = locate(scans, quotes)
    asked = [scan for scan in scans if str(scan.page) == page]
    chosen = asked or [scan for scan in scans if scan.page in spots][:MOST_SHOWN] or scans[:1]
    return [(scan, spots.get(scan.page, [])) for scan in chosen]


def _parts(quote: str, whole: str) -> Iterator[str]:
    """A quote can run over a page's end, or a table's cells in another order."""
    if _letters(quote) in whole:
        return filter(None, [_letters(quote)])
    return (part for part in map(_letters, re.split(r"[\n|]|(?<=[.!?]) ", quote)) if len(part) > 3)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)
