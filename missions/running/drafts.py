"""The jobs that a mission's run consists of."""

from dataclasses import replace

from django.utils.translation import gettext as _

from missions import routing
from missions.changes import memory
from missions.models import Depth, Mission
from missions.tracking import cells
from research.jobs import attachments
from research.jobs.intake import Draft
from research.models import Job, Kind, Order
from research.providers import own
from research.providers.contract import Tools
from research.providers.description import Provider
from research.tracking import in_reports
from research.tracking.tables import NO_TABLE, SCREENED, RowsFrom
from vault.models import Consent


def first(mission: Mission, consent: Consent | None) -> Draft:
    provider = routing.researcher(mission)
    kind = routing.sequence(mission, provider, consent.mode if consent else None)[0]
    if consent and kind == Kind.NOTES:
        return notes_pass(mission, consent, None)
    if routing.only_scans(mission):
        return scan(mission)
    if consent and consent.mode == Consent.Mode.TOGETHER:
        order = _order(mission, consent, provider)
        return Draft(provider, order, title=mission.title, consent=consent, reads_notes=True)
    return Draft(
        provider,
        _order(mission, None, provider),
        kind,
        title=mission.title,
        auto_routed=routing.is_auto_routed(mission),
    )


def notes_pass(mission: Mission, consent: Consent, web: Job | None) -> Draft:
    reader = routing.notes_reader(mission)
    return Draft(
        reader,
        _order(mission, consent, reader),
        Kind.NOTES,
        title=mission.title,
        parent=web,
        consent=consent,
        reads_notes=True,
    )


def scan(mission: Mission) -> Draft:
    """A feed scan or, with no feed, a quick search. Neither takes the options meant for depth."""
    brief, provider = mission.brief, routing.scanner(mission)
    if not provider.scans_feeds:
        whole = _order(mission, None, provider)
        order = replace(whole, tools=Tools(), attachment_ids=(), table=NO_TABLE, known=(), pages=())
        return Draft(provider, order, title=mission.title)
    order = Order(
        brief.objective,
        avoid=brief.avoided,
        feeds=brief.feeds,
        language=brief.language,
        filters=brief.filters,
        time_frame=brief.time_frame,
        already_reported=memory.items_of_deleted_digests(mission),
    )
    return Draft(provider, order, title=mission.title)


def watch(mission: Mission, *, with_feeds: bool) -> Draft:
    """Where no research would fill the table, the watched pages do."""
    brief = mission.brief
    table = brief.table if mission.depth == Depth.FEEDS and not brief.table.finds_rows else NO_TABLE
    feeds = brief.feeds if with_feeds else ()
    order = Order(
        _("Look at the watched pages."),
        pages=brief.pages,
        parts=brief.parts,
        feeds=feeds,
        table=table,
        known=cells.known(mission) if table else (),
    )
    return Draft(own.QUICK, order, Kind.WATCH, title=mission.title)


def _order(mission: Mission, consent: Consent | None, provider: Provider) -> Order:
    brief = mission.brief
    read_everything = brief.read_everything and consent is not None
    table = brief.table if provider.runs_here or read_everything else NO_TABLE
    request = in_reports.request(brief.table) if brief.table.rows and not table else ""
    if table.finds_rows and (table.rows_from == RowsFrom.DOCUMENTS) != (consent is not None):
        table = NO_TABLE  # that is for the run's other job
    remembered = memory.recollect(mission, consent)
    return Order(
        brief="\n\n".join(filter(None, [brief.text, request, remembered.text])),
        draws_on=remembered.draws_on,
        topic=brief.topic,
        tools=brief.tools,
        attachment_ids=tuple(attachments.of_mission(mission.pk).values_list("pk", flat=True)),
        avoid=brief.avoided,
        feeds=brief.feeds,
        filters=brief.filters,
        language=brief.language,
        urls=brief.urls,
        table=table,
        known=cells.known(mission) if table and (consent is None or table.finds_rows) else (),
        earlier_rows=mission.table.rows[len(table.rows) :] if table.rows_from in SCREENED else (),
        pages=brief.pages if table else (),
        read_everything=read_everything,
    )
