from typing import Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from plumbing.models import Owned
from vault.models import Grant, Receipt


class TokenQuerySet(models.QuerySet["Token"]):
    def live(self) -> Self:
        return self.filter(consumed_at=None, expires_at__gt=timezone.now(), grant__isnull=False)


class Token(Owned):
    """The bearer secret that opens one grant over MCP. Only its hash is stored."""

    digest = models.CharField(max_length=64, unique=True)
    mission_id = models.UUIDField(_("mission id"), db_index=True)
    job_id = models.UUIDField(_("job id"), null=True, db_index=True)
    grant = models.OneToOneField(Grant, models.SET_NULL, null=True, related_name="+")
    receipt = models.OneToOneField(Receipt, models.CASCADE, related_name="+")
    allowed_tools = models.JSONField(_("allowed tools"))
    expires_at = models.DateTimeField(_("expires at"))
    consumed_at = models.DateTimeField(_("consumed at"), null=True)
    window_started_at = models.DateTimeField(default=timezone.now)
    calls_in_window = models.PositiveIntegerField(default=0)
    bytes_sent = models.PositiveBigIntegerField(_("bytes sent"), default=0)

    objects = TokenQuerySet.as_manager()
    opens: bool  # set by `tokens.find`

    class Meta:
        verbose_name = _("mission token")
        verbose_name_plural = _("mission tokens")
