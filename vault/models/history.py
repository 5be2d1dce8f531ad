"""What imports and syncs replaced or removed. Grants and searches read only `Record`."""

import datetime
from dataclasses import dataclass

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import pgettext_lazy

from filetext.scans import Scan
from plumbing.models import Owned
from vault.models.records import Collection, Import, Record
from vault.sealed import Sealed


@dataclass(frozen=True)
class Content:
    """All that a file can change in a record, apart from its mark."""

    title: str = ""
    body: str = ""
    kind: str = "note"
    date: datetime.date | None = None


class Cause(models.TextChoices):
    IMPORT = "import", pgettext_lazy("replaced or removed by …", "an import")
    SYNC = "sync", pgettext_lazy("replaced or removed by …", "a sync")
    UNDO = "undo", pgettext_lazy("replaced or removed by …", "undoing an import")
    RESTORE = "restore", pgettext_lazy("replaced or removed by …", "restoring another version")


class RemovedNote(Owned):
    """A record that a sync or an undo took away, under the id that it had."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    cause = models.CharField(max_length=10, choices=Cause)
    fingerprint = models.CharField(max_length=64)
    columns = models.JSONField()  # those of the record that hold no content
    record_key = models.BinaryField()  # sealed, as the record had it
    sealed_content = models.BinaryField()
    content = Sealed(Content, empty=Content())

    class Meta:
        indexes = [models.Index(fields=["collection", "fingerprint"])]

    def get_absolute_url(self) -> str:
        return reverse("removed_note", args=[self.pk])


class Version(Owned):
    """What a record held until `created_at`. `versions.read` opens it.

    With a `base`, `part` lacks the first `head` and the last `tail` characters of the body, which
    are those of the base. So a long note that is saved every few seconds takes little room.
    """

    record = models.ForeignKey(Record, models.CASCADE, null=True, related_name="versions")
    removed = models.ForeignKey(RemovedNote, models.CASCADE, null=True, related_name="versions")
    cause = models.CharField(max_length=10, choices=Cause)
    fingerprint = models.CharField(max_length=64)
    base = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    head = models.PositiveIntegerField(default=0)
    tail = models.PositiveIntegerField(default=0)
    sealed_part = models.BinaryField()
    part = Sealed(Content, empty=Content())

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(record__isnull=False, removed=None)
                | Q(record=None, removed__isnull=False),
                name="a_version_has_one_note",
            ),
            models.UniqueConstraint(fields=["record", "fingerprint"], name="one_version_per_text"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("version", args=[self.pk])


class Pictures(Owned):
    """Those from which a record's text was last recognised, under the record's id."""

    record = models.ForeignKey(Record, models.CASCADE, null=True, related_name="+")
    removed = models.ForeignKey(RemovedNote, models.CASCADE, null=True, related_name="+")
    sealed_scans = models.BinaryField()
    scans = Sealed[tuple[Scan, ...]](tuple[Scan, ...], empty=())


class ImportChange(models.Model):
    """One record that an import added or replaced. Undoing it deletes this row, or sets `stays`."""

    job = models.ForeignKey(Import, models.CASCADE, related_name="changes")
    record = models.ForeignKey(Record, models.CASCADE, null=True, related_name="+")
    removed = models.ForeignKey(RemovedNote, models.CASCADE, null=True, related_name="+")
    is_addition = models.BooleanField()
    before = models.ForeignKey(Version, models.SET_NULL, null=True, related_name="+")
    columns = models.JSONField(default=dict)  # which file the record came from before
    left_as = models.CharField(max_length=64)  # a fingerprint of its content and collection
    stays = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"change {self.pk}"
