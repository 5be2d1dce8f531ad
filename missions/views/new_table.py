"""Making a table of files, of things or of papers, and giving it more files."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from missions import editing, routing, sharing
from missions.briefs import Brief
from missions.forms.new_table_form import MoreFilesForm, NewTableForm, on_the_engine
from missions.models import Mission, Run
from missions.running import runs
from missions.tracking import documents
from missions.views.consent import terms
from missions.views.frame import header
from plumbing import once
from plumbing.errors import Refusal
from plumbing.forms import bound
from research.jobs import prices
from research.tracking.tables import RowsFrom
from research.views.buying import priced_guard
from vault import consents
from vault.models import Consent


@priced_guard(
    gettext_lazy("You made this table"),
    gettext_lazy("Make it again"),
    by=["objective", "columns", "uploads"],
)
def new(request: SignedIn, rows_from: RowsFrom) -> HttpResponse:
    form = NewTableForm(rows_from, *bound(request))
    if form.is_valid():
        with form.attempt():
            return redirect(once.make(request, Mission, lambda id: _create(id, request, form)))
    return render(request, "missions/new_table.html", _offer(request, form) | {"form": form})


@require_POST
def propose(request: SignedIn, rows_from: RowsFrom) -> HttpResponse:
    """Columns that the person has edited are left alone."""
    if NewTableForm(rows_from, request.POST).is_edited:
        return HttpResponse(status=204)
    fresh = NewTableForm(rows_from)
    fresh.propose(
        Brief(request.POST.get("objective", ""), scope=request.POST.get("scope", "")).topic
    )
    return render(request, "missions/_columns.html", {"form": fresh})


@priced_guard(gettext_lazy("You added these files"), gettext_lazy("Add them again"), by=["uploads"])
def add_files(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    if mission.brief.table.rows_from != RowsFrom.DOCUMENTS:
        return redirect(mission)  # it has stopped reading every document
    form = MoreFilesForm(*bound(request))
    if form.is_valid():
        with form.attempt():

            def add(id: UUID) -> Run:
                run = runs.run_now(mission, at_most=prices.shown_in(request.POST), id=id)
                documents.queue_more(mission, form.cleaned_data["uploads"], id)
                return run

            once.make(request, Run, add)
            return redirect(mission)
    context = {"form": form, "tab": "table", "collection": documents.collection_of(mission)}
    return render(request, "missions/add_files.html", terms(mission) | header(mission) | context)


def _create(id: UUID, request: SignedIn, form: NewTableForm) -> Mission:
    mission, data = Mission.blank(request.user), form.cleaned_data
    mission.pk = id  # before anything is sealed under it
    editing.save(form.fill(mission))
    if form.has_files:
        consent = sharing.share(
            mission,
            collections=[documents.queue_first(mission, data["uploads"])],
            mode=Consent.Mode.NOTES_ONLY,
            days=consents.DEFAULT_DAYS,
        )
        if data["recipient"] not in ("", consent.recipient):
            raise Refusal(
                _("The recipient has changed. Check who it is now, and send the form again.")
            )
    editing.start(mission, run_now=True, at_most=prices.shown_in(request.POST))
    return mission


def _offer(request: SignedIn, form: NewTableForm) -> dict[str, Any]:
    """Who would read the files, and what a run would cost."""
    mission = on_the_engine(Mission.blank(request.user))
    mission.brief = Brief(read_everything=form.has_files)
    context = terms(mission) | {"days": consents.DEFAULT_DAYS} if form.has_files else {}
    try:
        mode = Consent.Mode.NOTES_ONLY if form.has_files else None
        return context | {"price": routing.price(mission, mode)}
    except Refusal as refusal:
        return context | {"cannot_share": str(refusal)}
