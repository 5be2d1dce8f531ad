"""Reading and writing the cells of a mission's table. Write under the mission's lock."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from language import units
from missions.cell_states import CellState
from missions.changes.findings import in_all_wordings
from missions.models import Cell, Mission, Observation, Run
from plumbing.errors import Conflict, NotFound, Refusal
from research.reports.content import Unread
from research.tracking import typed, values
from research.tracking.in_shops import MOST_CANDIDATES
from research.tracking.results import Change, ChangeKind, Sighting, Tracked, Value
from research.tracking.tables import Alert, Column, Row, RowsFrom, Table
from vault import keyring

NOT_FOUND = gettext_noop("No value was found, so the last one stays.")
GONE = gettext_noop("Its place on the page has gone, so the last value stays.")
PICK = gettext_noop("Open the cell to pick a price.")

AT_A_TIME = 100
ONE_DOCUMENT_EACH = (RowsFrom.DOCUMENTS, RowsFrom.PAPERS)

Place = tuple[str, str]
Part = Row | tuple[Row, Column]  # a whole row, or one cell
Stored = dict[Place, tuple[Cell, CellState]]


def place_of(row: Row, column: Column) -> Place:
    return row.key, f"{column.key} {column.type}"


@keyring.read_once()
def stored(mission: Mission) -> Stored:
    """Also those of removed rows and columns, which come back with their names."""
    states = ((cell, cell.state) for cell in Cell.objects.filter(mission=mission))
    return {(state.row, state.column): (cell, state) for cell, state in states if state}


def _under(column: Column, state: CellState) -> CellState:
    """A column with another unit starts afresh. The history keeps the units that it had."""
    value = state.present.value if state.present else state.overruled
    is_stale = value and not values.fits(value, column)
    return CellState(state.row, state.column) if is_stale else state


def in_table(table: Table, cells: Stored) -> Iterator[tuple[Row, Column, Cell | None, CellState]]:
    for row in table.rows:
        for column in table.columns:
            place = place_of(row, column)
            cell, state = cells.get(place) or (None, CellState(*place))
            yield row, column, cell, _under(column, state)


def at(
    mission: Mission, row_key: str, column_key: str
) -> tuple[Row, Column, Cell | None, CellState]:
    table = mission.table
    row = next((each for each in table.rows if token(mission, each.key) == row_key), None)
    column = next((each for each in table.columns if token(mission, each.key) == column_key), None)
    if row is None or column is None:
        raise NotFound
    cell = Cell.objects.filter(mission=mission, key=_key(mission, place_of(row, column))).first()
    state = (cell.state if cell else None) or CellState(*place_of(row, column))
    return row, column, cell, _under(column, state)


def at_places(
    places: Sequence[tuple[Mission, Row, Column]],
) -> list[tuple[Mission, Row, Column, Cell, CellState]]:
    """Those of them that are stored, in one query."""
    keys = [(mission.pk, _key(mission, place_of(row, column))) for mission, row, column in places]
    rows = Cell.objects.filter(mission__in={m for m, __ in keys}, key__in={key for __, key in keys})
    found = {(cell.mission_id, cell.key): cell for cell in rows}
    pairs = ((place, found.get(key)) for place, key in zip(places, keys, strict=True))
    return [
        (*place, cell, _under(place[2], state))
        for place, cell in pairs
        if cell and (state := cell.state)
    ]


def count_filled(table: Table, cells: Stored) -> tuple[int, int]:
    """The cells that have a value now, and all of them."""
    filled = [bool(state.present) for *__, state in in_table(table, cells)]
    return sum(filled), len(filled)


def token(mission: Mission, key: str) -> str:
    """Names a row or a column in an address, where its own name must not stand."""
    return keyring.fingerprint(keyring.user_key(mission.owner_id), "part", key)[:12]


def known(mission: Mission) -> tuple[Sighting, ...]:
    """The values that the engine itself has read on the web, or all that it read in documents."""
    states = [state for *__, state in in_table(mission.table, stored(mission))]
    if mission.brief.table.rows_from in ONE_DOCUMENT_EACH:
        read = (state.last_read for state in states if state.last_read)
        return tuple(replace(each, quote="", title="", url="") for each in read if each.version)
    present = (state.present for state in states if state.present)
    return tuple(each for each in present if each.quote and not each.is_private)


def record(run: Run, seen: Sequence[Tracked]) -> tuple[list[Change], list[Unread]]:
    """Returns the changes, and the cells whose value was not found again."""
    by_cell, offered = defaultdict(list), defaultdict(list)
    for tracked in seen:
        for each in tracked.sightings:
            by_cell[each.row, each.column].append(each)
        for each in tracked.candidates:
            offered[each.row, each.column].append(each)
    nearest = {(each.row, each.column): each for tracked in seen for each in tracked.nearest}
    gone = {cell for tracked in seen for cell in tracked.gone}
    unread = {url for tracked in seen for url in tracked.unread_pages}  # which are told already
    changes: list[Change] = []
    mission, missing, saved = run.mission, [], []
    table = mission.table
    is_of_documents = table.rows_from in ONE_DOCUMENT_EACH
    before = stored(mission)
    old_rows = {state.row for __, state in before.values() if state.looked_at}
    for row, column, cell, old in in_table(table, before):
        if old.looked_at and old.looked_at > run.created_at:
            continue  # a report that arrived late knows less than the runs since
        own = row.key, column.key
        last_read = next(iter(by_cell[own]), None) if is_of_documents else None
        last_read = last_read or nearest.get(own)
        if is_of_documents and not last_read:
            continue
        new = replace(old, last_read=last_read)
        if is_of_documents and not (old.is_own or old.is_pinned or _follows(old, last_read)):
            new = CellState(old.row, old.column, last_read=last_read)  # no other source has a say
        new = new.after(by_cell[own], run.created_at)
        is_gone = new.is_missing and own in gone
        new = replace(new, candidates=tuple(offered[own][:MOST_CANDIDATES]), is_gone=is_gone)
        is_reread = new.present and new.present.is_reread and _has_another_value(old, new)
        new = replace(new, before=None, trend=new.trend[-1:]) if is_reread else new
        saved.append((cell, old, new))
        name = f"{row.name} › {column.name}"
        is_told = not (is_reread or (table.finds_rows and row.key not in old_rows))  # as a new row
        changes += _changes(name, column, old, new) if is_told else ()
        if (
            new.is_missing
            and new.present
            and new.present.url not in unread
            and not (new.is_own or new.is_pinned or new.present.is_private)
        ):
            cure = f" {_(PICK)}" if new.is_gone and new.candidates else ""
            missing.append(Unread(name, _why_missing(new) + cure, lacks_a_value=True))
    _save(mission, saved, run)
    return changes, missing


def _follows(old: CellState, seen: Sighting | None) -> bool:
    """Whether it can be compared with what the cell has."""
    if not (seen and seen.value.text) or seen.value.doubt:
        return False
    return old.present is None or units.agree(old.present.value.unit, seen.value.unit)


def _why_missing(state: CellState) -> str:
    if value := next((e.value for e in state.others if e.value.doubt and not e.is_private), None):
        said = _("The source says “%(words)s”. %(doubt)s So the last value stays.")
        return said % {"words": value.text, "doubt": value.shown_doubt}
    return _(GONE if state.is_gone else NOT_FOUND)


@transaction.atomic
def follow(mission: Mission, row_key: str, column_key: str, chosen: str) -> None:
    """From now on, the cell follows the candidate that `chosen` is the `mark` of."""
    mission = Mission.lock(mission.pk)
    cell, old = at(mission, row_key, column_key)[2:]
    if (seen := next((each for each in old.candidates if mark(each) == chosen), None)) is None:
        raise Conflict(_("The page has changed since you opened this. Open the cell again."))
    if seen != old.present:
        fresh = CellState(old.row, old.column, looked_at=old.looked_at, candidates=old.candidates)
        _save(mission, [(cell, old, fresh.with_value(seen, timezone.now()))], None)


def mark(seen: Sighting) -> str:
    return hashlib.sha256(repr((seen.url, seen.anchor, seen.value.key)).encode()).hexdigest()[:16]


@transaction.atomic
def correct(
    mission: Mission,
    row_key: str,
    column_key: str,
    text: str,
    *,
    pinned: bool,
    shown: str | None = None,
) -> None:
    """`shown` is the value that the person's page had. If `text` is that, only the pin changes."""
    mission = Mission.lock(mission.pk)
    row, column, cell, old = at(mission, row_key, column_key)
    present = values.shown(old.present.value, column) if old.present else ""
    if shown not in (None, present) and text.strip() != present:
        raise Conflict(
            _("This cell has changed to “%(value)s” since you opened it. Nothing was saved.")
            % {"value": present}
        )
    new = replace(old, is_pinned=pinned)
    wrong = old.present.value if old.present and not old.is_own else old.overruled
    is_a_documents = mission.brief.table.rows_from == RowsFrom.DOCUMENTS
    was_private = is_a_documents or bool(old.present and old.present.is_private)
    own = Sighting(
        row.key, column.key, Value(""), title=_("Your own entry"), is_private=was_private
    )
    if old.present and not text.strip():
        new = replace(
            new, present=None, before=None, trend=(), is_own=True, overruled=wrong, is_missing=False
        )
        emptying = Observation(owner_id=mission.owner_id, cell=cell)
        emptying.sighting = own  # or the history would end on the wrong value
        emptying.save()
    elif text.strip() != present:
        value = values.read_typed(text, column)
        if value is None or value.doubt:
            cause = value.shown_doubt if value else ""
            said = _("That is no value for the column “%(column)s”.") % {
                "column": typed.label_of(column)
            }
            raise Refusal(f"{said} {cause}".strip())
        last = old.present.value if old.present else old.overruled
        if last and value.number is not None and not value.unit:
            value = replace(value, unit=last.unit, per=last.per)
        if not (old.present and values.are_same(value, old.present.value)):
            new = new.with_value(replace(own, value=value), timezone.now())
            new = replace(new, is_own=True, overruled=wrong, is_missing=False)
    _save(mission, [(cell, old, new)], None)


@keyring.read_once()
def _save(
    mission: Mission, states: Sequence[tuple[Cell | None, CellState, CellState]], run: Run | None
) -> None:
    """Each cell with its old state and its new one."""
    added, changed, observations = [], [], []
    for cell, old, new in states:
        if cell is None:
            key = _key(mission, (new.row, new.column))
            added.append(cell := Cell(owner_id=mission.owner_id, mission=mission, key=key))
        else:
            changed.append(cell)
        cell.state = new
        if _has_another_value(old, new):
            observations.append(Observation(owner_id=mission.owner_id, cell=cell, run=run))
            observations[-1].sighting = new.present
    Cell.objects.bulk_create(added, batch_size=AT_A_TIME)
    Cell.objects.bulk_update(changed, ["sealed_state"], batch_size=AT_A_TIME)
    Observation.objects.bulk_create(observations, batch_size=AT_A_TIME)


def _has_another_value(old: CellState, new: CellState) -> bool:
    if old.present is None or new.present is None:
        return new.present is not None
    return not values.are_same(old.present.value, new.present.value)


def _changes(name: str, column: Column, old: CellState, new: CellState) -> Iterator[Change]:
    def change(kind: ChangeKind, before: Sighting | None, after: Sighting, alerts: bool) -> Change:
        def worded() -> Change:
            was, now = (values.shown(e.value, column) if e else "" for e in (before, after))
            is_private = after.is_private or bool(before and before.is_private)
            return Change(kind, name, was, now, after.url, alerts, is_private)

        return in_all_wordings(worded)

    if new.present and _has_another_value(old, new):
        numbers = (old.present.value.number if old.present else None), new.present.value.number
        yield change(
            ChangeKind.VALUE, new.before or old.present, new.present, column.alerts_at(*numbers)
        )
    told = [*old.others, *filter(None, [old.present, old.before])]
    for other in new.others if new.present else ():
        is_known = any(values.are_same(other.value, each.value) for each in told)
        if not (other.value.doubt or is_known):
            yield change(ChangeKind.DISPUTED, new.present, other, column.alert == Alert.ANY)


def _key(mission: Mission, place: Place) -> str:
    return keyring.fingerprint(keyring.user_key(mission.owner_id), "cell", *place)
