"""The page on which a person makes and revokes links."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts import once
from accounts.errors import Forbidden
from accounts.forms import Form, bound
from accounts.middleware import SignedIn
from accounts.repeats import Guard
from missions.models import Mission
from research.jobs import follow_ups
from research.models import Job
from sharing import links, rules
from sharing.models import Link

one_link = Guard(
    "You made such a link",
    "Make another link",
    remark="It is not shown again. If you did not copy it, revoke it.",
)


class LinkForm(Form):
    audience = forms.ChoiceField(
        label="Who may open it?",
        choices=Link.Audience,
        initial=Link.Audience.SIGNED_IN,
        widget=forms.RadioSelect,
    )
    days = forms.IntegerField(
        label="It ends after this many days",
        min_value=1,
        max_value=links.MAX_DAYS,
        initial=links.DEFAULT_DAYS,
    )
    with_brief = forms.BooleanField(label="Show my brief", required=False)
    with_comments = forms.BooleanField(label="Show my comments", required=False)


@one_link
def share_report(request: SignedIn, job_id: UUID) -> HttpResponse:
    return _page(request, follow_ups.access_job(request.user, job_id))


@one_link
def share_table(request: SignedIn, mission_id: UUID) -> HttpResponse:
    return _page(request, Mission.access(request.user, mission_id))


@require_POST
def revoke(request: SignedIn, link_id: UUID) -> HttpResponse:
    links.revoke(link := Link.access(request.user, link_id))
    messages.success(request, "The link is revoked.")
    if link.mission_id:
        return redirect("share_table", link.mission_id)
    return redirect("share_report", link.job_id)


def _page(request: SignedIn, shared: Job | Mission) -> HttpResponse:
    form, url, obstacle = LinkForm(*bound(request)), "", ""
    if form.is_valid():
        with form.attempt():
            _, url = links.make(shared, seed=once.secret(request), **form.cleaned_data)
    try:
        rules.require(shared)
    except Forbidden as refusal:
        obstacle = str(refusal)
    if is_a_table := isinstance(shared, Mission):
        del form.fields["with_comments"]
    context = {
        "shared": shared,
        "what": "table" if is_a_table else "report",
        "form": form,
        "url": url,
        "obstacle": obstacle,
        "links": links.live(shared.links.order_by("created_at")),
    }
    return render(request, "sharing/links.html", context)
