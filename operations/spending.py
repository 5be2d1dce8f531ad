"""The figures on the operators' money page."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Q, Sum
from django.utils import timezone

from accounts.errors import Refusal
from credits import charts
from credits.models import Entry, Kind
from missions import routing
from missions.models import Mission
from research.models import Job, ProviderSettings, State
from vault.models import Consent

MAX_PEOPLE = 25


@dataclass(frozen=True)
class ProviderSpend:
    id: str
    jobs: int
    charged: int
    estimated_cents: int
    without_usage: int


def by_provider() -> list[ProviderSpend]:
    """Credits charged, beside what the provider's own usage figures come to at the set rates."""
    is_charged = Q(state=State.COMPLETED, recovered=False) | Q(
        state=State.CANCELLED, cancelled_by=Job.Canceller.OWNER
    )
    recent = Job.objects.filter(submitted_at__gte=timezone.now() - timedelta(days=charts.DAYS))
    totals = recent.values("provider_id").annotate(
        jobs=Count("*"),
        charged=Sum("price", filter=is_charged, default=0),
        read=Sum("input_tokens"),
        written=Sum("output_tokens"),
        searched=Sum("searches"),
        without_usage=Count("pk", filter=Q(input_tokens=0, price__gt=0)),
    )
    rates = ProviderSettings.of_all()
    rows = []
    for each in totals.filter(provider_id__in=rates).order_by("-charged"):
        rate = rates[each["provider_id"]]
        tokens = each["read"] * rate.input_rate + each["written"] * rate.output_rate
        cents = round(tokens / 10**6 + each["searched"] * rate.search_rate / 1000)
        rows.append(
            ProviderSpend(rate.pk, each["jobs"], each["charged"], cents, each["without_usage"])
        )
    return rows


def by_person() -> list[charts.Bar]:
    since = timezone.now() - timedelta(days=charts.DAYS)
    charges = Entry.objects.filter(kind=Kind.CAPTURE, created_at__gte=since)
    totals = charges.values_list("account__user__username").annotate(total=Sum("amount"))
    return charts.bars(totals.order_by("-total")[:MAX_PEOPLE])


def forecast() -> Counter[str]:
    """What each person's schedules would cost in the next 30 days, within their budgets."""
    now = timezone.now()
    modes = dict(Consent.objects.live().values_list("mission_id", "mode"))
    totals: Counter[str] = Counter()
    for mission in Mission.objects.exclude(next_run_at=None).select_related("owner"):
        try:
            cost = routing.price(mission, modes.get(mission.pk)) * mission.schedule.runs_in_a_month(
                now
            )
        except Refusal:
            continue  # it would fall back to a free feed scan
        budget = mission.monthly_budget
        totals[mission.owner.username] += cost if budget is None else min(cost, budget)
    return +totals
