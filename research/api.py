from dataclasses import replace
from typing import Any, Literal

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from ninja import Header, Query, Status

from accounts.callers import ApiRequest, Caller, ServiceKey
from accounts.models import User
from plumbing import rest
from plumbing.errors import NotFound
from research import schemas
from research.jobs import catalogue, exports, filtering, follow_ups, lifecycle, standalone
from research.jobs.clearance import Clearance
from research.models import Job, ProviderSettings
from research.providers.contract import CREATE_SECONDS
from research.providers.registry import PROVIDERS
from research.schemas import JobOut, QuickRequest, ResearchRequest

router = rest.router("Research")
internal = rest.router("Service to service", auth=ServiceKey())

IDEMPOTENCY_KEY = Header("", alias="Idempotency-Key", max_length=255)
USER_ID = Header(..., alias="X-User-Id", max_length=150, description="An id or a username.")
A_FILE = {"responses": {200: {"description": "The file.", "content": {"*/*": {}}}}}


@router.post("/research/async", response=rest.replies(accepted=JobOut))
def start_research(
    request: ApiRequest, body: ResearchRequest, key: str = IDEMPOTENCY_KEY
) -> Status[Any]:
    """Start a job and hold its price. The same Idempotency-Key gives the same job."""
    return _start(request.auth, body, key)


@router.get("/research/async", response=rest.replies(ok=schemas.JobPage))
def list_jobs(request: ApiRequest, page: Query[rest.Page]) -> dict[str, Any]:
    jobs = Job.objects.filter(owner=request.auth.user, erased_at=None).order_by("-created_at")
    slim = jobs.defer("sealed_order", "sealed_thoughts")
    return {"items": [schemas.summary(job) for job in page.of(slim)], "count": jobs.count()}


@router.get("/research/async/{taskId}", response=rest.replies(ok=JobOut))
def get_job(request: ApiRequest, taskId: str) -> dict[str, Any]:
    return schemas.in_full(standalone.access(request.auth, taskId))


@router.post("/research/async/{taskId}/cancel", response=rest.replies(ok=JobOut))
def cancel_job(request: ApiRequest, taskId: str) -> dict[str, Any]:
    """A job that has started is charged. One that is still queued is not."""
    job = follow_ups.access_job(request.auth.user, taskId)
    return _shown_to(request.auth, lifecycle.cancel_job(job, by=Job.Canceller.OWNER))


@router.post("/research/async/{taskId}/steer", response=rest.replies(ok=JobOut))
def steer_job(request: ApiRequest, taskId: str, body: schemas.SteerRequest) -> dict[str, Any]:
    """Redirect the engine's research while it runs. It hears this before its next turn."""
    message, finish, leave_out = body.message or "", bool(body.finish), bool(body.leave_out)
    job = standalone.steer(request.auth, taskId, message, finish=finish, leave_out=leave_out)
    return schemas.in_full(job)


@router.post("/research/async/{taskId}/revise", response=rest.replies(accepted=JobOut))
def revise_report(
    request: ApiRequest, taskId: str, body: schemas.ReviseRequest, key: str = IDEMPOTENCY_KEY
) -> Status[Any]:
    """Start a job whose report is the engine's report with one section reworked."""
    job = standalone.revise(request.auth, taskId, body.section, body.instruction, key)
    return Status(202, _shown_to(request.auth, job))


@router.get("/research/async/{taskId}/export", response=rest.replies(), openapi_extra=A_FILE)
def export_report(
    request: ApiRequest,
    taskId: str,
    format: Literal["md", "html", "docx", "pdf", "bib", "ris", "csl", "zip"] = "md",
    evidence: bool = False,
    clean: bool = False,
    with_answers: bool = Query(False, alias="followUps"),
) -> HttpResponse:
    """With `evidence`, the file ends with each cited sentence's verdict and quote.

    With `clean`, the reader's corrections stand in the place of the words that they correct.
    With `followUps`, the answers to questions about the report follow it.
    """
    job = standalone.access(request.auth, taskId)
    answers = follow_ups.answers_about(job) if with_answers else []
    answers = list(filter(Clearance.of(request.auth).allows, answers))
    return exports.as_download(job, format, with_evidence=evidence, clean=clean, answers=answers)


@router.post("/research", response=rest.replies(ok=JobOut, accepted=JobOut))
def research_now(
    request: ApiRequest, body: QuickRequest, key: str = IDEMPOTENCY_KEY
) -> Status[Any]:
    """Wait for a quick answer. 202 means that it is still under way: poll its taskId."""
    ask = replace(_ask(body), quick=True)
    job = standalone.wait_for(
        standalone.start(request.auth, ask, idempotency_key=key), CREATE_SECONDS + 10
    )
    return Status(202 if job.is_live else 200, schemas.in_full(job))


@router.get("/providers", response=rest.replies(ok=list[schemas.ProviderOut]))
def list_providers(request: ApiRequest) -> list[dict[str, Any]]:
    return [
        {
            "id": id,
            "label": PROVIDERS[id].label,
            "kind": PROVIDERS[id].kind.value,
            "price": stored.price,
            "configured": catalogue.is_configured(PROVIDERS[id]),
            "health": stored.health,
            "paused_until": stored.paused_until if stored.is_paused else None,
            "features": sorted(feature.name.lower() for feature in PROVIDERS[id].features),
        }
        for id, stored in ProviderSettings.of_all().items()
    ]


@internal.post("/research/async", response=rest.replies(accepted=JobOut))
def start_research_for(
    request: HttpRequest, body: ResearchRequest, user_id: str = USER_ID, key: str = IDEMPOTENCY_KEY
) -> Status[Any]:
    """The named user is charged."""
    return _start(_caller(user_id), body, key)


@internal.get("/research/async/{taskId}", response=rest.replies(ok=JobOut))
def get_job_for(request: HttpRequest, taskId: str, user_id: str = USER_ID) -> dict[str, Any]:
    return schemas.in_full(standalone.access(_caller(user_id), taskId))


def _ask(body: QuickRequest) -> standalone.Ask:
    return standalone.Ask(
        body.query,
        body.provider,
        filters=body.changed(),
        language=body.language_line,
        urls=filtering.read_urls(body.urls) if body.urls else (),
    )


def _start(caller: Caller, body: ResearchRequest, key: str) -> Status[Any]:
    ask = replace(_ask(body), plan_only=bool(body.plan_only), previous_id=body.previous_task_id)
    return Status(202, _shown_to(caller, standalone.start(caller, ask, idempotency_key=key)))


def _shown_to(caller: Caller, job: Job) -> dict[str, Any]:
    return schemas.in_full(job, with_content=Clearance.of(caller).allows(job))


def _caller(id_or_name: str) -> Caller:
    """Digits are an id, so that nobody can take another's bills or jobs by choosing a username."""
    is_id = id_or_name.isascii() and id_or_name.isdigit() and len(id_or_name) < 19
    user = User.objects.filter(
        is_active=True, **{"pk" if is_id else "username": id_or_name}
    ).first()
    if user is None:
        raise NotFound(_("X-User-Id names no active user."))
    return Caller(user)
