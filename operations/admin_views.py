"""The operators' two pages: money, and what needs attention."""

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from accounts.models import Site
from credits import charts
from credits.exports import ledger_csv
from credits.models import Entry
from operations import attention, spending
from plumbing.admin_pages import audit
from plumbing.errors import Refusal
from research.jobs import caps, daily_limits


def money(request: HttpRequest) -> HttpResponse:
    _require(request, "credits.view_entry")
    days, providers, forecast = (
        charts.spending_by_day(Entry.objects.all()),
        spending.by_provider(),
        spending.forecast(),
    )
    context = {
        "title": pgettext("what the site spends", "Money"),
        "caps": caps.current(Site.get()),
        "site_limits": daily_limits.in_force(),
        "limits_by_person": daily_limits.by_person(),
        "days": days,
        "recent_total": sum(day.value for day in days),
        "providers": providers,
        "provider_bars": charts.bars((each.id, each.charged) for each in providers),
        "people": spending.by_person(),
        "forecast": charts.bars(forecast.most_common(spending.MAX_PEOPLE)),
        "forecast_total": forecast.total(),
    }
    return render(request, "admin/money.html", admin.site.each_context(request) | context)


def ledger(request: HttpRequest) -> HttpResponse:
    _require(request, "credits.view_entry")
    return ledger_csv(Entry.objects.all())


def needs_attention(request: HttpRequest) -> HttpResponse:
    _require(request, "research.change_job")
    if request.method != "POST":
        context = {
            "title": _("Needs attention"),
            "attention": attention.attention(),
            "switches": Site.get(),
        }
        return render(request, "admin/attention.html", admin.site.each_context(request) | context)
    try:
        row, done = attention.apply(
            *(request.POST.get(name, "") for name in ("remedy", "target", "text"))
        )
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        audit(request, [row], done)
        messages.success(request, done)
    return redirect("admin:attention")


def _require(request: HttpRequest, permission: str) -> None:
    if not request.user.has_perm(permission):
        raise PermissionDenied


def overview() -> dict[str, object]:
    site = Site.get()
    return {
        "attention": attention.attention(),
        "caps": caps.current(site),
        "site_limits": daily_limits.in_force(),
        "switches": site,
    }
