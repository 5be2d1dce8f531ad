from collections import defaultdict
from dataclasses import asdict, replace
from datetime import date, datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.db import transaction
from django.db.models import F, Window
from django.db.models.functions import RowNumber
from ninja import Query, Status
from pydantic import Field

from accounts.callers import ApiRequest
from mcp_tokens import tokens
from missions import editing, overview, tracking_api
from missions.briefs import Brief
from missions.models import Depth, Mission, Run
from missions.running import runs
from missions.tracking_api import ChangesOut, TableIn, changes_of
from plumbing import rest
from research.jobs import filtering
from research.jobs.clearance import Clearance
from research.models import LIVE, Job
from research.schemas import Aims
from research.tracking import watched
from vault import consents, grants

router = rest.router("Missions")

RUNS_SHOWN = 100
Title = Annotated[str, Field(max_length=200)]
Cron = Annotated[str, Field(max_length=100)]
Feeds = Annotated[list[Annotated[str, Field(max_length=2000)]], Field(max_length=500)]

Words = Annotated[str, Query(max_length=200)]
AtMost = Annotated[int | None, Query(alias="atMost", ge=0, le=10**12)]


class MissionChanges(Aims):
    title: Title | None = None
    tags: Annotated[list[Title], Field(max_length=100)] | None = None
    pinned: bool | None = None
    objective: str | None = None
    depth: Depth | None = None
    provider: str | None = None
    cron: Cron | None = None
    timezone: str | None = None
    feeds: Feeds | None = None
    table: TableIn | None = Field(None, description="Null removes it, and keeps its history.")
    pages: Feeds | None = Field(
        None, description="To watch. A heading, or `css:` and a selector, may follow an address."
    )
    only_on_change: bool | None = Field(None, description="Scheduled research waits for a change.")
    check_sources: bool | None = Field(None, description="Check each of a vendor's reports.")
    read_everything: bool | None = Field(None, description="Read each shared record in turn.")
    state: Literal["active", "paused", "archived"] | None = None


class NewMission(MissionChanges):
    objective: str
    depth: Depth


class RunOut(rest.Camel):
    id: UUID
    status: Run.Status
    task_ids: list[UUID]
    waiting_plan_id: UUID | None = Field(None, description="The plan to approve or change.")
    remark: str
    started_at: datetime
    changes: ChangesOut | None = Field(None, description="Only where one mission is asked for.")


class MissionOut(rest.Camel):
    id: UUID
    title: str
    tags: list[str]
    pinned: bool
    objective: str
    depth: Depth
    provider: str | None
    cron: str | None
    timezone: str
    feeds: list[str]
    include_domains: list[str]
    exclude_domains: list[str]
    since: date | None
    undated: bool
    scholarly: bool
    language: str | None
    urls: list[str]
    check_sources: bool
    table: TableIn | None
    pages: list[str]
    only_on_change: bool
    read_everything: bool
    state: Mission.State
    pause_reason: str
    next_run_at: datetime | None
    runs: list[RunOut] = Field(description=f"The newest {RUNS_SHOWN}, newest first.")


class MissionPage(rest.Camel):
    items: list[MissionOut]
    count: int


@router.get("/missions", response=rest.replies(ok=MissionPage))
def list_missions(
    request: ApiRequest, page: Query[rest.Page], q: Words = "", tag: Words = ""
) -> dict[str, Any]:
    """`q` looks in titles, objectives and tags."""
    mine = Mission.objects.filter(owner=request.auth.user).order_by("-created_at")
    missions = overview.matching(mine, q.strip(), tag.strip())
    return {"items": _describe(page.of(missions)), "count": missions.count()}


@router.post("/missions", response=rest.replies(created=MissionOut))
def create_mission(request: ApiRequest, body: NewMission) -> Status[Any]:
    """Creating a mission starts no run."""
    return Status(201, _change(Mission.blank(request.auth.user), body))


@router.get("/missions/{id}", response=rest.replies(ok=MissionOut))
def get_mission(request: ApiRequest, id: str) -> dict[str, Any]:
    described = _describe([mission := Mission.access(request.auth.user, id)])[0]
    clearance = Clearance.of(request.auth)
    ended = mission.runs.in_bulk([each["id"] for each in described["runs"]])
    for run in described["runs"]:
        if run["id"] in ended:
            run["changes"] = changes_of(ended[run["id"]], clearance)
    return described


@router.patch("/missions/{id}", response=rest.replies(ok=MissionOut))
def change_mission(request: ApiRequest, id: str, body: MissionChanges) -> dict[str, Any]:
    """A new objective, or a provider of another vendor, ends the mission's consent."""
    return _change(Mission.access(request.auth.user, id), body)


@router.delete("/missions/{id}", response=rest.replies(no_content=None))
def delete_mission(request: ApiRequest, id: str) -> Status[None]:
    editing.delete(Mission.access(request.auth.user, id))
    return Status(204, None)


@router.post("/missions/{id}/run", response=rest.replies(accepted=MissionOut))
def run_mission(request: ApiRequest, id: str, at_most: AtMost = None) -> Status[Any]:
    """Start a run now. It is the first of `runs`. One dearer than `atMost` credits is refused."""
    mission = Mission.access(request.auth.user, id)
    runs.run_now(mission, at_most=at_most)
    return Status(202, _describe([mission])[0])


class TokenRequest(rest.Body):
    mission_id: str
    ttl_seconds: int | None = Field(None, description="Clamped to between an hour and seven days.")
    allowed_tools: list[str] | None = None


class TokenOut(rest.Camel):
    id: UUID
    token: str
    expires_at: datetime
    allowed_tools: list[str]


@router.post("/me/ai-mission-mcp-token", response=rest.replies(created=TokenOut), tags=["Context"])
def issue_mission_token(request: ApiRequest, body: TokenRequest) -> Status[Any]:
    """A token for /mcp/context. It needs a consent that was given in the browser."""
    mission = Mission.access(request.auth.user, body.mission_id)
    issued = tokens.issue(
        consents.current(mission.pk),
        ttl_seconds=tokens.MIN_TTL if body.ttl_seconds is None else body.ttl_seconds,
        tools=grants.TOOLS if body.allowed_tools is None else body.allowed_tools,
    )
    token = issued.token
    return Status(
        201,
        TokenOut(
            id=token.pk,
            token=issued.secret,
            expires_at=token.expires_at,
            allowed_tools=token.allowed_tools,
        ),
    )


@transaction.atomic
def _change(mission: Mission, body: MissionChanges) -> dict[str, Any]:
    given = body.model_fields_set
    if not mission._state.adding:
        mission = Mission.lock(mission.pk)  # or this could undo a change made since it was loaded
    if body.title is not None:
        mission.title = body.title
    if "tags" in given:
        mission.tags = overview.read_tags(body.tags or ())
    if body.depth not in (None, mission.depth):
        mission.depth, mission.provider_id = str(body.depth), ""
    if "provider" in given:
        mission.provider_id = body.provider or ""
    if "cron" in given:
        mission.cron, mission.every_hours = body.cron or "", None
    if body.timezone is not None:
        mission.time_zone = body.timezone
    mission.brief = _changed_brief(mission.brief, body)
    for switch in given & {"check_sources", "only_on_change"}:
        setattr(mission, switch, bool(getattr(body, switch)))
    if given - {"state"}:
        editing.save(mission)
    if body.pinned is not None:
        Mission.objects.filter(pk=mission.pk).update(is_pinned=body.pinned)
    if body.state:
        editing.set_state(mission, body.state)
    return _describe([Mission.objects.get(pk=mission.pk)])[0]


def _changed_brief(brief: Brief, body: MissionChanges) -> Brief:
    from research.providers.feeds import read_feed_list

    read = {
        "objective": brief.objective if body.objective is None else body.objective,
        "feeds": tuple(read_feed_list("\n".join(body.feeds or ()))),
        "language": body.language_line,
        "urls": filtering.read_urls(body.urls or ()),
        "pages": watched.read_list(body.pages or ()),
        "read_everything": bool(body.read_everything),
    }
    given: dict[str, Any] = {name: read[name] for name in read.keys() & body.model_fields_set}
    brief = replace(brief, filters=body.changed(brief.filters), **given)
    if "table" not in body.model_fields_set:
        return brief
    table = body.table or TableIn(columns=[])
    return replace(brief, table=table.applied_to(brief.table, brief.read_everything))


def _describe(missions: list[Mission]) -> list[dict[str, Any]]:
    place = Window(RowNumber(), partition_by="mission", order_by=F("created_at").desc())
    ranked = Run.objects.filter(mission__in=missions).annotate(place=place)
    recent = list(
        ranked.filter(place__lte=RUNS_SHOWN).defer("sealed_findings").order_by("-created_at")
    )
    task_ids, runs_of = defaultdict(list), defaultdict(list)
    jobs = Job.objects.filter(run_id__in=[run.pk for run in recent], erased_at=None)
    busy = set()
    for run_id, job_id, state in jobs.order_by("created_at").values_list("run_id", "pk", "state"):
        task_ids[run_id].append(job_id)
        if state in LIVE:
            busy.add(run_id)
    for run in recent:
        runs_of[run.mission_id].append(
            {
                "id": run.pk,
                "status": run.status,
                "task_ids": task_ids[run.pk],
                "waiting_plan_id": None if run.pk in busy else run.waiting_plan_id,
                "remark": run.remark,
                "started_at": run.created_at,
            }
        )
    return [
        {
            "id": mission.pk,
            "title": mission.title,
            "tags": mission.tags,
            "pinned": mission.is_pinned,
            "objective": (brief := mission.brief).objective,
            "depth": mission.depth,
            "provider": mission.provider_id or None,
            "cron": mission.cron or None,
            "timezone": mission.time_zone,
            "feeds": brief.feeds,
            **asdict(brief.filters),
            "language": brief.language or None,
            "urls": brief.urls,
            "table": tracking_api.described(brief.table),
            "pages": brief.pages,
            "only_on_change": mission.only_on_change,
            "read_everything": brief.read_everything,
            "check_sources": mission.check_sources,
            "state": mission.state,
            "pause_reason": mission.pause_reason,
            "next_run_at": mission.next_run_at,
            "runs": runs_of[mission.pk],
        }
        for mission in missions
    ]
