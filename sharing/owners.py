"""The page on which a person previews, makes, updates and revokes links."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from accounts import tokens
from accounts.middleware import SignedIn
from missions.models import Mission
from plumbing import once
from plumbing.errors import Conflict, NotFound, Refusal
from plumbing.forms import Form, bound
from plumbing.repeats import Guard
from research.jobs import follow_ups
from research.models import Job
from sharing import links, repeats, reports, rules, showing, tables
from sharing.models import Link
from sharing.page import Choices, Preview, digest
from sharing.showing import Visit

# It carries a new link's secret across the redirect, since the server must not keep it.
COOKIE, COOKIE_SECONDS = "new_link", 300


class PageForm(Form):
    title = forms.CharField(
        label=gettext_lazy("Title"),
        required=False,
        max_length=links.MAX_TITLE,
        help_text=gettext_lazy("It is also the name of the tab."),
    )
    with_brief = forms.BooleanField(label=gettext_lazy("Show my brief"), required=False)
    with_comments = forms.BooleanField(label=gettext_lazy("Show my comments"), required=False)


class LinkForm(PageForm):
    audience = forms.ChoiceField(
        label=gettext_lazy("Who may open it?"),
        choices=Link.Audience,
        initial=Link.Audience.SIGNED_IN,
        widget=forms.RadioSelect,
    )
    days = forms.IntegerField(
        label=gettext_lazy("It ends after this many days"),
        min_value=1,
        max_value=links.MAX_DAYS,
        initial=links.DEFAULT_DAYS,
    )


@Guard(
    gettext_lazy("You made such a link"),
    gettext_lazy("Make another link"),
    remark=gettext_lazy("If you did not copy it, revoke it."),
)
def share(request: SignedIn, **id: UUID) -> HttpResponse:
    shared = _shared(request, **id)
    standing = links.live(shared.links.order_by("created_at"))
    link = _link_to_update(request, shared)
    choices = _choices_of(link) if link else Choices()
    form = (PageForm if link else LinkForm)(*bound(request), initial=vars(choices))
    if isinstance(shared, Mission):
        del form.fields["with_comments"]
    obstacle = rules.why_not(shared)
    if obstacle and request.htmx:
        return HttpResponseClientRefresh()  # it arose after the page was opened
    if form.is_bound:
        is_valid = form.is_valid()
        chosen = {n: value for n, value in form.cleaned_data.items() if n in PageForm.base_fields}
        choices = Choices(**chosen, show=frozenset(request.POST.getlist("show")))
        is_pressed = not (request.htmx or "look" in request.POST)
        if is_valid and is_pressed and not obstacle:
            try:
                return _save(request, shared, link, form, choices)
            except Refusal as refusal:
                form.add_error(None, str(refusal))
    context: dict[str, Any] = {} if obstacle else _preview(shared, choices)
    if request.htmx:
        # Drawing the same boxes again would undo a tick that was made meanwhile.
        context["has_other_passages"] = request.POST.get("offered") != context["offered"]
        return render(request, "sharing/_preview_update.html", context)
    secret = request.COOKIES.get(COOKIE, "")
    is_new = standing.filter(digest=tokens.digest(secret)).exists()
    context |= {
        "shared": shared,
        "is_table": isinstance(shared, Mission),
        "form": form,
        "url": links.address(secret) if is_new and not link else "",
        "obstacle": obstacle,
        "link": link,
        "links": standing,
    }
    return render(request, "sharing/links.html", context)


@require_POST
def revoke(request: SignedIn, link_id: UUID) -> HttpResponse:
    links.revoke(link := Link.access(request.user, link_id))
    messages.success(request, _("The link is revoked."))
    return redirect(_path(link.shared))


def in_preview(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """A visitor's view, on the page that the `choices` in the address would give."""

    @require_safe
    def looking(request: SignedIn, choices: str, **arguments: Any) -> HttpResponse:
        id = {name: arguments.pop(name) for name in ("job_id", "mission_id") if name in arguments}
        shared = _shared(request, **id)
        page = links.preview(shared, _unpacked(shared, choices)).page
        return view(request, Visit(shared, page, _preview_path(shared, choices)), **arguments)

    return looking


def _save(
    request: SignedIn, shared: Job | Mission, link: Link | None, form: Form, choices: Choices
) -> HttpResponse:
    approved = links.approved(shared, choices, request.POST.get("seen", ""))
    response = redirect(path := _path(shared))
    if link:
        links.update(link, approved)
        messages.success(request, _("The link now shows the page that you saw."))
        return response
    terms = {name: form.cleaned_data[name] for name in ("audience", "days")}
    with transaction.atomic():
        secret = links.make(shared, approved, seed=once.secret(request), **terms)[1]
    response.set_cookie(
        COOKIE,
        secret,
        max_age=COOKIE_SECONDS,
        path=path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )
    return response


def _preview(shared: Job | Mission, choices: Choices) -> dict[str, Any]:
    preview = links.preview(shared, choices)
    page, path = preview.page, _preview_path(shared, _packed(preview))
    context = showing.context(Visit(shared, page, path))
    return context | {
        "seen": preview.fingerprint,
        "offered": digest(" ".join(each.id for each in preview.passages)),
        "passages": [(p, repeats.highlight(p.text, preview.brief)) for p in preview.passages],
        "common_words": []
        if page.brief
        else repeats.words_in_common(preview.brief, showing.as_text(context)),
    }


def _packed(preview: Preview) -> str:
    """One bit for each choice, so that an address stays short and holds none of the text."""
    choices = preview.choices
    bits = [choices.with_brief, choices.with_comments, *(p.is_shown for p in preview.passages)]
    return f"{sum(bit << place for place, bit in enumerate(bits)):x}"


def _unpacked(shared: Job | Mission, packed: str) -> Choices:
    try:
        bits = int(packed, 16)
    except ValueError:
        raise NotFound from None
    choices = Choices(with_brief=bool(bits & 1), with_comments=bool(bits & 2))
    passages = links.preview(shared, choices).passages if bits >> 2 else ()
    show = (each.id for place, each in enumerate(passages, 2) if bits >> place & 1)
    return replace(choices, show=frozenset(show))


def _choices_of(link: Link) -> Choices:
    page = links.page_of(link)
    title = "" if page.title in (reports.UNTITLED, tables.UNTITLED) else page.title
    return Choices(title, link.with_brief, link.with_comments, frozenset(page.chosen))


def _link_to_update(request: SignedIn, shared: Job | Mission) -> Link | None:
    if "link" not in request.GET:
        return None
    link = Link.access(request.user, request.GET["link"])
    if not links.live(shared.links.filter(pk=link.pk)).exists():
        raise Conflict(links.ENDED)
    return link


def _shared(
    request: SignedIn, job_id: UUID | None = None, mission_id: UUID | None = None
) -> Job | Mission:
    if job_id:
        return follow_ups.access_job(request.user, job_id)
    return Mission.access(request.user, str(mission_id))


def _path(shared: Job | Mission) -> str:
    return reverse("share_report" if isinstance(shared, Job) else "share_table", args=[shared.pk])


def _preview_path(shared: Job | Mission, packed: str) -> str:
    return f"{_path(shared)}preview/{packed}/"
