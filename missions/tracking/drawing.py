"""The table on a mission's page. Its cells are many, so they are written without a template."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from html import unescape

from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join, strip_tags
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from missions.cell_states import CellState
from missions.models import Mission
from missions.tracking import cells
from missions.tracking.arranging import Values, Words
from research.reports import links
from research.tracking import values
from research.tracking.results import Listed, Sighting, basis_of, shortened
from research.tracking.tables import Column, Row, RowsFrom, Table

NEAREST = 90  # characters of the passage that an empty cell shows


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
            last_read=None,
            others=tuple(self.screen(each, column) for each in state.others),
        )


def rows_of(
    mission: Mission,
    guest: Guest | None = None,
    arrange: Callable[[Values, Words], Sequence[Row]] | None = None,
) -> SafeString:
    """`arrange` is given the values and the words that are shown, and returns the rows to show."""
    table, now = guest.table if guest else mission.table, timezone.now()
    path = guest.path if guest else reverse("table", args=[mission.pk])
    states = {(row, c): state for row, c, __, state in cells.in_table(table, cells.stored(mission))}
    keys = [*(row.key for row in table.rows), *(column.key for column in table.columns)]
    tokens = {key: cells.token(mission, key) for key in keys}
    listed = (
        {} if guest or not table.finds_rows else {e.row.key: e for e in mission.listing.entries}
    )

    def written(row: Row) -> tuple[str, str]:
        own = (
            (
                c.type,
                path,
                tokens[row.key],
                tokens[c.key],
                _cell(states[row, c], c, now, guest, table),
            )
            for c in table.columns
        )
        drawn = format_html_join(
            "", '<td class="{}"><a href="{}{}/{}/" data-panel>{}</a></td>', own
        )
        return _name(row, listed.get(row.key)), drawn

    def words(row: Row, column: Column | None) -> str:
        if column is None:
            return f"{row.name} {listed[row.key].remark}" if row.key in listed else row.name
        return unescape(strip_tags(_cell(states[row, column], column, now, guest, table)))

    found = {place: state.present.value for place, state in states.items() if state.present}
    rows = arrange(found, words) if arrange else table.rows
    return format_html_join("\n", '<tr><th scope="row">{}</th>{}</tr>', map(written, rows))


def line(points: Sequence[tuple[float, float]], width: int, height: int) -> str:
    """For an SVG polyline. A value holds until the next, so the line goes in steps."""
    (first, *__, last), ys = [x for x, __ in points], [y for __, y in points]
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


def _name(row: Row, listed: Listed | None) -> str:
    if listed is None:
        return row.name
    link = format_html(
        '<a href="{}" rel="noopener noreferrer nofollow">{}</a>', listed.url, row.name
    )
    has_link = links.is_web_url(listed.url) or links.is_note_url(listed.url)
    return format_html("{}{}", link if has_link else row.name, _remark(listed.remark))


def _empty(state: CellState) -> str:
    if state.is_emptied:
        return format_html('<span class="muted">{}</span>', _("emptied by hand"))
    if state.others:
        said, remark = state.others[0].value.text, _("cannot be compared")
        return format_html('<span class="muted">{}</span>{}', said, _remark(remark))
    if state.last_read and state.last_read.has_failed:
        return format_html('<span class="muted">{}</span>', _("could not be read"))
    if state.nearest and not state.candidates:
        quote = shortened(state.nearest.quote, NEAREST)
        return format_html(
            '<span class="muted nearest">“{}”</span>{}', quote, _remark(_("not sure"))
        )
    said = (
        _("pick one") if state.candidates else _("not found") if state.looked_at else _("not yet")
    )
    return format_html('<span class="muted">{}</span>', said)


def _cell(
    state: CellState, column: Column, now: datetime, guest: Guest | None, table: Table
) -> str:
    if guest:
        state = guest.state(state, column)
    if state.present is None:
        return _empty(state)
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
    old = ngettext("%(count)s day old", "%(count)s days old", days) % {"count": days}
    age = old if days else _("not found again")
    entry = _("its owner's entry") if guest else _("your entry")
    if basis := basis_of(state.present):
        text += format_html(' <small class="muted">{}</small>', basis)
    remarks = {
        _("pinned") if state.is_pinned else entry: state.is_pinned or state.is_own,
        _("private"): state.present.is_private and table.rows_from != RowsFrom.DOCUMENTS,
        age: state.is_missing and not state.is_own,
        **{
            _("also %(value)s") % {"value": _short(values.shown(each.value, column), column)}: True
            for each in state.others[:2]
        },
    }
    return format_html("{}{}", text, _remark(" · ".join(filter(remarks.get, remarks))))


def _short(text: str, column: Column) -> str:
    """The column's heading has its unit."""
    return text.removesuffix(column.unit).rstrip() if column.is_numeric and column.unit else text


def _remark(text: str) -> str:
    return format_html(" <small>{}</small>", text) if text else ""
