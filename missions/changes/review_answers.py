"""What a model's review says has changed, as far as the report bears it out."""

from dataclasses import replace
from functools import cache

from django.utils.translation import gettext as _
from pydantic import TypeAdapter, ValidationError

from missions.changes.findings import MAX_POINTS, Findings, NextStep, Point
from missions.changes.statements import short
from research.reports.content import Content
from research.reports.plain import plain_text

MAX_NEXT_STEPS = 3

_answer = cache(lambda: TypeAdapter(Findings))  # making it would slow every command's start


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
