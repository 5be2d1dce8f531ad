"""Missions that may read the person's notes, each with a consent and a token of its own."""

from accounts.models import User
from mcp_tokens import tokens
from missions import editing, sharing
from missions.briefs import Brief
from missions.models import Mission
from vault import records
from vault.models import Collection, Consent, Record


def tokens_for_all_notes(count: int) -> list[str]:
    return [_token(list(Collection.objects.all())) for _ in range(count)]


def tokens_for_shares_of_the_notes(count: int) -> list[str]:
    """Deals the notes out among `count` collections."""
    owner, ids = User.objects.get(), list(Record.objects.values_list("pk", flat=True))
    collections = [records.collection_named(owner, f"Share {n}") for n in range(count)]
    for index, collection in enumerate(collections):
        Record.objects.filter(pk__in=ids[index::count]).update(collection=collection)
    return [_token([collection]) for collection in collections]


def _token(collections: list[Collection]) -> str:
    mission = Mission(owner=User.objects.get())
    mission.brief = Brief("What do my notes say?")
    editing.save(mission)
    consent = sharing.share(mission, collections=collections, mode=Consent.Mode.NOTES_ONLY, days=1)
    return tokens.issue(consent, ttl_seconds=tokens.MIN_TTL).secret
