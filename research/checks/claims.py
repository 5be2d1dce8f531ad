"""What a check finds. It is stored, so new fields need defaults."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum


class Verdict(StrEnum):
    MATCHES = "matches"
    DIFFERS = "differs"
    UNCLEAR = "unclear"
    UNREADABLE = "unreadable"


class Basis(StrEnum):
    """What a sentence rests on."""

    SOURCE = "source"
    CALCULATION = "calculation"
    BRIEF = "brief"
    JUDGEMENT = "judgement"


@dataclass(frozen=True)
class Quote:
    """A slice of the snapshot of source number `source`, from the character `start` on."""

    source: int
    start: int
    text: str = field(repr=False)
    header: str = field(default="", repr=False)  # of the table that it is a row of


@dataclass(frozen=True)
class Claim:
    """A cited sentence or table row. The quote that the verdict rests on most comes first."""

    text: str = field(repr=False)
    sources: tuple[int, ...]
    verdict: Verdict
    reason: str = field(repr=False)
    quotes: tuple[Quote, ...] = ()
    conflict: str = field(default="", repr=False)  # the first quote's words that it differs from
    basis: Basis = Basis.SOURCE

    @property
    def is_checked(self) -> bool:
        """The brief's facts and the writer's judgement are shown as that, and are no doubts."""
        return self.basis in (Basis.SOURCE, Basis.CALCULATION)

    @property
    def source(self) -> int:
        """0 if it cites none."""
        return self.quotes[0].source if self.quotes else next(iter(self.sources), 0)


def tally(claims: Iterable[Claim]) -> dict[Verdict, int]:
    counts = Counter(claim.verdict for claim in claims if claim.is_checked)
    return {verdict: counts[verdict] for verdict in Verdict if counts[verdict]}


def summary(claims: tuple[Claim, ...]) -> str:
    words = {
        Verdict.MATCHES: ("matches", "match"),
        Verdict.DIFFERS: ("differs", "differ"),
        Verdict.UNCLEAR: ("is unclear", "are unclear"),
        Verdict.UNREADABLE: ("could not be checked", "could not be checked"),
    }
    counts = ", ".join(f"{n:,} {words[verdict][n > 1]}" for verdict, n in tally(claims).items())
    if not (total := sum(tally(claims).values())):
        return "No sentence cites a source."
    return f"Of {total:,} cited sentence{'s' * (total > 1)}, {counts}."
