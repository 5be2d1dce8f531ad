"""The pass that reads every shared record, on the engine or ahead of a vendor's request."""

import time
from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from language import models
from research.engine import planning
from research.engine.assignment import Assignment, Kit, Notes
from research.engine.steps import NoJournal
from research.engine.writing.composing import Finished
from research.models import Job
from research.reports.escaping import escape
from research.tracking import every_record, proposals
from research.tracking.filling import Filler
from research.tracking.reading import CellReader
from research.tracking.tables import RowsFrom
from research.worker.journal import Interrupted, holding, put_aside
from vault import consents
from vault.models import Import

ASK_AGAIN = timedelta(seconds=2)
# A sweep waits while it prepares a request. After this long, the rest is read by its words alone.
SECONDS_BY_MEANING = 45


def read(
    job: Job, assignment: Assignment, kit: Kit, seconds_by_meaning: float | None = None
) -> Finished:
    """A row for each record, and then the mission's table of typed rows, if it has one."""
    order, began = job.order, time.monotonic()
    is_its_table = order.table.rows_from == RowsFrom.DOCUMENTS
    table = (
        order.table if is_its_table else proposals.table_for(assignment.topic, RowsFrom.DOCUMENTS)
    )

    def by_meaning() -> bool:
        is_late = seconds_by_meaning is not None and time.monotonic() - began > seconds_by_meaning
        return models.ready() and not is_late

    reader = CellReader(assignment, kit, every_record.MAX_RECORDS * len(table.columns), by_meaning)
    if is_its_table or not order.table:
        return every_record.read(table, order.known, assignment, kit, reader)
    filler = Filler(order.table, (), assignment, kit, reader)
    return filler.after(
        lambda: every_record.read(table, (), assignment, kit, reader, lambda d: filler.read([d]))
    )


def read_for_a_vendor(job: Job, assignment: Assignment, notes: Notes) -> Finished:
    """A vendor's job has no steps. If it is interrupted, its request is prepared again."""
    return read(job, assignment, Kit(NoJournal(), notes=notes), SECONDS_BY_MEANING)


def wait_for_imports(leased: Job) -> None:
    """Puts the job aside while files are on their way into what it is to read."""
    shared = consents.collection_ids(leased.consent_id) if leased.consent_id else set()
    live = [Import.State.WAITING, Import.State.READING]
    if Import.objects.filter(collection__in=shared, state__in=live).exists():
        with holding(leased) as job:
            put_aside(job, timezone.now() + ASK_AGAIN)
        raise Interrupted


def with_title(finished: Finished, assignment: Assignment) -> Finished:
    text = f"# {escape(planning.plain_plan(assignment).title)}\n\n{finished.content.text}"
    return replace(finished, content=replace(finished.content, text=text))
