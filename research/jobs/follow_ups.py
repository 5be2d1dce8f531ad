"""Jobs that build on another: refining and approving a plan, questions, and further research."""

from dataclasses import dataclass, replace

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.models import Site, User
from plumbing.errors import Conflict, NotFound
from research.explanations import OUT_OF_DATE
from research.jobs import catalogue, filtering, intake, provenance
from research.jobs.intake import Draft, Intent
from research.models import LIVE, Job, Kind, Order, Report, State
from research.providers import own
from research.providers.contract import Tools
from research.providers.description import Provider
from research.providers.filters import Filters
from vault import consents

GO_AHEAD = "The plan is approved. Carry it out."


@dataclass(frozen=True)
class Seen:
    """What a plan's page told the person, which must still hold. A program may name any version."""

    price: int | None = None
    as_newest: bool = False


NOTHING_SEEN = Seen()


class PlanOutOfDate(Conflict):
    code = "plan_out_of_date"


def access_job(owner: User, job_id: object) -> Job:
    job = Job.access(owner, str(job_id))
    if job.erased_at:
        raise NotFound
    return job


def descendants(job: Job) -> list[Job]:
    """Everything that builds on the job, oldest first."""
    found: list[Job] = []
    generation = [job]
    while generation := list(Job.objects.filter(parent__in=generation)):
        found += [each for each in generation if not each.erased_at]
    return sorted(found, key=lambda each: each.created_at)


def newest_version(job: Job) -> Job | None:
    """Of the engine's report, whether or not that has been deleted."""
    found, generation = [], [job] if job.is_own_research else []
    while generation:
        later = Job.objects.filter(parent__in=generation, kind=Kind.RESEARCH, state=State.COMPLETED)
        generation = [each for each in later if each.erased_at or each.is_a_new_version]
        found += [each for each in generation if not each.erased_at]
    return max(found, key=lambda each: each.created_at, default=None)


def answers_about(job: Job) -> list[Job]:
    asked = (each for each in descendants(job) if each.kind == Kind.QUESTION)
    return [each for each in asked if each.state == State.COMPLETED and subject_of(each) == job]


def erased_with(job: Job) -> list[Job]:
    """The job, and its review, checks and questions, which have no meaning without it.

    Other versions of a plan, later questions and research that builds on it are all kept.
    """
    later = descendants(job)
    if any(
        each.is_live and each.parent == job and not each.traits.is_about_parent for each in later
    ):
        raise Conflict(_("A job that builds on this one is under way. Wait for it, or cancel it."))
    about = (each for each in later if each.traits.is_about_parent)
    return [job, *(each for each in about if job in (subject_of(each), _checked_by(each)))]


def brief_of(job: Job) -> str:
    """What the person first asked for, also where the job only changes or approves a plan."""
    if job.order.first_brief or job.kind not in (Kind.PLAN, Kind.RESEARCH):
        return job.order.first_brief or job.order.brief
    return first_plan(job).order.brief or job.order.brief


def first_plan(plan: Job) -> Job:
    while plan.parent and plan.parent.kind == Kind.PLAN:
        plan = plan.parent
    return plan


def next_steps(plan: Job) -> list[Job]:
    """The versions of this plan after its first, and the research that they led to."""
    steps: list[Job] = []
    plans = [first_plan(plan)]
    while plans and (children := list(Job.objects.filter(parent__in=plans))):
        steps += children
        plans = [child for child in children if child.kind == Kind.PLAN]
    return sorted(steps, key=lambda each: each.created_at)


def approval_of(plan: Job) -> Job | None:
    started = (step for step in next_steps(plan) if step.kind == Kind.RESEARCH)
    started = (step for step in started if not step.erased_at)
    return next((step for step in started if step.is_live or step.state == State.COMPLETED), None)


def newer_version(plan: Job) -> Job | None:
    versions = (step for step in reversed(next_steps(plan)) if step.kind == Kind.PLAN)
    still_open = (each for each in versions if not (each.plan_discarded or each.erased_at))
    newer = (each for each in still_open if each.created_at > plan.created_at)
    return next((each for each in newer if each.is_live or each.state == State.COMPLETED), None)


@transaction.atomic
def refine(plan: Job, changes: str, intent: Intent, *, seen: Seen = NOTHING_SEEN) -> Job:
    Site.lock()
    if earlier := intent.job(plan.owner):
        return earlier
    _require_open_plan(plan, seen)
    if approval_of(plan):
        raise Conflict(_("This plan has been approved, so it can no longer be changed."))
    return intake.accept(plan.owner, _after_plan(plan, Kind.PLAN, changes, seen), intent)


@transaction.atomic
def approve(
    plan: Job,
    words: str = GO_AHEAD,
    intent: Intent = intake.ANY_NEW_JOB,
    *,
    seen: Seen = NOTHING_SEEN,
) -> Job:
    """However often any version of a plan is approved, one job carries it out."""
    Site.lock()
    if earlier := intent.job(plan.owner) or approval_of(plan):
        return earlier
    _require_open_plan(plan, seen)
    versions = [each.pk for each in [first_plan(plan), *next_steps(plan)] if each != plan]
    Job.objects.filter(pk__in=versions, kind=Kind.PLAN).update(plan_discarded=True)
    return intake.accept(plan.owner, _after_plan(plan, Kind.RESEARCH, words, seen), intent)


@transaction.atomic
def discard(plan: Job) -> None:
    Site.lock()
    steps = [first_plan(plan), *next_steps(plan)]
    if plan.kind != Kind.PLAN or any(step.is_live for step in steps):
        raise Conflict(_("A job for this plan is under way. Cancel that first."))
    Job.objects.filter(pk__in=[step.pk for step in steps], kind=Kind.PLAN).update(
        plan_discarded=True
    )


def question(job: Job, text: str) -> Draft:
    """A question about the job's report, for an ordinary model. It knows the earlier ones."""
    draft = _follow_up(job, catalogue.answerer(job.provider), Order(text))
    asked = reversed(answers_about(job))
    parent = next((each for each in asked if provenance.may_leave(each, draft.consent)), job)
    return replace(draft, kind=Kind.QUESTION, parent=parent)


def further(job: Job, text: str, *, provider: Provider | None = None, plan: bool = False) -> Draft:
    """New research that builds on the job's report. After a private one, it reads only notes."""
    if provider is None:
        keeps = job.provider.is_background or job.is_private
        deeper = own.STANDARD if job.provider.runs_here else None
        provider = (
            catalogue.continuing(job.provider_id) if keeps else deeper or catalogue.default_deep()
        )
    if job.is_private:
        if plan:
            raise catalogue.NotOffered(_("Plan review is not offered after a private report."))
        draft = _follow_up(job, provider, Order(text, tools=job.order.tools))
        return replace(draft, kind=Kind.NOTES, reads_notes=True)
    same = provider.vendor == job.provider.vendor and job.is_deep
    earlier = job.order
    order = aimed(text, earlier.filters, earlier.language)
    order = replace(order, tools=earlier.tools if same else Tools(), avoid=earlier.avoid)
    return replace(_follow_up(job, provider, order), kind=Kind.PLAN if plan else Kind.RESEARCH)


def aimed(text: str, filters: Filters, language: str = "", urls: tuple[str, ...] = ()) -> Order:
    """An order whose brief also gives its filters in words."""
    guidance = filtering.guidance(filters, urls) | {"Write in this language": language}
    lines = "\n".join(f"{label}: {value}" for label, value in guidance.items() if value)
    if not lines:
        return Order(text)
    return Order(f"{text}\n\n{lines}", text, filters=filters, language=language, urls=urls)


def subject_of(asked: Job) -> Job:
    while asked.traits.is_about_parent and asked.parent:
        asked = asked.parent
    return asked


def _checked_by(job: Job) -> Job | None:
    return job.parent if job.kind in (Kind.CHECK, Kind.SOURCE) else None


def _follow_up(job: Job, provider: Provider, order: Order) -> Draft:
    if job.is_live or not Report.objects.filter(job=job).exists():
        raise Conflict(_("That job has no report to build on."))
    consent = None
    if job.has_own_consent:
        raise consents.NoConsent(
            _("Your consent was for that one question. Ask again in the library.")
        )
    if job.is_private:
        consent = consents.require(
            consents.current(job.mission_id), recipient=catalogue.recipient(job.provider).id
        )
        if not provenance.may_leave(job, consent):
            raise provenance.Withdrawn
    return Draft(provider, order, parent=job, mission_id=job.mission_id, consent=consent)


def _require_open_plan(plan: Job, seen: Seen) -> None:
    if plan.kind != Kind.PLAN or plan.state != State.COMPLETED:
        raise Conflict(_("That job is not a finished plan."))
    plan.refresh_from_db(fields=["plan_discarded", "former_brief", "run_id", "erased_at"])
    if plan.plan_discarded or plan.erased_at:
        raise Conflict(_("This plan is closed. Start anew."))
    if plan.is_outdated_plan:
        raise PlanOutOfDate(
            f"{_(OUT_OF_DATE)} " + _("Nothing was bought. Run the mission for a new plan.")
        )
    steps = next_steps(plan)
    if any(step.kind == Kind.PLAN and step.state in LIVE for step in steps):
        raise Conflict(_("The plan is being revised. Wait for the new version."))
    if seen.as_newest and newer_version(plan):
        raise Conflict(_("This plan has a newer version. Nothing was bought. Read that one first."))


def _after_plan(plan: Job, kind: Kind, words: str, seen: Seen) -> Draft:
    return Draft(
        catalogue.continuing(plan.provider_id),  # the agent must stay the same along the chain
        replace(plan.order, brief=intake.clean_brief(words), first_brief=brief_of(plan)),
        kind=kind,
        title=plan.title,
        parent=plan,
        mission_id=plan.mission_id,
        run_id=plan.run_id,
        at_most=seen.price,
    )
