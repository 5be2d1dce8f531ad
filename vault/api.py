from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from ninja import Query
from pydantic import Field

from accounts.callers import ApiRequest
from plumbing import rest
from vault import audit, consents
from vault.withdrawal import Reads

router = rest.router("Context")


class AuditQuery(rest.Page):
    limit: int = Field(200, ge=1, le=1000)
    mission_id: Annotated[UUID | None, Field(alias="missionId")] = None


class AuditItem(rest.Camel):
    task_id: UUID | None
    tool: str
    query: str
    record_ids: list[UUID]
    outcome: audit.Outcome
    at: datetime


class Audit(rest.Camel):
    items: list[AuditItem]
    count: int


@router.get("/me/audit", response=rest.replies(ok=Audit))
def get_audit(request: ApiRequest, wanted: Query[AuditQuery]) -> dict[str, Any]:
    """Every read of the caller's notes, newest first. The passages are shown in the browser."""
    rows = audit.rows_of(request.auth.user, wanted.mission_id)
    lines = list(audit.read(wanted.of(rows)))
    terms = filter(None, map(consents.last, {line.row.receipt.mission_id for line in lines}))
    reads = {each.mission_id: Reads(each) for each in terms}

    def query(line: audit.Line) -> str:
        """An agent searches with the words that it has read."""
        receipt = line.row.receipt
        of_mission = reads.get(receipt.mission_id)
        return line.query if of_mission and not of_mission.any_taken_back(receipt.job_id) else ""

    items = [
        AuditItem(
            task_id=line.row.receipt.job_id,
            tool=line.row.tool,
            query=query(line),
            record_ids=line.row.record_ids,
            outcome=audit.Outcome(line.row.outcome),
            at=line.row.at,
        )
        for line in lines
    ]
    return {"items": items, "count": rows.count()}
