from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from uuid import UUID

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from plumbing.models import Owned
from research import explanations
from research.models.kinds import TRAITS, Kind, Traits
from research.providers.contract import DEFAULT_TOOLS, Task, Tools
from research.providers.description import Provider
from research.providers.filters import NO_FILTERS, Filters
from research.providers.registry import PROVIDERS
from research.reports.content import Content
from research.tracking.parts import Part
from research.tracking.results import Sighting
from research.tracking.tables import NO_TABLE, Row, Table
from vault.models import Consent
from vault.sealed import Sealed


class State(models.TextChoices):
    QUEUED = "queued", gettext_lazy("Queued")
    SUBMITTING = "submitting", gettext_lazy("Starting")
    RUNNING = "running", gettext_lazy("Running")
    COMPLETED = "completed", gettext_lazy("Completed")
    FAILED = "failed", gettext_lazy("Failed")
    CANCELLED = "cancelled", gettext_lazy("Cancelled")
    TIMED_OUT = "timed_out", gettext_lazy("Timed out")
    LOST = "lost", gettext_lazy("Lost")


LIVE = [State.QUEUED, State.SUBMITTING, State.RUNNING]
ENDED_BADLY = [State.FAILED, State.TIMED_OUT, State.LOST]
ON_THE_ENGINE = Q(provider_id__in=[id for id, each in PROVIDERS.items() if each.runs_here])


@dataclass(frozen=True)
class Excerpt:
    """A passage of the person's own library. Its text is dropped when the job ends."""

    number: int
    title: str
    url: str
    day: date
    text: str
    is_googles: bool = False
    job_id: UUID | None = None


@dataclass(frozen=True)
class FromTheLibrary:
    """What a question was answered from, and where its follow-ups look."""

    excerpts: tuple[Excerpt, ...] = ()
    mission_id: UUID | None = None
    since: date | None = None
    until: date | None = None


@dataclass(frozen=True)
class Order:
    """What was asked for. `prompts` adds the parent's report or the notes when it is sent."""

    brief: str = ""
    topic: str = ""  # the question alone, where the brief also carries instructions
    tools: Tools = DEFAULT_TOOLS
    attachment_ids: tuple[UUID, ...] = ()
    avoid: tuple[str, ...] = ()
    feeds: tuple[str, ...] = ()
    # The brief says these in words too, for a provider that has no field for them.
    filters: Filters = NO_FILTERS
    language: str = ""
    urls: tuple[str, ...] = ()
    draws_on: tuple[UUID, ...] = ()  # the private jobs whose text the brief repeats
    dearest: int | None = None  # the most that a provider who takes over may cost
    first_brief: str = ""  # after a plan, where `brief` holds only its changes or its approval
    already_reported: tuple[str, ...] = ()  # fingerprints of feed items, from deleted digests
    time_frame: str = ""  # for a feed scan. Any other job has it in its brief.
    text: str = ""  # Markdown from elsewhere, to be checked
    table: Table = NO_TABLE  # for the engine. A vendor is asked for it in the brief.
    known: tuple[Sighting, ...] = ()  # its values so far. Only a private job gets private ones.
    earlier_rows: tuple[Row, ...] = ()  # that it has found in earlier runs
    pages: tuple[str, ...] = ()  # that the mission watches
    parts: tuple[Part, ...] = ()  # of those, that the person has picked or ignored
    read_everything: bool = False  # each shared record in turn, in place of a search
    appendix: Content | None = None  # what code found in those, to follow a vendor's answer
    library: FromTheLibrary | None = None
    # For the engine's research:
    may_ask: bool = False  # a person is there to answer questions about the brief
    steering: tuple[str, ...] = ()  # what they have said while it ran
    write_now: bool = False
    section: int | None = None  # of its parent's report, which `brief` revises. 0 is the opening.
    goes_on: bool = False  # it repeats its parent's order, from what that had gathered

    @property
    def messages(self) -> list[tuple[str, list[str], bool]]:
        """Each of `steering`, the topics that code would leave out, and whether it is unclear."""
        from research.engine.omissions import is_unclear, topics_in

        return [(each, topics_in(each), is_unclear(each)) for each in self.steering]


class Job(Owned):
    """One paid piece of work at one provider. docs/architecture.md lists its changes of state."""

    class Reads(models.TextChoices):
        MCP = "mcp", gettext_lazy("through the context server")
        INLINE = "inline", gettext_lazy("as passages in the request")

    class PendingCall(models.TextChoices):
        """What is left to do at the provider once the job has ended."""

        CANCEL = "cancel"
        DELETE = "delete"
        RECOVER = "recover"
        IDENTIFY = "identify"  # recover, once the run proves to be this job's
        USAGE = "usage"

    class Canceller(models.TextChoices):
        OWNER = "owner"
        OPERATOR = "operator"
        PROVIDER = "provider"

    kind = models.CharField(
        gettext_lazy("kind"), max_length=10, choices=Kind, default=Kind.RESEARCH
    )
    state = models.CharField(
        gettext_lazy("state"), max_length=10, choices=State, default=State.QUEUED
    )
    provider_id = models.CharField(gettext_lazy("provider"), max_length=40)
    model = models.CharField(gettext_lazy("model"), max_length=100, blank=True)
    price = models.PositiveIntegerField(
        gettext_lazy("price"),
    )
    is_deep = models.BooleanField(default=False)
    auto_routed = models.BooleanField(default=False)
    assistant = models.CharField(max_length=36, blank=True)  # that bought it, within its limit
    # Of its messages. It is fixed, as some reach a prompt, and a resumed job must ask the same.
    reading_language = models.CharField(max_length=12, default="en-gb")

    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")
    replaced_by = models.OneToOneField("self", models.PROTECT, null=True, related_name="+")
    mission_id = models.UUIDField(gettext_lazy("mission id"), null=True, db_index=True)
    run_id = models.UUIDField(null=True, db_index=True)
    comparison_id = models.UUIDField(null=True, db_index=True)
    consent = models.ForeignKey(Consent, models.PROTECT, null=True, related_name="+")
    reads_notes = models.CharField(max_length=6, choices=Reads, blank=True)

    # Keyed fingerprints: of the reason that the job exists, and of what was asked.
    intent = models.CharField(max_length=64, blank=True)
    asked = models.CharField(max_length=64, blank=True)

    sealed_title = models.BinaryField(default=b"")
    title = Sealed(str, empty="")
    sealed_order = models.BinaryField(default=b"")
    order = Sealed(Order, empty=Order())
    sealed_upstream_id = models.BinaryField(default=b"")
    upstream_id = Sealed(str, empty="")
    upstream_digest = models.CharField(max_length=64, blank=True)  # outlives the id
    sealed_thoughts = models.BinaryField(default=b"")
    thoughts = Sealed[tuple[str, ...]](tuple[str, ...], empty=())
    sealed_stream_cursor = models.BinaryField(default=b"")
    stream_cursor = Sealed(str, empty="")
    sealed_error_detail = models.BinaryField(default=b"")
    error_detail = Sealed(str, empty="")

    # When a worker should next act. While one is acting, this is the end of its lease.
    due_at = models.DateTimeField(gettext_lazy("due at"), null=True)
    claim_id = models.UUIDField(null=True)  # the last claim, which alone may submit or requeue it
    is_preparing = models.BooleanField(default=False)  # claimed, and certainly not yet sent
    pending_call = models.CharField(
        gettext_lazy("pending call"), max_length=10, choices=PendingCall, blank=True
    )
    tries = models.PositiveIntegerField(default=0)  # of the current step, in a row
    parent_forgotten = models.BooleanField(default=False)
    cancelled_by = models.CharField(max_length=10, choices=Canceller, blank=True)
    error_code = models.CharField(gettext_lazy("last error"), max_length=40, blank=True)
    needs_attention = models.BooleanField(default=False)
    plan_discarded = models.BooleanField(default=False)
    # Once a plan's mission has another brief: a keyed fingerprint of the one that it was made for.
    former_brief = models.CharField(max_length=64, blank=True)
    recovered = models.BooleanField(default=False)

    # Empty as long as the provider cannot have billed anything.
    submitted_at = models.DateTimeField(gettext_lazy("submitted at"), null=True)
    polled_at = models.DateTimeField(gettext_lazy("last poll"), null=True)
    finished_at = models.DateTimeField(gettext_lazy("finished at"), null=True)
    read_at = models.DateTimeField(null=True)
    delete_upstream_at = models.DateTimeField(null=True)
    erased_at = models.DateTimeField(gettext_lazy("erased at"), null=True)

    usage = models.JSONField(gettext_lazy("usage"), default=dict)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    searches = models.PositiveBigIntegerField(default=0)
    cached_tokens = models.PositiveBigIntegerField(default=0)  # among the input tokens
    microdollars = models.PositiveBigIntegerField(null=True)  # the cost, if the provider stated it

    class Meta:
        verbose_name, verbose_name_plural = gettext_lazy("job"), gettext_lazy("jobs")
        indexes = [
            models.Index(fields=["-created_at", "-id"]),
            models.Index(fields=["owner", "-created_at"]),
            models.Index(fields=["owner", "asked"]),
            models.Index(fields=["state", "due_at"]),
            models.Index(fields=["due_at"]),
            models.Index(fields=["submitted_at", "price"]),
            models.Index(fields=["owner", "read_at", "-created_at"]),
            models.Index(fields=["owner", "kind", "-created_at", "erased_at"]),
            models.Index(fields=["owner", "finished_at", "-created_at"]),
            models.Index(
                fields=["finished_at"], condition=Q(needs_attention=True), name="jobs_to_attend"
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "intent"], condition=~Q(intent=""), name="one_job_per_intent"
            ),
            models.CheckConstraint(
                condition=Q(state__in=LIVE, due_at__isnull=False, finished_at=None)
                | (~Q(state__in=LIVE) & Q(finished_at__isnull=False)),
                name="live_jobs_come_due",
            ),
            models.CheckConstraint(
                condition=Q(reads_notes="") | Q(consent__isnull=False), name="notes_need_consent"
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    def get_state_display(self) -> str:  # type: ignore[no-redef, unused-ignore]
        """A request that is on its way cannot be called back, so its job ends only afterwards."""
        if self.is_live and self.cancelled_by:
            return _("Cancelling")
        return _("Not found") if self.found_no_answer else str(State(self.state).label)

    def ancestors(self) -> Iterator["Job"]:
        """The jobs that it builds on, nearest first."""
        job = self.parent
        while job:
            yield job
            job = job.parent

    @property
    def provider(self) -> Provider:
        return PROVIDERS[self.provider_id]

    @property
    def traits(self) -> Traits:
        return TRAITS[self.kind]

    @property
    def task(self) -> Task:
        return Task.ANSWER if self.reads_notes == self.Reads.INLINE else self.traits.task

    @property
    def is_live(self) -> bool:
        return self.state in LIVE

    @property
    def is_private(self) -> bool:
        return self.consent_id is not None

    @property
    def is_unwritten(self) -> bool:
        """No provider wrote a pasted text, or the list of what changed on watched pages."""
        return self.kind in (Kind.TEXT, Kind.WATCH)

    @property
    def byline(self) -> str:
        return str(Kind(self.kind).label) if self.is_unwritten else self.provider.shown_label

    @property
    def kind_and_byline(self) -> str:
        kind = "" if self.kind == Kind.RESEARCH else str(Kind(self.kind).label)
        return " · ".join(dict.fromkeys(filter(None, (kind, self.byline))))

    @property
    def is_own_research(self) -> bool:
        """On the web, by the engine. Only this can be steered, revised or tried again."""
        return self.kind == Kind.RESEARCH and self.provider.runs_here and not self.is_private

    @property
    def is_a_new_version(self) -> bool:
        """Of its parent's report."""
        return self.is_own_research and (self.order.goes_on or self.order.section is not None)

    @property
    def has_own_consent(self) -> bool:
        return self.is_private and self.mission_id is None

    @property
    def found_no_answer(self) -> bool:
        """It is refunded like a failure, but nothing went wrong."""
        return self.state == State.FAILED and self.error_code in explanations.NOT_FOUND

    @property
    def is_outdated_plan(self) -> bool:
        return self.kind == Kind.PLAN and bool(self.former_brief) and not self.plan_discarded

    @property
    def is_grounded(self) -> bool:
        return self.provider.vendor.is_grounded and self.task == Task.RESEARCH

    @property
    def is_simulated(self) -> bool:
        return self.provider.is_simulated

    @property
    def status(self) -> str:
        """The state as the API names it."""
        return State.QUEUED if self.state == State.SUBMITTING else self.state

    @property
    def noun(self) -> str:
        return self.traits.noun if self.state == State.COMPLETED else "job"

    @property
    def is_charged(self) -> bool:
        if self.state == State.CANCELLED:
            return self.cancelled_by == self.Canceller.OWNER and self.submitted_at is not None
        return self.state == State.COMPLETED and not self.recovered

    @property
    def cost(self) -> int:
        """The credits that it holds or was charged."""
        return self.price if self.is_live or self.is_charged else 0

    @property
    def elapsed(self) -> timedelta:
        exact = (self.finished_at or timezone.now()) - self.created_at
        return timedelta(seconds=int(exact.total_seconds()))

    @property
    def explanation(self) -> str:
        """Why it has no report, what became of the credits, and what to do."""
        if self.state == State.CANCELLED:
            return explanations.of_cancel(
                self.cancelled_by, self.price, charged=self.is_charged, revoked=self._was_revoked
            )
        if self.state in ENDED_BADLY:
            was_cancelled = self.state == State.LOST and bool(self.cancelled_by)
            return explanations.of_failure(
                self.state, self.error_code, self.provider, self.price, was_cancelled=was_cancelled
            )
        return ""

    @property
    def _was_revoked(self) -> bool:
        """Revoking a consent cancels its jobs, so it did if it came before the job's end."""
        revoked_at = self.consent and self.consent.revoked_at
        return bool(revoked_at and self.finished_at and revoked_at <= self.finished_at)


class Attachment(Owned):
    """A file that belongs to a mission, or else to one job."""

    mission_id = models.UUIDField(gettext_lazy("mission id"), null=True, db_index=True)
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="attachments")
    mime = models.CharField(max_length=40, blank=True)  # empty if no vendor takes such a file
    size = models.PositiveIntegerField()
    sealed_name = models.BinaryField()
    name = Sealed(str, empty="")
    sealed_data = models.BinaryField()
    data = Sealed(bytes, empty=b"")
