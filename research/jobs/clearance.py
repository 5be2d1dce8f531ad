"""How much of what derives from notes a reader is given: a token, an assistant or a folder."""

from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.callers import Caller
from plumbing.errors import Forbidden
from research.jobs import provenance
from research.models import Job
from research.tracking.results import Sighting
from vault import consents


class KeptBack(Forbidden):
    code = "note_withdrawn"

    def __init__(self) -> None:
        super().__init__(
            _(
                "This report drew on a note that is no longer shared, or on words that were "
                "taken out of it. Only its owner can read it now, in the browser."
            )
        )


@dataclass(frozen=True)
class Clearance:
    """Make one for each request, since it remembers what it has looked up."""

    reads_private: bool
    reads_withdrawn: bool = False
    _withdrawn: dict[UUID, dict[UUID, datetime]] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, caller: Caller) -> "Clearance":
        return cls(caller.reads_private)

    def allows(self, job: Job) -> bool:
        if not (self.reads_private and job.consent):
            return not job.is_private
        return job.pk not in self.withdrawn(job.consent.mission_id)

    def require(self, job: Job) -> None:
        if job.is_private and not self.reads_private:
            raise Forbidden(
                _("This report drew on private notes. Use a token that may read those.")
            )
        if not self.allows(job):
            raise KeptBack

    def allowed(self, jobs: QuerySet[Job]) -> QuerySet[Job]:
        if not self.reads_private:
            return jobs.filter(consent=None)
        if self.reads_withdrawn:
            return jobs
        missions = set(jobs.exclude(consent=None).values_list("consent__mission_id", flat=True))
        return jobs.exclude(pk__in=[pk for each in missions for pk in self.withdrawn(each)])

    def allows_value(self, seen: Sighting, mission_id: UUID, found_at: datetime | None) -> bool:
        """A value does not name its job, so it must be newer than every withdrawn one."""
        if not (seen.is_private and self.reads_private):
            return not seen.is_private
        return all(found_at and found_at > at for at in self.withdrawn(mission_id).values())

    def withdrawn(self, mission_id: UUID | None) -> dict[UUID, datetime]:
        """The mission's jobs that are kept even from a reader of private reports."""
        if self.reads_withdrawn or mission_id is None:
            return {}
        if mission_id not in self._withdrawn:
            terms = consents.last(mission_id)
            jobs = Job.objects.filter(pk__in=provenance.withdrawn(terms) if terms else ())
            self._withdrawn[mission_id] = dict(jobs.values_list("pk", "created_at"))
        return self._withdrawn[mission_id]


PUBLIC = Clearance(reads_private=False)
OWNER = Clearance(reads_private=True, reads_withdrawn=True)  # in the browser
