from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Status
from pydantic import Field

from accounts.callers import ApiRequest
from plumbing import rest
from plumbing.errors import NotFound
from research.jobs import follow_ups
from sharing import links, rules, showing
from sharing.models import Link
from sharing.page import Choices

router = rest.router("Links")


class NewLink(rest.Body):
    expires_in_days: int | None = Field(None, ge=1, le=links.MAX_DAYS, description="30 by default.")
    audience: Link.Audience = Link.Audience.ANYONE
    title: str = Field("", max_length=links.MAX_TITLE)
    with_brief: bool = False
    with_comments: bool = False
    show: list[str] = Field([], description="The ids of passages from the preview.")
    seen: str = Field("", description="From the preview with these choices. `show` needs it.")

    @property
    def choices(self) -> Choices:
        return Choices(self.title, self.with_brief, self.with_comments, frozenset(self.show))


NO_OPTIONS = NewLink.model_validate({})


class LinkOut(rest.Camel):
    id: UUID
    url: str = Field(description="It cannot be looked up later.")
    expires_at: datetime
    left_out: int = Field(description="How many of the preview's passages it does not show.")


class PassageOut(rest.Camel):
    id: str
    reason: str
    text: str
    is_shown: bool


class PreviewOut(rest.Camel):
    title: str
    text: str = Field(description="The words on the visitor's page.")
    passages: list[PassageOut] = Field(description="Each is left out unless `show` names it.")
    seen: str


@router.post("/research/async/{taskId}/links/preview", response=rest.replies(ok=PreviewOut))
def preview_link(request: ApiRequest, taskId: str, body: NewLink = NO_OPTIONS) -> PreviewOut:
    """What a link with these choices would show. It makes nothing."""
    rules.require(job := follow_ups.access_job(request.auth.user, taskId))
    preview = links.preview(job, body.choices)
    page = preview.page
    return PreviewOut(
        title=page.title,
        text=showing.as_text(showing.context(showing.Visit(job, page, "/"))),
        passages=[PassageOut(**vars(each)) for each in preview.passages],
        seen=preview.fingerprint,
    )


@router.post("/research/async/{taskId}/links", response=rest.replies(created=LinkOut))
def make_link(request: ApiRequest, taskId: str, body: NewLink = NO_OPTIONS) -> Status[Any]:
    """A read-only link. A private report, or one that rests on Google's search, gets 403."""
    job = follow_ups.access_job(request.auth.user, taskId)
    preview = links.approved(job, body.choices, body.seen)
    days = body.expires_in_days or links.DEFAULT_DAYS
    link, secret = links.make(job, preview, audience=body.audience, days=days)
    left_out = sum(not each.is_shown for each in preview.passages)
    url = links.address(secret)
    return Status(201, LinkOut(id=link.pk, url=url, expires_at=link.expires_at, left_out=left_out))


@router.delete("/research/async/{taskId}/links/{id}", response=rest.replies(no_content=None))
def revoke_link(request: ApiRequest, taskId: str, id: str) -> Status[None]:
    job = follow_ups.access_job(request.auth.user, taskId)
    if (link := Link.access(request.auth.user, id)).job_id != job.pk:
        raise NotFound
    links.revoke(link)
    return Status(204, None)
