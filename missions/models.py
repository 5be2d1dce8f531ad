from dataclasses import replace
from uuid import UUID

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from missions.briefs import Brief
from missions.cell_states import CellState
from missions.changes.findings import Findings
from missions.schedules import Schedule
from plumbing.errors import NotFound
from plumbing.models import Owned, only_row
from research.models import Job, Kind
from research.tracking.results import Listing, Sighting
from research.tracking.tables import Table, folded
from vault.sealed import Sealed


class Depth(models.TextChoices):
    AUTO = "auto", _("Auto")
    FEEDS = "feeds", _("Feeds")
    QUICK = "quick", _("Quick")
    STANDARD = "standard", _("Standard")
    MAX = "max", _("Max")


class Mission(Owned):
    class State(models.TextChoices):
        ACTIVE = "active", _("Active")
        PAUSED = "paused", _("Paused")
        ARCHIVED = "archived", _("Archived")

    class Review(models.TextChoices):
        REPEATS = "repeats", _("When the mission repeats, except for feed scans")
        ALWAYS = "always", _("After every run")
        NEVER = "never", _("Never: a plain comparison is enough")

    sealed_title = models.BinaryField(default=b"")
    title = Sealed(str, empty="")
    sealed_brief = models.BinaryField(default=b"")
    brief = Sealed(Brief, empty=Brief())
    sealed_listing = models.BinaryField(default=b"")
    # Kept apart from the brief, which goes to providers. A document's title is private.
    listing = Sealed(Listing, empty=Listing())
    sealed_tags = models.BinaryField(default=b"")
    tags = Sealed[tuple[str, ...]](tuple[str, ...], empty=())
    is_pinned = models.BooleanField(default=False)
    objective_changed_at = models.DateTimeField(null=True)  # earlier runs are not remembered
    depth = models.CharField(max_length=10, choices=Depth, default=Depth.STANDARD)
    provider_id = models.CharField(_("provider"), max_length=40, blank=True)
    plan_first = models.BooleanField(default=False)
    check_sources = models.BooleanField(default=False)  # the engine's reports are in any case
    only_on_change = models.BooleanField(default=False)  # of a watched page or one of its feeds
    awaits_research = models.BooleanField(default=True)  # none was done since the last change
    review = models.CharField(max_length=10, choices=Review, default=Review.REPEATS)
    # Outlasts the consent that set it, so that the objective never reaches the web by surprise.
    notes_only = models.BooleanField(default=False)
    monthly_budget = models.PositiveIntegerField(null=True)

    cron = models.CharField(max_length=100, blank=True)
    every_hours = models.PositiveSmallIntegerField(null=True)
    time_zone = models.CharField(max_length=64, default="UTC")
    next_run_at = models.DateTimeField(null=True, db_index=True)
    state = models.CharField(max_length=10, choices=State, default=State.ACTIVE)
    pause_reason = models.CharField(max_length=200, blank=True)
    failures_in_a_row = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["owner", "-created_at"]),
            models.Index(fields=["-created_at", "-id"]),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(state="active") | Q(next_run_at=None), name="only_active_missions_run"
            ),
            models.CheckConstraint(condition=Q(cron="") | Q(every_hours=None), name="one_schedule"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("mission", args=[self.pk])

    @classmethod
    def blank(cls, owner: User) -> "Mission":
        return cls(owner=owner, time_zone=owner.time_zone)

    @classmethod
    def lock(cls, pk: UUID) -> "Mission":
        """Take the lock under which a mission, its runs and its table are changed."""
        if mission := only_row(cls.objects.select_for_update(no_key=True).filter(pk=pk)):
            return mission
        raise NotFound  # it was deleted while we waited for the lock

    @property
    def table(self) -> Table:
        """With the rows that runs have found, after the typed ones."""
        table = self.brief.table
        if not table.finds_rows:
            return table
        taken, declined = {row.key for row in table.rows}, set(map(folded, table.declined))
        found = (each.row for each in self.listing.kept if each.row.key not in taken)
        rows = (*table.rows, *(row for row in found if folded(row.name) not in declined))
        return replace(table, rows=rows)

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.cron, self.every_hours, self.time_zone)


class Run(Owned):
    """One turn of a mission. Its jobs carry its id."""

    class Status(models.TextChoices):
        RUNNING = "running", _("Running")
        COMPLETED = "completed", _("Completed")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")
        SKIPPED = "skipped", _("Skipped")

    class Verdict(models.TextChoices):
        """What a completed run comes to."""

        NEWS = "news"
        QUIET = "quiet"
        PARTIAL = "partial"  # nothing new, but not everything was read
        DOUBTFUL = "doubtful"  # an answer without a source, or a refusal

    mission = models.ForeignKey(Mission, models.CASCADE, related_name="runs")
    slot = models.DateTimeField(null=True)  # empty when a person started it
    status = models.CharField(max_length=10, choices=Status, default=Status.RUNNING)
    # Why it was skipped, failed or fell back, or left out a step. The words are ours alone.
    remark = models.TextField(blank=True)
    fell_back = models.BooleanField(default=False)
    waiting_plan = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    # What the price on the person's button still leaves for the steps that start by themselves.
    credits_left = models.PositiveBigIntegerField(null=True)
    jobs_handled = models.PositiveIntegerField(default=0)
    report_job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    sealed_findings = models.BinaryField(default=b"")
    findings = Sealed[Findings | None](Findings, empty=None)
    # A copy of `judge()`, for queries that cannot decrypt.
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    # Fingerprints of a feed scan's items. They outlast its digest, or its items would be new again.
    sealed_reported_items = models.BinaryField(default=b"")
    reported_items = Sealed[tuple[str, ...]](tuple[str, ...], empty=())
    may_recover = models.BooleanField(default=False)  # a report may still turn up for a job of it
    closed_steps = models.JSONField(default=list)  # the next steps taken or dismissed, by index
    sealed_feedback = models.BinaryField(default=b"")
    feedback = Sealed(str, empty="")
    finished_at = models.DateTimeField(null=True)
    seen_at = models.DateTimeField(null=True)

    times_before = 0  # on the home page, the earlier unread runs that had the same to say

    class Meta:
        indexes = [
            models.Index(fields=["mission", "-created_at"]),
            models.Index(fields=["owner", "seen_at", "-created_at"]),
            models.Index(fields=["status"]),
            models.Index(fields=["id"], condition=Q(may_recover=True), name="runs_to_recover"),
            models.Index(fields=["-created_at", "-id"]),
        ]
        constraints = [
            models.UniqueConstraint(fields=["mission", "slot"], name="one_run_per_slot"),
            models.UniqueConstraint(
                fields=["mission"], condition=Q(status="running"), name="one_live_run"
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def is_live(self) -> bool:
        return self.status == self.Status.RUNNING

    @property
    def is_for_the_present_objective(self) -> bool:
        changed_at = self.mission.objective_changed_at
        return changed_at is None or self.created_at >= changed_at

    @property
    def has_deleted_report(self) -> bool:
        return self.status == self.Status.COMPLETED and self.report_job_id is None

    @property
    def is_unchanged(self) -> bool:
        return self.judge() == self.Verdict.QUIET

    def judge(self) -> str:
        """The one place that decides whether "No change" may be said. Empty without findings."""
        if (findings := self.findings) is None:
            return ""
        if findings.doubt:
            return self.Verdict.DOUBTFUL
        if not findings.nothing_changed:
            return self.Verdict.NEWS
        # An empty feed scan in place of the research says nothing about what changed.
        return self.Verdict.PARTIAL if findings.has_gaps or self.fell_back else self.Verdict.QUIET

    @property
    def is_private(self) -> bool:
        return Job.objects.filter(run_id=self.pk, consent__isnull=False).exists()

    def research_jobs(self) -> list[Job]:
        """Without the look at the watched pages, which goes on beside them."""
        return [job for job in self.jobs() if job.kind != Kind.WATCH]

    def jobs(self) -> list[Job]:
        return list(Job.objects.filter(run_id=self.pk).order_by("created_at"))

    def add_remark(self, *sentences: object) -> None:
        self.remark = " ".join([self.remark, *map(str, sentences)]).strip()


class Cell(Owned):
    """One value of a mission's table, as it is now."""

    mission = models.ForeignKey(Mission, models.CASCADE, related_name="cells")
    key = models.CharField(max_length=64)  # a keyed fingerprint of its row and column
    sealed_state = models.BinaryField()
    state = Sealed[CellState | None](CellState, empty=None)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mission", "key"], name="one_cell")]


class Observation(Owned):
    """A cell's value from the time that it changed. Without a run, the person typed it."""

    cell = models.ForeignKey(Cell, models.CASCADE, related_name="observations")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+")
    sealed_sighting = models.BinaryField()
    sighting = Sealed[Sighting | None](Sighting, empty=None)
