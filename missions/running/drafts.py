"""The jobs that a mission's run consists of."""

from missions.changes import memory
from missions.models import Mission
from missions.running import routing
from research.jobs import attachments
from research.jobs.intake import Draft
from research.models import Job, Kind, Order
from research.providers import builtin
from vault.models import Consent


def first(mission: Mission, consent: Consent | None) -> Draft:
    provider = routing.researcher(mission)
    kind = routing.sequence(mission, provider, consent.mode if consent else None)[0]
    if consent and kind == Kind.NOTES:
        return notes_pass(mission, consent, None)
    if provider.scans_feeds:
        return feed_scan(mission)
    if consent and consent.mode == Consent.Mode.TOGETHER:
        order = _order(mission, consent)
        return Draft(provider, order, title=mission.title, consent=consent, reads_notes=True)
    return Draft(
        provider,
        _order(mission, None),
        kind,
        title=mission.title,
        auto_routed=routing.is_auto_routed(mission),
    )


def notes_pass(mission: Mission, consent: Consent, web: Job | None) -> Draft:
    return Draft(
        routing.notes_reader(mission),
        _order(mission, consent),
        Kind.NOTES,
        title=mission.title,
        parent=web,
        consent=consent,
        reads_notes=True,
    )


def feed_scan(mission: Mission) -> Draft:
    brief = mission.brief
    order = Order(
        brief.objective,
        avoid=brief.avoided,
        feeds=brief.feeds,
        language=brief.language,
        filters=brief.filters,
        time_frame=brief.time_frame,
        already_reported=memory.items_of_deleted_digests(mission),
    )
    return Draft(builtin.FEEDS, order, title=mission.title)


def _order(mission: Mission, consent: Consent | None) -> Order:
    brief = mission.brief
    remembered = memory.recollect(mission, consent)
    return Order(
        brief="\n\n".join(filter(None, [brief.text, remembered.text])),
        draws_on=remembered.draws_on,
        topic=f"{brief.objective}\n{brief.scope}",
        tools=brief.tools,
        attachment_ids=tuple(attachments.of_mission(mission.pk).values_list("pk", flat=True)),
        avoid=brief.avoided,
        feeds=brief.feeds,
        filters=brief.filters,
        language=brief.language,
        urls=brief.urls,
    )
