"""Choosing which queued jobs start now, and taking the sole right to submit them."""

import heapq
from collections import Counter, defaultdict, deque
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from accounts.models import Counter as Metric
from accounts.models import Site
from research.jobs import caps
from research.models import ON_THE_ENGINE, Job, ProviderSettings, State
from research.providers.contract import CREATE_SECONDS
from research.providers.registry import PROVIDERS

SUBMIT_LEASE = timedelta(seconds=CREATE_SECONDS + 30)

# A question must not wait behind an hour of research, so deep jobs have a lane of their own.
Lane = tuple[str, bool]
# One person may fill the engine while nobody else wants it. These are for those who come later.
SPARE_PLACES = 4


def claim(claim_id: UUID, limit: int, among: Q) -> list[Job]:
    """Committed before any POST, so a crash leaves a job that is lost, never one bought twice."""
    waiting = Job.objects.filter(among, state=State.QUEUED, due_at__lte=timezone.now())
    # The queue is searched without the lock, under which only the chosen are looked at again.
    if not (chosen := waiting.exists() and _choose(Site.get(), waiting, limit)):
        return []
    with transaction.atomic():
        for job_id in _choose(Site.lock(), waiting.filter(pk__in=chosen), limit):
            now = timezone.now()
            Job.objects.filter(pk=job_id, state=State.QUEUED).update(
                state=State.SUBMITTING,
                claim_id=claim_id,
                is_preparing=Q(consent__isnull=False),  # searching notes can take long
                submitted_at=now,
                due_at=now + SUBMIT_LEASE,
            )
        return _won_by(claim_id)


def start_on_the_engine(limit: int, among: Q, spare: int = 0) -> None:
    """Nothing is bought at its start, so an engine job goes straight to running."""
    waiting = Job.objects.filter(ON_THE_ENGINE & among, state=State.QUEUED)
    if limit + spare <= 0 or not (waiting.exists() and _choose(Site.get(), waiting, limit, spare)):
        return
    with transaction.atomic():
        chosen = waiting.filter(pk__in=_choose(Site.lock(), waiting, limit, spare))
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


class _Places:
    """Who holds the places in each lane. The engine's lanes share its process, and count as one."""

    def __init__(self) -> None:
        self.by_lane: defaultdict[Lane, Counter[int]] = defaultdict(Counter)
        started = Job.objects.filter(state__in=[State.SUBMITTING, State.RUNNING])
        rows = started.values_list("provider_id", "is_deep", "owner").annotate(n=Count("*"))
        for provider, deep, owner, n in rows:
            self.by_lane[provider, deep][owner] = n

    def share_of(self, owner: int, lane: Lane) -> int:
        lanes = filter(_is_the_engines, self.by_lane) if _is_the_engines(lane) else [lane]
        return sum(self.by_lane[each][owner] for each in lanes)

    def is_full(self, lane: Lane) -> bool:
        return self.by_lane[lane].total() >= settings.MAX_RUNNING_JOBS

    def has_a_spare(self, lane: Lane) -> bool:
        """A full lane takes more only while somebody holds several of its places."""
        held = self.by_lane[lane]
        is_uneven = max(held.values(), default=0) > 1
        may_grow = is_uneven and held.total() < settings.MAX_RUNNING_JOBS + SPARE_PLACES
        return _is_the_engines(lane) and (may_grow or not self.is_full(lane))

    def on_the_engine(self, *, deep: bool) -> set[int]:
        """The people who have such a job running there, and so are no newcomers."""
        lanes = [lane for lane in self.by_lane if _is_the_engines(lane) and lane[1] == deep]
        return {owner for lane in lanes for owner in self.by_lane[lane]}


def _is_the_engines(lane: Lane) -> bool:
    return lane[0] in PROVIDERS and PROVIDERS[lane[0]].runs_here


def _choose(site: Site, waiting: QuerySet[Job], limit: int, spare: int = 0) -> list[UUID]:
    """Within the caps and each lane's limit, whoever has the fewest jobs running goes first.

    Beyond `limit` or in a full lane, only a newcomer to the engine may start, in a spare place.
    """
    if site.paused:
        return []
    places = _Places()
    credits_left = min(cap.left for cap in caps.current(site, with_queued=False))
    free = _not_held_back(site, waiting, places, is_full=limit <= 0).filter(price__lte=credits_left)
    # Each person has a queue in each lane. Only its front is read, and only once it has its turn.
    queues: dict[tuple[Lane, int], deque[tuple[datetime, UUID, int]]] = {}
    fronts = free.values_list("provider_id", "is_deep", "owner").annotate(Min("created_at"))
    turns = [(0, since, ((provider, deep), owner)) for provider, deep, owner, since in fronts]
    heapq.heapify(turns)
    chosen: list[UUID] = []
    while turns and len(chosen) < limit + spare:
        known_share, since, key = heapq.heappop(turns)
        lane, owner = key
        if (share := places.share_of(owner, lane)) > known_share:
            heapq.heappush(turns, (share, since, key))
            continue
        needs_a_spare = len(chosen) >= limit or places.is_full(lane)
        if needs_a_spare and (
            not places.has_a_spare(lane) or owner in places.on_the_engine(deep=lane[1])
        ):
            continue
        if key not in queues:
            own = free.filter(provider_id=lane[0], is_deep=lane[1], owner=owner)
            rows = own.filter(created_at__gte=since).values_list("created_at", "pk", "price")
            queues[key] = deque(rows.order_by("created_at")[: limit + spare])
        if not (queue := queues[key]):
            continue  # cancelled meanwhile
        _, job_id, price = queue.popleft()
        if price <= credits_left:
            chosen.append(job_id)
            credits_left -= price
            places.by_lane[lane][owner] += 1
        if queue:
            heapq.heappush(turns, (share, queue[0][0], key))
    return chosen


def _not_held_back(
    site: Site, waiting: QuerySet[Job], places: _Places, *, is_full: bool
) -> QuerySet[Job]:
    """Workers ask several times a second, so a long queue that cannot move is never read."""
    paused = ProviderSettings.objects.filter(paused_until__gt=timezone.now()).values("pk")
    waiting = waiting.exclude(provider_id__in=paused)
    if not site.deep_research_on:
        waiting = waiting.filter(is_deep=False)
    for lane in list(places.by_lane):
        if is_full or places.is_full(lane):
            barred = Q(provider_id=lane[0], is_deep=lane[1])
            if places.has_a_spare(lane):
                barred &= Q(owner__in=places.on_the_engine(deep=lane[1]))
            waiting = waiting.exclude(barred)
    return waiting
