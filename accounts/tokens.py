"""Bearer secrets: random, prefixed so that scanners can spot them, and stored only as a hash."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from accounts.models import ApiToken, User
from plumbing.errors import Conflict
from plumbing.models import only_row
from plumbing.once import DOUBLE_CLICK

PREFIX = "nb_api_"


def new_secret(prefix: str) -> str:
    return prefix + secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def bearer(authorization: str) -> str:
    scheme, _space, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def is_service_key(candidate: str) -> bool:
    # Digests, so that the time taken does not reveal the key's length either.
    matches = constant_time_compare(digest(candidate), digest(settings.SERVICE_KEY))
    return bool(settings.SERVICE_KEY) and matches


def issue_api_token(owner: User, *, name: str, reads_private: bool = False, seed: str = "") -> str:
    """The same `seed` gives the same token, for as long as a double click can last."""
    secret = PREFIX + seed if seed else new_secret(PREFIX)
    token, _is_new = ApiToken.objects.get_or_create(
        digest=digest(secret), owner=owner, defaults={"name": name, "reads_private": reads_private}
    )
    if token.revoked_at or timezone.now() - token.created_at > DOUBLE_CLICK:
        raise Conflict(
            _(
                "This form has made its token, which is not shown again. "
                "If you did not copy it, revoke it and make another."
            )
        )
    return secret


def find_api_token(secret: str) -> ApiToken | None:
    now = timezone.now()
    live = ApiToken.objects.filter(revoked_at=None, owner__is_active=True).exclude(
        expires_at__lte=now
    )
    token = only_row(live.select_related("owner").filter(digest=digest(secret)))
    if token and (token.last_used_at is None or now - token.last_used_at > timedelta(minutes=5)):
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


def revoke_api_tokens(tokens: QuerySet[ApiToken]) -> int:
    return tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
