from django.db import models
from django.db.models import Q

from accounts.models import Owned
from missions.models import Mission
from research.models import Job


class Link(Owned):
    """To a job's report or to a mission's table."""

    class Audience(models.TextChoices):
        SIGNED_IN = "signed_in", "People who are signed in to this site"
        ANYONE = "anyone", "Anyone who has the link"

    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="links")
    mission = models.ForeignKey(Mission, models.CASCADE, null=True, related_name="links")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    audience = models.CharField(max_length=10, choices=Audience)
    with_brief = models.BooleanField(default=False)
    with_comments = models.BooleanField(default=False)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(job=None) ^ Q(mission=None), name="one_shared_thing")
        ]
