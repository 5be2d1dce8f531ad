from django.db import models
from django.utils.translation import gettext_lazy

from notices.news import News
from plumbing.models import Owned
from vault.sealed import Sealed

MAX_TEXT = 400


class Channel(Owned):
    """Somewhere that a person wants to be told."""

    class Kind(models.TextChoices):
        EMAIL = "email"
        APPRISE = "apprise"
        WEBHOOK = "webhook"

    kind = models.CharField(max_length=10, choices=Kind)
    service = models.CharField(max_length=60)
    sealed_address = models.BinaryField()
    address = Sealed(str, empty="")
    daily = models.BooleanField(default=False)
    only_changes = models.BooleanField(default=False)
    names_missions = models.BooleanField(default=False)
    with_findings = models.BooleanField(default=False)
    sealed_name = models.BinaryField(default=b"")
    name = Sealed(str, empty="")
    sealed_secret = models.BinaryField(default=b"")
    secret = Sealed(str, empty="")  # that a webhook's messages are signed with
    is_off = models.BooleanField(default=False)  # since its webhook answered 410 Gone

    @property
    def label(self) -> str:
        """Any other address than a mailbox holds a secret, so it is never shown again."""
        where = self.address if self.kind == self.Kind.EMAIL else self.service
        return f"{name} ({where})" if (name := self.name) else where


class Notice(Owned):
    """Something that happened. Its text is ours, and never quotes a brief, report or note."""

    key = models.CharField(max_length=120)
    text = models.CharField(max_length=MAX_TEXT)
    language = models.CharField(max_length=12, blank=True, default="")  # that it was worded in
    path = models.CharField(max_length=200)
    sealed_mission_title = models.BinaryField(default=b"")
    mission_title = Sealed(str, empty="")
    sealed_news = models.BinaryField(default=b"")
    news = Sealed[News | None](News, empty=None)  # kept only if a channel has asked for findings

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "key"], name="told_once")]


class Delivery(models.Model):
    class State(models.TextChoices):
        PENDING = "pending", gettext_lazy("Waiting")
        SENDING = "sending", gettext_lazy("Sending")
        SENT = "sent", gettext_lazy("Sent")
        FAILED = "failed", gettext_lazy("Failed")
        UNSURE = "unsure", gettext_lazy("May have arrived; not sent again")

    notice = models.ForeignKey(Notice, models.CASCADE, related_name="deliveries")
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="deliveries")
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    due_at = models.DateTimeField()
    attempts = models.PositiveSmallIntegerField(default=0)
    problem = models.CharField(max_length=200, blank=True)
    # From the first try on. The deliveries of one digest share it, and are tried again together.
    message_id = models.UUIDField(null=True)

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [models.Index(fields=["state", "due_at"])]
        constraints = [models.UniqueConstraint(fields=["notice", "channel"], name="delivered_once")]

    def __str__(self) -> str:
        return f"delivery {self.pk}"
