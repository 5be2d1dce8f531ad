"""Asking a person whether a watched page's copy is the real page, and their answers."""

from collections.abc import Container, Sequence
from dataclasses import replace

from django.db import transaction
from django.utils.translation import gettext as _

from missions.models import Mission, Run
from missions.tracking import editing
from plumbing.errors import Conflict
from research.models import Copy
from research.tracking.parts import Part, confirmed
from research.tracking.results import Unconfirmed
from research.tracking.watched import Watched, key_of
from research.worker import copies


def latest_run(mission: Mission) -> Run | None:
    """Of those that have findings."""
    return mission.runs.exclude(sealed_findings=b"").order_by("-created_at").first()


def asked_by(run: Run | None) -> tuple[Unconfirmed, ...]:
    return run.findings.unconfirmed if run and run.findings else ()


def still_open(mission: Mission, asked: Sequence[Unconfirmed]) -> dict[Unconfirmed, Copy]:
    """Those that have no answer, and whose copies say what they said then."""
    stored = _copies(mission, {each.page for each in asked} - confirmed(mission.brief.parts))
    return {e: copy for e in asked if (copy := stored.get(e.page)) and copy.stamp.words == e.words}


@transaction.atomic
def confirm_pages(mission: Mission, seen: Sequence[Unconfirmed]) -> None:
    mission = Mission.lock(mission.pk)
    known = confirmed(mission.brief.parts)
    waiting = [each for each in seen if each.page not in known]
    if len(still_open(mission, waiting)) < len(waiting):
        raise _outdated()
    editing.save_parts(mission, [*mission.brief.parts, *(Part(e.page, "", True) for e in waiting)])


@transaction.atomic
def read_in_browser(mission: Mission, seen: Unconfirmed) -> None:
    mission = Mission.lock(mission.pk)
    if copy := still_open(mission, [seen]).get(seen):
        editing.take_back_names(mission, {seen.page: copy.stamp.given_name})
    brief = mission.brief
    drawn = {entry: str(replace(Watched.of(entry), in_browser=True)) for entry in brief.pages}
    plain = (str(replace(Watched.of(e), in_browser=False)) for e in drawn if e == drawn[e])
    if not (copy or seen.page in map(key_of, plain)):  # or it is done
        raise _outdated()
    pages = dict.fromkeys(drawn[e] if key_of(e) == seen.page else e for e in brief.pages)
    key = next((key_of(drawn[e]) for e in brief.pages if key_of(e) == seen.page), seen.page)
    # A product's row follows its page, as does the choice to leave that page to the table.
    rows = tuple(replace(e, page=key) if e.page == seen.page else e for e in brief.table.rows)
    parts = tuple(
        replace(each, page=key) if each.page == seen.page else each
        for each in brief.parts
        if each.page != seen.page or not each.place
    )
    table = replace(brief.table, rows=rows)
    mission.brief = replace(brief, pages=tuple(pages), parts=parts, table=table)
    mission.save(update_fields=["sealed_brief"])
    copies.drop_all_but(mission.owner_id, mission.pk, copies.entries(pages, brief.feeds))


@transaction.atomic
def reject_copy(mission: Mission, seen: Unconfirmed) -> None:
    mission = Mission.lock(mission.pk)
    if copy := still_open(mission, [seen]).get(seen):
        discard_copy(mission, seen.page, copy)
    elif _copies(mission, {seen.page}):
        raise _outdated()


@transaction.atomic
def discard_copy(mission: Mission, page: str, copy: Copy) -> None:
    """What was confirmed goes with it."""
    mission = Mission.lock(mission.pk)
    kept = [e for e in mission.brief.parts if not (e.page == page and e.is_a_confirmation)]
    editing.save_parts(mission, kept)
    if copy.stamp.words:  # so it may have been a wall
        editing.take_back_names(mission, {page: copy.stamp.given_name})
    copy.delete()


def _copies(mission: Mission, keys: Container[str]) -> dict[str, Copy]:
    entries = [each for each in mission.brief.pages if key_of(each) in keys]
    stored = copies.of_pages(mission.owner_id, mission.pk, entries) if entries else {}
    return {key_of(entry): copy for entry, copy in stored.items() if copy}


def _outdated() -> Conflict:
    return Conflict(_("That page or its copy has changed since this run. Look at the latest run."))
