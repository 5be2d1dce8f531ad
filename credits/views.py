from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.functional import SimpleLazyObject

from accounts.middleware import SignedIn
from accounts.models import User
from credits import charts, ledger
from credits.models import Entry


def balance_in_context(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    if not isinstance(user, User):
        return {}
    return {"balance": SimpleLazyObject(lambda: ledger.balance(user))}


def statement(request: SignedIn) -> HttpResponse:
    entries = Entry.objects.filter(account_id=request.user.pk)
    days = charts.spending_by_day(entries)
    context = {
        "holds": ledger.open_holds().filter(account_id=request.user.pk),
        "page": Paginator(entries.order_by("-id"), 50).get_page(request.GET.get("page")),
        "days": days,
        "recent_total": sum(day.value for day in days),
    }
    return render(request, "credits/statement.html", context)
