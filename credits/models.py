from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop, pgettext
from django.utils.translation import gettext_lazy as _

from accounts.models import User


class Account(models.Model):
    """The running totals of a person's entries. Only `ledger` changes them."""

    user = models.OneToOneField(
        User, models.PROTECT, primary_key=True, related_name="+", verbose_name=_("user")
    )
    granted = models.PositiveBigIntegerField(_("granted"), default=0)
    available = models.PositiveBigIntegerField(_("available"), default=0)
    held = models.PositiveBigIntegerField(_("held"), default=0)
    spent = models.PositiveBigIntegerField(_("spent"), default=0)

    class Meta:
        verbose_name = _("account")
        verbose_name_plural = _("accounts")
        constraints = [
            models.CheckConstraint(
                condition=Q(granted=F("available") + F("held") + F("spent")),
                name="account_adds_up",
            )
        ]

    def __str__(self) -> str:
        return str(self.user)


class EntryKind(models.TextChoices):
    GRANT = "grant", _("Added")
    WITHDRAWAL = "withdrawal", _("Withdrawn")
    HOLD = "hold", _("Held")
    CAPTURE = "capture", _("Charged")
    RELEASE = "release", _("Refunded")


SETTLEMENTS = [EntryKind.CAPTURE, EntryKind.RELEASE]
NO_REASON = gettext_noop("By an operator")
OPENING = gettext_noop("Opening credits")


class Entry(models.Model):
    """One movement of credits.

    Triggers refuse to change or delete an entry, and refuse a settlement that matches no hold.
    They allow one change: `NO_REASON` in place of a note, which can name a person.
    """

    account = models.ForeignKey(
        Account, models.PROTECT, related_name="entries", db_index=False, verbose_name=_("account")
    )
    kind = models.CharField(_("kind"), max_length=10, choices=EntryKind)
    amount = models.PositiveBigIntegerField(_("amount"))
    job_id = models.UUIDField(_("job id"), null=True, db_index=True)
    once_key = models.CharField(max_length=60, blank=True)
    note = models.CharField(_("note"), max_length=200, blank=True)
    actor = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("actor")
    )
    created_at = models.DateTimeField(_("created at"), default=timezone.now)

    class Meta:
        verbose_name = _("entry")
        verbose_name_plural = _("entries")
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

    @property
    def shown_note(self) -> str:
        """Our own notes are stored in English, and erasure knows two of them by their words."""
        if self.job_id and self.note != NO_REASON:
            provider, __, step = self.note.partition(": ")
            step = step and pgettext("kind of job", step.capitalize())
            return ": ".join(filter(None, [gettext(provider), step]))
        return gettext(self.note) if self.note in (NO_REASON, OPENING) else self.note
