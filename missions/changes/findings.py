"""What changed since the earlier runs, as it is stored and shown."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from accounts.languages import in_every_language
from language.translation import current_language
from research.checks.claims import Verdict
from research.reports.content import Content, Unread
from research.reports.links import is_web_url
from research.tracking import differences
from research.tracking.results import Change, ChangeKind, Unconfirmed

MAX_POINTS = 8  # of each kind, in a review
ON_HOME = 3

Shown = tuple[Change, tuple[tuple[str, str], ...], str]


class Footing(StrEnum):
    """What the answer rests on."""

    SOURCES = "sources"
    ITS_WORD = "its_word"  # only in runs of 0.2.0, which took "nothing has happened" for calm
    NOTHING = "nothing"
    REFUSAL = "refusal"


_DOUBTS = {
    Footing.NOTHING: gettext_lazy(
        "The answer cites no source, so nothing shows that anything was read."
    ),
    Footing.REFUSAL: gettext_lazy(
        "The provider says only that it cannot answer, and cites no source."
    ),
}


@dataclass(frozen=True)
class Point:
    text: str
    sources: tuple[int, ...] = ()
    old: str = field(default="", compare=False)  # what an earlier report said in its place
    url: str = field(default="", compare=False)  # of its first source
    verdict: Verdict | None = field(default=None, compare=False)  # if the report doubts it


@dataclass(frozen=True)
class NextStep:
    title: str
    brief: str


@dataclass(frozen=True)
class Findings:
    summary: str
    new: tuple[Point, ...]
    changed: tuple[Point, ...]
    dropped: tuple[Point, ...]
    next_steps: tuple[NextStep, ...] = ()
    by_model: bool = False
    is_first: bool = False
    unread: tuple[Unread, ...] = ()
    footing: Footing = Footing.SOURCES
    tracked: tuple[Change, ...] = ()  # in its table and on its watched pages
    other_rows: tuple[str, ...] = ()  # that the table might gain
    is_of_tracking: bool = False  # the wording of reports does not count
    minor: tuple[Change, ...] = ()  # differences that were judged to be noise
    uncompared: int = 0  # watched pages of which there was no earlier copy
    gaps_are_known: bool = False  # the run before had them all, so no message repeats them
    has_read_nothing: bool = False
    unconfirmed: tuple[Unconfirmed, ...] = ()
    summaries: tuple[tuple[str, str], ...] = ()  # by language, where all its words are ours

    @property
    def shown_summary(self) -> str:
        return dict(self.summaries).get(current_language(), self.summary)

    @property
    def points(self) -> list[tuple[ChangeKind, str, Point]]:
        """Each with its kind and its label."""
        return [
            *((ChangeKind.CHANGED, _("Changed"), each) for each in self.changed),
            *(
                (ChangeKind.NEW, _("Finding") if self.is_first else _("New"), each)
                for each in self.new
            ),
            *(
                (ChangeKind.DROPPED, _("Ended") if self.by_model else _("Left out"), p)
                for p in self.dropped
            ),
        ]

    @property
    def not_on_home(self) -> int:
        return len(self.tracked[ON_HOME:]) + len(self.points[ON_HOME:])

    @property
    def changes(self) -> list[Change]:
        """All of them, in the one form that pages, programs and messages share."""
        return [
            *(each.for_the_reader for each in self.tracked),
            *(
                Change(kind, _("Changed"), p.old, p.text, p.url, verdict=p.verdict)
                if p.old
                else Change(kind, p.text, url=p.url, verdict=p.verdict)
                for kind, _label, p in self.points
            ),
        ]

    @property
    def shown_changes(self) -> list[Shown]:
        """The tracked ones, each with its pieces and its source's address."""
        return list(map(_shown, self.tracked))

    @property
    def shown_minor(self) -> list[Shown]:
        return list(map(_shown, self.minor))

    def linked_to(self, report: Content) -> "Findings":
        urls = {source.number: source.url or "" for source in report.sources}

        def linked(points: tuple[Point, ...]) -> tuple[Point, ...]:
            return tuple(
                replace(p, url=urls.get(p.sources[0], "")) if p.sources else p for p in points
            )

        return replace(
            self, new=linked(self.new), changed=linked(self.changed), dropped=linked(self.dropped)
        )

    @property
    def doubt(self) -> str:
        """Why the answer is no ground for news, nor for calm."""
        return str(_DOUBTS.get(self.footing, ""))

    @property
    def caveat(self) -> str:
        unchecked = _("That is the provider's word alone, as the answer cites no source.")
        return unchecked if self.footing == Footing.ITS_WORD else ""

    @property
    def nothing_changed(self) -> bool:
        return not (self.is_first or self.new or self.changed or self.dropped or self.tracked)

    @property
    def held(self) -> list[Change]:
        """The changes of unconfirmed pages that call for no message."""
        return [each for each in self.tracked if each.kind == ChangeKind.PAGE and not each.alerts]

    @property
    def has_gaps(self) -> bool:
        """Whether a change may lie in what could not be read, compared or confirmed."""
        return bool(self.uncompared or self.unconfirmed) or any(e.is_relied_on for e in self.unread)

    @property
    def only_lacks_confirmation(self) -> bool:
        return self.has_gaps and not replace(self, unconfirmed=()).has_gaps

    @property
    def unread_count(self) -> str:
        """It names nothing, and so may go into a notice."""
        count = sum(not each.lacks_a_value for each in self.unread)
        said = ngettext("%d source could not be read.", "%d sources could not be read.", count)
        lacking = _("Not every tracked value was found.") if count < len(self.unread) else ""
        asked = ngettext(
            "%d page had yet to be confirmed as the real one.",
            "%d pages had yet to be confirmed as the real ones.",
            pages := len(self.unconfirmed),
        )
        sentences = said % count if count else "", lacking, asked % pages if pages else ""
        return " ".join(filter(None, sentences))


def in_all_wordings(make: Callable[[], Change]) -> Change:
    """For a change that has words of ours, and is stored."""
    return replace(make(), wordings=in_every_language(lambda: ((c := make()).text, c.old, c.new)))


def _shown(stored: Change) -> Shown:
    change = stored.for_the_reader
    return change, differences.pieces_of(change), change.url if is_web_url(change.url) else ""
