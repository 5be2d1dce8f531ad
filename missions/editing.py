"""Creating, changing, pausing and deleting missions."""

import copy
import uuid
from collections.abc import Collection, Sequence
from dataclasses import replace

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Site, User
from missions import overview, routing, sharing
from missions.changes import memory
from missions.models import Depth, Mission, Run
from missions.running import plans, runs
from missions.starters import is_a_watchs_objective
from missions.tracking import listings
from missions.tracking.editing import title_for
from notices.models import Notice
from plumbing import repeats
from plumbing.errors import Conflict, Forbidden, Refusal
from research.jobs import attachments, catalogue, erasure, follow_ups, intake
from research.models import Attachment, Job
from research.providers.contract import Tools
from research.providers.description import Feature
from research.tracking import watched
from research.tracking.results import Listing
from research.tracking.tables import Table
from research.worker import copies
from vault import audit, consents
from vault.models import Receipt, WithheldText

State = Mission.State
_STANDING = ("state", "pause_reason", "failures_in_a_row", "next_run_at")


class MoreThanNamed(Conflict):
    """Something was added to a job after the page that confirms its deletion was shown."""


@transaction.atomic
def save(
    mission: Mission, files: Sequence[tuple[str, bytes]] = (), *, at_most: int | None = None
) -> None:
    """Store a new or edited mission. A new objective or recipient ends its consent.

    `at_most` is the price of a scheduled run that the person was shown.
    """
    stored = None if mission._state.adding else Mission.lock(mission.pk)
    mission.brief = replace(mission.brief, objective=intake.clean_brief(mission.brief.objective))
    mission.title = _title(mission, stored)
    pages = set(map(watched.key_of, mission.brief.pages))
    parts = (stored or mission).brief.parts  # which have a page of their own
    mission.brief = replace(mission.brief, parts=tuple(p for p in parts if p.page in pages))
    mission.cron = " ".join(mission.cron.split())
    mission.brief = listings.with_its_table(mission.brief, stored.brief if stored else None)
    attachments.attach(mission.owner, mission.pk, _not_yet_attached(mission, files))
    validate(mission)
    if stored:  # these may have changed since the mission was loaded
        for name in (
            *_STANDING,
            "is_pinned",
            "notes_only",
            "objective_changed_at",
            "awaits_research",
        ):
            setattr(mission, name, getattr(stored, name))
        is_the_same = stored.brief.table.rows_from == mission.brief.table.rows_from
        mission.listing = stored.listing if is_the_same else Listing()
    if mission.state == State.ACTIVE and (stored is None or stored.schedule != mission.schedule):
        mission.next_run_at = mission.schedule.next_after(timezone.now())
    mission.save()
    if stored:
        plans.note_new_brief(mission, stored.brief)
        kept = copies.entries(mission.brief.pages, mission.brief.feeds)
        copies.drop_all_but(mission.owner_id, mission.pk, kept)
        if objective_changed := stored.brief.objective != mission.brief.objective:
            memory.forget(mission)
        sharing.end_if_outdated(mission, objective_changed=objective_changed)
    if mission.schedule.repeats:
        routing.require_price(mission, at_most)


@transaction.atomic
def start(mission: Mission, *, run_now: bool = False, at_most: int | None = None) -> None:
    """Call in the transaction that saves a new mission, after giving its consent, if any.

    Its owner is at the browser, so the engine may ask them about the brief.
    """
    mission = Mission.lock(mission.pk)
    routing.require_price(mission, at_most)
    if run_now or not mission.schedule.repeats:
        runs.run_now(mission, at_most=at_most, may_ask=True)


@transaction.atomic
def read_everything(mission: Mission, table: Table, *, at_most: int | None, id: uuid.UUID) -> Run:
    """From now on, and with a run at once. A table that the mission has already stays."""
    mission = Mission.lock(mission.pk)
    consents.require(consents.current(mission.pk))
    mission.brief = replace(mission.brief, read_everything=True, table=mission.brief.table or table)
    save(mission, at_most=at_most)
    return runs.run_now(mission, at_most=at_most, id=id)


def _title(mission: Mission, stored: Mission | None) -> str:
    """A title that was taken from the objective follows it. The person's own stays."""
    title = " ".join(mission.title.split())
    if stored and stored.brief.objective != mission.brief.objective:
        taken = " ".join(intake.title_from(stored.brief.objective).split())
        copied = " " + _("(copy)")
        if title.replace(copied, "") == taken.replace(copied, ""):
            title = ""
    if not title and mission.brief.pages and is_a_watchs_objective(mission.brief.objective):
        return title_for(mission.brief.pages)
    return title or intake.title_from(mission.brief.objective)


def _not_yet_attached(
    mission: Mission, files: Sequence[tuple[str, bytes]]
) -> list[tuple[str, bytes]]:
    stored = list(attachments.of_mission(mission.pk)) if files else []
    return [
        (name, data)
        for name, data in files
        if not any(each.name == name and each.data == data for each in stored)
    ]


def _require_something_to_watch(mission: Mission) -> None:
    """One that relied on a default feed which the site no longer has can still be edited."""
    brief = mission.brief
    if not (brief.pages or brief.feeds) and is_a_watchs_objective(brief.objective):
        raise Refusal(_("There is nothing to watch. Add a page to watch, or a feed."))
    if routing.has_nothing_to_watch(mission):
        stored = Mission.objects.filter(pk=mission.pk).first()
        if not (stored and routing.has_nothing_to_watch(stored)):
            raise Refusal(_("There is nothing to watch. Add a page to watch, or a feed."))


def validate(mission: Mission) -> None:
    mission.schedule.validate(timezone.now())
    _require_something_to_watch(mission)
    provider = routing.researcher(mission)
    if provider.needs_permission and not Site.get().allows_max(mission.owner):
        raise Forbidden(
            _("%(provider)s is not open to your account. Ask an operator.")
            % {"provider": provider.shown_label}
        )
    listings.require_a_finder(mission, provider)
    if mission.depth == Depth.AUTO and routing.only_scans(mission):
        return  # the other options wait for an objective that asks for depth
    if consent := consents.current(mission.pk):
        sharing.check_mode(mission, consent.mode)
    tools = mission.brief.tools
    needs = {
        Feature.PLANS: mission.plan_first,
        Feature.ATTACHMENTS: attachments.of_mission(mission.pk).exists(),
        Feature.FILE_STORES: tools.file_stores,
        Feature.TOOL_CHOICE: replace(tools, file_stores=()) != Tools(),
    }
    for feature in filter(needs.get, needs):
        catalogue.require(provider, feature)
    catalogue.require_room(provider, attachments.of_mission(mission.pk))
    if not tools.any:
        raise Refusal(_("Choose at least one tool. Given none, the agent would search the web."))


@transaction.atomic
def set_state(
    mission: Mission, state: str, reason: str = "", *, at_most: int | None = None
) -> None:
    mission = Mission.lock(mission.pk)
    if state == mission.state:
        return
    mission.state, mission.pause_reason, mission.next_run_at = state, reason, None
    if state == State.ACTIVE:
        consent = consents.current(mission.pk)
        if mission.notes_only and mission.schedule.repeats:
            consents.require(consent)
        if consent and not consent.is_live:
            sharing.revoke(mission)  # resuming without renewing means going on without notes
        if mission.schedule.repeats:
            routing.require_price(mission, at_most)
        mission.failures_in_a_row = 0
        mission.next_run_at = mission.schedule.next_after(timezone.now())
    mission.save()


@transaction.atomic
def restore(mission: Mission) -> None:
    """Take a mission out of the archive. Its schedule waits, since only Resume shows a price."""
    mission = Mission.lock(mission.pk)
    if mission.state == State.ARCHIVED:
        set_state(mission, State.PAUSED if mission.schedule.repeats else State.ACTIVE)


@transaction.atomic
def resume(mission: Mission, *, at_most: int) -> bool:
    """Whether it was paused. One that was archived meanwhile stays so."""
    if is_paused := Mission.lock(mission.pk).state == State.PAUSED:
        set_state(mission, State.ACTIVE, at_most=at_most)
    return is_paused


@transaction.atomic
def change_many(owner: User, ids: Sequence[uuid.UUID], action: str, tag: str = "") -> int:
    """Returns how many it changed. None of these actions starts a schedule."""
    if action == "tag" and not overview.read_tags([tag]):
        raise Refusal(_("Type the tag first."))
    count = 0
    for pk in (
        Mission.objects.filter(owner=owner, pk__in=ids).order_by("pk").values_list("pk", flat=True)
    ):
        mission = Mission.lock(pk)
        before = mission.state, mission.is_pinned, mission.tags
        if action == "archive":
            set_state(mission, State.ARCHIVED)
        elif action == "restore":
            restore(mission)
        elif action == "pause" and mission.state == State.ACTIVE and mission.schedule.repeats:
            set_state(mission, State.PAUSED)
        elif action in ("pin", "unpin"):
            Mission.objects.filter(pk=pk).update(is_pinned=action == "pin")
        elif action == "tag":
            mission.tags = overview.read_tags([*mission.tags, tag])
            mission.save(update_fields=["sealed_tags"])
        mission.refresh_from_db()
        count += before != (mission.state, mission.is_pinned, mission.tags)
    return count


@transaction.atomic
def duplicate(mission: Mission, *, id: uuid.UUID | None = None) -> Mission:
    """The copy has no consent and no history, and a schedule that waits to be resumed."""
    twin = copy.copy(mission)
    twin.pk, twin._state.adding, twin.created_at = id or uuid.uuid4(), True, timezone.now()
    twin.title, twin.brief = (mission.title + " " + _("(copy)"))[:200], mission.brief
    twin.tags, twin.is_pinned, twin.listing = mission.tags, False, Listing()
    twin.state = State.PAUSED if mission.schedule.repeats else State.ACTIVE
    twin.pause_reason, twin.next_run_at, twin.failures_in_a_row = "", None, 0
    twin.awaits_research = True
    twin.save()
    files = [(each.name, each.data) for each in attachments.of_mission(mission.pk)]
    attachments.attach(twin.owner, twin.pk, files)
    return twin


@transaction.atomic
def delete(mission: Mission) -> None:
    mission = Mission.lock(mission.pk)
    erasure.erase(Job.objects.filter(mission_id=mission.pk).values_list("pk", flat=True))
    if consent := consents.current(mission.pk):
        erasure.revoke_consent(consent)
    audit.erase(Receipt.objects.filter(mission_id=mission.pk))
    WithheldText.objects.filter(mission_id=mission.pk).delete()
    Attachment.objects.filter(mission_id=mission.pk).only("pk").delete()
    copies.drop_all_but(mission.owner_id, mission.pk, ())
    paths = [
        mission.get_absolute_url(),
        *(run.get_absolute_url() for run in mission.runs.only("mission")),
    ]
    Notice.objects.filter(owner=mission.owner, path__in=paths).delete()
    repeats.forget([mission.pk, *mission.runs.values_list("pk", flat=True)])
    mission.delete()


def _live_run(job: Job) -> Run | None:
    running = Run.objects.filter(status=Run.Status.RUNNING)
    return running.filter(pk=job.run_id).first() if job.run_id else None


def erased_with(job: Job) -> list[Job]:
    if (run := _live_run(job)) and not plans.waiting(run):
        raise Conflict(_("This belongs to a run that has not ended. Cancel the run first."))
    return follow_ups.erased_with(job)


@transaction.atomic
def delete_report(job: Job, *, named: Collection[str] | None = None) -> None:
    """Erase the job, what belongs to it, and what its run concluded from it.

    `named` holds the ids of the jobs that the person was told would go.
    """
    if run := _live_run(job):
        Mission.lock(run.mission_id)
        Site.lock()  # so that no approval slips in between
    job_ids = [each.pk for each in erased_with(job)]
    if named is not None and not set(map(str, job_ids)) <= set(named):
        raise MoreThanNamed(
            _("More would go than the page named. Nothing was deleted. Look again.")
        )
    erase_reports(job_ids)
    if run:
        runs.advance(run)


@transaction.atomic
def erase_reports(job_ids: list[uuid.UUID]) -> None:
    erasure.erase(job_ids)
    told = [run.get_absolute_url() for run in Run.objects.filter(report_job__in=job_ids).only("pk")]
    Notice.objects.filter(path__in=told).update(sealed_news=b"")
    Run.objects.filter(report_job__in=job_ids).update(
        report_job=None,
        sealed_findings=b"",
        verdict="",
        sealed_feedback=b"",
        seen_at=timezone.now(),
    )
