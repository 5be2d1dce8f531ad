from django.db import models

from plumbing.models import Owned
from research.models.jobs import Job
from research.reports.marks import Mark
from vault.sealed import Sealed


class Annotation(Owned):
    """A reader's mark on a report. It belongs to the job, so it outlasts a reply's re-reading."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="annotations")
    sealed_mark = models.BinaryField()
    mark = Sealed[Mark | None](Mark, empty=None)
