"""What a check finds. It is stored, so new fields need defaults."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from language.translation import gettext as _
from language.translation import grouped, ngettext


class Verdict(StrEnum):
    MATCHES = "matches"
    DIFFERS = "differs"
    UNCLEAR = "unclear"
    UNREADABLE = "unreadable"

    @property
    def label(self) -> str:
        return {
            Verdict.MATCHES: _("matches"),
            Verdict.DIFFERS: _("differs"),
            Verdict.UNCLEAR: _("unclear"),
            Verdict.UNREADABLE: _("unreadable"),
        }[self]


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
    counts = tally(claims)
    if not (total := sum(counts.values())):
        return _("No sentence cites a source.")
    listed = ", ".join(
        _counted(verdict, n) % {"count": grouped(n)} for verdict, n in counts.items()
    )
    return ngettext(
        "Of %(count)s cited sentence, %(verdicts)s.",
        "Of %(count)s cited sentences, %(verdicts)s.",
        total,
    ) % {"count": grouped(total), "verdicts": listed}


def _counted(verdict: Verdict, n: int) -> str:
    return {
        Verdict.MATCHES: ngettext("%(count)s matches", "%(count)s match", n),
        Verdict.DIFFERS: ngettext("%(count)s differs", "%(count)s differ", n),
        Verdict.UNCLEAR: ngettext("%(count)s is unclear", "%(count)s are unclear", n),
        Verdict.UNREADABLE: ngettext(
            "%(count)s could not be checked", "%(count)s could not be checked", n
        ),
    }[verdict]
