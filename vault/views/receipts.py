"""What left the vault, for the whole account or for one mission."""

from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from accounts.middleware import SignedIn
from vault import audit


def receipts_context(request: SignedIn, mission_id: UUID | None) -> dict[str, Any]:
    page = Paginator(audit.rows_of(request.user, mission_id), 40).get_page(request.GET.get("page"))
    return {"page": page, "lines": list(audit.read(page))}


def receipts(request: SignedIn) -> HttpResponse:
    return render(request, "vault/receipts.html", receipts_context(request, None))


def receipts_csv(request: SignedIn) -> HttpResponse:
    return audit.as_csv(audit.rows_of(request.user))
