"""What a person has allowed an assistant: its codes, its tokens and its daily limit."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import tokens
from accounts.callers import Caller
from accounts.models import ApiToken, Site, User
from assistants.models import Client, Connection
from plumbing.errors import Conflict, TooMany
from plumbing.models import lock_person
from research.jobs import intake
from research.models import Job, State

CODE_LIFE = timedelta(minutes=5)
ACCESS_LIFE = timedelta(hours=1)
IDLE_LIFE = timedelta(days=90)
MAX_UNUSED_CLIENTS = 1000
OVER_STDIO = "stdio"  # all of a person's `nightbrief mcp` commands count as one assistant


class OverLimit(TooMany):
    code = "daily_limit_reached"


@dataclass(frozen=True)
class Tokens:
    access: str
    refresh: str


def register(id: str, metadata: dict[str, Any]) -> Client:
    """Strangers can register, so the oldest clients that nobody has allowed make room."""
    fields = {"metadata": metadata, "created_at": timezone.now()}
    client = Client.objects.update_or_create(pk=id, defaults=fields)[0]
    unused = Client.objects.filter(connections=None).order_by("-created_at")
    Client.objects.filter(
        pk__in=list(unused.values_list("pk", flat=True)[MAX_UNUSED_CLIENTS:])
    ).delete()
    return client


@transaction.atomic
def allow(
    owner: User,
    client: Client,
    request: dict[str, Any],
    *,
    daily_limit: int,
    reads_private: bool,
    id: UUID | None = None,
) -> str:
    """Returns the code, which alone opens nothing. It replaces an unused one with this `id`."""
    lock_person(owner.pk)
    if id and (earlier := Connection.objects.select_for_update().filter(pk=id).first()):
        if earlier.refresh_digest:
            raise Conflict(
                _(
                    "You have let this assistant in already. To give it other rights, "
                    "revoke it under API tokens, and connect again from the assistant."
                )
            )
        earlier.token.delete()
    code = tokens.new_secret("nb_code_")
    token = ApiToken.objects.create(
        owner=owner,
        name=client.name,
        digest=tokens.digest(tokens.new_secret("")),
        reads_private=reads_private,
        expires_at=timezone.now(),
    )
    Connection.objects.create(
        id=id or uuid4(),
        owner=owner,
        client=client,
        token=token,
        request=request,
        code_digest=tokens.digest(code),
        daily_limit=daily_limit,
    )
    return code


def standing() -> QuerySet[Connection]:
    is_alive = Q(token__revoked_at=None, token__expires_at__gt=timezone.now() - IDLE_LIFE)
    return Connection.objects.filter(is_alive, owner__is_active=True).select_related("token")


def by_secret(column: str, secret: str) -> Connection | None:
    return standing().filter(**{column: tokens.digest(secret)}).first()


@transaction.atomic
def redeem(code: str) -> Tokens | None:
    """A code that comes a second time may have been stolen, so it ends what the first one got."""
    connection = standing().select_for_update().filter(code_digest=tokens.digest(code)).first()
    if connection and connection.refresh_digest:
        revoke(connection)
        return None
    return _renew(connection) if connection else None


@transaction.atomic
def refresh(secret: str) -> Tokens | None:
    found = standing().select_for_update().filter(refresh_digest=tokens.digest(secret)).first()
    return _renew(found) if found else None


def revoke(connection: Connection) -> None:
    tokens.revoke_api_tokens(ApiToken.objects.filter(pk=connection.token_id))


def ended() -> QuerySet[ApiToken]:
    """The tokens of connections that can never open anything again."""
    now = timezone.now()
    never_used = Q(connection__refresh_digest=None, created_at__lt=now - CODE_LIFE)
    ended = never_used | Q(revoked_at__isnull=False) | Q(expires_at__lt=now - IDLE_LIFE)
    return ApiToken.objects.filter(ended, connection__isnull=False)


@transaction.atomic
def within_the_limit(caller: Caller, start: Callable[[], Job]) -> Job:
    """Undoes `start` if its job would pass the limit. A lost job counts, as it may be billed."""
    Site.lock()
    began = timezone.now()
    job = start()
    if not job.price or job.created_at < began:
        return job
    assistant = str(caller.token_id or OVER_STDIO)
    limit, remedy = _limit_of(caller)
    recent = Job.objects.filter(
        owner=caller.user, assistant=assistant, created_at__gt=began - timedelta(days=1)
    )
    spent = sum(each.price for each in recent if each.cost or each.state == State.LOST)
    if spent + (needed := intake.price_with_its_research(job)) > limit:
        what = "This" if needed == job.price else "With its research, this plan"
        raise OverLimit(
            f"{what} costs {needed:,} credits, and your daily limit of {limit:,} "
            f"leaves {max(limit - spent, 0):,}. {remedy}"
        )
    job.assistant = assistant
    job.save(update_fields=["assistant"])
    return job


def _limit_of(caller: Caller) -> tuple[int, str]:
    """In credits, and how it can be raised."""
    usual = settings.DAILY_CREDITS_PER_ASSISTANT
    if caller.token_id is None:
        limit = usual if caller.daily_limit is None else caller.daily_limit
        return limit, "The person can raise it with `nightbrief mcp --daily-limit`."
    if connection := Connection.objects.filter(token=caller.token_id).first():
        return connection.daily_limit, "The person can connect you again with a higher one."
    return usual, "An operator can raise DAILY_CREDITS_PER_ASSISTANT."


def _renew(connection: Connection) -> Tokens:
    new = Tokens(tokens.new_secret("nb_mcp_"), tokens.new_secret("nb_refresh_"))
    connection.refresh_digest = tokens.digest(new.refresh)
    connection.save(update_fields=["refresh_digest"])
    ApiToken.objects.filter(pk=connection.token_id).update(
        digest=tokens.digest(new.access), expires_at=timezone.now() + ACCESS_LIFE
    )
    return new
