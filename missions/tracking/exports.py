"""A tracked table for spreadsheets and programs."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.db.models import F
from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from language import units
from missions.cell_states import CellState
from missions.models import Mission, Observation
from missions.tracking import cells, listings
from missions.tracking.passing_on import PassingOn
from plumbing.downloads import csv_response, download
from research.jobs.clearance import Clearance
from research.reports.spans import printable
from research.tracking import values
from research.tracking.results import Sighting, Value, basis_of
from research.tracking.tables import Column, Row, Table, Type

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
    nearest: Sighting | None


def entries(mission: Mission, clearance: Clearance) -> list[Entry]:
    """It is as if the values that the reader is not cleared for had never been found."""
    table = mission.table if may_see_rows(mission, clearance) else mission.brief.table
    return _entries(mission, table, lambda seen, at: clearance.allows_value(seen, mission.pk, at))


def to_pass_on(mission: Mission) -> list[Entry]:
    """For the files that its owner downloads."""
    passing = PassingOn(mission)
    return _entries(mission, passing.table, passing.allows)


def _entries(
    mission: Mission, table: Table, allows: Callable[[Sighting, datetime | None], bool]
) -> list[Entry]:
    histories = defaultdict(list)
    observed = Observation.objects.filter(cell__mission=mission).annotate(
        found_at=F("run__created_at")
    )
    for each in observed.order_by("created_at").iterator():
        if (seen := each.sighting) and allows(seen, each.found_at):
            histories[each.cell_id].append(Seen(seen, each.created_at, each.run_id))
    found = []
    for row, column, cell, state in cells.in_table(table, cells.stored(mission)):
        history, present = histories[cell.pk] if cell else [], state.present
        if present and not allows(present, state.found_at):
            present = history[-1].sighting if history and history[-1].sighting.value.text else None
        others = [s for s in state.others if allows(s, state.looked_at)]
        nearest = state.nearest
        if nearest and not allows(nearest, state.looked_at):
            nearest = None
        found.append(Entry(row, column, state, present, history, others, nearest))
    return found


def may_see_rows(mission: Mission, clearance: Clearance) -> bool:
    """The titles of documents are private too."""
    listing = mission.listing
    titles = Sighting("", "", Value(""), is_private=listing.is_private)
    return clearance.allows_value(titles, mission.pk, listing.at)


def typed(value: Value, column: Column) -> Decimal | bool | str:
    if value.doubt or column.type == Type.TEXT or not value.text:
        return value.text
    if column.type == Type.YESNO:
        return value.key == "yes"
    return value.key if value.number is None else value.number


def unit_of(value: Value | None, column: Column) -> str:
    return values.unit_shown(value, column) if value else column.unit


def as_csv(found: list[Entry]) -> HttpResponse:
    lines = _lines(found, lambda seen: seen.url)
    return csv_response("table.csv", HEADER, ([_for_csv(cell) for cell in line] for line in lines))


def as_xlsx(mission: Mission) -> HttpResponse:
    """The table as it is now, the evidence for each cell, its history, and the rows left out."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book, found, table = Workbook(write_only=True), to_pass_on(mission), mission.table
    rows = dict.fromkeys(each.row for each in found)
    now = {(e.row, e.column): _for_its_cell(e.present.value, e.column) for e in found if e.present}
    listed = mission.listing.kept if table.finds_rows else []
    said = defaultdict(list, {e.row.key: [e.remark] for e in listed if e.remark})
    for each in found:
        if each.present and (basis := basis_of(each.present)):
            said[each.row.key].append(f"{each.column.name}: {basis}")
        is_open = not (each.present or each.state.is_emptied)
        if is_open and each.others:
            value = each.others[0].value
            said[each.row.key].append(
                f"{each.column.name}: {value.text}. {value.shown_doubt}".strip()
            )
        elif is_open and each.nearest and each.nearest.quote:
            said[each.row.key].append(_("Not sure: %(column)s") % {"column": each.column.name})
        if each.state.is_emptied:
            said[each.row.key].append(
                _("Emptied by hand: %(column)s") % {"column": each.column.name}
            )
        elif each.state.is_own and each.present is each.state.present:
            said[each.row.key].append(
                _("Entered by hand: %(column)s") % {"column": each.column.name}
            )
    remarks = {key: [" · ".join(each)] for key, each in said.items()}
    sheets: dict[str, Any] = {
        _("Table"): [
            [
                _("Name"),
                *(column.label for column in table.columns),
                *[_("Remark")] * bool(remarks),
            ],
            *(
                [row.name, *(now.get((row, c)) for c in table.columns), *remarks.get(row.key, ())]
                for row in rows
            ),
        ],
        _("History"): [
            [
                _("Name"),
                _("Column"),
                _("Value"),
                _("Unit"),
                _("Seen"),
                _("Source"),
                _("Quote"),
                _("Run"),
            ],
            *_lines(found, _source),
        ],
        _("Evidence"): [
            [_("Name"), _("Column"), _("As written"), _("Remark"), _("Quote"), _("Source")],
            *filter(None, map(_evidence, found)),
        ],
    }
    if left_out := listings.left_out(mission):
        sheets[_("Left out")] = [
            [_("Name"), _("Remark"), _("Quote"), _("Source")],
            *([each.row.name, each.remark, each.quote, each.url] for each in left_out),
        ]
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "B2"
        for letter in "ABCDEFGHIJKLMNOPQRSTUV":
            sheet.column_dimensions[letter].width = 20
        for line in lines:
            written = [WriteOnlyCell(sheet, _for_excel(value)) for value in line]
            for cell, value in zip(written, line, strict=True):
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # or one that starts with "=" would be a formula
                elif isinstance(value, _Amount):
                    cell.number_format = value.format
            sheet.append(written)
    book.save(data := io.BytesIO())
    return download("table.xlsx", XLSX, data.getvalue())


@dataclass(frozen=True)
class _Amount:
    """A number that shows its unit, where its column's heading has none."""

    number: Decimal
    format: str


def _for_its_cell(value: Value, column: Column) -> object:
    plain = typed(value, column)
    if isinstance(plain, Decimal) and value.unit and not column.unit:
        unit = "/".join(filter(None, [value.unit, values.period_of(value)])).replace('"', "")
        return _Amount(plain, f'{"#,##0.00" if units.is_money(value.unit) else "General"} "{unit}"')
    is_a_day = column.type == Type.DATE and isinstance(plain, str) and len(plain) == 10
    return date.fromisoformat(str(plain)) if is_a_day else plain


def _evidence(entry: Entry) -> list[str] | None:
    seen = entry.present or next(iter(entry.others), entry.nearest)
    if seen is None or entry.state.is_emptied:
        return None
    remarks = [
        basis_of(seen),
        seen.value.shown_doubt,
        "" if seen.value.text else _("not sure"),
    ]
    remark = " · ".join(filter(None, remarks))
    return [
        entry.row.name,
        entry.column.name,
        seen.value.text,
        remark,
        seen.quote,
        _source(seen),
    ]


def _source(seen: Sighting) -> str:
    """A note's address would be of no use to whoever is given the file."""
    return seen.title if seen.is_private else seen.url or seen.title


def _lines(found: list[Entry], source: Callable[[Sighting], str]) -> Iterator[list[Any]]:
    for entry in found:
        for seen in entry.history:
            value, column = seen.sighting.value, entry.column
            yield [
                *(entry.row.name, column.name, typed(value, column), unit_of(value, column)),
                *(seen.at, source(seen.sighting), seen.sighting.quote, str(seen.run_id or "")),
            ]


def _for_csv(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value.isoformat(timespec="seconds") if isinstance(value, datetime) else value


def _for_excel(value: Any) -> Any:
    if isinstance(value, _Amount):
        return value.number
    if isinstance(value, datetime):
        return timezone.localtime(value).replace(tzinfo=None, microsecond=0)
    return printable(value) if isinstance(value, str) else value
