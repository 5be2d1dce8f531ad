"""What changed since the earlier runs, as a model's review or as a plain comparison."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache
from itertools import zip_longest

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from pydantic import TypeAdapter, ValidationError

from accounts.languages import in_every_language
from language.translation import current_language, grouped
from language.turns import in_turns
from language.words import terms
from missions.changes import rewording, statements
from missions.changes.reading_ahead import remembered
from missions.changes.rewording import Pair
from missions.changes.statements import LONGEST, Statement, short
from research.reports.content import Content, Unread
from research.reports.links import domain_of, is_web_url
from research.reports.plain import plain_text
from research.tracking import differences
from research.tracking.results import Change, ChangeKind, Unconfirmed

MAX_POINTS = 8  # of each kind, in a review
ON_HOME = 3
MAX_NEXT_STEPS = 3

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
                Change(kind, _("Changed"), p.old, p.text, p.url)
                if p.old
                else Change(kind, p.text, url=p.url)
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


_answer = cache(lambda: TypeAdapter(Findings))  # making it would slow every command's start


def in_all_wordings(make: Callable[[], Change]) -> Change:
    """For a change that has words of ours, and is stored."""
    return replace(make(), wordings=in_every_language(lambda: ((c := make()).text, c.old, c.new)))


def _shown(stored: Change) -> Shown:
    change = stored.for_the_reader
    return change, differences.pieces_of(change), change.url if is_web_url(change.url) else ""


def _plain(markdown: str) -> str:
    return short(" ".join(plain_text(markdown).split()))


def from_review(answer: str, report: Content, *, is_first: bool) -> Findings | None:
    """None unless the model gave the JSON that it was asked for."""
    try:
        found = _answer().validate_json(answer[answer.find("{") : answer.rfind("}") + 1])
    except ValidationError:
        return None
    listed = {source.number for source in report.sources}

    def tidy(points: tuple[Point, ...], *, must_cite: bool = False) -> tuple[Point, ...]:
        kept = []
        for point in points:
            sources = tuple(number for number in point.sources if number in listed)
            is_grounded = set(sources) - set(report.asides) if sources else not must_cite
            if is_grounded and (text := _plain(point.text)):
                kept.append(Point(text, sources))
        return tuple(kept[:MAX_POINTS])

    steps = (
        NextStep(step.title.strip()[:120], step.brief.strip()[:2000]) for step in found.next_steps
    )
    return Findings(
        summary=_plain(found.summary),
        new=tidy(found.new),
        changed=() if is_first else tidy(found.changed),
        # Silence about a finding is not its end, so it takes a source to end one.
        dropped=() if is_first else tidy(found.dropped, must_cite=bool(listed)),
        next_steps=tuple(step for step in steps if step.title and step.brief)[:MAX_NEXT_STEPS],
        by_model=True,
        is_first=is_first,
    )


def with_review(exact: Findings, review: Findings | None, *, is_digest: bool) -> Findings:
    """A model may put the news in its own words. It cannot declare calm, or leave out an item."""
    if review is None:
        return exact
    if review.nothing_changed and not exact.nothing_changed:
        summary = exact.summary + " " + _("A model's review saw no news in this.")
        return replace(exact, summary=summary, next_steps=review.next_steps)
    if is_digest:
        summary = f"{exact.summary} {review.summary}"
        return replace(exact, summary=summary, next_steps=review.next_steps, by_model=True)
    return replace(review, minor=exact.minor)


def from_digest(digest: Content) -> Findings:
    """A feed scan reports each item once, so all but its asides are new."""
    aside = set(digest.asides)
    news = [Point(short(s.title), (s.number,)) for s in digest.sources if s.number not in aside]
    minor = tuple(
        Change(ChangeKind.ITEM, _("Also in the digest"), new=short(s.title), url=s.url or "")
        for s in digest.sources
        if s.number in aside
    )
    count = len(news) + digest.held
    found = ngettext("%d new item.", "%d new items.", count) % count
    said = [found if count else _("Nothing new was found.")]
    if digest.held:
        said.append(_("The next scan lists %(count)s of them.") % {"count": digest.held})
    if count := len(minor):
        said.append(
            ngettext(
                "The digest lists %d retold, older or unrelated item.",
                "The digest lists %d retold, older or unrelated items.",
                count,
            )
            % count
        )
    return Findings(" ".join(said), tuple(news), (), (), minor=minor)


def key_points(report: Content, count: int, objective: str = "") -> tuple[Point, ...]:
    """A written report opens with its summary, and an evidence brief with its best quotes."""
    if not statements.is_evidence_brief(report.text):
        said = statements.read(report.text)
        return _points(sorted(said, key=lambda each: not each.sources)[:count])
    by_question = (
        [block for block in section.split("\n\n") if block.startswith(">")]
        for section in report.text.split("\n## ")
    )
    quotes = in_turns(by_question)[:count]
    read = map(statements.read, quotes)
    return tuple(_heart(said, set(terms(objective))) for said in read if said)


def _heart(quote: Sequence[Statement], asked: set[str]) -> Point:
    """The first run of its sentences that fits a point and has the most words of the question."""
    runs = []
    for start, first in enumerate(quote):
        text, sources = first.text, first.sources
        for each in quote[start + 1 : start + 20]:
            if len(text) + len(each.text) >= LONGEST and len(text) > LONGEST / 4:
                break
            text, sources = f"{text} {each.text}", sources or each.sources
        runs.append(Point(short(text), sources or quote[-1].sources))
    return max(runs, key=lambda run: len(asked.intersection(terms(run.text))))


def news_in(
    report: Content, earlier: Sequence[Content], objective: str = "", *, has_gaps: bool = False
) -> Findings:
    """How the report differs from the earlier ones, which are given newest first.

    What it leaves out may only be in its gaps. An update that repeats nothing leaves all standing.
    """
    if not earlier:
        points = key_points(report, ON_HOME, objective)
        return Findings(_("The first report."), points, (), (), is_first=True)
    most_left_out = 0 if has_gaps else len(statements.read(earlier[0].text)) - 1
    return _differences(report, tuple(earlier), rewording.reworded, most_left_out)


def compare(earlier: Content, later: Content, runs: Iterable[Findings] = ()) -> Findings:
    """Two reports side by side. It asks no model, but knows what the `runs` took for rewording."""
    minor = (each for run in runs for each in run.minor)
    judged = frozenset(
        (c.old, c.new) for c in minor if c.kind == ChangeKind.CHANGED and not c.alerts
    )
    return _differences(later, (earlier,), judged.intersection)


@remembered
def _differences(
    report: Content,
    earlier: tuple[Content, ...],
    reworded: Callable[[tuple[Pair, ...]], Collection[Pair]],
    most_left_out: int | None = None,
) -> Findings:
    after = statements.read(report.text)
    last, *older = (statements.read(each.text) for each in earlier)
    said = set(after)
    gone = [each for each in last if each not in said]
    known = set(last)
    pairs = rewording.paired(gone, [each for each in after if each not in known])
    known.update(each for before in older for each in before if each not in pairs)
    texts = {new: _side_by_side(old, new) for new, (old, _share) in pairs.items()}
    same = reworded(tuple(texts.values()))
    new, changed, minor, replaced = [], [], [], set()
    for each in (each for each in after if each not in known):
        old, share = pairs.get(each, (None, 0))
        if old and texts[each] in same:
            minor.append(Change(ChangeKind.CHANGED, _("Reworded"), *texts[each], alerts=False))
        elif old and share >= rewording.RELATED:
            was, now = _around_the_difference(*texts[each])
            changed.append(Point(now, each.sources, was))
        else:
            new.append(each)
            continue
        replaced.add(old)
    dropped = [replace(each, sources=()) for each in gone if each not in replaced]
    if most_left_out is not None and len(dropped) > most_left_out:
        dropped = []
    counts = [
        (_("%(count)s new"), len(new)),
        (_("%(count)s changed"), len(changed)),
        (_("%(count)s left out"), len(dropped)),
        (_("%(count)s reworded"), len(minor)),
    ]
    listed = ", ".join(words % {"count": grouped(count)} for words, count in counts if count)
    summary = (
        _("Passages: %(counts)s.") % {"counts": listed} if listed else _("Nothing new was found.")
    )
    cited = {domain_of(source) for each in earlier for source in each.sources}
    if fresh := {domain_of(source) for source in report.sources} - cited - {""}:
        summary += " " + _("Newly cited: %(sites)s.") % {
            "sites": ", ".join(sorted(fresh)[:MAX_POINTS])
        }
    return Findings(summary, _points(new), tuple(changed), _points(dropped), minor=tuple(minor))


def _side_by_side(old: Statement, new: Statement) -> Pair:
    if old.heading == new.heading:
        return old.text, new.text
    was, now = (": ".join(filter(None, [each.heading, each.text])) for each in (old, new))
    return was, now


def _around_the_difference(old: str, new: str) -> Pair:
    same = next((n for n, (a, b) in enumerate(zip_longest(old, new)) if a != b), 0)
    if same < LONGEST - 50:
        return short(old), short(new)
    return short(f"…{old[same - 100 :]}"), short(f"…{new[same - 100 :]}")


def compare_digests(earlier: Content, later: Content) -> Findings:
    """By their items, since the sentences around those only describe the scan."""
    before, after = ({(s.url, s.title): s for s in each.sources} for each in (earlier, later))
    new = [Point(short(s.title), (s.number,)) for key, s in after.items() if key not in before]
    gone = [Point(short(source.title)) for key, source in before.items() if key not in after]
    summary = _(
        "Items: %(new)s only in the later digest, %(gone)s only in the earlier one, and %(both)s "
        "in both."
    ) % {"new": len(new), "gone": len(gone), "both": len(after) - len(new)}
    return Findings(summary, tuple(new), (), tuple(gone))


def _points(said: Iterable[Statement]) -> tuple[Point, ...]:
    return tuple(Point(short(each.text), each.sources) for each in said)


def net_changes(runs: Iterable[Findings]) -> tuple[Change, ...]:
    """What several runs, oldest first, come to. A value goes from its first old to its last new."""
    net: dict[object, Change] = {}
    for change in (each.for_the_reader for found in runs for each in found.tracked):
        key = change.text if change.kind == ChangeKind.VALUE else change
        first = net.get(key, change)
        net[key] = replace(change, old=first.old, is_private=change.is_private or first.is_private)
    return tuple(each for each in net.values() if each.old != each.new or not each.new)
