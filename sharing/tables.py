"""The visitor's page of a tracked table.

Its values follow the mission. Whatever a person or a model worded is shown only if it was there
when its owner looked.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from missions.models import Mission, Observation
from missions.tracking import cells
from missions.tracking.drawing import Guest
from research.reports import links
from research.tracking import values
from research.tracking.results import Sighting, Value
from research.tracking.tables import Column, Row, Table, Type, folded
from sharing import briefs
from sharing.page import Choices, Offer, Page, Preview, Reason, digest
from sharing.repeats import Repeats

UNTITLED = gettext_noop("A tracked table")


def preview(mission: Mission, choices: Choices, as_of: datetime) -> Preview:
    brief, offer, behind = mission.brief, Offer(choices), briefs.of_mission(mission)
    seen = list(_sightings(mission, as_of))
    shown_brief = brief.text if choices.with_brief else ""
    pages_words = (words for each in seen if each.quote for words in (each.title, each.quote))
    repeats = Repeats(behind, public=[shown_brief, *pages_words])
    why = repeats.reason(mission.title) if choices.with_brief else Reason.TITLE
    title = mission.title if offer.allows(mission.title, why) else UNTITLED
    wordings = [
        *map(_name, mission.table.rows),
        *map(_name, mission.table.columns),
        *(words for each in seen if not each.quote for words in (each.value.text, each.title)),
    ]
    allowed = [w for w in wordings if offer.allows(w, repeats.reason(w, only_names=True))]
    given = {links.page_of(url, loosely=True) for url in (*brief.urls, *brief.pages, *brief.feeds)}
    for url in dict.fromkeys(each.url for each in seen if links.is_web_url(each.url)):
        is_given = links.page_of(url, loosely=True) in given or url in behind
        if offer.allows(url, Reason.ADDRESS if is_given and url not in shown_brief else None):
            allowed.append(url)
    page = Page(title, shown_brief, tuple(sorted(set(map(digest, allowed)))))
    return offer.preview(page, behind)


def as_it_was(mission: Mission, page: Page, as_of: datetime) -> Page:
    """Without the rows and columns that may have been added or renamed since."""
    states = [s for cell, s in cells.stored(mission).values() if cell.created_at <= as_of]
    table = mission.table
    old = {key for state in states for key in (state.row, state.column.rpartition(" ")[0])}
    parts: list[Row | Column] = [*table.rows, *table.columns]
    new = {digest(_name(p)) for p in parts if p.key not in old or p.key != folded(p.name)}
    return replace(page, allowed=tuple(each for each in page.allowed if each not in new))


def guest(mission: Mission, page: Page, path: str) -> Guest:
    """What the page lets through of the table as it is now."""
    allowed, table = set(page.allowed), mission.table
    not_shown = Value(_("not shown"), doubt=_("This link does not show its wording."))

    def allows(text: str) -> bool:
        return digest(text) in allowed

    def screen(seen: Sighting, column: Column) -> Sighting:
        """A quote is a page's own words, and a number or a date is spelt by code."""
        value = seen.value
        if not (seen.quote or allows(value.text)):
            is_worded = value.doubt or column.type == Type.TEXT
            value = not_shown if is_worded else replace(value, text=values.shown(value, column))
        return Sighting(
            seen.row,
            seen.column,
            value,
            url=seen.url if allows(seen.url) else "",
            title=seen.title if seen.quote or allows(seen.title) else "",
            quote=seen.quote,
            header=seen.header if seen.quote else "",
            basis=seen.basis if seen.quote else "",
            rests_on=seen.rests_on,
            source=seen.source or int(bool(seen.url)),  # or it would pass for its owner's entry
        )

    rows = tuple(row for row in table.rows if allows(_name(row)))
    columns = tuple(column for column in table.columns if allows(_name(column)))
    return Guest(path, Table(rows, columns), screen)


def _name(part: Row | Column) -> str:
    return part.label if isinstance(part, Column) else part.name


def _sightings(mission: Mission, as_of: datetime) -> Iterator[Sighting]:
    table = mission.table
    for _row, _column, _cell, state in cells.in_table(table, cells.stored(mission)):
        if max(filter(None, (state.looked_at, state.since)), default=as_of) <= as_of:
            yield from filter(None, (state.present, *state.others))
    places = {(row.key, column.key) for row in table.rows for column in table.columns}
    history = Observation.objects.filter(cell__mission=mission, created_at__lte=as_of)
    for observation in history.order_by("created_at", "pk").iterator():
        if (seen := observation.sighting) and (seen.row, seen.column) in places:
            yield seen
