"""The rows that a table finds for itself: its documents, or the things or papers that qualify."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from zoneinfo import ZoneInfo

from django.utils.dateformat import format as format_date
from django.utils.translation import gettext as _

from missions.briefs import Brief
from missions.changes.findings import in_all_wordings
from missions.models import Mission, Run
from plumbing.errors import Refusal
from research.providers.description import Provider
from research.tracking import proposals
from research.tracking.results import Change, ChangeKind, Listed, Listing, Tracked
from research.tracking.tables import NO_TABLE, SCREENED, RowsFrom, folded
from vault.models import Record


def with_its_table(brief: Brief, stored: Brief | None) -> Brief:
    """Reading every document fills a table. Columns that nobody has edited follow the question."""
    has_one = brief.table.rows_from == RowsFrom.DOCUMENTS and bool(brief.table)
    if not brief.read_everything:
        return replace(brief, table=NO_TABLE) if has_one else brief
    is_reworded = has_one and stored and stored.topic != brief.topic
    was_proposed = (
        stored
        and is_reworded
        and brief.table == proposals.table_for(stored.topic, RowsFrom.DOCUMENTS)
    )
    if was_proposed or not brief.table:
        return replace(brief, table=proposals.table_for(brief.topic, RowsFrom.DOCUMENTS))
    return brief


def require_a_finder(mission: Mission, provider: Provider) -> None:
    if mission.brief.table.rows_from not in SCREENED:
        return
    if not provider.runs_here or mission.plan_first:
        raise Refusal(
            _("A table that finds its rows needs Nightbrief's own engine, and no plan review.")
        )


def record(run: Run, seen: Sequence[Tracked]) -> list[Change]:
    """Call under the mission's lock, before its cells are recorded. Returns the news."""
    mission = run.mission
    old, new = mission.listing, of(seen)
    is_late = old.at is not None and old.at > run.created_at
    is_of_documents = mission.brief.table.rows_from == RowsFrom.DOCUMENTS
    if (
        new is None
        or is_late
        or not mission.brief.table.finds_rows
        or new.is_private != is_of_documents
    ):
        return []
    new = _told_apart(new, mission) if is_of_documents else new
    mission.listing = replace(new, at=run.created_at)
    mission.save(update_fields=["sealed_listing"])
    if old.at is None:
        return []
    before, after = ({each.row.key: each for each in listing.kept} for listing in (old, new))
    added = [(_added(e.row.name), e) for k, e in after.items() if k not in before]
    lost = [(_lost(e.row.name), e) for k, e in before.items() if k not in after]
    return [
        replace(change, url=each.url, is_private=new.is_private)
        for change, each in (*added, *lost)
        if mission.brief.table.is_new_row(each.row.name)  # unlike one that the person has chosen
    ]


def _added(name: str) -> Change:
    return in_all_wordings(lambda: Change(ChangeKind.NEW, _("New row"), new=name))


def _lost(name: str) -> Change:
    return in_all_wordings(lambda: Change(ChangeKind.DROPPED, _("Row"), old=name))


def _told_apart(listing: Listing, mission: Mission) -> Listing:
    """Documents of one name are numbered, oldest first, and say when they were added."""
    entries, groups = list(listing.entries), defaultdict(list)
    counts = Counter(folded(each.row.name) for each in entries)
    places = {
        e.row.key: n for n, e in enumerate(entries) if e.url and counts[folded(e.row.name)] > 1
    }
    for pk, at in (
        Record.objects.filter(pk__in=places).order_by("created_at").values_list("pk", "created_at")
    ):
        groups[folded(entries[places[str(pk)]].row.name)].append((places[str(pk)], at))
    for group in groups.values():
        for number, ((old, at), (new, __)) in enumerate(zip(group, sorted(group), strict=True), 1):
            each = listing.entries[old]
            name = _("%(name)s (%(number)s of %(count)s, added %(time)s)") % {
                "name": each.row.name,
                "number": number,
                "count": len(group),
                "time": format_date(at.astimezone(ZoneInfo(mission.time_zone)), _("j M Y, H:i")),
            }
            entries[new] = replace(each, row=replace(each.row, name=name, also=(each.row.name,)))
    return replace(listing, entries=tuple(entries))


def left_out(mission: Mission) -> list[Listed]:
    """Without those that the person has made rows, or has removed."""
    table = mission.brief.table
    entries = mission.listing.left_out if table.finds_rows else []
    return [each for each in entries if table.is_new_row(each.row.name)]


def of(seen: Sequence[Tracked]) -> Listing | None:
    return next((each.listing for each in seen if each.listing), None)
