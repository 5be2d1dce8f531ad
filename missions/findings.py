"""What changed since the last run, as a model's review or as a plain comparison."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from pydantic import TypeAdapter, ValidationError

from research.reports.content import Content, cited_numbers
from research.reports.links import domain_of
from research.reports.plain import plain_text
from research.reports.sentences import sentences
from vault.search import terms

MAX_POINTS = 8
MAX_NEXT_STEPS = 3
SAME, RELATED = 0.8, 0.5  # shares of words in common


@dataclass(frozen=True)
class Point:
    text: str
    sources: tuple[int, ...] = ()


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

    @property
    def nothing_changed(self) -> bool:
        return not (self.is_first or self.new or self.changed or self.dropped)


_ANSWER = TypeAdapter(Findings)


def from_review(answer: str, report: Content, *, is_first: bool) -> Findings | None:
    """None unless the model gave the JSON that it was asked for."""
    try:
        found = _ANSWER.validate_json(answer[answer.find("{") : answer.rfind("}") + 1])
    except ValidationError:
        return None
    listed = {source.number for source in report.sources}

    def tidy(points: tuple[Point, ...], known: set[int]) -> tuple[Point, ...]:
        cited = (Point(_short(p.text), tuple(n for n in p.sources if n in known)) for p in points)
        return tuple(point for point in cited if point.text)[:MAX_POINTS]

    steps = (
        NextStep(step.title.strip()[:120], step.brief.strip()[:2000]) for step in found.next_steps
    )
    return Findings(
        summary=_short(found.summary),
        new=tidy(found.new, listed),
        changed=() if is_first else tidy(found.changed, listed),
        dropped=() if is_first else tidy(found.dropped, set()),
        next_steps=tuple(step for step in steps if step.title and step.brief)[:MAX_NEXT_STEPS],
        by_model=True,
        is_first=is_first,
    )


def from_digest(digest: Content) -> Findings:
    """A feed scan reports each item once, so all that it lists is new."""
    items = tuple(Point(_short(source.title), (source.number,)) for source in digest.sources)
    summary = f"{len(items)} new item{'s' * (len(items) > 1)}." if items else "Nothing new."
    return Findings(summary, items[:MAX_POINTS], (), ())


def key_points(report: Content, count: int) -> tuple[Point, ...]:
    """The first sentences, preferring cited ones. Reports open with their summary."""
    points = [statement.point for statement in _statements(report)]
    return tuple(sorted(points, key=lambda point: not point.sources)[:count])


def compare(earlier: Content | None, later: Content) -> Findings:
    if earlier is None:
        return Findings("The first report.", key_points(later, 3), (), (), is_first=True)
    before, now = _statements(earlier), _statements(later)
    by_word: defaultdict[str, list[int]] = defaultdict(list)
    for index, statement in enumerate(before):
        for word in statement.words:
            by_word[word].append(index)
    verbatim = {statement.point.text: index for index, statement in enumerate(before)}

    new, changed, still_there = [], [], set()
    for statement in now:
        if statement.point.text in verbatim:
            still_there.add(verbatim[statement.point.text])
            continue
        shared = Counter(index for word in statement.words for index in by_word[word][:200])
        likeness, index = max(
            ((n / len(statement.words | before[i].words), i) for i, n in shared.most_common(10)),
            default=(0.0, 0),
        )
        if likeness < RELATED:
            new.append(statement.point)
            continue
        still_there.add(index)
        if likeness < SAME or statement.marks != before[index].marks:
            changed.append(statement.point)
    dropped = [
        replace(statement.point, sources=())
        for statement in before
        if verbatim[statement.point.text] not in still_there
    ]
    fresh = {domain_of(s) for s in later.sources} - {domain_of(s) for s in earlier.sources} - {""}
    summary = "No change in the passages."
    if new or changed or dropped:
        summary = f"Passages: {len(new)} new, {len(changed)} changed, {len(dropped)} gone."
    if fresh:
        summary += f" Newly cited: {', '.join(sorted(fresh)[:MAX_POINTS])}."
    return Findings(summary, *(tuple(each[:MAX_POINTS]) for each in (new, changed, dropped)))  # type: ignore[arg-type]


@dataclass(frozen=True)
class _Statement:
    point: Point
    words: frozenset[str]
    marks: frozenset[str]  # figures and negations, which change a claim but hardly its wording


_MARKS = re.compile(r"\d+(?:[.,]\d+)*|\b(?:no|not|never|nicht|kein\w*)\b", re.IGNORECASE)


def _statements(report: Content) -> list[_Statement]:
    found = []
    for sentence in sentences(report.text):
        text = _short(sentence)
        if len(words := frozenset(terms(text))) >= 2:
            point = Point(text, tuple(cited_numbers(sentence)))
            found.append(_Statement(point, words, frozenset(_MARKS.findall(text.lower()))))
    return found


def _short(text: str) -> str:
    text = " ".join(plain_text(text).split())
    return text if len(text) <= 400 else f"{text[:399]}…"
