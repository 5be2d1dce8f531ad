"""Checks over REST."""

from typing import Any, cast
from uuid import UUID

from django.utils.translation import gettext as _
from ninja import Status
from pydantic import Field

from accounts.callers import ApiRequest
from plumbing import rest
from plumbing.errors import NotFound, Refusal
from research import schemas
from research.api import IDEMPOTENCY_KEY
from research.checks.claims import Basis, Claim, Verdict
from research.jobs import annotations, checking, standalone, storage
from research.jobs.intake import Intent
from research.models import Job, Kind, Report, State
from research.reports import statements
from research.reports.content import Source
from research.reports.links import is_web_url
from research.reports.overlay import claims_for

router = rest.router("Checks")


class CheckRequest(rest.Body):
    text: str | None = Field(None, description="Markdown whose sentences cite by link or footnote.")
    task_id: str | None = Field(None, description="Or else the job whose report is to be checked.")


class ClaimOut(rest.Camel):
    text: str
    url: str | None = Field(description="The cited page that the verdict rests on most.")
    verdict: Verdict
    basis: Basis = Field(description="`brief` and `judgement` are `unclear`, but are no doubts.")
    reason: str
    quote: str | None = Field(description="A slice of that page, as Nightbrief read it.")
    urls: list[str] = Field(description="All that the sentence cites.")
    quotes: list[str] = Field(description="`quote`, and any others that the verdict rests on.")
    moved_from: Verdict | None = Field(description="The check before's, if the verdict has moved.")


class CheckOut(rest.Camel):
    id: UUID
    status: schemas.JobStatus
    cost_credits: int
    error: rest.Problem | None
    claims: list[ClaimOut]
    uncited_figures: list[str] = Field(description="Sentences that have a figure and no citation.")
    uncited_sentences: int = Field(description="All that cite nothing, and so went unchecked.")
    notices: list[str]


@router.post("/checks", response=rest.replies(accepted=CheckOut))
def start_check(request: ApiRequest, body: CheckRequest, key: str = IDEMPOTENCY_KEY) -> Status[Any]:
    """Compare each cited sentence with the page that it cites. A match is not proof."""
    if body.text is not None and body.task_id is None:
        draft = checking.of_text(body.text)
    elif body.task_id is not None and body.text is None:
        draft = checking.of_report(standalone.access(request.auth, body.task_id))
    else:
        raise Refusal(_("Send either text or taskId."))
    intent = Intent(key and f"api:{key}", ("check", body.text, body.task_id))
    return Status(202, described(checking.start(request.auth.user, draft, intent)))


@router.get("/checks/{id}", response=rest.replies(ok=CheckOut))
def get_check(request: ApiRequest, id: str) -> CheckOut:
    """The id of an engine job gives the verdicts that were found as its report was written."""
    job = standalone.access(request.auth, id)
    if not job.provider.runs_here or not job.traits.is_prose or job.kind == Kind.REVIEW:
        raise NotFound
    return described(job)


def described(job: Job) -> CheckOut:
    report = storage.report_of(job) if job.state == State.COMPLETED else None
    content = report.content if report else None
    about = job.parent if job.kind == Kind.CHECK and job.parent else job
    text = storage.report_of(about) if report else None
    made = annotations.marks_of(about) if about is not job else ()
    said = statements.of_content(text.content, made) if text else []
    found = report.claims if report else ()
    unjudged = [
        each for each, claim in zip(said, claims_for(said, found), strict=True) if not claim
    ]
    moved = {
        m.now: m.before.verdict for m in checking.moves(said, _before(about, text, report), found)
    }
    sources = {each.number: each for each in content.sources} if content else {}
    return CheckOut(
        id=job.pk,
        status=cast(schemas.JobStatus, str(job.status)),
        cost_credits=job.price,
        error=schemas.problem(job),
        claims=[_claim(each, sources, moved.get(each)) for each in found],
        uncited_figures=[each.text for each in unjudged if each.has_an_uncited_figure],
        uncited_sentences=sum(s.cites_nothing or s.has_an_uncited_figure for s in unjudged),
        notices=list(content.notices) if content else [],
    )


def _before(job: Job, text: Report | None, check: Report | None) -> tuple[Claim, ...]:
    checked = checking.latest(job, text, text.content) if text else None
    earlier = (
        [r for r in checked.earlier if r.created_at < check.created_at] if checked and check else []
    )
    return earlier[-1].claims if earlier else ()


def _claim(claim: Claim, sources: dict[int, Source], moved_from: Verdict | None) -> ClaimOut:
    urls = {n: url for n in claim.sources if (url := sources[n].url) and is_web_url(url)}
    quotes = [quote.text for quote in claim.quotes]
    return ClaimOut(
        text=claim.text,
        url=urls.get(claim.source),
        verdict=claim.verdict,
        basis=claim.basis,
        reason=claim.reason,
        quote=quotes[0] if quotes else None,
        urls=list(urls.values()),
        quotes=quotes,
        moved_from=moved_from,
    )
