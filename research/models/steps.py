from django.db import models

from plumbing.models import Owned
from research.models.jobs import Job
from vault.sealed import Sealed


class Step(Owned):
    """One search, page or model call of a live engine job. It goes when the job ends."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="steps")
    kind = models.CharField(max_length=10)
    key = models.CharField(max_length=64)  # a keyed fingerprint of what it asks
    number = models.PositiveIntegerField(default=0)  # orders those that a page shows
    tries = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    sealed_result = models.BinaryField(default=b"")
    result = Sealed(bytes, empty=b"")  # JSON; empty until the answer has arrived

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "key"], name="one_step_per_key")]
