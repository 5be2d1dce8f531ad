"""The list of missions, and what can be done to several at once."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from missions import editing, morning, overview
from missions.models import Mission
from plumbing.forms import Form

ON_A_PAGE = 50


class BulkForm(Form):
    action = forms.ChoiceField(choices=[(each, each) for each in editing.BULK_ACTIONS])
    chosen = forms.Field(widget=forms.MultipleHiddenInput)
    tag = forms.CharField(required=False)

    def clean_chosen(self) -> list[UUID]:
        return [forms.UUIDField().clean(each) for each in self.cleaned_data["chosen"][:200]]


def all_missions(request: SignedIn) -> HttpResponse:
    owner, archived = request.user, "archived" in request.GET
    query, tag, sort = (request.GET.get(name, "").strip()[:200] for name in ("q", "tag", "sort"))
    select = overview.listed(owner).filter if archived else overview.listed(owner).exclude
    missions = overview.matching(select(state=Mission.State.ARCHIVED), query, tag)
    page = Paginator(overview.in_order(owner, missions, sort), ON_A_PAGE).get_page(
        request.GET.get("page")
    )
    ids = list(page)
    found = morning.missions_of(owner, archived=archived).in_bulk(ids)
    context = {
        "page": page,
        "rows": overview.with_news(found[pk] for pk in ids if pk in found),
        "archived": archived,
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
        with form.attempt():
            count = editing.change_many(request.user, data["chosen"], data["action"], data["tag"])
            done = editing.BULK_ACTIONS[data["action"]]
            messages.success(request, f"{count} mission{pluralize(count, ' was,s were')} {done}.")
    if form.errors:
        messages.error(
            request, " ".join(map(str, form.non_field_errors())) or "Tick a mission first."
        )
    return redirect(reverse("missions", query=request.GET))
