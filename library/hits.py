"""A passage that a search of the library has found, and where the search looks."""

from dataclasses import dataclass
from datetime import date, datetime, time
from enum import StrEnum
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from language import excerpts
from research.jobs.clearance import PUBLIC, Clearance
from research.models import Job

Rows = TypeVar("Rows", bound=QuerySet[Any])

ASIDE = 0.005  # taken off the score of what is not a report's own text


class Origin(StrEnum):
    REPORT = "report"
    BRIEF = "brief"
    SOURCE = "source"
    VALUE = "value"
    NOTE = "note"


@dataclass(frozen=True)
class Hit:
    origin: Origin
    title: str
    passage: str
    path: str  # which opens at the passage, or at its section
    day: date
    score: float
    place: str = ""
    job: Job | None = None
    mission_id: UUID | None = None
    is_private: bool = False
    is_googles: bool = False
    record_id: UUID | None = None

    @property
    def moment(self) -> tuple[date, float]:
        return self.day, self.job.created_at.timestamp() if self.job else 0

    def snippet(self, query: str) -> list[tuple[str, bool]]:
        return excerpts.snippet(self.passage, query, 420)


@dataclass(frozen=True)
class Scope:
    owner: User
    clearance: Clearance = PUBLIC
    with_notes: bool = False
    mission_id: UUID | None = None
    since: date | None = None
    until: date | None = None
    state: str = ""
    provider_id: str = ""

    @property
    def is_of_jobs(self) -> bool:
        """These filters say nothing about a note or a tracked value."""
        return bool(self.state or self.provider_id)

    def jobs(self, jobs: QuerySet[Job]) -> QuerySet[Job]:
        filters = {
            "state": self.state,
            "provider_id": self.provider_id,
            "mission_id": self.mission_id,
        }
        jobs = jobs.filter(**{name: value for name, value in filters.items() if value})
        return self.clearance.allowed(self.dated(jobs, "created_at"))

    def dated(self, rows: Rows, column: str) -> Rows:
        zone = timezone.get_current_timezone()
        for day, lookup, at in ((self.since, "gte", time.min), (self.until, "lte", time.max)):
            if day and 1970 < day.year < 9000:
                rows = rows.filter(**{f"{column}__{lookup}": datetime.combine(day, at, zone)})
        return rows

    def covers(self, day: date) -> bool:
        return (self.since or date.min) <= day <= (self.until or date.max)
