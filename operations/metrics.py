"""Prometheus metrics. All come from the database, so every process gives the same answer."""

from collections.abc import Iterator

from django.db.models import Count, Min, Sum
from django.utils import timezone
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from accounts.models import Counter, Site
from credits.models import Account
from operations.attention import stranded_jobs
from research import leases
from research.jobs import caps
from research.models import LIVE, ON_THE_ENGINE, Job, ProviderSettings, State
from research.providers.registry import PROVIDERS
from vault.audit import Outcome

JOB_COUNTERS = {
    "submitted": "Jobs that a provider took on.",
    "completed": "Jobs that ended with a report.",
    "failed": "Jobs that failed, timed out or were lost.",
    "cancelled": "Jobs that were cancelled.",
}


class SiteCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _counters()
        yield from _gauges()


def exposition() -> bytes:
    return generate_latest(SiteCollector())


def _counters() -> Iterator[Metric]:
    counts = {(each.name, each.label): each.value for each in Counter.objects.all()}

    def labelled(name: str, text: str, counter: str, label: str, values: list[str]) -> Metric:
        family = CounterMetricFamily(f"nightbrief_{name}", text, labels=[label])
        for value in values:
            family.add_metric([value], counts.get((counter, value), 0))
        return family

    for name, text in JOB_COUNTERS.items():
        yield labelled(f"research_jobs_{name}", text, f"jobs_{name}", "provider", list(PROVIDERS))
    yield labelled(
        "mcp_calls", "Calls to the context server.", "mcp_calls", "outcome", Outcome.values
    )
    yield CounterMetricFamily(
        "nightbrief_research_jobs_pending_skips",
        "Scheduled runs that were skipped because the last one had not ended.",
        counts.get(("pending_skips", ""), 0),
    )
    yield CounterMetricFamily(
        "nightbrief_grant_scope_violations",
        "Calls that went outside their grant.",
        counts.get(("mcp_calls", Outcome.SCOPE_VIOLATION), 0),
    )


def _gauges() -> Iterator[Metric]:
    now, beat = timezone.now(), leases.last_beat()
    live = dict(Job.objects.filter(state__in=LIVE).values_list("state").annotate(n=Count("*")))
    polled = Job.objects.filter(~ON_THE_ENGINE, state=State.RUNNING)
    oldest = polled.aggregate(due=Min("due_at"))["due"] or now
    plain = {
        "poll_lag_seconds": (
            "How late the most overdue poll is.",
            max(0, (now - oldest).total_seconds()),
        ),
        "credits_held": (
            "Credits held for live jobs.",
            Account.objects.aggregate(n=Sum("held"))["n"] or 0,
        ),
        "worker_heartbeat_age_seconds": (
            "Since any cluster last answered.",
            (now - beat).total_seconds() if beat else float("inf"),
        ),
        "engine_jobs_stranded": (
            "Engine jobs that are free to run, and that no process takes up.",
            stranded_jobs().count(),
        ),
        "jobs_needing_attention": (
            "Jobs that an operator should look at.",
            Job.objects.filter(needs_attention=True).count(),
        ),
    }
    for name, (text, value) in plain.items():
        yield GaugeMetricFamily(f"nightbrief_{name}", text, value)
    labelled: dict[tuple[str, str, str], dict[str, float]] = {
        ("research_jobs_live", "Jobs that have not ended.", "state"): {
            s: live.get(s, 0) for s in LIVE
        },
        ("provider_paused", "1 while a provider is paused.", "provider"): {
            id: each.is_paused for id, each in ProviderSettings.of_all().items()
        },
        ("spend_cap_used_ratio", "The share of a cap that is committed.", "cap"): {
            cap.name: cap.used / (cap.limit or 1) for cap in caps.current(Site.get())
        },
    }
    for (name, text, label), values in labelled.items():
        family = GaugeMetricFamily(f"nightbrief_{name}", text, labels=[label])
        for key, value in values.items():
            family.add_metric([str(key)], value)
        yield family
