"""Giving consent, and the one check that every disclosure passes."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Site, User
from plumbing.errors import Forbidden, Refusal
from plumbing.models import only_row
from vault import withholding
from vault.models import Collection, Consent, Grant, Record

# Raise this whenever the consent form's words change their meaning.
WORDING_VERSION = 1
DEFAULT_DAYS = 30
MAX_DAYS = 90


class NoConsent(Forbidden):
    code = "consent_required"


@transaction.atomic
def give(
    owner: User,
    *,
    mission_id: UUID,
    collections: Sequence[Collection],
    recipient: str,
    mode: str,
    days: int = DEFAULT_DAYS,
    withheld: Iterable[UUID] = (),
    only_records: Iterable[UUID] | None = None,
) -> Consent:
    """Record a consent. Any earlier one for the mission must have been ended."""
    if not collections or any(collection.owner_id != owner.pk for collection in collections):
        raise Refusal(_("Choose at least one of your collections."))
    if not 1 <= days <= MAX_DAYS:
        raise Refusal(_("Consent lasts from 1 to %(days)s days.") % {"days": MAX_DAYS})
    if not Site.get().allows_private(owner):
        raise NoConsent(_("Private context is not open to your account yet. Ask an operator."))
    consent = Consent.objects.create(
        owner=owner,
        mission_id=mission_id,
        recipient=recipient,
        mode=mode,
        withheld=sorted(map(str, withheld)),
        only_records=None if only_records is None else sorted(map(str, only_records)),
        wording_version=WORDING_VERSION,
        expires_at=timezone.now() + timedelta(days=days),
    )
    consent.collections.set(collections)
    withholding.follow(consent)
    return consent


@transaction.atomic
def end(consent: Consent) -> None:
    withholding.remember(consent.owner_id)
    Consent.objects.filter(pk=consent.pk, revoked_at=None).update(revoked_at=timezone.now())
    Grant.objects.filter(consent=consent).only("pk").delete()


def current(mission_id: UUID | None) -> Consent | None:
    """The mission's consent unless it was revoked. It may have expired."""
    unrevoked = Consent.objects.filter(revoked_at=None)
    return only_row(unrevoked.filter(mission_id=mission_id)) if mission_id else None


def last(mission_id: UUID) -> Consent | None:
    """The terms that the person chose most recently, even if they have ended."""
    given = Consent.objects.filter(mission_id=mission_id)
    return current(mission_id) or given.order_by("created_at").last()


def in_force() -> QuerySet[Consent]:
    """The consents under which private text may leave at this moment."""
    limited = Site.objects.filter(private_group__isnull=False)
    return Consent.objects.live().filter(
        ~Exists(Site.objects.filter(context_access_enabled=False)),
        ~Exists(limited) | Exists(limited.filter(private_group__user=OuterRef("owner"))),
        owner__is_active=True,
    )


def require(consent: Consent | None, *, recipient: str | None = None) -> Consent:
    live = consent and only_row(in_force().filter(pk=consent.pk))
    if live and recipient in (None, live.recipient):
        return live
    if live:
        raise NoConsent(_("Your consent names another provider. Give it again for this one."))
    if consent and Consent.objects.live().filter(pk=consent.pk).exists():
        raise NoConsent(_("An operator has switched off private context, for the site or for you."))
    raise NoConsent(
        _("Reading your notes needs your consent. Give it on the mission's Notes access tab.")
    )


def collection_ids(consent_id: UUID) -> set[UUID]:
    shared = Consent.collections.through.objects.filter(consent_id=consent_id)
    return set(shared.values_list("collection_id", flat=True))


def shareable_records(collections: set[UUID]) -> QuerySet[Record]:
    return Record.objects.filter(collection__in=collections, never_share=False)


def shared_records(consent: Consent) -> QuerySet[Record]:
    rows = shareable_records(collection_ids(consent.pk)).exclude(pk__in=consent.withheld)
    return rows if consent.only_records is None else rows.filter(pk__in=consent.only_records)


def withheld_ids(owner_id: int) -> set[UUID]:
    """The records that any of the person's consents keeps back."""
    given = Consent.objects.filter(owner_id=owner_id, revoked_at=None)
    return {UUID(id) for ids in given.values_list("withheld", flat=True) for id in ids}


def still_shared(consent: Consent, record_ids: set[UUID]) -> set[UUID]:
    """Those that exist, are shared under the consent, and repeat nothing that is withheld."""
    if not record_ids:
        return set()
    rows = shared_records(consent).filter(pk__in=record_ids)
    copies = withholding.Screen.of(consent.owner_id, consent.mission_id).stopped(rows)
    return set(rows.values_list("pk", flat=True)) - copies
