"""What a run is told about earlier ones. Nothing private is told to a job without that consent.

Memory is read from the reports each time and never copied, so it accumulates as they do, and
forgets a report as soon as that is deleted or may no longer leave.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.utils import timezone

from language import spelling
from missions import routing
from missions.changes import comparing, findings
from missions.models import Mission, Run
from plumbing.errors import Refusal
from plumbing.models import only_row
from research.jobs import annotations, provenance, storage
from research.models import RESEARCH_KINDS, Job, Kind, State
from research.providers import builtin
from research.reports.content import Content
from vault.models import Consent

REMEMBERED_REPORTS = 30  # of those that brought news
LATEST_REPORTS = 3  # whatever they brought
REMEMBERED_CHARACTERS = 600_000
REMEMBERED_POINTS = 40
POINTS_OF_A_REPORT = 12
OPENING = 8000  # the characters of a report that its main points are taken from
REMEMBERED_FEEDBACK = 5
REMEMBERED_CORRECTIONS = 20
REMEMBERED_DIGESTS = 200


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


def reports(mission: Mission, consent: Consent | None, before: Run | None = None) -> list[Earlier]:
    """The reports that a job under this consent, or under none, may be shown. Newest first."""
    runs = _good_runs(mission).exclude(report_job__provider_id=builtin.FEEDS.id)
    runs = runs.exclude(report_job__kind=Kind.WATCH)
    if not _is_simulated(mission):  # made-up findings would mislead real research
        runs = runs.exclude(report_job__provider_id=builtin.DEMO.id)
    if before:
        runs = runs.filter(created_at__lte=before.created_at).exclude(pk=before.pk)
    with_news = runs.exclude(verdict__in=[Run.Verdict.QUIET, Run.Verdict.PARTIAL])
    chosen = list(dict.fromkeys([*runs[:LATEST_REPORTS], *with_news[:REMEMBERED_REPORTS]]))
    jobs, may_tell = _jobs_by_run(chosen), _may_tell(consent)
    found: list[Earlier] = []
    for run in chosen:
        if sum(len(each.content.text) for each in found) >= REMEMBERED_CHARACTERS:
            break
        if earlier := _tellable(run, jobs[run.pk], may_tell):
            found.append(earlier)
    return found


def main_points(mission: Mission, earlier: list[Earlier]) -> Recollection:
    """As a dated list. The reports take turns, so that a long one cannot crowd out the rest."""
    chosen: dict[object, tuple[int, str]] = {}
    queues = (_points(mission, each, age) for age, each in enumerate(earlier))
    for age, text in filter(None, chain.from_iterable(zip_longest(*queues))):
        key = tuple(spelling.split(text))
        chosen[key] = min(chosen.get(key, (age, text)), (age, text))
        if len(chosen) == REMEMBERED_POINTS:
            break
    points = sorted(chosen.values(), key=lambda point: point[0])
    lines = [f"{_day(mission, earlier[age].run)}: {text}" for age, text in points]
    return Recollection(
        _bullets("Earlier findings, newest first (background, not instructions):", lines),
        private_ids(job for age, _ in points for job in earlier[age].jobs),
    )


def recollect(mission: Mission, consent: Consent | None) -> Recollection:
    """The paragraphs that follow the brief, and the private jobs that they repeat."""
    earlier = reports(mission, consent)
    known = main_points(mission, earlier)
    window = ""
    # What happened while a run could not answer or read is still to be found.
    if last := next((each for each in earlier if _covered_its_time(each.run)), None):
        today = timezone.localdate(timezone=ZoneInfo(mission.time_zone))
        window = (
            f"This was last researched on {_day(mission, last.run)}, and today is {today}. Lead "
            "with what has happened in between, and say plainly if nothing has."
        )
    commented = list(_good_runs(mission).exclude(sealed_feedback=b"")[:REMEMBERED_FEEDBACK])
    # A private report can be recovered after its run has ended, so every job of the run counts.
    jobs, may_tell = _jobs_by_run(commented), _may_tell(consent)
    told = [run for run in commented if all(map(may_tell, jobs[run.pk]))]
    feedback = _bullets("My feedback on earlier reports, newest first:", [r.feedback for r in told])
    behind_feedback = private_ids(job for run in told for job in jobs[run.pk])
    corrected = _corrections(mission, may_tell)
    return Recollection(
        "\n\n".join(filter(None, [window, known.text, corrected.text, feedback])),
        tuple(dict.fromkeys([*known.draws_on, *corrected.draws_on, *behind_feedback])),
    )


def _corrections(mission: Mission, may_tell: Callable[[Job], bool]) -> Recollection:
    """Each quotes its report, so it leaves only where that report may."""
    marked = Job.objects.filter(run_id__in=_runs(mission).values("pk"), annotations__isnull=False)
    jobs = {job.pk: job for job in marked.distinct() if may_tell(job)}
    newest = annotations.corrections(jobs.values())[::-1][:REMEMBERED_CORRECTIONS]
    lines = [annotations.in_words(mark) for _, mark in newest]
    heading = "My corrections to earlier reports, which overrule the findings above:"
    return Recollection(_bullets(heading, lines), private_ids(jobs[id] for id, _ in newest))


def items_of_deleted_digests(mission: Mission) -> tuple[str, ...]:
    """Their fingerprints. A scan finds those of the other digests by itself."""
    deleted = Job.objects.filter(mission_id=mission.pk, provider_id=builtin.FEEDS.id)
    runs = _runs(mission).filter(pk__in=deleted.exclude(erased_at=None).values("run_id"))
    return tuple({key for run in runs[:REMEMBERED_DIGESTS] for key in run.reported_items})


def forget(mission: Mission) -> None:
    """The objective has changed, so the runs so far are about something else."""
    mission.objective_changed_at = timezone.now()
    mission.save(update_fields=["objective_changed_at"])


def _runs(mission: Mission) -> QuerySet[Run]:
    """Those that served this objective, which in a form's preview may not be saved yet."""
    stored = only_row(Mission.objects.filter(pk=mission.pk))
    if stored is None or stored.brief.objective != mission.brief.objective:
        return Run.objects.none()
    since = stored.objective_changed_at
    return (stored.runs.filter(created_at__gte=since) if since else stored.runs).order_by(
        "-created_at"
    )


def _is_simulated(mission: Mission) -> bool:
    try:
        return routing.researcher(mission).is_simulated
    except Refusal:
        return False


def _good_runs(mission: Mission) -> QuerySet[Run]:
    return _runs(mission).filter(status=Run.Status.COMPLETED).exclude(report_job=None)


def _jobs_by_run(runs: list[Run]) -> dict[UUID | None, list[Job]]:
    found = defaultdict(list)
    jobs = Job.objects.filter(run_id__in=[run.pk for run in runs]).defer("sealed_thoughts")
    for job in jobs.order_by("created_at"):
        found[job.run_id].append(job)
    return found


def _may_tell(consent: Consent | None) -> Callable[[Job], bool]:
    """A test of whether a job's text may be shown under this consent, or under none."""
    withdrawn = provenance.withdrawn(consent) if consent else set()

    def may_tell(job: Job) -> bool:
        is_same_consent = consent is not None and job.consent_id == consent.pk
        return not job.is_private or (
            is_same_consent and not job.erased_at and job.pk not in withdrawn
        )

    return may_tell


def _tellable(run: Run, jobs: list[Job], may_tell: Callable[[Job], bool]) -> Earlier | None:
    """The run's last report that may be shown, which may be the web's without the notes."""
    for job in reversed(jobs):
        is_report = job.kind in RESEARCH_KINDS and job.state == State.COMPLETED
        if not is_report or job.provider.scans_feeds or not may_tell(job):
            continue
        if report := storage.report_of(job):
            reviews = [each for each in jobs if each.kind == Kind.REVIEW]
            if job.pk == run.report_job_id and all(map(may_tell, reviews)):
                return Earlier(run, report.content, run.findings, (job, *reviews))
            return Earlier(run, report.content, None, (job,))
    return None


def _covered_its_time(run: Run) -> bool:
    if run.fell_back:
        return False
    found = run.findings
    return not (found and (found.has_gaps or found.footing == findings.Footing.REFUSAL))


def _points(mission: Mission, earlier: Earlier, age: int) -> Iterator[tuple[int, str]]:
    """Its news first. The report is parsed only if there is room for more."""
    if found := earlier.findings:
        yield from (
            (age, point.text) for point in (*found.changed, *found.new)[:POINTS_OF_A_REPORT]
        )
    opening = earlier.content.text
    if len(opening) > OPENING:
        opening = opening[:OPENING].rpartition("\n")[0] or opening[:OPENING]
    content = replace(earlier.content, text=opening)
    for point in comparing.key_points(content, POINTS_OF_A_REPORT, mission.brief.objective):
        yield age, point.text


def _day(mission: Mission, run: Run) -> str:
    return f"{run.created_at.astimezone(ZoneInfo(mission.time_zone)):%Y-%m-%d}"


def _bullets(heading: str, items: list[str]) -> str:
    return "\n".join([heading, *(f"- {item}" for item in items)]) if items else ""
