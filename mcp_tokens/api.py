from datetime import datetime
from uuid import UUID

from django.http import HttpRequest
from ninja import Status
from ninja.errors import AuthenticationError

from accounts.callers import ApiRequest, ServiceKey
from accounts.tokens import digest
from mcp_tokens import tokens
from plumbing import rest

router = rest.router("Context")


class Candidate(rest.Body):
    token: str


class Verified(rest.Camel):
    user_id: int
    mission_id: UUID
    allowed_tools: list[str]
    expires_at: datetime


@router.delete("/me/ai-mission-mcp-token/{id}", response=rest.replies(no_content=None))
def revoke_mission_token(request: ApiRequest, id: str) -> Status[None]:
    tokens.revoke(request.auth.user, id)
    return Status(204, None)


@router.post("/mcp-token/verify", response=rest.replies(ok=Verified), auth=ServiceKey())
def verify_mission_token(request: HttpRequest, body: Candidate) -> Verified:
    token = tokens.find(digest(body.token))
    if token is None or not token.opens:
        raise AuthenticationError
    return Verified(
        user_id=token.owner_id,
        mission_id=token.mission_id,
        allowed_tools=token.allowed_tools,
        expires_at=token.expires_at,
    )
