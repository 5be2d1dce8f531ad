"""The figures on the operators' money page."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, timedelta
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import Count, Q, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from credits import charts
from credits.models import Entry, EntryKind
from missions import routing
from missions.models import Mission
from plumbing.errors import Refusal
from research.models import Job, ProviderSettings, State
from research.providers.registry import PROVIDERS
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
    """Credits charged, beside the cost that the provider stated, or else its usage at our rates."""
    is_charged = Q(state=State.COMPLETED, recovered=False) | Q(
        state=State.CANCELLED, cancelled_by=Job.Canceller.OWNER
    )
    recent = Job.objects.filter(submitted_at__gte=timezone.now() - timedelta(days=charts.DAYS))
    unstated = Q(microdollars=None)
    rates = ProviderSettings.of_all()
    totals = (
        recent.filter(provider_id__in=rates)
        .values("provider_id", "model", day=TruncDate("submitted_at", tzinfo=UTC))
        .annotate(
            jobs=Count("*"),
            charged=Sum("price", filter=is_charged, default=0),
            stated=Sum("microdollars", default=0),
            read=Sum("input_tokens", filter=unstated, default=0),
            cached=Sum("cached_tokens", filter=unstated, default=0),
            written=Sum("output_tokens", filter=unstated, default=0),
            searched=Sum("searches", filter=unstated, default=0),
            without_usage=Count("pk", filter=unstated & Q(input_tokens=0, price__gt=0)),
        )
    )
    rows = []
    for id, group in groupby(totals.order_by("provider_id"), itemgetter("provider_id")):
        models = list(group)
        jobs, charged, without_usage = (
            sum(each[name] for each in models) for name in ("jobs", "charged", "without_usage")
        )
        cents = sum(_cents(each, _rates_of(id, each["model"], rates)) for each in models)
        rows.append(ProviderSpend(id, jobs, charged, round(cents), without_usage))
    return sorted(rows, key=lambda row: -row.charged)


def _rates_of(id: str, model: str, rates: Mapping[str, ProviderSettings]) -> ProviderSettings:
    """A question about a deep report goes to the model of the vendor's quick provider."""
    siblings = [
        rates[each.id] for each in PROVIDERS.values() if each.vendor == PROVIDERS[id].vendor
    ]
    return next((each for each in [rates[id], *siblings] if each.model == model), rates[id])


def _cents(used: Mapping[str, Any], rate: ProviderSettings) -> float:
    read = used["read"] - used["cached"] * (1 - rate.cached_percent / 100)
    input_rate, output_rate = rate.token_rates_on(used["day"])
    tokens = read * input_rate + used["written"] * output_rate
    return used["stated"] / 10**4 + tokens / 10**6 + used["searched"] * rate.search_rate / 1000


def by_person() -> list[charts.Bar]:
    since = timezone.now() - timedelta(days=charts.DAYS)
    charges = Entry.objects.filter(kind=EntryKind.CAPTURE, created_at__gte=since)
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
