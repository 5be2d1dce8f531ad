from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from accounts.models import User


class Account(models.Model):
    """The running totals of a person's entries. Only `ledger` changes them."""

    user = models.OneToOneField(User, models.PROTECT, primary_key=True, related_name="+")
    granted = models.PositiveBigIntegerField(default=0)
    available = models.PositiveBigIntegerField(default=0)
    held = models.PositiveBigIntegerField(default=0)
    spent = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(granted=F("available") + F("held") + F("spent")),
                name="account_adds_up",
            )
        ]

    def __str__(self) -> str:
        return str(self.user)


class EntryKind(models.TextChoices):
    GRANT = "grant", "Added"
    WITHDRAWAL = "withdrawal", "Withdrawn"
    HOLD = "hold", "Held"
    CAPTURE = "capture", "Charged"
    RELEASE = "release", "Refunded"


SETTLEMENTS = [EntryKind.CAPTURE, EntryKind.RELEASE]
NO_REASON = "By an operator"
OPENING = "Opening credits"


class Entry(models.Model):
    """One movement of credits.

    Triggers refuse to change or delete an entry, and refuse a settlement that matches no hold.
    They allow one change: `NO_REASON` in place of a note, which can name a person.
    """

    account = models.ForeignKey(Account, models.PROTECT, related_name="entries", db_index=False)
    kind = models.CharField(max_length=10, choices=EntryKind)
    amount = models.PositiveBigIntegerField()
    job_id = models.UUIDField(null=True, db_index=True)
    once_key = models.CharField(max_length=60, blank=True)
    note = models.CharField(max_length=200, blank=True)
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "entries"
        indexes = [
            models.Index(fields=["account", "-id"]),
            models.Index(fields=["kind", "created_at"]),
        ]
        constraints = [
            models.CheckConstraint(condition=Q(amount__gt=0), name="entry_moves_credits"),
            models.CheckConstraint(
                condition=Q(kind__in=[EntryKind.GRANT, EntryKind.WITHDRAWAL], job_id=None)
                | Q(kind__in=[EntryKind.HOLD, *SETTLEMENTS], job_id__isnull=False),
                name="holds_name_their_job",
            ),
            models.UniqueConstraint(
                fields=["job_id"], condition=Q(kind=EntryKind.HOLD), name="one_hold_per_job"
            ),
            models.UniqueConstraint(
                fields=["job_id"], condition=Q(kind__in=SETTLEMENTS), name="one_settlement_per_job"
            ),
            models.UniqueConstraint(
                fields=["account", "once_key"], condition=~Q(once_key=""), name="granted_once"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.amount}"
