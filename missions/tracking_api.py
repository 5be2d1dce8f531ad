"""A mission's tracked table over REST."""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from pydantic import Field

from accounts.callers import ApiRequest
from missions.models import Mission, Run
from missions.tracking import editing, exports
from plumbing import rest
from research.api import A_FILE
from research.jobs.clearance import Clearance
from research.reports.links import is_web_url
from research.tracking.results import Change, ChangeKind, Sighting
from research.tracking.tables import MAX_COLUMNS, MAX_ROWS, Alert, Column, Row, Table, Type, folded

router = rest.router("Missions")

JsonValue = bool | int | float | str | None


class ColumnIn(rest.Body):
    name: str
    type: Type
    unit: str | None = None
    alert: Alert | None = Field(None, description="By default as it was, or else `any`.")
    threshold: float | None = Field(
        None, allow_inf_nan=False, description="For `percent` and `crosses`."
    )


class TableIn(rest.Body):
    rows: list[str] = Field(max_length=MAX_ROWS)
    columns: list[ColumnIn] = Field(max_length=MAX_COLUMNS)

    def applied_to(self, table: Table) -> Table:
        """A row or column keeps its history by its name."""
        earlier = {folded(column.name): column for column in table.columns}
        columns = []
        for each in self.columns:
            old = earlier.get(folded(each.name))
            kept = old if old and old.type == each.type and each.alert is None else Column("")
            threshold = kept.threshold if each.threshold is None else Decimal(str(each.threshold))
            columns.append(
                Column(each.name, each.type, each.unit or "", each.alert or kept.alert, threshold)
            )
        with editing.refusing():
            return table.with_parts(map(Row, self.rows), columns)


class ChangeOut(rest.Camel):
    kind: ChangeKind
    text: str
    old: str | None
    new: str | None
    url: str | None


class ChangesOut(rest.Camel):
    changed: bool
    summary: str
    items: list[ChangeOut]
    minor: list[ChangeOut] = Field(description="Differences that were judged to be noise.")
    unread: list[str] = Field(description="Addresses, or the names of what has none.")


class HistoryOut(rest.Camel):
    value: JsonValue
    observed_at: datetime
    run_id: UUID | None = Field(description="Null for the person's own entry.")


class OtherOut(rest.Camel):
    value: JsonValue
    url: str | None
    doubt: str | None = Field(description="Why it cannot be compared, such as that it is a range.")


class CellOut(rest.Camel):
    row: str
    column: str
    value: JsonValue
    unit: str | None
    quote: str | None = Field(description="Null for a vendor's value, whose page we did not read.")
    url: str | None
    observed_at: datetime | None = Field(description="When a source last gave this value.")
    history: list[HistoryOut]
    stale: bool = Field(description="The last run did not find it.")
    pinned: bool
    others: list[OtherOut] = Field(description="What else the last run saw for this cell.")


class TableOut(rest.Camel):
    cells: list[CellOut]


@router.get("/missions/{id}/table", response=rest.replies(ok=TableOut))
def get_table(request: ApiRequest, id: str) -> dict[str, Any]:
    """Values from notes need a token that may read private reports."""
    mission = Mission.access(request.auth.user, id)
    return {"cells": [_cell(e) for e in exports.entries(mission, Clearance.of(request.auth))]}


@router.get("/missions/{id}/table.csv", response=rest.replies(), openapi_extra=A_FILE)
def get_table_as_csv(request: ApiRequest, id: str) -> HttpResponse:
    mission = Mission.access(request.auth.user, id)
    return exports.as_csv(mission, Clearance.of(request.auth))


def described(table: Table) -> dict[str, Any] | None:
    columns = [
        {
            "name": c.name,
            "type": c.type,
            "unit": c.unit or None,
            "alert": c.alert,
            "threshold": c.threshold,
        }
        for c in table.columns
    ]
    return {"rows": [row.name for row in table.rows], "columns": columns} if table else None


def changes_of(run: Run, clearance: Clearance) -> ChangesOut | None:
    if (found := run.findings) is None:
        return None
    is_withheld = not all(map(clearance.allows, run.jobs()))
    # A value that stood before this run may be from a report that is withdrawn.
    hides_old = clearance.reads_private and bool(clearance.withdrawn(run.mission_id))

    def told(changes: Iterable[Change]) -> list[ChangeOut]:
        return [
            ChangeOut(
                kind=c.kind, text=c.text, old=c.old or None, new=c.new or None, url=_web(c.url)
            )
            for c in ([] if is_withheld else changes)
            if not c.is_private or (clearance.reads_private and not (hides_old and c.old))
        ]

    return ChangesOut(
        changed=not (found.is_first or found.nothing_changed or found.doubt),
        summary="This run drew on private notes." if is_withheld else found.summary,
        items=told(found.changes),
        minor=told(found.minor),
        unread=[each.url or each.name for each in found.unread],
    )


def _cell(entry: exports.Entry) -> CellOut:
    present, column, state = entry.present, entry.column, entry.state
    seen_at = (
        state.seen_at if present is state.present else entry.history[-1].at if present else None
    )
    return CellOut(
        row=entry.row.name,
        column=column.name,
        value=_json(present, column),
        unit=exports.unit_of(present.value if present else None, column) or None,
        quote=present.quote or None if present else None,
        url=_web(present.url) if present else None,
        observed_at=seen_at,
        history=[
            HistoryOut(value=_json(each.sighting, column), observed_at=each.at, run_id=each.run_id)
            for each in entry.history
        ],
        stale=bool(present) and state.is_missing and not state.is_own,
        pinned=state.is_pinned,
        others=[
            OtherOut(value=_json(each, column), url=_web(each.url), doubt=each.value.doubt or None)
            for each in entry.others
        ],
    )


def _json(seen: Sighting | None, column: Column) -> JsonValue:
    value = exports.typed(seen.value, column) if seen else None
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return value


def _web(url: str) -> str | None:
    return url if is_web_url(url) else None
