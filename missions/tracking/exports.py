"""A tracked table for spreadsheets and programs."""

import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.db.models import F
from django.http import HttpResponse
from django.utils import timezone

from missions.cell_states import CellState
from missions.models import Mission, Observation
from missions.tracking import cells
from plumbing.downloads import csv_response, download
from research.jobs.clearance import OWNER, Clearance
from research.reports.spans import printable
from research.tracking import values
from research.tracking.results import Sighting, Value
from research.tracking.tables import Column, Row, Type

HEADER = ("row", "column", "value", "unit", "observed_at", "url", "quote", "run_id")
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class Seen:
    sighting: Sighting
    at: datetime
    run_id: UUID | None


@dataclass(frozen=True)
class Entry:
    row: Row
    column: Column
    state: CellState
    present: Sighting | None
    history: list[Seen]  # oldest first
    others: list[Sighting]


def entries(mission: Mission, clearance: Clearance) -> list[Entry]:
    """It is as if the values that the reader is not cleared for had never been found."""
    histories = defaultdict(list)
    observed = Observation.objects.filter(cell__mission=mission).annotate(
        found_at=F("run__created_at")
    )
    for each in observed.order_by("created_at").iterator():
        if (seen := each.sighting) and clearance.allows_value(seen, mission.pk, each.found_at):
            histories[each.cell_id].append(Seen(seen, each.created_at, each.run_id))
    found = []
    for row, column, cell, state in cells.in_table(mission.brief.table, cells.stored(mission)):
        history, present = histories[cell.pk] if cell else [], state.present
        if present and not clearance.allows_value(present, mission.pk, state.found_at):
            present = history[-1].sighting if history else None
        others = [s for s in state.others if clearance.allows_value(s, mission.pk, state.looked_at)]
        found.append(Entry(row, column, state, present, history, others))
    return found


def typed(value: Value, column: Column) -> Decimal | bool | str:
    if value.doubt or column.type == Type.TEXT:
        return value.text
    if column.type == Type.YESNO:
        return value.key == "yes"
    return value.key if value.number is None else value.number


def unit_of(value: Value | None, column: Column) -> str:
    return values.unit_shown(value, column) if value else column.unit


def as_csv(mission: Mission, clearance: Clearance) -> HttpResponse:
    lines = _lines(entries(mission, clearance))
    return csv_response("table.csv", HEADER, ([_for_csv(cell) for cell in line] for line in lines))


def as_xlsx(mission: Mission) -> HttpResponse:
    """The table as it is now, and its history on a second sheet."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book, found, table = (
        Workbook(write_only=True),
        entries(mission, OWNER),
        mission.brief.table,
    )
    now = {(e.row, e.column): typed(e.present.value, e.column) for e in found if e.present}
    sheets: dict[str, Any] = {
        "Table": [
            ["Name", *(column.label for column in table.columns)],
            *(
                [row.name, *(_as_day(now.get((row, c)), c) for c in table.columns)]
                for row in table.rows
            ),
        ],
        "History": [HEADER, *_lines(found)],
    }
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "B2"
        for letter in "ABCDEFGHIJKLMNOPQRSTU":
            sheet.column_dimensions[letter].width = 20
        for line in lines:
            written = [WriteOnlyCell(sheet, _for_excel(value)) for value in line]
            for cell in written:
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # or one that starts with "=" would be a formula
            sheet.append(written)
    book.save(data := io.BytesIO())
    return download("table.xlsx", XLSX, data.getvalue())


def _lines(found: list[Entry]) -> Iterator[list[Any]]:
    for entry in found:
        for seen in entry.history:
            value, column = seen.sighting.value, entry.column
            yield [
                *(entry.row.name, column.name, typed(value, column), unit_of(value, column)),
                *(seen.at, seen.sighting.url, seen.sighting.quote, str(seen.run_id or "")),
            ]


def _for_csv(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value.isoformat(timespec="seconds") if isinstance(value, datetime) else value


def _for_excel(value: Any) -> Any:
    if isinstance(value, datetime):
        return timezone.localtime(value).replace(tzinfo=None, microsecond=0)
    return printable(value) if isinstance(value, str) else value


def _as_day(value: Any, column: Column) -> Any:
    return (
        date.fromisoformat(value) if column.type == Type.DATE and len(value or "") == 10 else value
    )
