"""What is new in a report, by comparing it with earlier ones. It asks no chat model."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from language.translation import grouped
from language.turns import in_turns
from language.words import terms
from missions.changes import rewording, statements
from missions.changes.findings import MAX_POINTS, ON_HOME, Findings, Point
from missions.changes.reading_ahead import remembered
from missions.changes.rewording import Pair
from missions.changes.statements import LONGEST, Statement, short
from research.reports.content import Content
from research.reports.links import domain_of
from research.tracking.results import Change, ChangeKind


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
