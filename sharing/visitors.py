"""What a link shows. Nothing here writes, starts or bills anything."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.errors import NotFound
from missions.tracking import drawing
from missions.views import tracking
from research.jobs import follow_ups
from research.models import Chart, Job
from research.reports.marks import MarkKind
from research.views import citations, pages
from sharing import links
from sharing.models import Link

ENDED = "This link has expired, or was withdrawn. Ask whoever gave it to you for a new one."
UNLISTED = {"X-Robots-Tag": "noindex, nofollow, noarchive", "Referrer-Policy": "no-referrer"}

View = Callable[..., HttpResponse]


def by_link(view: View) -> View:
    """The view gets the link, and the path under which its pages lie."""

    @login_not_required
    @require_safe
    @wraps(view)
    def opening(request: HttpRequest, secret: str, **arguments: Any) -> HttpResponse:
        try:
            link = links.opened_by(secret)
            if link.audience == Link.Audience.SIGNED_IN and request.user.is_anonymous:
                response: HttpResponse = redirect_to_login(request.get_full_path())
            else:
                response = view(request, link, f"/shared/{secret}/", **arguments)
        except NotFound:
            response = render(request, "refused.html", {"reason": ENDED}, status=404)
        for name, value in UNLISTED.items():
            response[name] = value
        return response

    return opening


@by_link
def shared(request: HttpRequest, link: Link, path: str) -> HttpResponse:
    context: dict[str, Any]
    if mission := link.mission:
        context = {
            "title": mission.title if link.with_brief else "A tracked table",
            "brief": link.with_brief and mission.brief.text,
            "table": mission.brief.table,
            "table_rows": drawing.rows_of(mission, f"{path}cells/"),
        }
    else:
        kinds = (MarkKind.CORRECTION, *[MarkKind.COMMENT] * link.with_comments)
        reading = pages.reading(job := _job(link), visit=pages.Visit(path, kinds))
        assert reading
        context = {
            "title": reading.rendered.title
            or (job.title if link.with_brief else "A shared report"),
            "brief": link.with_brief and follow_ups.brief_of(job),
            "reading": reading,
        }
    return render(request, "sharing/shared.html", {"link": link, "path": path, **context})


@by_link
def sentence(request: HttpRequest, link: Link, path: str, number: int) -> HttpResponse:
    return _panel(
        request,
        path,
        "research/_sentence.html",
        citations.Panel(_job(link), path).of_sentence(number),
    )


@by_link
def citation(request: HttpRequest, link: Link, path: str, place: int, number: int) -> HttpResponse:
    context = citations.Panel(_job(link), path).of_citation(place, number)
    return _panel(request, path, "research/_sentence.html", context)


@by_link
def cell(request: HttpRequest, link: Link, path: str, row: str, column: str) -> HttpResponse:
    if link.mission is None:
        raise NotFound
    context = tracking.about_a_cell(link.mission, row, column, request.GET.get("page"))
    return _panel(request, path, "missions/_cell.html", context)


@by_link
def chart(request: HttpRequest, link: Link, path: str, number: int) -> HttpResponse:
    if (found := Chart.objects.filter(report__job=_job(link), number=number).first()) is None:
        raise NotFound
    return HttpResponse(found.data, found.mime)


def _panel(request: HttpRequest, path: str, part: str, context: dict[str, Any]) -> HttpResponse:
    template = part if "HX-Request" in request.headers else "sharing/evidence.html"
    return render(request, template, context | {"part": part, "path": path})


def _job(link: Link) -> Job:
    if link.job is None:
        raise NotFound
    return link.job
