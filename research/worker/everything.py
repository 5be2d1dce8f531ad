"""The pass that reads every shared record, on the engine or ahead of a vendor's request."""

from dataclasses import replace

from research.engine import planning
from research.engine.assignment import Assignment, Kit
from research.engine.writing.composing import Finished
from research.models import Job
from research.reports.escaping import escape
from research.tracking import every_record
from research.tracking.filling import Filler


def read(job: Job, assignment: Assignment, kit: Kit) -> Finished:
    """A row for each record, and then the mission's table, if it has one."""
    if not job.order.table:
        return every_record.read(assignment, kit, lambda document: None)
    filler = Filler(job.order.table, (), assignment, kit)
    return filler.after(lambda: every_record.read(assignment, kit, lambda d: filler.read([d])))


def with_title(finished: Finished, assignment: Assignment) -> Finished:
    text = f"# {escape(planning.plain_plan(assignment).title)}\n\n{finished.content.text}"
    return replace(finished, content=replace(finished.content, text=text))
