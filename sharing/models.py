from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy

from missions.models import Mission
from plumbing.models import Owned
from research.models import Job, Report
from sharing.page import Page
from vault.sealed import Sealed


class Link(Owned):
    """To a job's report or to a mission's table."""

    class Audience(models.TextChoices):
        SIGNED_IN = "signed_in", gettext_lazy("People who are signed in to this site")
        ANYONE = "anyone", gettext_lazy("Anyone who has the link")

    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="links")
    # The page is a copy of the report's words, so it must go when they do.
    report = models.ForeignKey(Report, models.CASCADE, null=True, related_name="+")
    mission = models.ForeignKey(Mission, models.CASCADE, null=True, related_name="links")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    audience = models.CharField(max_length=10, choices=Audience)
    with_brief = models.BooleanField(default=False)
    with_comments = models.BooleanField(default=False)
    expires_at = models.DateTimeField()
    as_of = models.DateTimeField(default=timezone.now)  # nothing later is on its page
    # A link from release 0.2.0 gets its page when it is first opened.
    sealed_page = models.BinaryField(default=b"")
    page = Sealed[Page | None](Page, empty=None)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(job=None) ^ Q(mission=None), name="one_shared_thing")
        ]

    @property
    def shared(self) -> Job | Mission:
        shared = self.job or self.mission
        assert shared
        return shared
