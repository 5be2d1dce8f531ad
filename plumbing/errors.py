"""Expected failures. Each message tells the person what happened and what they can do."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from language.translation import gettext as _

if TYPE_CHECKING:  # the readers of files raise these too, and load no Django
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Retry:
    """A button that sends the refused form again, with these fields changed."""

    label: "StrOrPromise"
    fields: Mapping[str, str]


class Refusal(Exception):
    """`status` and `code` are what the REST API answers with."""

    status = 422
    code = "invalid_request"
    retry: Retry | None = None
    retry_after: int | None = None  # in seconds, where it is known when asking again can work


class NotFound(Refusal):
    """Missing, or someone else's: the two must look the same."""

    status = 404
    code = "not_found"

    def __init__(self, message: "StrOrPromise" = "") -> None:
        super().__init__(message or _("There is nothing with this id."))


class Forbidden(Refusal):
    status = 403
    code = "forbidden"


class Conflict(Refusal):
    status = 409
    code = "conflict"


class TooLarge(Refusal):
    status = 413
    code = "too_large"


class TooMany(Refusal):
    status = 429
    code = "too_many_requests"


class Paused(Refusal):
    status = 503
    code = "paused"


class SetupProblem(Exception):
    """Something about the installation that only an operator can mend."""


def explain_invalid(errors: Iterable[Mapping[str, Any]]) -> str:
    """pydantic's errors in one line, without the values, which can be long or private."""
    return "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in errors)[:1000]
