"""Jobs and providers as the REST API spells them."""

import base64
from dataclasses import asdict, replace
from datetime import date, datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.utils.translation import gettext as _
from pydantic import Field

from plumbing import rest
from research.jobs import annotations, checking, exports, filtering, storage
from research.jobs.intake import MAX_BRIEF
from research.models import ENDED_BADLY, Job, Kind, State
from research.providers.filters import NO_FILTERS, Filters
from research.reports.citations import with_source_list
from research.reports.links import is_web_url

JobStatus = Literal["queued", "running", "completed", "failed", "cancelled", "timed_out", "lost"]
Entry = Annotated[str, Field(max_length=2000)]


class Aims(rest.Body):
    """What jobs and missions both take. The engine enforces the filters."""

    include_domains: list[Entry] | None = Field(None, max_length=filtering.MAX_DOMAINS)
    exclude_domains: list[Entry] | None = Field(None, max_length=filtering.MAX_DOMAINS)
    since: date | None = Field(None, description="Use nothing that was published earlier.")
    undated: bool | None = Field(None, description="With `since`, keep pages that give no date.")
    scholarly: bool | None = None
    language: str | None = Field(None, max_length=100, description="Of the report.")
    urls: list[Entry] | None = Field(None, max_length=filtering.MAX_URLS, description="To read.")

    def changed(self, filters: Filters = NO_FILTERS) -> Filters:
        """These filters, with whatever the request has set or cleared."""
        read = {
            "include_domains": filtering.read_domains(self.include_domains or ()),
            "exclude_domains": filtering.read_domains(self.exclude_domains or ()),
            "since": filtering.read_since(self.since),
            "undated": bool(self.undated),
            "scholarly": bool(self.scholarly),
        }
        given: dict[str, Any] = {name: read[name] for name in read.keys() & self.model_fields_set}
        changed = replace(filters, **given)
        if given.keys() & {"include_domains", "exclude_domains"}:
            filtering.refuse_contradictions(changed)
        return changed

    @property
    def language_line(self) -> str:
        return " ".join((self.language or "").split())


class QuickRequest(Aims):
    query: str = Field(
        description=f"The brief: 1 to {MAX_BRIEF:,} characters.", examples=["Heat pump grants"]
    )
    provider: str | None = None


class ResearchRequest(QuickRequest):
    plan_only: bool | None = Field(None, description="Ask for a plan, or for changes to one.")
    previous_task_id: str | None = Field(
        None, description="A plan to refine or approve, or a report to research further."
    )


class SteerRequest(rest.Body):
    message: str | None = Field(None, description="What the research should do differently.")
    finish: bool | None = Field(None, description="Have it write from what it has.")
    leave_out: bool | None = Field(None, description="The message is a topic to leave out.")


class ReviseRequest(rest.Body):
    section: str | int = Field(description="A heading, or its number from 1. The opening is 0.")
    instruction: str = Field(examples=["Go deeper on backups"])


class Citation(rest.Camel):
    number: int
    url: str | None
    title: str
    published: date | None = None
    retrieved_at: datetime | None = None
    authors: list[str] = []
    doi: str | None = None
    remarks: list[str] = Field(
        [], description="Such as “retracted”, “preprint” or “abstract only”."
    )
    quotes: list[str] = Field([], description="Slices of the page, as Nightbrief read it.")


class Visualization(rest.Camel):
    mime: str
    data: str = Field(description="Base64.")


class Answer(rest.Camel):
    answer: str = Field(description="The provider's Markdown. Treat it as untrusted.")
    citations: list[Citation]
    visualizations: list[Visualization]


class Correction(rest.Camel):
    sentence: str
    original: str
    corrected: str


class Result(rest.Camel):
    answer: Answer
    usage: dict[str, Any]
    notices: list[str]
    corrections: list[Correction] = Field([], description="The reader's. `answer` is unchanged.")


class JobSummary(rest.Camel):
    task_id: UUID
    status: JobStatus
    provider_id: str
    cost_credits: int = Field(description="The price. `charged` says whether it was captured.")
    charged: bool
    kind: Kind
    simulated: bool
    private: bool
    mission_id: UUID | None
    replaced_by: UUID | None = Field(description="The job that auto-routing moved on to.")
    created_at: datetime
    finished_at: datetime | None


class JobOut(JobSummary):
    error: rest.Problem | None
    result: Result | None


class JobPage(rest.Camel):
    items: list[JobSummary]
    count: int


class ProviderOut(rest.Camel):
    id: str
    label: str
    kind: Literal["background", "quick", "feeds"]
    price: int
    configured: bool
    health: Literal["untried", "healthy", "failing", "paused"]
    paused_until: datetime | None
    features: list[str]


def summary(job: Job) -> dict[str, Any]:
    return {
        "task_id": job.pk,
        "status": str(job.status),
        "provider_id": job.provider_id,
        "cost_credits": job.price,
        "charged": job.is_charged,
        "kind": job.kind,
        "simulated": job.is_simulated,
        "private": job.is_private,
        "mission_id": job.mission_id,
        "replaced_by": job.replaced_by_id,
        "created_at": job.created_at,
        "finished_at": job.finished_at,
    }


def in_full(job: Job, *, with_content: bool = True) -> dict[str, Any]:
    error = problem(job, with_content=with_content)
    return summary(job) | {"error": error, "result": result(job) if with_content else None}


def problem(job: Job, *, with_content: bool = True) -> rest.Problem | None:
    if job.state not in ENDED_BADLY:
        return None
    detail = job.error_detail if with_content else ""
    said = "" if job.provider.runs_here else _("The provider said:") + " "
    message = f"{job.explanation} {said}{detail}" if detail else job.explanation
    return rest.Problem(code="lost" if job.state == State.LOST else job.error_code, message=message)


def result(job: Job) -> Result | None:
    if job.is_live or (report := storage.report_of(job)) is None:
        return None
    content, __ = checking.with_evidence(job, report)
    answer = Answer(
        answer=with_source_list(replace(content, text=content.with_trail)),
        citations=[
            Citation.model_validate(
                asdict(s) | {"url": s.url if is_web_url(s.url) else None, "doi": s.doi or None}
            )
            for s in content.sources
        ],
        visualizations=[
            Visualization(mime=chart.mime, data=base64.b64encode(chart.data).decode())
            for chart in exports.charts(report)
        ],
    )
    return Result(
        answer=answer,
        usage=job.usage,
        notices=list(exports.notices(job, report, content)),
        corrections=[
            Correction(sentence=mark.sentence, original=mark.words, corrected=mark.text)
            for __, mark in annotations.corrections([job])
        ],
    )
