"""The table on a mission's page. Its cells are many, so they are written without a template."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from missions.cell_states import CellState
from missions.models import Mission
from missions.tracking import cells
from research.tracking import values
from research.tracking.results import Sighting
from research.tracking.tables import Column, Table, Type


@dataclass(frozen=True)
class Guest:
    """Someone with a link: where their cells open, and what they get of the table."""

    path: str
    table: Table
    screen: Callable[[Sighting, Column], Sighting]

    def state(self, state: CellState, column: Column) -> CellState:
        return replace(
            state,
            present=state.present and self.screen(state.present, column),
            before=state.before and self.screen(state.before, column),
            candidates=(),
            others=tuple(self.screen(each, column) for each in state.others),
        )


def rows_of(mission: Mission, guest: Guest | None = None) -> SafeString:
    table, now = guest.table if guest else mission.brief.table, timezone.now()
    path = guest.path if guest else reverse("table", args=[mission.pk])
    stored = cells.stored(mission)
    keys = [*(row.key for row in table.rows), *(column.key for column in table.columns)]
    tokens = {key: cells.token(mission, key) for key in keys}
    written = [
        format_html(
            '<td class="{}"><a href="{}{}/{}/" data-panel>{}</a></td>',
            *(column.type, path, tokens[row.key], tokens[column.key]),
            _cell(state, column, now, guest),
        )
        for row, column, _, state in cells.in_table(table, stored)
    ]
    width = len(table.columns)
    lines = (
        (row.name, SafeString("".join(written[n * width : (n + 1) * width])))
        for n, row in enumerate(table.rows)
    )
    return format_html_join("\n", '<tr><th scope="row">{}</th>{}</tr>', lines)


def line(points: Sequence[tuple[float, float]], width: int, height: int) -> str:
    """For an SVG polyline. A value holds until the next, so the line goes in steps."""
    (first, *_, last), ys = [x for x, _ in points], [y for _, y in points]
    low, span = min(ys), (max(ys) - min(ys)) or 1
    placed = [
        (width * (x - first) / ((last - first) or 1), height * (1 - (y - low) / span))
        for x, y in points
    ]
    placed = [*((0.94 * x, y) for x, y in placed), (width, placed[-1][1])]  # the last one shows too
    steps = (
        f"{x:.0f},{placed[max(n - 1, 0)][1]:.0f} {x:.0f},{y:.0f}" for n, (x, y) in enumerate(placed)
    )
    return " ".join(steps)


def _cell(state: CellState, column: Column, now: datetime, guest: Guest | None) -> str:
    if guest:
        state = guest.state(state, column)
    if state.present is None:
        words = (
            state.others[0].value.text
            if state.others
            else "pick one"
            if state.candidates and not guest
            else "not found"
            if state.looked_at
            else "not yet"
        )
        return format_html(
            '<span class="muted">{}</span>{}',
            words,
            _remark("cannot be compared" if state.others else ""),
        )
    text = format_html("{}", _short(values.shown(state.present.value, column), column))
    if state.before and state.since == state.looked_at:
        old = _short(values.shown(state.before.value, column), column)
        text = format_html("<del>{}</del> → <ins>{}</ins>", old, text)
    if len(state.trend) > 1:
        points = line([*enumerate(state.trend), (len(state.trend), state.trend[-1])], 56, 14)
        text += format_html(
            '<svg viewBox="-1 -1 58 16" aria-hidden="true"><polyline points="{}"/></svg>', points
        )
    days = (now - state.seen_at).days if state.seen_at else 0
    age = f"{days} day{'s' if days > 1 else ''} old" if days else "not found again"
    entry = "its owner's entry" if guest else "your entry"
    remarks = {
        "pinned" if state.is_pinned else entry: state.is_pinned or state.is_own,
        "private": state.present.is_private,
        age: state.is_missing and not state.is_own,
        **{
            f"also {_short(values.shown(each.value, column), column)}": True
            for each in state.others[:2]
        },
    }
    return format_html("{}{}", text, _remark(" · ".join(filter(remarks.get, remarks))))


def _short(text: str, column: Column) -> str:
    """The column's heading has its unit."""
    return (
        text.removesuffix(column.unit).rstrip()
        if column.type == Type.NUMBER and column.unit
        else text
    )


def _remark(text: str) -> str:
    return format_html(" <small>{}</small>", text) if text else ""
