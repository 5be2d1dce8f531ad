"""Text that a person has withheld does not leave, whichever record it turns up in.

A record is withheld from every mission by its mark, or from one by being unticked. Its fingerprint
is kept, and each record is held against those fingerprints before it goes into a grant.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from vault import keyring, records
from vault.fingerprints import Sample
from vault.models import Consent, Grant, Record, UserKey, WithheldText

# A text is stamped when it is written, and may be committed this much later.
LONGEST_WRITE = timedelta(minutes=15)


class Screen:
    """The texts that are withheld from one mission, or from all."""

    def __init__(self, owner_id: int, withheld: Iterable[WithheldText]) -> None:
        self._key = keyring.user_key(owner_id)
        self._withheld = [(each, each.fingerprint - each.lifted) for each in withheld]
        self.versions = {(row.pk, row.version) for row, _ in self._withheld}

    @classmethod
    def of(
        cls, owner_id: int, mission_id: UUID | None = None, unticked: Collection[UUID] | None = None
    ) -> "Screen":
        """`unticked` stands in for the mission's consent, while its form is being filled in."""
        remember(owner_id)
        stored = _for(owner_id, mission_id)
        if unticked is None:
            return cls(owner_id, stored)
        withheld = list(stored.exclude(pk__in=_ticked_again(stored, unticked)))
        known = [each.record_id for each in withheld]
        new = Record.objects.filter(owner_id=owner_id, pk__in=unticked).exclude(pk__in=known)
        return cls(owner_id, [*withheld, *(_including(None, each, mission_id) for each in new)])

    @classmethod
    def of_any_mission(cls, owner_id: int) -> "Screen":
        remember(owner_id)
        return cls(owner_id, WithheldText.objects.filter(owner_id=owner_id))

    def originals(self, record: Record) -> list[WithheldText]:
        """The withheld texts that the record repeats."""
        if not self._withheld:
            return []
        sample = _sample(record, self._key)
        return [row for row, fingerprint in self._withheld if sample.repeats(fingerprint)]

    def stopped(self, rows: QuerySet[Record]) -> set[UUID]:
        if not self._withheld:
            return set()
        return {record.pk for record in rows.iterator(100) if self.originals(record)}


def originals_of(copy: Record) -> list[tuple[WithheldText, str | None]]:
    """The other withheld texts that a record repeats, each with its title unless it is gone."""
    repeated = Screen.of_any_mission(copy.owner_id).originals(copy)
    kept = Record.objects.in_bulk([each.record_id for each in repeated])
    return [
        (each, records.read(kept[each.record_id]).title if each.record_id in kept else None)
        for each in repeated
        if each.record_id != copy.pk
    ]


def remember(owner_id: int) -> None:
    """Take the fingerprints that are missing or out of date."""
    if _outdated(owner_id):
        with transaction.atomic():
            _lock(owner_id)
            for record, mission_id in _outdated(owner_id):
                known = WithheldText.objects.filter(record_id=record.pk, mission_id=mission_id)
                _including(known.first(), record, mission_id).save()
            _screen_grants(owner_id, every_record=True)


@contextmanager
def changing_notes(owner_id: int) -> Iterator[None]:
    """Around whatever writes, marks or deletes records. Grants read new text only after it."""
    remember(owner_id)
    yield
    remember(owner_id)
    with transaction.atomic():
        _lock(owner_id)
        _screen_grants(owner_id, every_record=False)


def catch_up(grant: Grant, screen: Screen) -> None:
    """Call it as the grant is saved, in case a text was withheld since `screen` was made."""
    _lock(grant.owner_id)
    if set(_for(grant.owner_id, grant.mission_id).values_list("pk", "version")) != screen.versions:
        _screen_grants(grant.owner_id, every_record=True)


def follow(consent: Consent) -> None:
    """A record that was ticked again is no longer withheld. One that was deleted still is."""
    of_mission = WithheldText.objects.filter(mission_id=consent.mission_id)
    unticked = [UUID(each) for each in consent.withheld]
    WithheldText.objects.filter(pk__in=_ticked_again(of_mission, unticked)).delete()
    remember(consent.owner_id)


@transaction.atomic
def set_mark(record: Record, *, never_share: bool) -> None:
    """Only its owner lifts a mark, and that frees the copies too."""
    record.never_share = never_share
    record.save(update_fields=["never_share"])
    if not never_share:
        WithheldText.objects.filter(record_id=record.pk, mission_id=None).delete()
    remember(record.owner_id)


@transaction.atomic
def allow_copy(record: Record) -> None:
    """Its words no longer count as withheld. The rest of each original still does."""
    _lock(record.owner_id)
    allowed = _sample(record).fingerprint
    for original in Screen.of_any_mission(record.owner_id).originals(record):
        if original.record_id != record.pk:
            original.lifted |= allowed
            original.save(update_fields=["sealed_lifted"])


def _for(owner_id: int, mission_id: UUID | None) -> QuerySet[WithheldText]:
    for_it = Q(mission_id=None) | Q(mission_id=mission_id)
    return WithheldText.objects.filter(for_it, owner_id=owner_id)


def _outdated(owner_id: int) -> list[tuple[Record, UUID | None]]:
    mine = Record.objects.filter(owner_id=owner_id)
    wanted: dict[UUID | None, QuerySet[Record]] = {None: mine.filter(never_share=True)}
    given = Consent.objects.filter(owner_id=owner_id, revoked_at=None).exclude(withheld=[])
    wanted |= {each.mission_id: mine.filter(pk__in=each.withheld) for each in given}
    stored = WithheldText.objects.filter(owner_id=owner_id)
    known = set(stored.values_list("record_id", "mission_id", "version"))
    return [
        (record, mission_id)
        for mission_id, rows in wanted.items()
        for record in rows.only("owner", "updated_at")
        if (record.pk, mission_id, record.updated_at) not in known
    ]


def _including(row: WithheldText | None, record: Record, mission_id: UUID | None) -> WithheldText:
    row = row or WithheldText(owner_id=record.owner_id, record_id=record.pk, mission_id=mission_id)
    row.fingerprint |= _sample(record).fingerprint
    row.version = record.updated_at
    return row


def _ticked_again(rows: QuerySet[WithheldText], unticked: Collection[UUID]) -> list[UUID]:
    ticked = Record.objects.exclude(pk__in=unticked).values("pk")
    lapsed = rows.filter(mission_id__isnull=False, record_id__in=ticked)
    return list(lapsed.values_list("pk", flat=True))


def _screen_grants(owner_id: int, *, every_record: bool) -> None:
    """The context server has no key to the fingerprints, so each grant says what they stop."""
    now = timezone.now()
    for grant in Grant.objects.filter(owner_id=owner_id, expires_at__gt=now):
        rows = Record.objects.filter(collection__in=grant.consent.collections.all())
        if not every_record:
            rows = rows.filter(updated_at__gt=grant.screened_at - LONGEST_WRITE)
        screen = Screen(owner_id, _for(owner_id, grant.mission_id))
        stopped = {*grant.stopped_ids, *map(str, screen.stopped(rows))} & set(grant.record_ids)
        Grant.objects.filter(pk=grant.pk).update(stopped_ids=sorted(stopped), screened_at=now)


def _sample(record: Record, user_key: bytes | None = None) -> Sample:
    text = records.read(record, user_key)
    return Sample(text.body.strip() or text.title)


def _lock(owner_id: int) -> None:
    list(UserKey.objects.select_for_update(no_key=True).filter(user_id=owner_id))
