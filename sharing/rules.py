"""What may be passed on. It is asked when a link is made, and again each time one is opened."""

from django.db.models import Q
from django.utils.translation import gettext as _

from accounts.models import Site
from missions.models import Mission, Observation
from missions.tracking import cells
from plumbing.errors import Forbidden
from research.jobs import storage
from research.models import Job, Kind, State
from research.providers.registry import PROVIDERS
from research.reports import links
from research.tracking.tables import RowsFrom

_GROUNDED = Q(
    provider_id__in=[id for id, each in PROVIDERS.items() if each.vendor.is_grounded],
    kind=Kind.RESEARCH,
    state=State.COMPLETED,
)


def require(shared: Job | Mission) -> None:
    if cause := why_not(shared):
        raise Forbidden(cause)


def why_not(shared: Job | Mission, stored: cells.Stored | None = None) -> str:
    """Empty if it may be shared. `stored` is a mission's cells, if they have just been read."""
    if not Site.get().links_enabled:
        return _("An operator has switched off shared links on this site.")
    if isinstance(shared, Job):
        return _against_a_report(shared)
    return _against_a_table(shared, cells.stored(shared) if stored is None else stored)


def _against_a_report(job: Job) -> str:
    lineage = [job, *job.ancestors()]
    if any(each.is_private for each in lineage):
        return _("This report drew on your private notes, so it cannot be shared by link.")
    if not job.traits.is_shareable:
        return _("A report of this kind cannot be shared by link.")
    if job.is_live or (report := storage.report_of(job)) is None:
        return _("Only a finished report can be shared by link.")
    if job.is_grounded or links.caveat(report.content.sources):
        return _with_terms(_("This report rests on Google's grounded search."))
    if any(map(_builds_on_googles, lineage)):
        return _with_terms(
            _("This report builds on another that rests on Google's grounded search.")
        )
    return ""


def _with_terms(cause: str) -> str:
    terms = _(
        "Google's terms keep such results with the person who asked, "
        "so it cannot be shared by link."
    )
    return f"{cause} {terms}"


def _builds_on_googles(job: Job) -> bool:
    """A run's brief repeats the findings of the mission's earlier runs."""
    quoted = job.order.library.excerpts if job.order.library else ()
    if job.is_grounded or any(each.is_googles for each in quoted):
        return True
    for cited in Job.objects.filter(pk__in={each.job_id for each in quoted if each.job_id}):
        if any(map(_builds_on_googles, [cited, *cited.ancestors()])):
            return True
    earlier = Job.objects.filter(
        _GROUNDED, mission_id=job.mission_id, created_at__lt=job.created_at
    )
    return bool(job.run_id) and not job.provider.scans_feeds and earlier.exists()


def _against_a_table(mission: Mission, stored: cells.Stored) -> str:
    if not (table := mission.table):
        return _("This mission has no table to share.")
    states = [state for _row, _column, _cell, state in cells.in_table(table, stored)]
    seen = [each for s in states for each in (s.present, s.before, *s.others) if each]
    jobs = Job.objects.filter(mission_id=mission.pk)
    history = Observation.objects.all()  # by its runs, since by its cells all of it would be read
    private_runs = jobs.filter(consent__isnull=False).values("run_id")
    earlier = (each.sighting for each in history.filter(run__in=private_runs).iterator())
    is_private = table.rows_from == RowsFrom.DOCUMENTS or any(each.is_private for each in seen)
    if is_private or any(each and each.is_private for each in earlier):
        return _(
            "This table has values that drew on your private notes, so it cannot be shared by link."
        )
    is_redirected = links.REDIRECT_HOST in map(links.host_of, {each.url for each in seen})
    if is_redirected or history.filter(run__in=jobs.filter(_GROUNDED).values("run_id")).exists():
        return _with_terms(_("This table has values that rest on Google's grounded search."))
    return ""
