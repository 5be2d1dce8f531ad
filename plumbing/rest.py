"""What every app's REST router shares: how JSON is spelled, paged and refused."""

from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from ninja import Router, Schema
from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

M = TypeVar("M", bound=Model)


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
