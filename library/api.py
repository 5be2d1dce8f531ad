from datetime import date
from typing import Any
from uuid import UUID

from django.conf import settings
from ninja import Query, Schema
from pydantic import Field

from accounts.callers import ApiRequest
from library import searching
from library.hits import Hit, Origin, Scope
from plumbing import rest
from research.jobs.clearance import Clearance

router = rest.router("Library")


class Asked(Schema):
    q: str = Field(min_length=1, max_length=searching.MAX_QUERY, description="Words or a question.")
    mission_id: UUID | None = Field(None, alias="missionId")
    since: date | None = None
    until: date | None = None


class HitOut(rest.Camel):
    task_id: UUID | None = Field(description="Null for a tracked value.")
    title: str
    passage: str
    kind: Origin
    place: str = Field(description="Such as the heading above it.")
    url: str
    date: date
    mission_id: UUID | None


class Hits(rest.Camel):
    items: list[HitOut]


@router.get("/search", response=rest.replies(ok=Hits))
def search_reports(request: ApiRequest, asked: Query[Asked]) -> dict[str, Any]:
    """The best passages of your reports, their sources and tracked values. It never gives notes."""
    caller = request.auth
    scope = Scope(
        caller.user, Clearance.of(caller), False, asked.mission_id, asked.since, asked.until
    )
    return {"items": [described(hit) for hit in searching.page_of(scope, asked.q)[0]]}


def described(hit: Hit) -> HitOut:
    return HitOut(
        task_id=hit.job.pk if hit.job else None,
        title=hit.title,
        passage=hit.passage,
        kind=hit.origin,
        place=hit.place,
        url=settings.PUBLIC_URL + hit.path,
        date=hit.day,
        mission_id=hit.mission_id,
    )
