"""A mission's tracked table over REST."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from ninja import Status
from pydantic import Field

from accounts.callers import ApiRequest
from missions.models import Mission, Run
from missions.tracking import confirming, exports
from plumbing import rest
from plumbing.errors import Refusal
from research.api import A_FILE
from research.checks.claims import Verdict
from research.jobs.clearance import Clearance
from research.reports.links import is_web_url
from research.tracking import proposals
from research.tracking.results import Change, ChangeKind, RestsOn, Sighting, Standing
from research.tracking.tables import (
    MAX_CHOICES,
    MAX_COLUMNS,
    MAX_ROWS,
    Alert,
    Column,
    Row,
    RowsFrom,
    Table,
    Type,
    folded,
)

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
    choices: list[str] | None = Field(None, max_length=MAX_CHOICES, description="For `choice`.")
    condition: bool | None = Field(
        None, description="For `yesno`: a thing or paper that is found needs a yes to be a row."
    )


class TableIn(rest.Body):
    rows_from: RowsFrom | None = Field(
        default=None, description="By default as it was. `documents` goes with `readEverything`."
    )
    rows: list[str] = Field(default_factory=list, max_length=MAX_ROWS)
    columns: list[ColumnIn] = Field(max_length=MAX_COLUMNS)

    def applied_to(self, table: Table, reads_everything: bool) -> Table:
        """A row or column keeps its history by its name."""
        is_of_documents = reads_everything and not (self.rows or table.finds_rows)
        rows_from = self.rows_from or (RowsFrom.DOCUMENTS if is_of_documents else table.rows_from)
        if rows_from == RowsFrom.DOCUMENTS and self.columns and not reads_everything:
            raise Refusal("A table of documents needs `readEverything`.")
        earlier = {folded(column.name): column for column in table.columns}
        columns = []
        for each in self.columns:
            old = earlier.get(folded(each.name))
            kept = old if old and old.type == each.type and each.alert is None else Column("")
            threshold = kept.threshold if each.threshold is None else Decimal(str(each.threshold))
            column = Column(
                each.name, each.type, each.unit or "", each.alert or kept.alert, threshold
            )
            choices, is_a_condition = tuple(each.choices or ()), bool(each.condition)
            columns.append(replace(column, choices=choices, is_a_condition=is_a_condition))
        if rows_from == RowsFrom.PAPERS and table.rows_from != rows_from:
            columns = list(proposals.with_columns(rows_from, columns).columns)
        table = replace(table, rows_from=rows_from if columns else RowsFrom.TYPED)
        return table.with_parts(map(Row, self.rows), columns)


class ChangeOut(rest.Camel):
    kind: ChangeKind
    text: str
    old: str | None
    new: str | None
    url: str | None
    verdict: Verdict | None = Field(description="Of a finding that its report doubts.")


class UnconfirmedOut(rest.Camel):
    id: str
    url: str
    words: str = Field(description="How its copy begins and ends.")


class Confirmation(rest.Body):
    ids: list[str] = Field(min_length=1, description="From the latest run's `unconfirmed`.")


class ChangesOut(rest.Camel):
    changed: bool
    summary: str
    items: list[ChangeOut]
    minor: list[ChangeOut] = Field(description="Differences that were judged to be noise.")
    unread: list[str] = Field(description="Addresses, or the names of what has none.")
    unconfirmed: list[UnconfirmedOut] = Field(description="Pages that may be a wall or a teaser.")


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
    quote: str | None = Field(
        description="The nearest passage if `value` is null. Null for a vendor's value, whose page "
        "we did not read."
    )
    basis: str | None = Field(description="The source's words for what a sum is, such as “net”.")
    rests_on: RestsOn | None
    url: str | None
    observed_at: datetime | None = Field(description="When a source last gave this value.")
    history: list[HistoryOut]
    stale: bool = Field(description="The last run did not find it.")
    pinned: bool
    others: list[OtherOut] = Field(description="What else the last run saw for this cell.")


class FoundOut(rest.Camel):
    name: str
    standing: Standing
    remark: str | None
    quote: str | None
    url: str | None


class TableOut(rest.Camel):
    cells: list[CellOut]
    found: list[FoundOut] = Field(description="The rows that it has found, and those left out.")


@router.get("/missions/{id}/table", response=rest.replies(ok=TableOut))
def get_table(request: ApiRequest, id: str) -> dict[str, Any]:
    """Values from notes need a token that may read private reports."""
    mission = Mission.access(request.auth.user, id)
    clearance = Clearance.of(request.auth)
    is_listed = mission.brief.table.finds_rows and exports.may_see_rows(mission, clearance)
    return {
        "cells": [_cell(each) for each in exports.entries(mission, clearance)],
        "found": [
            FoundOut(
                name=e.row.name,
                standing=e.standing,
                remark=e.remark or None,
                quote=e.quote or None,
                url=_web(e.url),
            )
            for e in (mission.listing.entries if is_listed else ())
        ],
    }


@router.get("/missions/{id}/table.csv", response=rest.replies(), openapi_extra=A_FILE)
def get_table_as_csv(request: ApiRequest, id: str) -> HttpResponse:
    mission = Mission.access(request.auth.user, id)
    return exports.as_csv(exports.entries(mission, Clearance.of(request.auth)))


@router.post("/missions/{id}/pages/confirm", response=rest.replies(no_content=None))
def confirm_pages(request: ApiRequest, id: str, body: Confirmation) -> Status[None]:
    """Say that these watched pages are the real ones, so that runs may call them unchanged."""
    mission = Mission.access(request.auth.user, id)
    seen = [
        each
        for each in confirming.asked_by(confirming.latest_run(mission))
        if each.page in body.ids
    ]
    if {*body.ids} - {each.page for each in seen}:
        raise Refusal("The latest run asks about no page with one of these ids.")
    confirming.confirm_pages(mission, seen)
    return Status(204, None)


def described(table: Table) -> dict[str, Any] | None:
    columns = [
        {
            "name": c.name,
            "type": c.type,
            "unit": c.unit or None,
            "alert": c.alert,
            "threshold": c.threshold,
        }
        | ({"choices": list(c.choices)} if c.choices else {})
        | ({"condition": True} if c.is_a_condition else {})
        for c in table.columns
    ]
    whole = {"rows": [row.name for row in table.rows], "columns": columns}
    return whole | ({"rows_from": table.rows_from} if table.finds_rows else {}) if table else None


def changes_of(run: Run, clearance: Clearance) -> ChangesOut | None:
    if (found := run.findings) is None:
        return None
    is_withheld = not all(map(clearance.allows, run.jobs()))
    # A value that stood before this run may be from a report that is withdrawn.
    hides_old = clearance.reads_private and bool(clearance.withdrawn(run.mission_id))

    def told(changes: Iterable[Change]) -> list[ChangeOut]:
        return [
            ChangeOut(
                kind=c.kind,
                text=c.text,
                old=c.old or None,
                new=c.new or None,
                url=_web(c.url),
                verdict=c.verdict,
            )
            for c in ([] if is_withheld else changes)
            if not c.is_private or (clearance.reads_private and not (hides_old and c.old))
        ]

    return ChangesOut(
        changed=not (found.is_first or found.nothing_changed or found.doubt),
        summary="This run drew on private notes." if is_withheld else found.shown_summary,
        items=told(found.changes),
        minor=told(found.minor),
        unread=[each.url or each.name for each in found.unread],
        unconfirmed=[
            UnconfirmedOut(id=e.page, url=e.url, words=e.words) for e in found.unconfirmed
        ],
    )


def _cell(entry: exports.Entry) -> CellOut:
    present, column, state = entry.present, entry.column, entry.state
    seen_at = (
        state.seen_at if present is state.present else entry.history[-1].at if present else None
    )
    quoted = present or entry.nearest or next(iter(entry.others), None)
    return CellOut(
        row=entry.row.name,
        column=column.name,
        value=_json(present, column),
        unit=exports.unit_of(present.value if present else None, column) or None,
        quote=quoted.quote or None if quoted else None,
        basis=present.basis or None if present else None,
        rests_on=quoted.rests_on if quoted and quoted.url else None,
        url=_web(quoted.url) if quoted else None,
        observed_at=seen_at,
        history=[
            HistoryOut(value=_json(each.sighting, column), observed_at=each.at, run_id=each.run_id)
            for each in entry.history
        ],
        stale=bool(present) and state.is_missing and not state.is_own,
        pinned=state.is_pinned,
        others=[
            OtherOut(
                value=_json(each, column), url=_web(each.url), doubt=each.value.shown_doubt or None
            )
            for each in entry.others
        ],
    )


def _json(seen: Sighting | None, column: Column) -> JsonValue:
    value = exports.typed(seen.value, column) if seen and seen.value.text else None
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return value


def _web(url: str) -> str | None:
    return url if is_web_url(url) else None
