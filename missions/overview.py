"""The list of a person's missions: finding them, ordering them, and what each row says."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from uuid import UUID

from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.models import User
from language.index import Index
from missions.models import Mission, Run
from plumbing.errors import Refusal
from research.models import Job

MAX_TAGS, MAX_TAG = 10, 40
SORTS = {
    "": gettext_lazy("Scheduled first"),
    "newest": gettext_lazy("Newest"),
    "next": gettext_lazy("Next run"),
    "title": gettext_lazy("Title"),
    "cost": gettext_lazy("Cost this month"),
}
_COSTED = ("mission_id", "price", "state", "cancelled_by", "submitted_at", "recovered")


@dataclass(frozen=True)
class Row:
    mission: Mission
    run: Run | None  # the last one that found anything out, even if that was deleted since
    finding: str
    is_private: bool
    cost: int


def read_tags(typed: Iterable[str]) -> tuple[str, ...]:
    names = (
        " ".join("".join(filter(str.isprintable, n)).split()) for t in typed for n in t.split(",")
    )
    tags: dict[str, str] = {}
    for name in filter(None, names):
        tags.setdefault(name.casefold(), name)
    if len(tags) > MAX_TAGS or any(len(name) > MAX_TAG for name in tags.values()):
        raise Refusal(
            _("A mission takes up to %(tags)s tags, each of up to %(length)s characters.")
            % {"tags": MAX_TAGS, "length": MAX_TAG}
        )
    return tuple(tags.values())


def tags_of(owner: User) -> list[str]:
    tagged = (
        Mission.objects.filter(owner=owner).exclude(sealed_tags=b"").only("owner", "sealed_tags")
    )
    return sorted(
        {t.casefold(): t for each in tagged for t in each.tags}.values(), key=str.casefold
    )


def listed(owner: User) -> QuerySet[Mission]:
    """Pinned first, then those on a schedule, so that no number of one-off questions buries one."""
    missions = Mission.objects.filter(owner=owner).alias(is_idle=Q(cron="", every_hours=None))
    return missions.defer("sealed_brief").order_by("-is_pinned", "is_idle", "-created_at")


def matching(missions: QuerySet[Mission], query: str, tag: str) -> QuerySet[Mission]:
    """Titles, briefs and tags are encrypted, so each is opened and looked at here."""
    if not (query or tag):
        return missions
    rows = missions.defer(None).only("owner", "sealed_title", "sealed_tags", "sealed_brief")
    wanted = " ".join(tag.split()).casefold()
    found = [each for each in rows if not tag or wanted in map(str.casefold, each.tags)]
    if query:
        texts = {each.pk: _findable(each) for each in found}
        by_words = Index((pk, "", text) for pk, text in texts.items()).search(
            query, require_all=True
        )
        as_typed = (pk for pk, text in texts.items() if query.casefold() in text.casefold())
        return missions.filter(pk__in={*by_words, *as_typed})
    return missions.filter(pk__in=[each.pk for each in found])


def _findable(mission: Mission) -> str:
    brief = mission.brief
    rows = (row.name for row in brief.table.rows)
    return " ".join([mission.title, brief.objective, *mission.tags, *brief.pages, *rows])


def in_order(owner: User, missions: QuerySet[Mission], sort: str) -> Sequence[UUID]:
    if sort == "title":
        titled = missions.defer(None).only("owner", "sealed_title", "is_pinned")
        return [m.pk for m in sorted(titled, key=lambda m: (not m.is_pinned, m.title.casefold()))]
    if sort == "cost":
        costs, pins = (
            _costs(Job.objects.filter(owner=owner)),
            dict(missions.values_list("pk", "is_pinned")),
        )
        return sorted(pins, key=lambda pk: (not pins[pk], -costs[pk]))
    if sort in ("newest", "next"):
        first = [F("next_run_at").asc(nulls_last=True)] if sort == "next" else []
        missions = missions.order_by("-is_pinned", *first, "-created_at")
    return missions.values_list("pk", flat=True)  # type: ignore[return-value]


def with_news(missions: Iterable[Mission]) -> list[Row]:
    """It takes four queries, however many there are."""
    shown = list(missions)
    concluded = Q(status=Run.Status.COMPLETED) | ~Q(sealed_findings=b"")
    found = Run.objects.filter(concluded, mission=OuterRef("pk"))
    last = Subquery(found.order_by("-created_at").values("pk")[:1])
    run_ids = Mission.objects.filter(pk__in=[m.pk for m in shown]).values_list(last, flat=True)
    runs = Run.objects.filter(pk__in=list(filter(None, run_ids))).defer("sealed_reported_items")
    run_of = {run.mission_id: run for run in runs}
    drew_on_notes = Job.objects.filter(
        run_id__in=[r.pk for r in run_of.values()], consent__isnull=False
    )
    private = set(drew_on_notes.values_list("run_id", flat=True))
    costs = _costs(Job.objects.filter(mission_id__in=[m.pk for m in shown]))
    rows = []
    for mission in shown:
        run = run_of.get(mission.pk)
        finding, is_private = _finding(run) if run else ("", False)
        is_private |= run is not None and run.pk in private
        rows.append(Row(mission, run, finding, is_private, costs[mission.pk]))
    return rows


def _finding(run: Run) -> tuple[str, bool]:
    """And whether it tells of a private value."""
    found = run.findings
    if found is None:
        return _("The latest report was deleted.") if run.has_deleted_report else "", False
    if found.doubt:
        return found.doubt, False
    if found.nothing_changed:
        return _("No change.") if run.is_unchanged else _(
            "Nothing new in what could be read."
        ), False
    change = next(iter(found.changes), None)
    is_summed_up = found.by_model and found.summary and not found.tracked
    if change is None or is_summed_up:
        return found.shown_summary[:300], False
    return change.sentence[:300], change.is_private


def _costs(jobs: QuerySet[Job]) -> Counter[UUID | None]:
    first = timezone.make_aware(datetime.combine(timezone.localdate().replace(day=1), time.min))
    costs: Counter[UUID | None] = Counter()
    for job in jobs.filter(created_at__gte=first, price__gt=0, mission_id__isnull=False).only(
        *_COSTED
    ):
        costs[job.mission_id] += job.cost
    return costs
