"""Pages about many jobs: the library with its answers, and comparisons of providers."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from accounts.models import Site
from language import models
from library import answering, asking_notes, embedding, listing, reports, searching
from library.forms import AnswerForm, NotesForm, SearchForm
from library.hits import Hit, Origin, Scope
from plumbing import once
from plumbing.errors import NotFound, Refusal
from plumbing.forms import bound
from plumbing.repeats import Guard
from research.forms import BriefForm, CompareForm
from research.jobs import catalogue, follow_ups, library, prices, standalone
from research.models import Job
from research.providers.contract import Task
from research.reports.links import domain_of
from research.views import pages
from research.views.buying import buy, intent_of, priced_guard


def search(request: SignedIn, asking: AnswerForm | NotesForm | None = None) -> HttpResponse:
    form = SearchForm(request.user, request.GET)
    context: dict[str, Any] = {"form": form, "asking": asking}
    if query := form.query:
        hits, context["page"] = searching.page_of(form.scope, query, request.GET.get("page"))
        badges = asking_notes.withheld(request.user, [h.record_id for h in hits if h.record_id])
        context["hits"] = [
            (hit, hit.snippet(query), hit.record_id and badges.get(hit.record_id)) for hit in hits
        ]
        context["offers"] = offers = list(_offers(form.scope, hits))
        if not any(each["is_private"] for each in offers):
            unticked = asking.unticked if isinstance(asking, NotesForm) else set()
            context["notes_offer"] = _notes_offer(form.scope, hits, unticked)
        context |= {"by_meaning": models.ready(), "is_behind": embedding.is_behind(request.user)}
    elif not form["q"].errors:
        context |= _listed(form.scope, request.GET.get("page"))
    return render(request, "library/library.html", context)


@require_POST
@priced_guard(
    gettext_lazy("You asked for this answer"),
    gettext_lazy("Ask again"),
    by=["recipient", "private"],
)
def answer(request: SignedIn) -> HttpResponse:
    asked, form = SearchForm(request.user, request.GET), AnswerForm(request.POST)
    if form.is_valid():
        data = form.cleaned_data
        try:  # the search runs outside any transaction
            draft = answering.first(asked.scope, asked.query, private=data["private"])
            if data["recipient"] not in ("", catalogue.recipient(draft.provider).id):
                raise Refusal(_(answering.ANOTHER_MODEL))
            return redirect(buy(request, draft))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return search(request, form)


@require_POST
@priced_guard(
    gettext_lazy("You asked these notes this"),
    gettext_lazy("Ask again"),
    by=["recipient", "ticked"],
)
def ask_notes(request: SignedIn) -> HttpResponse:
    asked, form = SearchForm(request.user, request.GET), NotesForm(request.POST)
    if form.is_valid():
        try:
            job = asking_notes.ask(
                request.user,
                asked.query,
                asking_notes.may_go(request.user, form.cleaned_data["ticked"], form.unticked),
                recipient=form.cleaned_data["recipient"],
                at_most=prices.shown_in(request.POST),
                intent=intent_of(request),
            )
            return redirect(job)
        except Refusal as refusal:
            listed = set(form.cleaned_data["listed"])
            meant = listed - form.unticked or listed
            is_stale = meant and not asking_notes.may_go(request.user, meant)
            form.add_error(None, _(asking_notes.NONE_LEFT) if is_stale else str(refusal))
    return search(request, form)


@require_POST
@priced_guard(gettext_lazy("You asked this"), gettext_lazy("Ask it again"), by=["text"])
def follow_up(request: SignedIn, job_id: UUID) -> HttpResponse:
    job, form = follow_ups.access_job(request.user, job_id), BriefForm(request.POST)
    if not job.order.library:
        raise NotFound
    if form.is_valid():
        try:
            started = buy(request, answering.follow_up(job, form.cleaned_data["text"]))
            return redirect(f"{job.get_absolute_url()}#turn-{started.pk}")
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return render(request, "research/job.html", pages.job_context(job) | {"refused": form})


def _listed(scope: Scope, number: str | None) -> dict[str, Any]:
    page = listing.pages(reports.on_the_shelf(scope), folded=not scope.state).get_page(number)
    found = Job.objects.defer("sealed_thoughts").in_bulk(list(page))
    jobs = [found[pk] for pk in page]
    briefs = (
        "" if job.run_id else " ".join(follow_ups.brief_of(job)[:600].split()) for job in jobs
    )
    under = listing.under([] if scope.state else jobs)
    rows = [
        (job, "" if brief == job.title else brief, under.get(job))
        for job, brief in zip(jobs, briefs, strict=True)
    ]
    return {"page": page, "rows": rows}


def _offers(scope: Scope, hits: list[Hit]) -> Iterator[dict[str, Any]]:
    """The buttons that ask a model. The private one needs a mission that has the consent."""
    has_findings = any(not hit.is_private and hit.origin != Origin.BRIEF for hit in hits)
    consent = answering.consent_for(scope)
    for under in ([None] if has_findings else []) + ([consent] if consent else []):
        if provider := answering.writer(under):
            recipient, price = catalogue.recipient(provider), catalogue.price(provider, Task.ANSWER)
            yield {"recipient": recipient, "price": price, "is_private": under is not None}


def _notes_offer(scope: Scope, hits: list[Hit], unticked: set[UUID]) -> dict[str, Any] | None:
    titles, site = {hit.record_id: hit.title for hit in hits if hit.record_id}, Site.get()
    if not titles:
        return None
    if not (site.context_access_enabled and site.allows_private(scope.owner)):
        return {"is_off": True}
    free, provider = {n.pk for n in asking_notes.may_go(scope.owner, titles)}, asking_notes.reader()
    return {
        "notes": [(id, title, id not in unticked) for id, title in titles.items() if id in free],
        "recipient": catalogue.recipient(provider),
        "price": catalogue.price(provider, Task.ANSWER),
    }


@Guard(
    gettext_lazy("You started this comparison"),
    gettext_lazy("Start it again"),
    by=["text", "providers"],
    price=CompareForm.shown_total,
)
def new_comparison(request: SignedIn) -> HttpResponse:
    form = CompareForm(*bound(request))
    if form.is_valid():
        data = form.cleaned_data
        with form.attempt():
            started = standalone.compare(
                request.user,
                data["text"],
                data["providers"],
                key=str(once.id_for(request)),
                at_most=form.shown_total(request.POST),
            )
            return redirect("comparison", started)
    return render(request, "research/new_comparison.html", {"form": form})


def comparison(request: SignedIn, comparison_id: UUID) -> HttpResponse:
    jobs = list(
        library.shelf(request.user).filter(comparison_id=comparison_id).order_by("created_at")
    )
    if not jobs:
        raise NotFound
    readings = [pages.reading(job, f"c{n}-") for n, job in enumerate(jobs)]
    cited_by = defaultdict(list)
    for reading in filter(None, readings):
        for domain in {domain_of(source) for source in reading.content.sources} - {""}:
            cited_by[domain].append(reading.job.provider.shown_label)
    pages.mark_read([job.pk for job in jobs if not job.is_live])
    context = {
        "brief": jobs[0].order.brief,
        "jobs": jobs,
        "columns": list(zip(jobs, readings, strict=True)),
        "shared": sorted(
            (domain, labels) for domain, labels in cited_by.items() if len(labels) > 1
        ),
    }
    return render(request, "research/comparison.html", context)
