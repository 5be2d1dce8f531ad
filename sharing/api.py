from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Status
from pydantic import Field

from accounts import rest
from accounts.errors import NotFound
from research.jobs import follow_ups
from sharing import links
from sharing.models import Link

router = rest.router("Links")


class NewLink(rest.Body):
    expires_in_days: int | None = Field(None, ge=1, le=links.MAX_DAYS, description="30 by default.")
    audience: Link.Audience = Link.Audience.ANYONE
    with_brief: bool = False
    with_comments: bool = False


NO_OPTIONS = NewLink.model_validate({})


class LinkOut(rest.Camel):
    id: UUID
    url: str = Field(description="It cannot be looked up later.")
    expires_at: datetime


@router.post("/research/async/{taskId}/links", response=rest.replies(created=LinkOut))
def make_link(request: rest.ApiRequest, taskId: str, body: NewLink = NO_OPTIONS) -> Status[Any]:
    """A read-only link. A private report, or one that rests on Google's search, gets 403."""
    job = follow_ups.access_job(request.auth.user, taskId)
    days = body.expires_in_days or links.DEFAULT_DAYS
    link, url = links.make(job, days=days, **body.model_dump(exclude={"expires_in_days"}))
    return Status(201, LinkOut(id=link.pk, url=url, expires_at=link.expires_at))


@router.delete("/research/async/{taskId}/links/{id}", response=rest.replies(no_content=None))
def revoke_link(request: rest.ApiRequest, taskId: str, id: str) -> Status[None]:
    job = follow_ups.access_job(request.auth.user, taskId)
    if (link := Link.access(request.auth.user, id)).job_id != job.pk:
        raise NotFound
    links.revoke(link)
    return Status(204, None)
