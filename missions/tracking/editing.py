"""Changing what a mission tracks."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.db import transaction

from missions.models import Mission
from plumbing.errors import Conflict, Refusal
from research.tracking import watched
from research.tracking.tables import Row, Table, TableError
from research.tracking.watched import PageListError

MOST_DECLINED = 200


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except (TableError, PageListError) as error:
        raise Refusal(str(error)) from None


@transaction.atomic
def change_table(mission: Mission, change: Callable[[Table], Table]) -> None:
    """`change` is given the table as it is now."""
    mission = Mission.lock(mission.pk)
    with refusing():
        mission.brief = replace(mission.brief, table=change(mission.brief.table))
    mission.save(update_fields=["sealed_brief"])


def accept_row(mission: Mission, name: str) -> None:
    change_table(mission, lambda table: table.extended(Table((Row(name),))))


def decline_row(mission: Mission, name: str) -> None:
    change_table(mission, lambda t: replace(t, declined=(*t.declined, name[:200])[-MOST_DECLINED:]))


@transaction.atomic
def watch_instead(mission: Mission, feeds: Iterable[str]) -> None:
    """For addresses that were given as feeds, and are ordinary pages."""
    mission = Mission.lock(mission.pk)
    brief, moved = mission.brief, set(feeds) & set(mission.brief.feeds)
    if not moved and not set(feeds) & set(brief.pages):
        raise Conflict("The mission no longer has that feed.")
    with refusing():
        pages = watched.read_list([*brief.pages, *sorted(moved)])
    mission.brief = replace(
        brief, pages=pages, feeds=tuple(f for f in brief.feeds if f not in moved)
    )
    mission.save(update_fields=["sealed_brief"])
