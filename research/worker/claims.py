"""Choosing which queued jobs start now, and taking the sole right to submit them."""

import heapq
from collections import Counter, defaultdict, deque
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from accounts.models import Counter as Metric
from accounts.models import Site
from research.jobs import caps
from research.models import ON_THE_ENGINE, Job, ProviderSettings, State
from research.providers.contract import CREATE_SECONDS

SUBMIT_LEASE = timedelta(seconds=CREATE_SECONDS + 30)

# A question must not wait behind an hour of research, so deep jobs have a lane of their own.
Lane = tuple[str, bool]


def claim(claim_id: UUID, limit: int, among: Q) -> list[Job]:
    """Committed before any POST, so a crash leaves a job that is lost, never one bought twice."""
    waiting = Job.objects.filter(among, state=State.QUEUED, due_at__lte=timezone.now())
    if limit <= 0 or not may_start(waiting):
        return []  # the usual case, found without taking a lock
    with transaction.atomic():
        for job_id in _choose(Site.lock(), waiting, limit):
            now = timezone.now()
            Job.objects.filter(pk=job_id, state=State.QUEUED).update(
                state=State.SUBMITTING,
                claim_id=claim_id,
                is_preparing=Q(consent__isnull=False),  # searching notes can take long
                submitted_at=now,
                due_at=now + SUBMIT_LEASE,
            )
        return _won_by(claim_id)


def start_on_the_engine(limit: int, among: Q) -> None:
    """Nothing is bought at its start, so an engine job goes straight to running."""
    waiting = Job.objects.filter(ON_THE_ENGINE & among, state=State.QUEUED)
    if limit <= 0 or not may_start(waiting):
        return
    with transaction.atomic():
        chosen = waiting.filter(pk__in=_choose(Site.lock(), waiting, limit))
        for job in list(chosen.select_for_update(no_key=True).order_by("pk")):
            job.state, job.submitted_at = State.RUNNING, timezone.now()
            job.save(update_fields=["state", "submitted_at"])
            Metric.add_one("jobs_submitted", job.provider_id)


def not_stopped() -> Q:
    """The jobs that the operator's switches let go on. The engine asks before each step."""
    site = Site.get()
    if site.paused:
        return Q(pk__in=[])
    return Q() if site.deep_research_on else Q(is_deep=False)


def may_start(waiting: QuerySet[Job]) -> bool:
    """Whether any of these queued jobs is free of pauses, caps and full lanes."""
    return waiting.exists() and bool(_choose(Site.get(), waiting, 1))


@transaction.atomic
def look_up(claim_id: UUID) -> list[Job]:
    """The jobs of a claim that the database may have committed without saying so."""
    Site.lock()  # that commit can still be under way
    return _won_by(claim_id)


def _won_by(claim_id: UUID) -> list[Job]:
    won = Job.objects.filter(state=State.SUBMITTING, claim_id=claim_id)
    return list(won.select_related("owner").order_by("created_at"))


def _choose(site: Site, waiting: QuerySet[Job], limit: int) -> list[UUID]:
    """Within the caps and each lane's limit, whoever has the fewest jobs running goes first."""
    if site.paused:
        return []
    by_lane: Counter[Lane] = Counter()
    by_person: Counter[tuple[Lane, int]] = Counter()
    started = Job.objects.filter(state__in=[State.SUBMITTING, State.RUNNING])
    for provider, deep, owner, n in started.values_list("provider_id", "is_deep", "owner").annotate(
        n=Count("*")
    ):
        by_lane[provider, deep] += n
        by_person[(provider, deep), owner] = n

    paused = ProviderSettings.objects.filter(paused_until__gt=timezone.now()).values("pk")
    waiting = waiting.exclude(provider_id__in=paused)
    if not site.deep_research_on:
        waiting = waiting.filter(is_deep=False)
    for (provider, deep), running in by_lane.items():
        if running >= settings.MAX_RUNNING_JOBS:
            waiting = waiting.exclude(provider_id=provider, is_deep=deep)
    queues: defaultdict[tuple[Lane, int], deque[tuple[int, UUID, int]]] = defaultdict(deque)
    rows = waiting.order_by("created_at").values_list(
        "pk", "provider_id", "is_deep", "owner", "price"
    )
    for place, (job_id, provider, deep, owner, price) in enumerate(rows):
        queues[(provider, deep), owner].append((place, job_id, price))
    if not queues:
        return []

    credits_left = min(cap.left for cap in caps.current(site, with_queued=False))
    turns = [(by_person[key], queue[0][0], key) for key, queue in queues.items()]
    heapq.heapify(turns)
    chosen: list[UUID] = []
    while turns and len(chosen) < limit:
        running, _, key = heapq.heappop(turns)
        lane, queue = key[0], queues[key]
        if by_lane[lane] >= settings.MAX_RUNNING_JOBS:
            continue
        _, job_id, price = queue.popleft()
        if price <= credits_left:
            chosen.append(job_id)
            credits_left -= price
            by_lane[lane] += 1
            running += 1
        if queue:
            heapq.heappush(turns, (running, queue[0][0], key))
    return chosen
