"""The library without a search: each report, with its plans and questions under it."""

from collections.abc import Sequence
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q, QuerySet

from research.models import Job, Kind

_LARGE = ("sealed_thoughts", "sealed_order")


def pages(jobs: QuerySet[Job], *, folded: bool) -> "Paginator[UUID]":
    """Their ids, newest first. `folded` leaves out those that are shown under another."""
    hidden = _shown_under_another(jobs) if folded else jobs.none()
    shown = jobs.exclude(pk__in=hidden.values("pk")).order_by("-created_at")
    paginator = Paginator(shown.values_list("pk", flat=True), 20)
    paginator.count = jobs.count() - hidden.count()  # an index gives these, without any row's id
    return paginator


def _shown_under_another(jobs: QuerySet[Job]) -> QuerySet[Job]:
    """The questions about a report, and the plans that a later job has taken up."""
    later = Job.objects.filter(parent=OuterRef("pk"), erased_at=None)
    under = Q(kind=Kind.QUESTION, parent__isnull=False) | Q(Exists(later), kind=Kind.PLAN)
    return jobs.filter(under, kind__in=[Kind.PLAN, Kind.QUESTION])


def under(jobs: Sequence[Job]) -> dict[Job, list[Job]]:
    """Oldest first. It takes a query for each generation, however many jobs there are."""
    found: dict[Job, list[Job]] = {job: [] for job in jobs}
    rows = Job.objects.defer(*_LARGE)
    tops = {job.parent_id: job for job in jobs if job.parent_id}
    while plans := list(rows.filter(pk__in=tops, kind=Kind.PLAN)):
        for plan in plans:
            found[tops[plan.pk]].insert(0, plan)
        tops = {plan.parent_id: tops[plan.pk] for plan in plans if plan.parent_id}
    tops = {job.pk: job for job in jobs}
    while asked := list(rows.filter(parent__in=tops, kind=Kind.QUESTION).order_by("created_at")):
        tops = {question.pk: tops[question.parent_id] for question in asked if question.parent_id}
        for question in asked:
            found[tops[question.pk]].append(question)
    return {job: [each for each in own if not each.erased_at] for job, own in found.items()}
