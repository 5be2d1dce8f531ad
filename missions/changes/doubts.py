"""A finding that is a doubted sentence of its report says so, wherever it is shown."""

from collections.abc import Sequence
from dataclasses import replace

from missions.changes.findings import Findings, Point
from missions.models import Run
from research.checks.claims import Claim, Verdict
from research.jobs import checking, storage


def claims_of(run: Run) -> tuple[Claim, ...]:
    report = storage.report_of(job) if (job := run.report_job) else None
    checked = checking.latest(job, report, report.content) if job and report else None
    return checked.claims if checked else ()


def among(claims: Sequence[Claim]) -> list[Claim]:
    return [e for e in claims if e.is_checked and e.verdict in (Verdict.DIFFERS, Verdict.UNCLEAR)]


def marked(found: Findings, run: Run) -> Findings:
    doubted = among(claims_of(run)) if found.new or found.changed else []

    def with_verdict(point: Point) -> Point:
        said, is_cut = _letters(point.text), "…" in point.text
        for each in doubted:
            if (own := _letters(each.text)) and (own in said or (is_cut and said in own)):
                return replace(point, verdict=each.verdict)
        return point

    def doubted_last(points: Sequence[Point]) -> tuple[Point, ...]:
        return tuple(sorted(map(with_verdict, points), key=lambda each: bool(each.verdict)))

    return replace(found, new=doubted_last(found.new), changed=doubted_last(found.changed))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
