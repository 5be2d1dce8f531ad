"""A mission's table: its cells, its form and its files, and the offer to watch a page."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from accounts.models import User
from filetext.views import STRUCK
from missions.forms.table_forms import CellForm, TableForm
from missions.models import Mission, Run
from missions.running import runs
from missions.tracking import arranging, cells, drawing, editing, exports, listings
from missions.tracking.passing_on import PassingOn
from missions.views.frame import header
from plumbing import once
from plumbing.errors import Forbidden, NotFound, Refusal
from plumbing.forms import bound
from research.checks import highlights
from research.jobs import follow_ups, prices, storage
from research.providers.feeds.lists import NO_FEED, labels
from research.reports import links
from research.tracking import in_reports, typed, values
from research.tracking.results import Sighting, resting_on
from research.tracking.tables import SCREENED, Column, Row, RowsFrom

CHARTED = 400  # the newest changes


def offers(mission: Mission, run: Run | None) -> dict[str, Any]:
    """For the mission's own page: its table, and what the run suggests changing."""
    brief, found = mission.brief, run.findings if run else None
    # A scan fails if all its feeds do, and then its job has their causes.
    causes = [f"{each.name}: {each.cause}" for each in found.unread] if found else []
    said = (
        "\n".join([*causes, *(job.error_detail for job in run.jobs())])
        if run and brief.feeds
        else ""
    )
    stored = cells.stored(mission) if brief.table else {}
    is_of_documents = brief.table.rows_from == RowsFrom.DOCUMENTS
    withheld = PassingOn(mission).withheld(stored) if brief.table else set()
    return {
        "table": brief.table,
        "stored_cells": stored,
        "table_rows": drawing.rows_of(mission, stored, withheld=withheld) if brief.table else "",
        "listing": mission.listing if brief.table.finds_rows and mission.listing.at else None,
        "left_out": listings.left_out(mission),
        "filled": is_of_documents and cells.count_filled(mission.table, stored),
        "files_hold_less": bool(withheld),
        "has_own_entries": any(each.is_own for *__, each in cells.in_table(mission.table, stored)),
        "sortable": [(cells.token(mission, each.key), each) for each in brief.table.columns],
        "suggested_rows": list(filter(brief.table.is_new_row, found.other_rows))
        if found and brief.table
        else [],
        "ordinary_pages": [
            (each, name)
            for each, name in labels(brief.feeds).items()
            if f"{name}: {NO_FEED}" in said
        ],
    }


@require_POST
def rows(request: SignedIn, mission_id: UUID) -> HttpResponse:
    """Sorted and filtered. It is a POST, so that private words stay out of addresses."""
    mission, asked = Mission.access(request.user, mission_id), request.POST
    table = mission.table
    columns = {cells.token(mission, each.key): each for each in table.columns}
    key, __, direction = asked.get("sort", "").partition(" ")
    context: dict[str, Any] = {"width": len(columns) + 1}

    def arrange(found: arranging.Values, shown: arranging.Words) -> list[Row]:
        within, wanted = columns.get(asked.get("column", "")), asked.get("filter", "")[:200]
        kept, context["uncompared"] = arranging.matching(table, found, shown, within, wanted)
        if key not in columns:
            return kept
        return arranging.in_order(kept, found, columns[key], falling=direction == "falling")

    stored = cells.stored(mission)
    withheld = PassingOn(mission).withheld(stored)
    try:
        context["table_rows"] = drawing.rows_of(mission, stored, arrange=arrange, withheld=withheld)
    except Refusal as refusal:
        context["problem"] = str(refusal)
    return render(request, "missions/_rows.html", context)


def edit(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    form = TableForm(
        mission.brief.table, *bound(request), pasted=pasted_from(request.user, request.GET)
    )
    if form.is_valid():
        with form.attempt():
            editing.change_table(mission, form.changed)
            if "fill" in request.POST:
                shown = prices.shown_in(request.POST)
                once.make(request, Run, lambda id: runs.run_now(mission, at_most=shown, id=id))
            return redirect(mission)
    return render(
        request, "missions/table_form.html", header(mission) | {"form": form, "tab": "table"}
    )


def track(request: SignedIn, job_id: UUID, number: int) -> HttpResponse:
    """To the form that takes a report's table, in the report's own mission if it has one."""
    job, chosen = follow_ups.access_job(request.user, job_id), f"?track={job_id}&table={number}"
    path = reverse("table", args=[job.mission_id]) if job.mission_id else reverse("new_mission")
    return redirect(path + chosen + ("" if job.mission_id else f"&again={job_id}"))


def pasted_from(owner: User, query: Any) -> str:
    """The table of a report that the address names, as one would paste it."""
    if "track" not in query:
        return ""
    job = follow_ups.access_job(owner, query["track"])
    if job.is_private:
        raise Forbidden(
            _("This report is private, and a table's rows and columns go into web briefs.")
        )
    report = storage.report_of(job)
    grids = (
        {str(n): grid for n, grid in enumerate(in_reports.grids(report.content))} if report else {}
    )
    if (grid := grids.get(query.get("table"))) is None:
        raise NotFound
    return typed.as_typed(grid)


def cell(request: SignedIn, mission_id: UUID, row: str, column: str) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    if chosen := request.POST.get("follow"):
        cells.follow(mission, row, column, chosen)
        return redirect(mission)
    context = about_a_cell(mission, row, column, request.GET.get("page"))
    state, its_column = context["state"], context["column"]
    followed = cells.mark(state.present) if state.present and not state.is_gone else ""
    context["candidates"] = [
        _shown(each, its_column) | {"mark": mark}
        for each in state.candidates
        if (mark := cells.mark(each)) != followed
    ]
    present = values.shown(state.present.value, its_column) if state.present else ""
    form = CellForm(
        *bound(request), initial={"value": present, "shown": present, "pinned": state.is_pinned}
    )
    if form.is_valid():
        with form.attempt():
            data = form.cleaned_data
            cells.correct(
                mission, row, column, data["value"], pinned=data["pinned"], shown=data["shown"]
            )
            return redirect(mission)
    table = mission.brief.table
    context["may_remove"] = table.rows_from in SCREENED and context["row"] not in table.rows
    template = "missions/_cell.html" if request.htmx else "missions/cell.html"
    return render(request, template, context | {"mission": mission, "form": form})


def about_a_cell(
    mission: Mission, row: str, column: str, number: str | None, guest: drawing.Guest | None = None
) -> dict[str, Any]:
    """`number` is that of a page of its history."""
    its_row, its_column, stored, state = cells.at(mission, row, column)
    observations = stored.observations.order_by("-created_at")[:CHARTED] if stored else []
    history = [(each, seen) for each in observations if (seen := each.sighting)]
    if guest:
        if its_row not in guest.table.rows or its_column not in guest.table.columns:
            raise NotFound
        state = guest.state(state, its_column)
        history = [(each, guest.screen(seen, its_column)) for each, seen in history]
    numbers = [
        (o.created_at.timestamp(), float(s.value.number))
        for o, s in history
        if s.value.number is not None and values.fits(s.value, its_column)
    ][::-1]
    until = (
        (state.seen_at.timestamp(), numbers[-1][1]) if state.seen_at and len(numbers) > 1 else None
    )
    page = Paginator(history, 20).get_page(number)
    return {
        "row": its_row,
        "column": its_column,
        "state": state,
        "seen": [_shown(each, its_column) for each in (state.present, *state.others) if each],
        "nearest": state.nearest and _shown(state.nearest, its_column),
        "history": [(observation, _shown(seen, its_column)) for observation, seen in page],
        "page": page,
        "chart": until and drawing.line([*numbers, max(until, numbers[-1])], 400, 100),
        "range": until and (min(y for __, y in numbers), max(y for __, y in numbers)),
        "first_at": history[-1][0].created_at if history else None,
    }


def _shown(seen: Sighting, column: Column) -> dict[str, Any]:
    has_link = links.is_web_url(seen.url) or links.is_note_url(seen.url)
    pieces: list[tuple[str, str]] = []
    for number, words in enumerate(STRUCK.split(seen.quote)):
        pieces += (
            [(f"~~{words}~~", "")]
            if number % 2
            else highlights.pieces(words, seen.value.text or column.name)
        )
    return {
        "sighting": seen,
        "value": values.shown(seen.value, column) if seen.value.text else "",
        "rests_on": resting_on(seen),
        "pieces": pieces,
        "url": seen.url if has_link else "",
    }


def as_csv(request: SignedIn, mission_id: UUID) -> HttpResponse:
    return exports.as_csv(exports.to_pass_on(Mission.access(request.user, mission_id)))


def as_xlsx(request: SignedIn, mission_id: UUID) -> HttpResponse:
    return exports.as_xlsx(Mission.access(request.user, mission_id))


@require_POST
def answer_suggestion(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    answer = editing.decline_row if "decline" in request.POST else editing.accept_row
    answer(mission, request.POST.get("name", ""))
    return redirect(mission)


@require_POST
def watch_instead(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    editing.watch_instead(mission, request.POST.getlist("feed"))
    messages.success(
        request, _("The next run saves a first copy, and later ones say what has changed.")
    )
    return redirect(mission)
