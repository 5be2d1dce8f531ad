from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User


class RecoveryLock(models.Model):
    """One row: what locks the site keys into a backup. Only the recovery code opens it."""

    lock = models.JSONField()

    def __str__(self) -> str:
        return f"Recovery code {self.lock['label']}"


class Invitation(models.Model):
    """A link that makes one account. Only its hash is stored."""

    note = models.CharField(_("for"), max_length=150, help_text=_("Who it is meant for."))
    is_operator = models.BooleanField(_("make an operator"), default=False)
    credits = models.PositiveIntegerField(_("opening credits"), default=0)
    monthly_allowance = models.PositiveIntegerField(_("monthly allowance"), default=0)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    # Empty on the link for the first operator.
    invited_by = models.ForeignKey(
        User,
        models.PROTECT,
        null=True,
        editable=False,
        related_name="+",
        verbose_name=_("invited by"),
    )
    created_at = models.DateTimeField(_("created at"), default=timezone.now, editable=False)
    used_at = models.DateTimeField(_("used at"), null=True, editable=False)
    used_by = models.ForeignKey(User, models.PROTECT, null=True, editable=False, related_name="+")

    class Meta:
        verbose_name = _("invitation")
        verbose_name_plural = _("invitations")

    def __str__(self) -> str:
        """Admin's log keeps this for ever, so it names nobody."""
        return _("Invitation %(number)s") % {"number": self.pk}
