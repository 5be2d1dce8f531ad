"""Drawing a page and its panels, in the same way for a visitor and for its owner's preview."""

from dataclasses import dataclass, replace
from datetime import datetime
from html import unescape
from typing import Any
from xml.etree.ElementTree import Element, fromstring

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.html import strip_tags
from django.utils.translation import gettext as _

from missions.models import Mission
from missions.tracking import cells, drawing
from missions.views import tracking
from plumbing.errors import NotFound
from research.checks import claims
from research.jobs import annotations
from research.models import Chart, Job
from research.reports.content import Content
from research.reports.marks import Mark, MarkKind
from research.reports.overlay import Overlay
from research.reports.render import render_tree
from research.reports.tree import Tree
from research.views.citations import Panel
from sharing import reports, tables
from sharing.page import Page


@dataclass(frozen=True)
class Visit:
    """`path` is where the page's panels and charts lie. No template is given `shared`."""

    shared: Job | Mission
    page: Page
    path: str
    ends_at: datetime | None = None

    @property
    def body(self) -> Element:
        if not self.page.body:
            raise NotFound
        return fromstring(self.page.body)

    @property
    def translated(self) -> Page:
        title, notices = _if_ours(self.page.title), tuple(map(_if_ours, self.page.notices))
        return replace(self.page, title=title, notices=notices)

    @property
    def content(self) -> Content:
        sources = (replace(each, title=_if_ours(each.title)) for each in self.page.sources)
        return Content("", tuple(sources))

    @property
    def panel(self) -> Panel:
        return Panel(self.body, self.content, self.page.claims, self.path, made=self.marks)

    @property
    def marks(self) -> tuple[Mark, ...]:
        made = annotations.marks_of(self.shared) if isinstance(self.shared, Job) else ()
        return tuple(mark for mark in made if reports.digest_of(mark) in self.page.allowed)


def context(visit: Visit) -> dict[str, Any]:
    """For `sharing/_page.html`."""
    page, shared = visit.translated, visit.shared
    if isinstance(shared, Mission):
        guest = tables.guest(shared, page, f"{visit.path}cells/")
        rows = drawing.rows_of(shared, cells.stored(shared), guest)
        return {"page": page, "table": guest.table, "table_rows": rows}
    marks = visit.marks
    body = visit.body
    charts = range(1, max(_charts(body), default=0) + 1)
    rendered = render_tree(
        Tree("", body),
        visit.content,
        tuple(f"{visit.path}charts/{number}" for number in charts),
        overlay=Overlay(marks, page.claims, f"{visit.path}sentences/"),
    )
    return {
        "page": page,
        "byline": shared.byline if shared.is_unwritten else _(page.provider),
        "path": visit.path,
        "reading": {"rendered": rendered, "verdicts": claims.tally(rendered.found.claims)},
        "comments": [mark for mark in marks if mark.kind == MarkKind.COMMENT],
    }


def as_text(drawn: dict[str, Any]) -> str:
    """The words on the page whose `context` this is, a line for each line of its HTML."""
    html = render_to_string("sharing/_page.html", drawn).replace("</", " </")
    lines = (" ".join(line.split()) for line in unescape(strip_tags(html)).splitlines())
    return "\n".join(filter(None, lines))


def sentence(request: HttpRequest, visit: Visit, number: int) -> HttpResponse:
    return _panel(request, visit, "research/_sentence.html", visit.panel.of_sentence(number))


def citation(request: HttpRequest, visit: Visit, place: int, number: int) -> HttpResponse:
    about = visit.panel.of_citation(place, number)
    return _panel(request, visit, "research/_sentence.html", about)


def cell(request: HttpRequest, visit: Visit, row: str, column: str) -> HttpResponse:
    if not isinstance(mission := visit.shared, Mission):
        raise NotFound
    guest = tables.guest(mission, visit.page, f"{visit.path}cells/")
    about = tracking.about_a_cell(mission, row, column, request.GET.get("page"), guest)
    return _panel(request, visit, "missions/_cell.html", about)


def chart(request: HttpRequest, visit: Visit, number: int) -> HttpResponse:
    if number not in _charts(visit.body):
        raise NotFound
    found = Chart.objects.filter(report__job=visit.shared.pk, number=number).first()
    if found is None:
        raise NotFound
    return HttpResponse(found.data, found.mime)


def _if_ours(text: str) -> str:
    ours = (reports.UNTITLED, tables.UNTITLED, reports.NOT_SHOWN, *reports.FIXED_NOTICES)
    return _(text) if text in ours else text


def _charts(body: Element) -> list[int]:
    return [int(figure.attrib["n"]) + 1 for figure in body.iter("figure")]


def _panel(request: HttpRequest, visit: Visit, part: str, about: dict[str, Any]) -> HttpResponse:
    template = part if "HX-Request" in request.headers else "sharing/evidence.html"
    return render(request, template, about | {"part": part, "path": visit.path})
