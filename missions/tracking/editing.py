"""Changing what a mission tracks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from django.db import transaction
from django.utils.translation import gettext as _

from language.translation import grouped
from missions.models import Mission
from plumbing.errors import Conflict, Refusal
from research.tracking import watched
from research.tracking.parts import Part, undone
from research.tracking.results import Standing
from research.tracking.tables import MAX_NAME, Row, RowsFrom, Table, folded

MOST_DECLINED, MOST_IN_A_NAME, MOST_PARTS = 200, 500, 2000


@transaction.atomic
def change_table(mission: Mission, change: Callable[[Table], Table]) -> None:
    """`change` is given the table as it is now."""
    mission = Mission.lock(mission.pk)
    mission.brief = replace(mission.brief, table=change(mission.brief.table))
    mission.save(update_fields=["sealed_brief"])


@transaction.atomic
def accept_row(mission: Mission, name: str) -> None:
    """A paper is not typed as a thing is, since its row must stay tied to the work."""
    mission = Mission.lock(mission.pk)
    if mission.brief.table.rows_from != RowsFrom.PAPERS:
        change_table(mission, lambda table: table.extended(Table((Row(name),))))
        return
    listing = mission.listing
    if not (keys := [e.row.key for e in listing.entries if folded(e.row.name) == folded(name)]):
        raise Conflict(_("The table was changed after you opened this page. Load it again."))
    entries = (
        replace(each, standing=Standing.KEPT) if each.row.key in keys else each
        for each in listing.entries
    )
    mission.listing = replace(listing, entries=tuple(entries))
    mission.save(update_fields=["sealed_listing"])
    change_table(mission, lambda t: replace(t, accepted=tuple(sorted({*t.accepted, *keys}))))


def decline_row(mission: Mission, name: str) -> None:
    change_table(
        mission,
        lambda t: replace(t, declined=(*t.declined, name[:MOST_IN_A_NAME])[-MOST_DECLINED:]),
    )


@transaction.atomic
def choose_parts(mission: Mission, page: str, parts: Sequence[Part], *, only: bool = False) -> None:
    """`page` is the key of a watched one. With `only`, these replace all earlier choices for it."""
    mission = Mission.lock(mission.pk)
    brief = mission.brief
    if page not in map(watched.key_of, brief.pages):
        raise Conflict(_("The mission no longer watches that page."))

    def is_overruled(old: Part) -> bool:
        within = (f"{old.place}/".startswith(f"{new.place}/") for new in parts)
        return old.page == page and (only or any(within))

    save_parts(mission, [*(each for each in brief.parts if not is_overruled(each)), *parts])


def save_parts(mission: Mission, parts: Sequence[Part]) -> None:
    """Call under the lock."""
    if len(parts) > MOST_PARTS:
        raise Refusal(
            _("A mission can have %(most)s such choices. Undo some of them first.")
            % {"most": grouped(MOST_PARTS)}
        )
    mission.brief = replace(mission.brief, parts=tuple(parts))
    mission.save(update_fields=["sealed_brief"])


@transaction.atomic
def undo_part(mission: Mission, page: str, place: str) -> None:
    mission = Mission.lock(mission.pk)
    is_a_rows = any(row.page == page for row in mission.brief.table.rows)
    save_parts(mission, undone(mission.brief.parts, page, place, is_a_rows=is_a_rows))


def name_after_pages(mission: Mission, names: dict[str, str]) -> None:
    """What bears a page's address for want of a name gets the page's. Call under the lock."""
    if any(names.values()):
        _rename(mission, _addresses(mission), names)


def take_back_names(mission: Mission, names: dict[str, str]) -> None:
    """What still bears the name that a page gave it gets the address. Call under the lock."""
    if any(names.values()):
        _rename(mission, names, _addresses(mission))


def _addresses(mission: Mission) -> dict[str, str]:
    names = watched.names_of(mission.brief.pages)
    return {watched.key_of(entry): name[:MAX_NAME] for entry, name in names.items()}


def _rename(mission: Mission, old: dict[str, str], new: dict[str, str]) -> None:
    """Both are by the keys of pages."""
    brief, rows = mission.brief, list(mission.brief.table.rows)
    for place, row in enumerate(rows):
        name = new.get(row.page, "")[:MAX_NAME]
        is_free = any(map(str.isalnum, name)) and folded(name) not in (folded(r.name) for r in rows)
        if is_free and row.name == old.get(row.page, "")[:MAX_NAME]:
            rows[place] = replace(row, name=name)
    first = watched.key_of(brief.pages[0]) if brief.pages else ""
    if first in old and mission.title == title_for(brief.pages, old[first]):
        mission.title = title_for(brief.pages, new.get(first, ""))
    mission.brief = replace(brief, table=replace(brief.table, rows=tuple(rows)))
    mission.save(update_fields=["sealed_title", "sealed_brief"])


def title_for(pages: Sequence[str], first: str = "") -> str:
    first = first or watched.names_of(pages)[pages[0]][:MAX_NAME]
    names = {"first": first, "count": grouped(len(pages) - 1)}
    return _("%(first)s, and %(count)s more") % names if pages[1:] else first


@transaction.atomic
def watch_instead(mission: Mission, feeds: Iterable[str]) -> None:
    """For addresses that were given as feeds, and are ordinary pages."""
    mission = Mission.lock(mission.pk)
    brief, moved = mission.brief, set(feeds) & set(mission.brief.feeds)
    if not moved and not set(feeds) & set(brief.pages):
        raise Conflict(_("The mission no longer has that feed."))
    pages = watched.read_list([*brief.pages, *sorted(moved)])
    mission.brief = replace(
        brief, pages=pages, feeds=tuple(f for f in brief.feeds if f not in moved)
    )
    mission.save(update_fields=["sealed_brief"])
