"""What changed since the earlier runs, as a model's review or as a plain comparison."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from pydantic import TypeAdapter, ValidationError

from missions.changes import statements
from missions.changes.reading_ahead import remembered
from missions.changes.statements import Known, Likeness, Statement, short
from research.reports.content import Content, Unread
from research.reports.links import domain_of, is_web_url
from research.tracking import differences
from research.tracking.results import Change, ChangeKind

MAX_POINTS = 8
MAX_NEXT_STEPS = 3


class Footing(StrEnum):
    """What the answer rests on."""

    SOURCES = "sources"
    ITS_WORD = "its_word"  # it says only that nothing has happened, and cites nothing
    NOTHING = "nothing"
    REFUSAL = "refusal"


_DOUBTS = {
    Footing.NOTHING: "The answer cites no source, so nothing shows that anything was read.",
    Footing.REFUSAL: "The provider says only that it cannot answer, and cites no source.",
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
    is_of_tracking: bool = False  # the wording of reports was not compared

    @property
    def changes(self) -> list[Change]:
        """All of them, in the one form that pages, programs and messages share."""
        points = {
            ChangeKind.NEW: self.new,
            ChangeKind.CHANGED: self.changed,
            ChangeKind.DROPPED: self.dropped,
        }
        return [
            *self.tracked,
            *(
                Change(kind, "Changed", p.old, p.text, p.url)
                if p.old
                else Change(kind, p.text, url=p.url)
                for kind, listed in points.items()
                for p in listed
            ),
        ]

    @property
    def shown_changes(self) -> list[tuple[Change, tuple[tuple[str, str], ...], str]]:
        """The tracked ones, each with its pieces and its source's address."""
        return [(c, differences.pieces_of(c), c.url * is_web_url(c.url)) for c in self.tracked]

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
        return _DOUBTS.get(self.footing, "")

    @property
    def caveat(self) -> str:
        unchecked = "That is the provider's word alone, as the answer cites no source."
        return unchecked if self.footing == Footing.ITS_WORD else ""

    @property
    def nothing_changed(self) -> bool:
        return not (self.is_first or self.new or self.changed or self.dropped or self.tracked)

    @property
    def has_gaps(self) -> bool:
        """Whether a change may lie in what could not be read."""
        return any(each.is_relied_on for each in self.unread)

    @property
    def unread_count(self) -> str:
        """A sentence that names nothing, and so may go into a notice."""
        count = len(self.unread)
        return f"{count} source{'s' * (count > 1)} could not be read." if count else ""


_ANSWER = TypeAdapter(Findings)


def from_review(answer: str, report: Content, *, is_first: bool) -> Findings | None:
    """None unless the model gave the JSON that it was asked for."""
    try:
        found = _ANSWER.validate_json(answer[answer.find("{") : answer.rfind("}") + 1])
    except ValidationError:
        return None
    listed = {source.number for source in report.sources}

    def tidy(points: tuple[Point, ...], *, must_cite: bool = False) -> tuple[Point, ...]:
        kept = []
        for point in points:
            sources = tuple(number for number in point.sources if number in listed)
            is_grounded = set(sources) - set(report.asides) if sources else not must_cite
            if is_grounded and (text := short(point.text)):
                kept.append(Point(text, sources))
        return tuple(kept[:MAX_POINTS])

    steps = (
        NextStep(step.title.strip()[:120], step.brief.strip()[:2000]) for step in found.next_steps
    )
    return Findings(
        summary=short(found.summary),
        new=tidy(found.new),
        changed=() if is_first else tidy(found.changed),
        # Silence about a finding is not its end, so it takes a source to end one.
        dropped=() if is_first else tidy(found.dropped, must_cite=bool(listed)),
        next_steps=tuple(step for step in steps if step.title and step.brief)[:MAX_NEXT_STEPS],
        by_model=True,
        is_first=is_first,
    )


def from_digest(digest: Content) -> Findings:
    """A feed scan reports each item once, so all but its asides are new."""
    news = [source for source in digest.sources if source.number not in digest.asides]
    summary = f"{len(news)} new item{'s' * (len(news) > 1)}." if news else "Nothing new was found."
    if count := len(digest.asides):
        summary += f" The digest lists {count} older or unrelated item{'s' * (count > 1)}."
    items = (Point(short(source.title), (source.number,)) for source in news[:MAX_POINTS])
    return Findings(summary, tuple(items), (), ())


def key_points(report: Content, count: int, objective: str = "") -> tuple[Point, ...]:
    """The first sentences, preferring cited ones. Reports open with their summary."""
    said = statements.read(report.text, objective).statements
    return _points(sorted(said, key=lambda each: not each.sources), count)


def news_in(report: Content, earlier: Sequence[Content], objective: str = "") -> Findings:
    """What the report adds to the earlier ones, which are given newest first.

    The newest word on a thing counts, so a figure that returns to an old value has changed.
    """
    if not earlier:
        return Findings(
            "The first report.", key_points(report, 3, objective), (), (), is_first=True
        )
    return _news_in(report, tuple(earlier), objective)


@remembered
def _news_in(report: Content, earlier: tuple[Content, ...], objective: str) -> Findings:
    new, changed = list(statements.read(report.text, objective).statements), []
    for each in earlier:
        if not new:
            break
        known = Known(statements.read(each.text, objective).statements)
        matches = [(statement, known.match(statement)) for statement in new]
        changed += [
            Point(it.text, it.sources, match[1].text)
            for it, match in matches
            if match and match[0] == Likeness.ALTERED
        ]
        new = [statement for statement, match in matches if match is None]
    summary = "Nothing new was found."
    if new or changed:
        summary = f"Passages: {len(new)} new, {len(changed)} changed."
    cited = {domain_of(source) for each in earlier for source in each.sources}
    if fresh := {domain_of(source) for source in report.sources} - cited - {""}:
        summary += f" Newly cited: {', '.join(sorted(fresh)[:MAX_POINTS])}."
    return Findings(summary, _points(new), tuple(changed[:MAX_POINTS]), ())


def compare(earlier: Content | None, later: Content) -> Findings:
    """Two reports side by side, which includes what only the earlier one says."""
    found = news_in(later, [earlier] if earlier else [])
    if earlier is None:
        return found
    before = Known(statements.read(earlier.text).statements)
    matches = (before.match(each) for each in statements.read(later.text).statements)
    still_there = {match[1].text for match in matches if match}
    left_out = [replace(it, sources=()) for it in before.statements if it.text not in still_there]
    more = f" Only in the earlier report: {len(left_out)}." if left_out else ""
    return replace(found, summary=found.summary + more, dropped=_points(left_out))


def compare_digests(earlier: Content, later: Content) -> Findings:
    """By their items, since the sentences around those only describe the scan."""
    before, after = ({(s.url, s.title): s for s in each.sources} for each in (earlier, later))
    new = [Point(short(s.title), (s.number,)) for key, s in after.items() if key not in before]
    gone = [Point(short(source.title)) for key, source in before.items() if key not in after]
    summary = (
        f"Items: {len(new)} only in the later digest, {len(gone)} only in the earlier one, and "
        f"{len(after) - len(new)} in both."
    )
    return Findings(summary, tuple(new), (), tuple(gone))


def _points(said: Iterable[Statement], count: int = MAX_POINTS) -> tuple[Point, ...]:
    return tuple(Point(each.text, each.sources) for each in said)[:count]


def net_changes(runs: Iterable[Findings]) -> tuple[Change, ...]:
    """What several runs, oldest first, come to. A value goes from its first old to its last new."""
    net: dict[object, Change] = {}
    for change in (each for found in runs for each in found.tracked):
        key = change.text if change.kind == ChangeKind.VALUE else change
        first = net.get(key, change)
        net[key] = replace(change, old=first.old, is_private=change.is_private or first.is_private)
    return tuple(each for each in net.values() if each.old != each.new or not each.new)
