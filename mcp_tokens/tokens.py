"""Issuing, verifying and ending mission tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from uuid import UUID

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import tokens as secrets
from accounts.models import User
from mcp_tokens.models import Token
from plumbing.errors import Refusal
from vault import consents, grants
from vault.models import Consent, Grant

PREFIX = "nb_ctx_"
MIN_TTL = 3600
MAX_TTL = 7 * 24 * 3600

# `vault.consents.in_force` for one token. Each call to the context server asks this twice, and
# building it with the ORM took a third of the call.
_FIND = """
    SELECT token.*, token.consumed_at IS NULL AND token.expires_at > %(now)s AND EXISTS (
        SELECT 1 FROM vault_grant the_grant
        JOIN vault_consent consent ON consent.id = the_grant.consent_id
        JOIN accounts_user person ON person.id = consent.owner_id
        LEFT JOIN accounts_site site ON site.id = 1
        WHERE the_grant.id = token.grant_id AND the_grant.expires_at > %(now)s
        AND consent.revoked_at IS NULL AND consent.expires_at > %(now)s
        AND person.is_active AND COALESCE(site.context_access_enabled, TRUE)
        AND (site.private_group_id IS NULL OR site.private_group_id IN (
            SELECT group_id FROM accounts_user_groups WHERE user_id = person.id))
    ) AS opens
    FROM mcp_tokens_token token WHERE token.digest = %(digest)s"""


@dataclass(frozen=True)
class Issued:
    token: Token
    secret: str = field(repr=False)


def issue(
    consent: Consent | None,
    *,
    ttl_seconds: float,
    tools: Sequence[str] = grants.TOOLS,
    job_id: UUID | None = None,
) -> Issued:
    consent = consents.require(consent)
    if not tools or not set(tools) <= set(grants.TOOLS):
        raise Refusal(
            _("allowedTools must name one or more of %(tools)s.")
            % {"tools": ", ".join(grants.TOOLS)}
        )
    ttl = timedelta(seconds=min(max(ttl_seconds, MIN_TTL), MAX_TTL))
    secret = secrets.new_secret(PREFIX)
    with transaction.atomic():
        grant = grants.make_grant(
            consent,
            job_id=job_id,
            tools=list(dict.fromkeys(tools)),
            expires_at=timezone.now() + ttl,
        )
        token = Token.objects.create(
            owner_id=grant.owner_id,
            digest=secrets.digest(secret),
            mission_id=grant.mission_id,
            job_id=job_id,
            grant=grant,
            receipt=grant.receipt,
            allowed_tools=grant.tools,
            expires_at=grant.expires_at,
        )
    return Issued(token, secret)


def find(digest: str, *, lock: bool = False) -> Token | None:
    """The token with this hash. `opens` says whether it, its grant and its consent stand."""
    suffix = " FOR UPDATE OF token" if lock and connection.features.has_select_for_update else ""
    found = Token.objects.raw(_FIND + suffix, {"digest": digest, "now": timezone.now()})
    return next(iter(found), None)


@transaction.atomic
def consume(tokens: QuerySet[Token]) -> int:
    """End the tokens, and destroy the keys that they open."""
    consumed = tokens.filter(consumed_at=None)
    grant_ids = list(consumed.values_list("grant", flat=True))
    count = consumed.update(consumed_at=timezone.now())
    Grant.objects.filter(pk__in=grant_ids).only("pk").delete()
    return count


def revoke(owner: User, token_id: UUID | str) -> None:
    consume(Token.objects.filter(pk=Token.access(owner, token_id).pk))


def end_access(job_id: UUID) -> None:
    consume(Token.objects.filter(job_id=job_id))
    Grant.objects.filter(job_id=job_id).only("pk").delete()  # an inline pass has no token
