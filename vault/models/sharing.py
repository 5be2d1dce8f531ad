import json
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy

from plumbing.models import Owned
from vault import crypto
from vault.fingerprints import Fingerprint
from vault.models.records import Collection
from vault.sealed import Sealed

_PURPOSE = "audit row"


class ConsentQuerySet(models.QuerySet["Consent"]):
    def live(self) -> Self:
        return self.filter(revoked_at=None, expires_at__gt=timezone.now())


class Consent(Owned):
    """A person's permission for one mission to send some collections to one recipient.

    One for a single question has `only_records`, and a `mission_id` that names no mission.
    """

    class Mode(models.TextChoices):
        WEB_THEN_NOTES = "web_then_notes", gettext_lazy("The web first, then my notes")
        NOTES_ONLY = "notes_only", gettext_lazy("Only my notes")
        TOGETHER = "together", gettext_lazy("The web and my notes together")

    mission_id = models.UUIDField(db_index=True)
    collections = models.ManyToManyField(Collection, related_name="+")
    withheld = models.JSONField(default=list)  # the ids of the records that were unticked
    only_records = models.JSONField(null=True)  # their ids. None: all in the collections.
    recipient = models.CharField(max_length=20)  # a vendor's id
    mode = models.CharField(max_length=20, choices=Mode)
    wording_version = models.PositiveSmallIntegerField()
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)

    objects = ConsentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["mission_id"], condition=Q(revoked_at=None), name="one_consent_per_mission"
            )
        ]

    @property
    def is_live(self) -> bool:
        return self.revoked_at is None and self.expires_at > timezone.now()


class WithheldText(Owned):
    """The fingerprint of all that a record held while it was withheld. It outlives the record."""

    record_id = models.UUIDField()
    mission_id = models.UUIDField(null=True)  # the one that it was unticked for. None: never share.
    version = models.DateTimeField()  # the record's `updated_at`
    sealed_fingerprint = models.BinaryField(default=b"")
    fingerprint = Sealed(Fingerprint, empty=Fingerprint())
    sealed_lifted = models.BinaryField(default=b"")
    lifted = Sealed(Fingerprint, empty=Fingerprint())  # what its owner allowed in other records

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["record_id", "mission_id"], name="unticked_once"),
            models.UniqueConstraint(
                fields=["record_id"], condition=Q(mission_id=None), name="marked_once"
            ),
        ]


class Receipt(Owned):
    """The lasting half of a grant: its audit rows, and the key that its owner reads them with."""

    mission_id = models.UUIDField(db_index=True)
    job_id = models.UUIDField(null=True, db_index=True)
    recipient = models.CharField(max_length=20)
    records_in_scope = models.PositiveIntegerField()
    sealed_key = models.BinaryField()
    key = Sealed(bytes, empty=b"")


class Grant(Owned):
    """The keys to some records. The scope is part of the key, so editing it locks the grant."""

    consent = models.ForeignKey(Consent, models.CASCADE, related_name="grants")
    receipt = models.OneToOneField(Receipt, models.CASCADE, related_name="+")
    mission_id = models.UUIDField()
    job_id = models.UUIDField(null=True, db_index=True)
    record_ids = models.JSONField()
    tools = models.JSONField()
    expires_at = models.DateTimeField()
    context_key_id = models.CharField(max_length=16)
    wrapped_data_key = models.BinaryField()
    sealed_keys = models.BinaryField()
    # The records that have come to repeat withheld text since it was made, as of this moment.
    stopped_ids = models.JSONField(default=list)
    screened_at = models.DateTimeField(default=timezone.now)


class AuditRow(models.Model):
    """One decryption, disclosure or refusal. The query and the passages are encrypted."""

    class Outcome(models.TextChoices):
        SENT = "ok", gettext_lazy("Sent")
        QUOTED = "quoted", gettext_lazy("Quoted in your report; nothing sent")
        DECRYPTED = "decrypted", gettext_lazy("Decrypted for searching; nothing sent")
        UNDELIVERED = "undelivered", gettext_lazy("Not sent: the request never left")
        INVALID = "invalid_arguments", gettext_lazy("Refused: invalid arguments")
        SCOPE_VIOLATION = "scope_violation", gettext_lazy("Refused: outside the scope")
        RATE_LIMITED = "rate_limited", gettext_lazy("Refused: too many calls")
        BUDGET_SPENT = "budget_spent", gettext_lazy("Refused: the size limit was reached")
        NO_ACCESS = "no_access", gettext_lazy("Refused: access had ended")

    id = models.UUIDField(primary_key=True)
    receipt = models.ForeignKey(Receipt, models.CASCADE, related_name="rows")
    at = models.DateTimeField(default=timezone.now)
    tool = models.CharField(max_length=40)
    outcome = models.CharField(max_length=20, choices=Outcome)
    record_ids = models.JSONField(default=list)
    report_ids = models.JSONField(default=list)  # the jobs whose text it sent again
    matching = models.PositiveIntegerField(default=0)  # records, whether or not they were sent
    sealed_detail = models.BinaryField(default=b"")
    needs_attention = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["at"], condition=Q(needs_attention=True), name="open_violations")
        ]

    def __str__(self) -> str:
        return f"{self.tool}: {self.outcome}"

    def seal(self, key: bytes, owner_id: int, detail: dict[str, str]) -> None:
        """`key` is the receipt's. The context server has it only from a grant."""
        plain = json.dumps(detail, ensure_ascii=False).encode(errors="replace")
        self.sealed_detail = crypto.seal(key, plain, owner=owner_id, row=self.pk, purpose=_PURPOSE)

    def unseal(self) -> dict[str, str]:
        key, owner_id = self.receipt.key, self.receipt.owner_id
        return json.loads(
            crypto.unseal(key, self.sealed_detail, owner=owner_id, row=self.pk, purpose=_PURPOSE)
        )
