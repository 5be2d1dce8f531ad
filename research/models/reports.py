from typing import Any

from django.db import models

from plumbing.models import Owned
from research.checks.claims import Claim
from research.engine.documents import Document
from research.models.jobs import Job
from research.reports.content import Content
from vault.sealed import Sealed


class Report(Owned):
    job = models.OneToOneField(Job, models.CASCADE, related_name="report")
    cut_short = models.BooleanField(default=False)
    sealed_content = models.BinaryField()
    content = Sealed(Content, empty=Content(""))
    sealed_search_suggestions = models.BinaryField(default=b"")
    search_suggestions = Sealed[tuple[str, ...]](tuple[str, ...], empty=())
    # The verdicts on its own sentences or, in a check's report, on those of its job's parent.
    sealed_claims = models.BinaryField(default=b"")
    claims = Sealed[tuple[Claim, ...]](tuple[Claim, ...], empty=())
    # For the library's search. NULL until they are counted, so a migration can have that redone.
    sealed_words = models.BinaryField(null=True)
    words = Sealed(bytes, empty=b"")
    sealed_vectors = models.BinaryField(default=b"")
    vectors = Sealed(bytes, empty=b"")
    is_embedded = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(
                fields=["created_at"], condition=models.Q(sealed_words=None), name="words_uncounted"
            ),
            models.Index(
                fields=["created_at"],
                condition=models.Q(is_embedded=False),
                name="reports_to_embed",
            ),
        ]


class Chart(Owned):
    report = models.ForeignKey(Report, models.CASCADE, related_name="charts")
    number = models.PositiveIntegerField()
    mime = models.CharField(max_length=20)
    sealed_data = models.BinaryField()
    data = Sealed(bytes, empty=b"")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["report", "number"], name="one_nth_chart")]


class Snapshot(Owned):
    """A cited page as the engine read it. `number` is its source's in the report."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="snapshots")
    number = models.PositiveIntegerField()
    sealed_document = models.BinaryField()
    document = Sealed[Document | None](Document, empty=None)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["report", "number"], name="one_nth_snapshot")
        ]


class Reply(Owned):
    """The provider's last reply, kept so that a mended parser can read it again."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="reply")
    sealed_body = models.BinaryField()
    body = Sealed[dict[str, Any]](dict[str, Any], empty={})
