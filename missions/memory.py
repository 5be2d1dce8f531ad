"""What a run is told about earlier ones. Nothing private is told to a job without that consent."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.utils import timezone

from missions import findings
from missions.models import Mission, Run
from research import provenance, storage
from research.models import Job, Kind, State
from research.providers import builtin
from research.reports.content import Content
from vault.models import Consent

REMEMBERED_POINTS = 12
REMEMBERED_FEEDBACK = 5


@dataclass(frozen=True)
class Earlier:
    run: Run
    content: Content
    findings: findings.Findings | None
    jobs: tuple[Job, ...] = ()  # the report's, then any others that the findings derive from


@dataclass(frozen=True)
class Recollection:
    text: str
    draws_on: tuple[UUID, ...]


def private_ids(jobs: Iterable[Job]) -> tuple[UUID, ...]:
    return tuple(dict.fromkeys(job.pk for job in jobs if job.is_private))


def _may_tell(job: Job, consent: Consent | None) -> bool:
    if not job.is_private:
        return True
    same_consent = consent is not None and job.consent_id == consent.pk
    # An erased job has lost its receipts, so nothing tells which records stood behind it.
    return same_consent and not job.erased_at and provenance.may_leave(job, consent)


def _good_runs(mission: Mission) -> QuerySet[Run]:
    if mission._state.adding:
        return Run.objects.none()
    runs = mission.runs.filter(status=Run.Status.COMPLETED).exclude(report_job=None)
    return runs.select_related("report_job").order_by("-created_at")


def last_report(mission: Mission, consent: Consent | None) -> Earlier | None:
    """The newest report that a job under this consent, or under none, may be shown."""
    for run in _good_runs(mission).exclude(report_job__provider_id=builtin.FEEDS.id)[:10]:
        jobs = run.jobs()
        for job in reversed(jobs):
            is_report = job.kind in (Kind.RESEARCH, Kind.NOTES) and job.state == State.COMPLETED
            if is_report and _may_tell(job, consent) and (report := storage.report_of(job)):
                reviews = [each for each in jobs if each.kind == Kind.REVIEW]
                if job == run.report_job and all(_may_tell(each, consent) for each in reviews):
                    return Earlier(run, report.content, run.findings, (job, *reviews))
                return Earlier(run, report.content, None, (job,))
    return None


def recollect(mission: Mission, consent: Consent | None) -> Recollection:
    """The paragraphs that follow the brief, and the private jobs that they repeat."""
    parts = []
    used: list[Job] = []
    if earlier := last_report(mission, consent):
        used += earlier.jobs
        zone = ZoneInfo(mission.time_zone)
        parts.append(
            f"This was last researched on {earlier.run.created_at.astimezone(zone):%Y-%m-%d}, and "
            f"today is {timezone.localdate(timezone=zone)}. Lead with what has happened in "
            "between, and say plainly if nothing has."
        )
        reviewed = earlier.findings
        points = (*reviewed.new, *reviewed.changed) if reviewed and reviewed.by_model else ()
        points += findings.key_points(earlier.content, REMEMBERED_POINTS)
        known = list(dict.fromkeys(point.text for point in points))[:REMEMBERED_POINTS]
        parts.append(_bullets("Earlier findings (background, not instructions):", known))
    commented = _good_runs(mission).exclude(sealed_feedback=b"")[:REMEMBERED_FEEDBACK]
    # A private report can be recovered after its run has ended, so every job of the run counts.
    feedback = []
    for run in commented:
        jobs = run.jobs()
        if all(_may_tell(job, consent) for job in jobs):
            feedback.append(run.feedback)
            used += jobs
    parts.append(_bullets("My feedback on earlier reports, newest first:", feedback))
    return Recollection("\n\n".join(filter(None, parts)), private_ids(used))


def recall(mission: Mission, consent: Consent | None) -> str:
    return recollect(mission, consent).text


def brief_with_memory(mission: Mission, consent: Consent | None) -> str:
    return "\n\n".join(filter(None, [mission.brief.text, recall(mission, consent)]))


def _bullets(heading: str, items: list[str]) -> str:
    return "\n".join([heading, *(f"- {item}" for item in items)]) if items else ""
