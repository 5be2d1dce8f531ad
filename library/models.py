from django.db import models

from plumbing.models import Owned
from vault.models import Collection


class SyncedFile(Owned):
    """What `nightbrief sync` knows of one file. Its name, folder and content are fingerprints."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    name = models.CharField(max_length=64)
    stamp = models.CharField(max_length=80)  # its size and times. Empty once it has gone.
    content = models.CharField(max_length=64)
    folder = models.CharField(max_length=64, blank=True)  # empty if release 0.2.0 synced it
    # For each note in it: the record's id, and a fingerprint of what the record was given.
    records = models.JSONField(default=dict)
    never_share = models.BooleanField(default=False)  # kept, should the file come back

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["collection", "name"], name="one_synced_file")
        ]
