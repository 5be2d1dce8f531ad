"""The list of missions, and what can be done to several at once."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, ngettext_lazy
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from missions import editing, losses, morning, overview
from missions.models import Mission
from missions.views.frame import header
from plumbing.errors import NotFound, Refusal
from plumbing.forms import Form
from research.jobs import prices

ON_A_PAGE = 50
DONE: dict[str, Any] = {
    "pause": ngettext_lazy("%d mission was paused.", "%d missions were paused."),
    "archive": ngettext_lazy("%d mission was archived.", "%d missions were archived."),
    "restore": ngettext_lazy("%d mission was restored.", "%d missions were restored."),
    "pin": ngettext_lazy("%d mission was pinned.", "%d missions were pinned."),
    "unpin": ngettext_lazy("%d mission was unpinned.", "%d missions were unpinned."),
    "tag": ngettext_lazy("%d mission was tagged.", "%d missions were tagged."),
}
# These spend or destroy, so each has a page that asks first.
ASKED_FIRST = {"resume": "resume_missions", "delete": "delete_missions"}


class ChosenForm(Form):
    chosen = forms.Field(widget=forms.MultipleHiddenInput)

    def clean_chosen(self) -> list[UUID]:
        return [forms.UUIDField().clean(each) for each in self.cleaned_data["chosen"][:200]]


class BulkForm(ChosenForm):
    action = forms.ChoiceField(choices=[(each, each) for each in (*DONE, *ASKED_FIRST)])
    tag = forms.CharField(required=False)


def all_missions(request: SignedIn) -> HttpResponse:
    owner, archived = request.user, "archived" in request.GET
    query, tag, sort = (request.GET.get(name, "").strip()[:200] for name in ("q", "tag", "sort"))
    found = overview.matching(overview.listed(owner), query, tag)
    state = Mission.State.ARCHIVED
    current, in_archive = found.exclude(state=state), found.filter(state=state)
    missions, elsewhere = (in_archive, current) if archived else (current, in_archive)
    page = Paginator(overview.in_order(owner, missions, sort), ON_A_PAGE).get_page(
        request.GET.get("page")
    )
    ids = list(page)
    shown = morning.missions_of(owner, archived=archived).in_bulk(ids)
    context = {
        "page": page,
        "rows": overview.with_news(shown[pk] for pk in ids if pk in shown),
        "archived": archived,
        "elsewhere": elsewhere.count(),
        "tags": overview.tags_of(owner),
        "sorts": overview.SORTS,
        "is_narrowed": bool(query or tag),
    }
    return render(request, "missions/list.html", context)


@require_POST
def change_many(request: SignedIn) -> HttpResponse:
    form = BulkForm(request.POST)
    if form.is_valid():
        data = form.cleaned_data
        if page := ASKED_FIRST.get(data["action"]):
            return redirect(reverse(page, query={"chosen": list(map(str, data["chosen"]))}))
        with form.attempt():
            count = editing.change_many(request.user, data["chosen"], data["action"], data["tag"])
            messages.success(request, DONE[data["action"]] % count)
    if form.errors:
        messages.error(
            request, " ".join(map(str, form.non_field_errors())) or _("Tick a mission first.")
        )
    return redirect(reverse("missions", query=request.GET))


def resume_many(request: SignedIn) -> HttpResponse:
    """Only those whose price the page showed. One that is refused does not hold up the others."""
    paused = _chosen(request).filter(state=Mission.State.PAUSED)
    if not paused:
        messages.info(request, _("None of those missions is paused."))
        return redirect("missions")
    if request.method != "POST":
        rows = list(map(header, paused))
        context = {"rows": rows, "can_resume": any("run_price" in each for each in rows)}
        return render(request, "missions/resume_many.html", context)
    count, refusals = 0, []
    for mission in paused:
        shown = prices.shown_in({prices.FIELD: request.POST.get(f"price_{mission.pk}", "")})
        try:
            if shown is not None and editing.resume(mission, at_most=shown):
                count += 1
        except Refusal as refusal:
            refusals.append(str(refusal))
    done = ngettext("%d mission was resumed.", "%d missions were resumed.", count)
    messages.success(request, done % count)
    for reason in dict.fromkeys(refusals):  # a message is kept in the clear, so it names none
        messages.error(request, _("A mission stays paused. %(reason)s") % {"reason": reason})
    return redirect("missions")


def delete_many(request: SignedIn) -> HttpResponse:
    if not (missions := list(_chosen(request))):
        messages.info(request, _("Those missions are no longer there."))
        return redirect("missions")
    if request.method != "POST":
        context = {"missions": missions, "loss": losses.of_missions(*missions)}
        return render(request, "missions/delete_many.html", context)
    for mission in missions:
        with suppress(NotFound):  # the first of two clicks was faster
            editing.delete(mission)
    done = ngettext("%d mission was deleted.", "%d missions were deleted.", len(missions))
    messages.success(request, done % len(missions))
    return redirect("missions")


def _chosen(request: SignedIn) -> QuerySet[Mission]:
    form = ChosenForm(request.GET)
    ids = form.cleaned_data["chosen"] if form.is_valid() else []
    return overview.listed(request.user).defer(None).filter(pk__in=ids)
