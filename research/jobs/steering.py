"""Working with the engine's research: steering it, revising a section, and trying again."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import TypeAdapter

from language.translation import grouped
from plumbing.errors import Conflict, Refusal
from research import leases
from research.engine import omissions
from research.engine.steps import Standing, StepKind
from research.jobs import catalogue, follow_ups, intake, lifecycle, storage
from research.jobs.intake import Draft
from research.models import Job, Kind, Order, State
from research.reports import sections
from research.tracking.tables import NO_TABLE

MAX_MESSAGES, MAX_MESSAGE = 10, 1_000
WAIT_FOR_ANSWERS = timedelta(minutes=5)
OPENING = "opening"
PASSING_FAULTS = ("search_down", "model_failed")


def standing_of(job: Job) -> Standing | None:
    """What a running job last showed of its notebook."""
    if not (job.is_own_research and job.state == State.RUNNING):
        return None
    row = job.steps.filter(kind=StepKind.CONFER).order_by("-number").first()
    return TypeAdapter(Standing).validate_json(row.result) if row else None


def questions_of(job: Job) -> tuple[str, ...]:
    """Those whose answers it is waiting for."""
    is_put_aside = job.state == State.RUNNING and job.claim_id is None and job.is_own_research
    standing = is_put_aside and job.order.may_ask and not job.order.steering and standing_of(job)
    return standing.asks if standing else ()


def steer(job: Job, message: str = "", *, finish: bool = False, leave_out: bool = False) -> Job:
    """With neither, it skips the job's questions. Saying the same again does nothing."""
    _require_own_research(job, _("Only web research by Nightbrief's own engine can be steered."))
    if len(message := intake.storable(message)) > MAX_MESSAGE:
        raise Refusal(
            _("The message has %(count)s characters. Use up to %(most)s.")
            % {"count": grouped(len(message)), "most": grouped(MAX_MESSAGE)}
        )
    message = omissions.as_message(message) if leave_out else message
    with lifecycle.locked(job.pk) as job:
        order, standing = job.order, standing_of(job) or Standing()
        new = (message,) if message and message not in order.steering else ()
        if not job.is_live:
            advice = " " + _("Revise its report instead.") if job.state == State.COMPLETED else ""
            raise Conflict(_("This research has ended.") + advice)
        if new and standing.is_writing:
            raise Conflict(_("The report is being written already. Revise it when it is there."))
        if new and len(order.steering) >= MAX_MESSAGES:
            raise Conflict(
                _("A run takes up to %(most)s messages. Revise its report instead.")
                % {"most": MAX_MESSAGES}
            )
        steering, write_now = (*order.steering, *new), order.write_now or finish
        may_ask = order.may_ask and bool(steering)
        job.order = replace(order, steering=steering, write_now=write_now, may_ask=may_ask)
        if standing.asks and job.claim_id is None:  # it was put aside to wait for this
            job.due_at = timezone.now()
            leases.wake("engine")
    return job


def revision(job: Job, section: str | int, instruction: str) -> Draft:
    """`section` is a heading, or its number from 1. The opening is 0, or "opening"."""
    _require_own_research(job, _("Only web research by Nightbrief's own engine can be revised."))
    if job.is_live or (report := storage.report_of(job)) is None:
        raise Conflict(_("That job has no report to revise."))
    headings = [each.heading or OPENING for each in sections.of(report.content.text)]
    order = replace(
        _repeated(job),
        brief=intake.clean_brief(instruction),
        first_brief="\n\n".join(
            [follow_ups.brief_of(job), *map(omissions.in_words, job.order.steering)]
        ),
        section=_number_of(str(section), headings),
        steering=(),
    )
    return _draft(job, order, parent=job)


def another_try(job: Job) -> Draft:
    """After the model or the search failed. It starts from the pages that were saved."""
    if not may_try_again(job):
        raise Conflict(_("This job was not held back by the model or the search."))
    if job.state == State.COMPLETED:
        return _draft(job, replace(_repeated(job), goes_on=True), parent=job)
    order = replace(_repeated(job), section=job.order.section, goes_on=job.order.goes_on)
    return _draft(job, order, parent=job.parent)


def may_try_again(job: Job) -> bool:
    """A run that failed has its mission's own button, and so has a plan."""
    if job.state == State.COMPLETED:
        report = storage.report_of(job) if job.is_own_research else None
        return bool(report and report.content.setback)
    has_a_way = job.run_id or (
        job.parent and (job.parent.kind == Kind.PLAN or job.parent.erased_at)
    )
    return job.is_own_research and job.error_code in PASSING_FAULTS and not has_a_way


def _repeated(job: Job) -> Order:
    """Without its table, which only a mission's run may fill."""
    order = replace(job.order, table=NO_TABLE, known=(), pages=(), section=None, goes_on=False)
    return replace(order, first_brief=follow_ups.brief_of(job), may_ask=False, write_now=False)


def _draft(job: Job, order: Order, parent: Job | None) -> Draft:
    provider = catalogue.continuing(job.provider_id)
    return Draft(provider, order, title=job.title, parent=parent, mission_id=job.mission_id)


def _number_of(wanted: str, headings: list[str]) -> int:
    wanted = " ".join(wanted.strip("# ").casefold().split())
    exact = [n for n, each in enumerate(headings) if wanted in (each.casefold(), str(n))]
    partly = [n for n, each in enumerate(headings) if wanted and wanted in each.casefold()]
    if exact or len(partly) == 1 or len(headings) == 1:
        return (exact or partly or [0])[0]
    listed = ", ".join(f"{n} “{each}”" for n, each in enumerate(headings))
    raise Refusal(
        _("Name one of the report's sections, by its heading or number: %(listed)s.")
        % {"listed": listed}
    )


def _require_own_research(job: Job, refusal: str) -> None:
    if not job.is_own_research:
        raise catalogue.NotOffered(refusal)
