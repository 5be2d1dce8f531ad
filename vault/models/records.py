from dataclasses import dataclass

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from filetext.decoding import READ_AS, guessed_encoding
from plumbing.models import Owned
from vault.sealed import Sealed


class Collection(Owned):
    sealed_name = models.BinaryField()
    name = Sealed(str, empty="")
    is_profile = models.BooleanField(default=False)  # answers go here, whatever it is called

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["owner"], condition=Q(is_profile=True), name="one_profile_collection"
            )
        ]


class Record(Owned):
    """A note, journal entry or profile field. `records.read` opens it.

    It has a key of its own, so that a grant can hold the keys to some records and no others.
    """

    class Kind(models.TextChoices):
        NOTE = "note", gettext_lazy("Note")
        JOURNAL = "journal", gettext_lazy("Journal entry")
        PROFILE = "profile", gettext_lazy("Profile field")

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="records")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.NOTE)
    date = models.DateField(null=True)
    profile_field = models.CharField(max_length=60, blank=True)  # "scope.name"
    never_share = models.BooleanField(default=False)
    # Fingerprints of the imported file's name, of that name within its zip or folder, and of what
    # the file held at the last import.
    origin = models.CharField(max_length=64, blank=True)
    place = models.CharField(max_length=64, blank=True)
    imported_as = models.CharField(max_length=64, blank=True)
    # Tells zips and folders of one name apart: the records that came from one have the same.
    lot = models.CharField(max_length=64, blank=True)
    sealed_key = models.BinaryField()
    sealed_text = models.BinaryField()
    # Under the record's key, so a grant opens the vectors of its own records only.
    sealed_vectors = models.BinaryField(default=b"")
    is_embedded = models.BooleanField(default=False)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["owner", "-updated_at"]),
            models.Index(fields=["owner", "origin"]),
            models.Index(fields=["owner", "place"]),
            models.Index(fields=["owner", "imported_as"]),
            models.Index(
                fields=["updated_at"], condition=Q(is_embedded=False), name="notes_to_embed"
            ),
        ]
        constraints = [
            models.CheckConstraint(
                condition=~Q(kind="journal", date=None), name="journal_entries_are_dated"
            ),
            models.UniqueConstraint(
                fields=["owner", "profile_field"],
                condition=~Q(profile_field=""),
                name="one_answer_per_profile_field",
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("record", args=[self.pk])


@dataclass(frozen=True)
class Upload:
    name: str
    size: int


class Import(Owned):
    """Files on their way into a collection. They wait here, encrypted, for a worker."""

    class State(models.TextChoices):
        WAITING = "waiting"
        READING = "reading"
        DONE = "done"
        REFUSED = "refused"

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    leased_until = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    files = models.PositiveIntegerField(default=0)
    files_read = models.PositiveIntegerField(default=0)
    created = models.PositiveIntegerField(default=0)
    updated = models.PositiveIntegerField(default=0)
    unchanged = models.PositiveIntegerField(default=0)
    replaces = models.BooleanField(default=False)  # any record of the same name
    replaced = models.JSONField(default=list)  # the ids of records
    added_beside = models.JSONField(default=list)
    undone_at = models.DateTimeField(null=True)
    sealed_uploads = models.BinaryField(default=b"")
    uploads = Sealed[tuple[Upload, ...]](tuple[Upload, ...], empty=())
    sealed_data = models.BinaryField(default=b"")
    data = Sealed(bytes, empty=b"")  # the uploads end to end, which go on in `parts`
    sealed_skipped = models.BinaryField(default=b"")
    skipped = Sealed[list[tuple[str, str]]](list[tuple[str, str]], empty=[])

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.pk])

    @property
    def is_live(self) -> bool:
        return self.state in (self.State.WAITING, self.State.READING)

    @property
    def left_out(self) -> list[tuple[str, str]]:
        return [each for each in self.skipped if not guessed_encoding(each[1])]

    @property
    def guessed(self) -> list[tuple[str, str]]:
        """The files whose encoding was guessed, which leaves nothing out."""
        found = ((name, guessed_encoding(remark)) for name, remark in self.skipped)
        return [(name, _(READ_AS) % {"encoding": each}) for name, each in found if each]


class ImportPart(Owned):
    job = models.ForeignKey(Import, models.CASCADE, related_name="parts")
    number = models.PositiveIntegerField()
    sealed_data = models.BinaryField()
    data = Sealed(bytes, empty=b"")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "number"], name="one_nth_part")]
