"""The table on a mission's page. Its cells are many, so they are written without a template."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from html import unescape
from itertools import pairwise

from django.urls import reverse
from django.utils import timezone
from django.utils.html import conditional_escape, escape, format_html, format_html_join, strip_tags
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
    stored: cells.Stored,
    guest: Guest | None = None,
    arrange: Callable[[Values, Words], Sequence[Row]] | None = None,
    withheld: Container[cells.Part] = (),
) -> SafeString:
    """`arrange` is given the values and the words that are shown, and returns the rows to show."""
    table, now = guest.table if guest else mission.table, timezone.now()
    path = guest.path if guest else reverse("table", args=[mission.pk])
    states = {(row, c): state for row, c, __, state in cells.in_table(table, stored)}
    keys = [*(row.key for row in table.rows), *(column.key for column in table.columns)]
    tokens = {key: cells.token(mission, key) for key in keys}
    listed = (
        {} if guest or not table.finds_rows else {e.row.key: e for e in mission.listing.entries}
    )

    def mark(part: cells.Part) -> str:
        return _remark(_("left out of the files")) if part in withheld else ""

    @cache
    def drawn(row: Row, column: Column) -> str:
        said = _cell(states[row, column], column, now, guest, table)
        return conditional_escape(said) + mark((row, column))

    def written(row: Row) -> tuple[str, str]:
        start = escape(f"{path}{tokens[row.key]}")
        own = (
            f'<td class="{c.type}"><a href="{start}/{tokens[c.key]}/" data-panel>'
            f"{drawn(row, c)}</a></td>"
            for c in table.columns
        )
        name = format_html("{}{}", _name(row, listed.get(row.key)), mark(row))
        return name, SafeString("".join(own))

    def words(row: Row, column: Column | None) -> str:
        if column is None:
            remark = listed[row.key].remark if row.key in listed else ""
            return f"{row.name} {remark}{strip_tags(mark(row))}"
        return unescape(strip_tags(drawn(row, column)))

    found = {place: state.present.value for place, state in states.items() if state.present}
    rows = arrange(found, words) if arrange else table.rows
    return format_html_join("\n", '<tr><th scope="row">{}</th>{}</tr>', map(written, rows))


def line(points: Sequence[tuple[float, float]], width: int, height: int) -> str:
    """For an SVG polyline. A value holds until the next, so the line goes in steps."""
    (first, *__, last), ys = [x for x, __ in points], [y for __, y in points]
    low, span = min(ys), (max(ys) - min(ys)) or 1
    across = 0.94 * width / ((last - first) or 1)  # which leaves room for the last one to show
    placed = [
        (round(across * (x - first)), round(height * (1 - (y - low) / span))) for x, y in points
    ]
    steps = pairwise([placed[0], *placed, (width, placed[-1][1])])
    return " ".join([f"{x},{held} {x},{y}" for (__, held), (x, y) in steps])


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
    text = escape(_short(values.shown(state.present.value, column), column))
    if state.before and state.since == state.looked_at:
        old = _short(values.shown(state.before.value, column), column)
        text = format_html("<del>{}</del> → <ins>{}</ins>", old, text)
    if len(state.trend) > 1:
        points = line([*enumerate(state.trend), (len(state.trend), state.trend[-1])], 56, 14)
        text += SafeString(
            f'<svg viewBox="-1 -1 58 16" aria-hidden="true"><polyline points="{points}"/></svg>'
        )
    if basis := basis_of(state.present):
        text += format_html(' <small class="muted">{}</small>', basis)
    remarks = " · ".join(dict.fromkeys(_remarks(state, column, now, guest, table)))
    return text + _remark(remarks) if remarks else text


def _remarks(
    state: CellState, column: Column, now: datetime, guest: Guest | None, table: Table
) -> Iterator[str]:
    if state.is_pinned:
        yield _("pinned")
    elif state.is_own:
        yield _("its owner's entry") if guest else _("your entry")
    if state.present and state.present.is_private and table.rows_from != RowsFrom.DOCUMENTS:
        yield _("private")
    if state.is_missing and not state.is_own:
        days = (now - state.seen_at).days if state.seen_at else 0
        old = ngettext("%(count)s day old", "%(count)s days old", days) % {"count": days}
        yield old if days else _("not found again")
    for each in state.others[:2]:
        yield _("also %(value)s") % {"value": _short(values.shown(each.value, column), column)}


def _short(text: str, column: Column) -> str:
    """The column's heading has its unit."""
    return text.removesuffix(column.unit).rstrip() if column.is_numeric and column.unit else text


def _remark(text: str) -> str:
    return format_html(" <small>{}</small>", text) if text else ""
