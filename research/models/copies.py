from django.db import models

from openweb.stamps import Stamp
from plumbing.models import Owned
from research.engine.documents import Document
from vault.sealed import Sealed


class Copy(Owned):
    """The last good copy of a page that a mission watches."""

    mission_id = models.UUIDField()
    key = models.CharField(max_length=64)  # a keyed fingerprint of its entry in the list
    sealed_stamp = models.BinaryField(default=b"")
    stamp = Sealed(Stamp, empty=Stamp())
    sealed_document = models.BinaryField()
    document = Sealed[Document | None](Document, empty=None)

    class Meta:
        verbose_name_plural = "copies"
        constraints = [models.UniqueConstraint(fields=["mission_id", "key"], name="one_copy")]
