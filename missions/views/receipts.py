"""What has left the vault, and who can read it right now."""

from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from accounts.middleware import SignedIn
from mcp_tokens.models import Token
from missions import receipts
from missions.models import Mission
from missions.views.frame import header
from research.models import LIVE, Job
from vault import audit
from vault.models import AuditRow


def of_account(request: SignedIn) -> HttpResponse:
    return render(request, "vault/receipts.html", _page(request, audit.rows_of(request.user)))


def of_mission(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    context = _page(request, audit.rows_of(request.user, mission.pk)) | header(mission)
    return render(request, "missions/receipts.html", context | {"tab": "audit"})


def as_csv(request: SignedIn, mission_id: UUID | None = None) -> HttpResponse:
    if mission_id:
        Mission.access(request.user, mission_id)
    return receipts.as_csv(audit.rows_of(request.user, mission_id))


def live_access(request: SignedIn) -> HttpResponse:
    """Only a vendor's agent has a token. The engine and a plain request get notes without one."""
    tokens = list(
        Token.objects.live()
        .filter(owner=request.user)
        .select_related("receipt")
        .order_by("-created_at")
    )
    private = Job.objects.filter(owner=request.user, state__in=LIVE, consent__isnull=False)
    others = private.exclude(pk__in=[token.job_id for token in tokens if token.job_id])
    context = {
        "tokens": tokens,
        "jobs": list(others.select_related("consent").order_by("-created_at")),
    }
    return render(request, "missions/live_access.html", context)


def _page(request: SignedIn, rows: QuerySet[AuditRow]) -> dict[str, Any]:
    page = Paginator(rows, 40).get_page(request.GET.get("page"))
    return {"page": page, "lines": list(audit.read(page))}
