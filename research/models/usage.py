from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy

from accounts.models import User


class Usage(models.Model):
    """Something that can bill the operator. It names no job, and outlives a deleted account."""

    class Meter(models.TextChoices):
        TOKENS = "tokens", gettext_lazy("tokens of the hosted model")
        SEARCHES = "searches", gettext_lazy("paid searches")
        FREE_JOBS = "free_jobs", gettext_lazy("free jobs at a vendor")

    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # Of the single sign-on whose account was deleted, which could make a new one at once.
    sign_in_digest = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    meter = models.CharField(max_length=10, choices=Meter)
    amount = models.PositiveBigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["meter", "created_at"])]

    def __str__(self) -> str:
        return f"{self.amount} {self.meter}"
