"""What every app's REST router shares: who is calling, and how JSON is spelled."""

from dataclasses import dataclass
from typing import Any, TypeVar
from uuid import UUID

from django.conf import settings
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from ninja import Router, Schema
from ninja.security import APIKeyHeader, HttpBearer
from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from accounts import tokens
from accounts.errors import NotFound
from accounts.models import User

M = TypeVar("M", bound=Model)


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


class Camel(Schema):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)


class Body(Camel):
    """A misspelt `planOnly` must not buy a whole run, so unknown keys are refused."""

    # The length limit also makes pydantic refuse lone surrogates, which nothing can store.
    model_config = ConfigDict(extra="forbid", str_max_length=1_000_000)


class Page(Schema):
    limit: int = Field(50, ge=1, le=200)
    offset: int = Field(0, ge=0, le=10**9)

    def of(self, rows: QuerySet[M]) -> list[M]:
        return list(rows[self.offset : self.offset + self.limit])


class Problem(Camel):
    code: str
    message: str


class Failure(Camel):
    error: Problem


def replies(**by_status: Any) -> dict[Any, Any]:
    """`replies(ok=X)` or `replies(accepted=X)`, beside the errors that any route can give."""
    statuses = {"ok": 200, "created": 201, "accepted": 202, "no_content": 204}
    errors = frozenset({400, 401, 402, 403, 404, 409, 413, 422, 429, 503, 507})
    return {statuses[name]: schema for name, schema in by_status.items()} | {errors: Failure}


def router(tag: str, **options: Any) -> Router:
    return Router(tags=[tag], by_alias=True, **options)


class PersonalToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Caller | None:
        return find_caller(token)


class ServiceKey(APIKeyHeader):
    param_name = "X-Service-Key"

    def authenticate(self, request: HttpRequest, key: str | None) -> bool:
        if not settings.SERVICE_KEY:
            raise NotFound("There is no such route.")
        return tokens.is_service_key(key or "")
