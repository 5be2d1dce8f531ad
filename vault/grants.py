"""Making a grant, which needs the master key, and opening one, which needs only the RSA key."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from vault import audit, consents, crypto, keyring, records, site_keys, withholding
from vault.models import Consent, Grant, KeyCheck, Record

KIND_BY_TOOL = {
    "search_notes": Record.Kind.NOTE,
    "search_journal": Record.Kind.JOURNAL,
    "search_kontext": Record.Kind.PROFILE,
}
TOOLS = tuple(KIND_BY_TOOL)


@dataclass(frozen=True)
class Keys:
    receipt: bytes = field(repr=False)
    records: dict[UUID, bytes] = field(repr=False)


def make_grant(
    consent: Consent, *, job_id: UUID | None, tools: Sequence[str], expires_at: datetime
) -> Grant:
    user_key = keyring.user_key(consent.owner_id)
    in_scope = consents.shared_records(consent).filter(
        owner_id=consent.owner_id, kind__in=[KIND_BY_TOOL[tool] for tool in tools]
    )
    screened_at = timezone.now()
    screen = withholding.Screen.of(consent.owner_id, consent.mission_id)
    copies = screen.stopped(in_scope)
    record_keys = {
        str(record.pk): records.record_key(record, user_key)
        for record in in_scope.only("owner", "sealed_key")
        if record.pk not in copies
    }
    receipt = audit.new_receipt(consent, job_id, len(record_keys))
    grant = Grant(
        owner_id=consent.owner_id,
        consent=consent,
        receipt=receipt,
        mission_id=consent.mission_id,
        job_id=job_id,
        record_ids=list(record_keys),
        screened_at=screened_at,
        tools=list(tools),
        expires_at=min(expires_at, consent.expires_at),
    )
    data_key = crypto.new_key()
    grant.sealed_keys = crypto.seal(
        _scope_key(grant, data_key),
        b"".join([receipt.key, *record_keys.values()]),
        owner=grant.owner_id,
        row=grant.pk,
        purpose="grant",
    )
    with transaction.atomic():
        # A revocation and a rotation each take one of these locks, so neither misses this grant.
        consents.require(Consent.objects.select_for_update(no_key=True).get(pk=consent.pk))
        KeyCheck.objects.select_for_update().first()
        wrap_data_key(grant, data_key)
        receipt.save()
        grant.save()
        withholding.catch_up(grant, screen)
    return grant


def open_grant(grant: Grant) -> Keys:
    plain = crypto.unseal(
        _scope_key(grant, unwrap_data_key(grant)),
        grant.sealed_keys,
        owner=grant.owner_id,
        row=grant.pk,
        purpose="grant",
    )
    size = crypto.KEY_BYTES
    receipt_key, *record_keys = (plain[at : at + size] for at in range(0, len(plain), size))
    return Keys(receipt_key, dict(zip(map(UUID, grant.record_ids), record_keys, strict=True)))


def wrap_data_key(grant: Grant, data_key: bytes) -> None:
    grant.context_key_id, private_key = next(iter(site_keys.context_keys().items()))
    grant.wrapped_data_key = crypto.wrap(private_key.public_key(), data_key)


def unwrap_data_key(grant: Grant) -> bytes:
    private_key = site_keys.context_keys().get(grant.context_key_id)
    if private_key is None:
        raise site_keys.KeyProblem(f"The context key {grant.context_key_id} is missing.")
    return crypto.unwrap(private_key, grant.wrapped_data_key)


def _scope_key(grant: Grant, data_key: bytes) -> bytes:
    ids = [grant.owner_id, grant.mission_id, grant.job_id, grant.consent_id, grant.receipt_id]
    scope = [*ids, grant.record_ids, grant.tools, int(grant.expires_at.timestamp())]
    digest = hashlib.sha256(json.dumps(scope, default=str).encode()).digest()
    return crypto.derive(data_key, b"grant scope" + digest)
