"""Naming the mission behind a row of a statement or a receipt, whose apps know only ids."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from django.template import Library
from django.utils.text import get_text_list
from django.utils.translation import gettext as _

from missions import receipts
from missions.models import Mission
from research.jobs import catalogue
from research.models import Job
from vault.audit import SOURCES, Line
from vault.models import Record

register = Library()
register.filter(catalogue.recipient_name)
register.filter(receipts.recipient_of)


@register.filter
def sources(tools: Iterable[str]) -> str:
    return get_text_list([_(SOURCES[tool]) for tool in tools], _("and"))


@dataclass(frozen=True)
class Origin:
    """A path is empty where there is no page any more."""

    name: str
    path: str = ""
    job_path: str = ""


@register.simple_tag
def with_origins(
    rows: Iterable[Any], job: str, mission: str = ""
) -> list[tuple[Any, Origin | None]]:
    """`job` and `mission` are where a row has those ids."""
    ids = [
        (row, attrgetter(job)(row), attrgetter(mission)(row) if mission else None) for row in rows
    ]
    slim = Job.objects.only("owner", "mission_id", "erased_at", "sealed_title")
    jobs = slim.in_bulk({id for _row, id, _mission in ids if id})
    mission_ids = {*(id for *_others, id in ids), *(each.mission_id for each in jobs.values())} - {
        None
    }
    missions = Mission.objects.only("owner", "sealed_title").in_bulk(mission_ids)

    def origin(its_job: Job | None, mission_id: object) -> Origin | None:
        job_path = its_job.get_absolute_url() if its_job and not its_job.erased_at else ""
        mission_id = its_job.mission_id if its_job else mission_id
        if found := missions.get(mission_id):
            return Origin(found.title, found.get_absolute_url(), job_path)
        if mission_id:
            return Origin(_("A deleted mission"))
        name = its_job.title if its_job and job_path else _("A deleted report")
        return Origin(name, job_path, job_path) if its_job else None

    return [(row, origin(jobs.get(job_id), mission_id)) for row, job_id, mission_id in ids]


@register.simple_tag
def records_still_there(lines: Iterable[Line]) -> set[str]:
    named = {
        id for line in lines if line.sent and not line.row.report_ids for id in line.row.record_ids
    }
    return {str(pk) for pk in Record.objects.filter(pk__in=named).values_list("pk", flat=True)}
