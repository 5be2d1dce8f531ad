"""The owner's own words behind a report or a table, and the other reports that it was shown."""

from collections.abc import Iterator

from missions.models import Mission, Run
from research.jobs import follow_ups
from research.models import Job, Kind, Report
from research.reports.plain import plain_text


def to_show(job: Job) -> str:
    """A run's whole brief also holds the findings of earlier runs, which are other reports."""
    if job.kind == Kind.TEXT:
        return ""
    order = follow_ups.first_plan(job).order
    return (order.topic if _is_of_a_run(job) and order.topic else follow_ups.brief_of(job)).strip()


def behind(job: Job) -> str:
    """Also the briefs of the reports that it builds on or cites."""
    jobs = [job, *job.ancestors(), *_cited(job)]
    parts = [part for each in jobs for part in _of_job(each)]
    for report in Report.objects.filter(job__in=[each for each in jobs if each.provider.runs_here]):
        parts += report.content.confided
    for mission in Mission.objects.filter(pk__in={each.mission_id for each in jobs}):
        runs = Run.objects.filter(mission=mission, created_at__lt=job.created_at)
        parts += [of_mission(mission), *(r.feedback for r in runs.exclude(sealed_feedback=b""))]
    return "\n".join(dict.fromkeys(filter(None, parts)))


def of_mission(mission: Mission) -> str:
    brief = mission.brief
    parts = [mission.title, brief.objective, brief.scope, brief.prefer, brief.avoid]
    return "\n".join(filter(None, parts))


def addresses(job: Job) -> set[str]:
    """Those that were given in a field of their own."""
    orders = (each.order for each in (job, *job.ancestors()))
    return {url for order in orders for url in (*order.urls, *order.pages, *order.feeds)}


def other_reports(job: Job) -> list[str]:
    """Its own earlier versions are none."""
    first = job
    while first.is_a_new_version and first.parent:
        first = first.parent
    reports = Report.objects.filter(job__in=[*first.ancestors(), *_cited(job)])
    earlier_findings = (job.order.first_brief, job.order.brief) if _is_of_a_run(job) else ()
    own = Report.objects.filter(job=job).first() if job.provider.runs_here else None
    unlisted = (
        [quote for s in own.content.sources if not s.url for quote in s.quotes] if own else []
    )
    return [*earlier_findings, *unlisted, *(plain_text(each.content.text) for each in reports)]


def _is_of_a_run(job: Job) -> bool:
    return bool(job.run_id or (job.mission_id and job.is_a_new_version))


def _cited(job: Job) -> list[Job]:
    excerpts = job.order.library.excerpts if job.order.library else ()
    return list(Job.objects.filter(pk__in={each.job_id for each in excerpts}).order_by("pk"))


def _of_job(job: Job) -> Iterator[str]:
    if job.kind != Kind.TEXT:
        yield to_show(job)
        is_a_runs = job.run_id or (_is_of_a_run(job) and job.order.goes_on)
        yield "" if is_a_runs else job.order.brief  # such as the changes to a plan
    yield from job.order.steering
    yield from job.order.avoid
    yield from (each.title for each in job.order.library.excerpts) if job.order.library else ()
