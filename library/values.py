"""The values of a person's tracked tables, each with its history, as passages."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from django.db.models import F
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from language import texts
from language.index import Index
from language.ranking import Query
from language.texts import Text
from library.hits import Hit, Origin, Scope
from missions.cell_states import CellState
from missions.models import Cell, Mission
from missions.tracking import cells
from research.reports.links import REDIRECT_HOST, host_of
from research.tracking import values
from research.tracking.results import Sighting
from research.tracking.tables import Column, Row

MOST_ROWS, MOST_VALUES, HISTORY = 10, 6, 6


def search(scope: Scope, asked: Sequence[Query]) -> list[Hit]:
    """Only the rows that the question names are opened, or the columns of a table that it names."""
    tracking = Mission.objects.filter(owner=scope.owner, pk__in=Cell.objects.values("mission"))
    missions = tracking.filter(pk=scope.mission_id) if scope.mission_id else tracking
    tables = [(mission, mission.brief.table) for mission in missions]
    rows = [(mission, table, row) for mission, table in tables for row in table.rows]
    index = Index(
        (n, row.name, " ".join([mission.title, *(column.name for column in table.columns)]))
        for n, (mission, table, row) in enumerate(rows)
    )
    named = dict.fromkeys(n for each in asked for n in index.search(each.text, MOST_ROWS))
    places = [(rows[n][0], rows[n][2], column) for n in named for column in rows[n][1].columns]
    stored = cells.at_places(places)
    present = {
        cell.pk: Text(f"{row.name} {column.name}", f"{_now(state, column)} {mission.title}")
        for mission, row, column, cell, state in stored
        if state.present and scope.clearance.allows_value(state.present, mission.pk, state.found_at)
    }
    found = texts.find(asked, present, embed=0)
    by_id: dict[UUID, tuple[Mission, Row, Column, Cell, CellState]] = {e[3].pk: e for e in stored}
    hits = (_hit(scope, *by_id[match.key], match.score) for match in found[:MOST_VALUES])
    return [hit for hit in hits if scope.covers(hit.day)]


def _now(state: CellState, column: Column) -> str:
    assert state.present
    return values.shown(state.present.value, column)


def _history(cell: Cell, scope: Scope) -> Iterator[tuple[str, Sighting]]:
    observed = cell.observations.annotate(found_at=F("run__created_at"))
    for each in observed.order_by("-created_at")[:HISTORY]:
        seen = each.sighting
        if seen and scope.clearance.allows_value(seen, cell.mission_id, each.found_at):
            yield str(timezone.localdate(each.created_at)), seen


def _hit(
    scope: Scope,
    mission: Mission,
    row: Row,
    column: Column,
    cell: Cell,
    state: CellState,
    score: float,
) -> Hit:
    history = list(_history(cell, scope))
    facts = [{"value": values.shown(seen.value, column), "day": day} for day, seen in history]
    now = _("%(value)s from %(day)s") % facts[0] if facts else _now(state, column)
    names = {"column": column.name, "row": row.name, "value": now}
    earlier = [_("Before that, %(value)s from %(day)s.") % each for each in facts[1:]]
    parts = (cells.token(mission, part.key) for part in (row, column))
    return Hit(
        Origin.VALUE,
        f"{row.name} › {column.name}",
        " ".join([_("%(column)s of %(row)s: %(value)s.") % names, *earlier]),
        reverse("cell", args=[mission.pk, *parts]),
        timezone.localdate(state.seen_at or state.since or cell.created_at),
        score,
        _("Tracked by “%(title)s”") % {"title": mission.title},
        mission_id=mission.pk,
        is_private=any(s and s.is_private for s in (state.present, *(s for __, s in history))),
        is_googles=any(host_of(seen.url) == REDIRECT_HOST for __, seen in history),
    )
