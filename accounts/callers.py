"""Who is calling a REST route or an MCP tool."""

from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja.security import APIKeyHeader, HttpBearer

from accounts import tokens
from accounts.models import User
from plumbing.errors import NotFound


@dataclass(frozen=True)
class Caller:
    user: User
    reads_private: bool = False
    token_id: UUID | None = None
    daily_limit: int | None = None  # in credits, if the command line named one for an assistant


def find_caller(secret: str) -> Caller | None:
    token = tokens.find_api_token(secret)
    return Caller(token.owner, token.reads_private) if token and not token.expires_at else None


def find_assistant(secret: str) -> Caller | None:
    """The research server also takes the tokens that OAuth gives."""
    token = tokens.find_api_token(secret)
    return Caller(token.owner, token.reads_private, token.pk) if token else None


class ApiRequest(HttpRequest):
    auth: Caller


class PersonalToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Caller | None:
        return find_caller(token)


class ServiceKey(APIKeyHeader):
    param_name = "X-Service-Key"

    def authenticate(self, request: HttpRequest, key: str | None) -> bool:
        if not settings.SERVICE_KEY:
            raise NotFound(_("There is no such route."))
        return tokens.is_service_key(key or "")
