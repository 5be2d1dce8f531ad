"""Pages about many jobs: the library, and comparisons of providers."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.errors import NotFound
from accounts.forms import bound
from accounts.middleware import SignedIn
from research.forms import CompareForm, LibraryForm
from research.jobs import follow_ups, library, prices, standalone
from research.models import Job
from research.reports.links import domain_of
from research.views import pages
from vault import indexes


def search(request: SignedIn) -> HttpResponse:
    form = LibraryForm(request.GET)
    form.is_valid()
    among, query = form.narrow(library.shelf(request.user)), form.cleaned_data.get("q", "")
    newest = among.order_by("-created_at").values_list("pk", flat=True)
    ids: Any = library.search(request.user, query, among) if query else newest
    page = Paginator(ids, 20).get_page(request.GET.get("page"))
    found = Job.objects.defer("sealed_thoughts").in_bulk(list(page))
    jobs = [found[pk] for pk in page]
    texts = library.texts(jobs) if query else [follow_ups.brief_of(job)[:1000] for job in jobs]
    rows = [(job, indexes.snippet(text, query)) for job, text in zip(jobs, texts, strict=True)]
    return render(request, "research/library.html", {"form": form, "page": page, "rows": rows})


def new_comparison(request: SignedIn) -> HttpResponse:
    form = CompareForm(*bound(request))
    if not request.htmx and form.is_valid():  # htmx only asks for the new total
        data = form.cleaned_data
        with form.attempt():
            started = standalone.compare(
                request.user,
                data["text"],
                data["providers"],
                key=str(data["key"]),
                at_most=prices.shown_in(request.POST),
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
            cited_by[domain].append(reading.job.provider.label)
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
