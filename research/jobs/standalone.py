"""Jobs without a mission, as programs ask for them: over REST, over MCP or from the shell."""

import time
import uuid
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from datetime import timedelta

from django.conf import settings
from django.db import close_old_connections, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.callers import Caller
from accounts.models import Site, User
from credits import ledger
from plumbing.errors import Refusal
from research.jobs import attachments, caps, catalogue, follow_ups, intake, prices, steering
from research.jobs.clearance import Clearance
from research.jobs.intake import Draft, Intent
from research.models import LIVE, Attachment, Job, Kind, Order, State
from research.providers.description import Kind as ProviderKind
from research.providers.filters import NO_FILTERS, Filters

REPEAT_WINDOW = timedelta(minutes=10)


@dataclass(frozen=True)
class Ask:
    query: str
    provider: str | None = None
    plan_only: bool = False
    previous_id: str | None = None
    quick: bool = False
    filters: Filters = NO_FILTERS
    language: str = ""
    urls: tuple[str, ...] = ()
    attachment_ids: tuple[uuid.UUID, ...] = ()

    @property
    def is_aimed(self) -> bool:
        return bool(self.filters.in_use or self.language or self.urls)

    def intent(self, key: str = "") -> Intent:
        # A key promises the very same request. Without one, case and spacing may differ.
        words = self.query if key else " ".join(self.query.casefold().split())
        asked = (words, self.provider, self.plan_only, self.previous_id, self.quick)
        # Only where there are any, so that the keys of stored jobs still match.
        filters = astuple(self.filters)[: None if self.filters.undated else -1]
        aims = (filters, self.language, self.urls) if self.is_aimed else ()
        return Intent(key and f"api:{key}", (*asked, *aims))


def access(caller: Caller, job_id: object) -> Job:
    """A job whose content this caller may read."""
    job = follow_ups.access_job(caller.user, job_id)
    Clearance.of(caller).require(job)
    return job


def start(caller: Caller, ask: Ask, *, idempotency_key: str = "") -> Job:
    user, brief = caller.user, intake.clean_brief(ask.query)
    intent = ask.intent(idempotency_key)
    if earlier := intent.job(user):  # first, since the provider may have been paused since
        return earlier
    provider = catalogue.named(ask.provider) if ask.provider is not None else None
    if provider and provider.scans_feeds and not settings.DEFAULT_FEEDS:
        raise catalogue.NotOffered(
            _("This site has no DEFAULT_FEEDS to scan. Use engine-quick, or a mission with feeds.")
        )
    order = follow_ups.aimed(brief, ask.filters, ask.language, ask.urls)
    order = replace(order, attachment_ids=ask.attachment_ids)
    if ask.quick:
        if provider and provider.is_background:
            raise catalogue.NotOffered(
                _("%(provider)s takes minutes. Use POST /research/async.")
                % {"provider": provider.id}
            )
        draft = Draft(provider or catalogue.first_quick(), order, auto_routed=not provider)
    elif ask.previous_id is None:
        kind = Kind.PLAN if ask.plan_only else Kind.RESEARCH
        draft = Draft(provider or catalogue.default_deep(), order, kind)
    else:
        parent = access(caller, ask.previous_id)
        if parent.kind == Kind.PLAN:
            if provider not in (None, parent.provider):
                raise Refusal(
                    _("This plan was made by %(provider)s, which must carry it out.")
                    % {"provider": parent.provider_id}
                )
            if ask.is_aimed:
                raise Refusal(
                    _("A plan keeps the filters that it began with. Leave them out here.")
                )
            return (follow_ups.refine if ask.plan_only else follow_ups.approve)(
                parent, brief, intent
            )
        draft = follow_ups.further(parent, brief, provider=provider, plan=ask.plan_only)
        if ask.is_aimed:  # in place of those that it would inherit
            order = replace(order, tools=draft.order.tools, avoid=draft.order.avoid)
            draft = replace(draft, order=order)
    return intake.accept(user, draft, intent)


@transaction.atomic
def start_with_files(caller: Caller, ask: Ask, files: attachments.Files) -> Job:
    ids = attachments.attach(caller.user, None, files)
    job = start(caller, replace(ask, attachment_ids=ids))
    Attachment.objects.filter(pk__in=ids).update(job=job)
    return job


def steer(
    caller: Caller, job_id: object, message: str, *, finish: bool, leave_out: bool = False
) -> Job:
    job = access(caller, job_id)
    if not (message.strip() or finish):
        raise Refusal(_("Give a message, or set finish to true."))
    return steering.steer(job, message, finish=finish, leave_out=leave_out)


@transaction.atomic
def revise(caller: Caller, job_id: object, section: str | int, words: str, key: str = "") -> Job:
    """Without a `key`, a repeat within a few minutes gives the same job."""
    Site.lock()
    job = access(caller, job_id)
    intent = Intent(key and f"api:{key}", ("revise", str(job.pk), str(section), words))
    earlier = intent.job(caller.user) if key else recent(caller, intent)
    return earlier or intake.accept(caller.user, steering.revision(job, section, words), intent)


@transaction.atomic
def start_unless_repeated(caller: Caller, ask: Ask) -> Job:
    """Assistants ask again when a call feels slow, and each repeat would be billed."""
    Site.lock()
    if ask.previous_id is not None:
        access(caller, ask.previous_id)
    return recent(caller, ask.intent()) or start(caller, ask)


def recent(caller: Caller, intent: Intent) -> Job | None:
    """The job that asked the same. A lost one counts too: the provider may have billed it."""
    just_ended = Q(
        state__in=[State.COMPLETED, State.LOST], finished_at__gt=timezone.now() - REPEAT_WINDOW
    )
    __, asked = intent.fingerprints(caller.user)
    same = Job.objects.filter(owner=caller.user, asked=asked, erased_at=None)
    return same.filter(Q(state__in=LIVE) | just_ended).first()


@transaction.atomic
def compare(
    owner: User, brief: str, provider_ids: Sequence[str], *, key: str, at_most: int | None = None
) -> uuid.UUID:
    """One job for each provider: all of them or none."""
    brief, comparison_id = intake.clean_brief(brief), uuid.uuid4()
    providers = [catalogue.named(each) for each in dict.fromkeys(provider_ids)]
    if len(providers) < 2 or any(each.kind == ProviderKind.FEEDS for each in providers):
        raise Refusal(_("Choose at least two providers to compare."))
    site = Site.lock()
    intents = {each.id: Intent(f"compare:{key}:{each.id}:{brief}") for each in providers}
    # Judged as a whole, so that a refusal names the sum and what the person really has.
    total = sum(catalogue.price(each) for each in providers if not intents[each.id].job(owner))
    prices.require_at_most(at_most, total)
    if total > (available := ledger.balance(owner).available):
        raise ledger.TooFewCredits(total, available)
    caps.make_room(site, total)
    for provider in providers:
        draft = Draft(provider, Order(brief), comparison_id=comparison_id)
        job = intake.accept(owner, draft, intents[provider.id])
        comparison_id = job.comparison_id or comparison_id  # a double click finds the first one
    return comparison_id


def latest(job: Job) -> Job:
    """The job as it is now, or the one that an auto-routed request has moved on to."""
    job = Job.objects.get(pk=job.pk)
    while job.replaced_by:
        job = job.replaced_by
    return job


def wait_for(job: Job, seconds: float) -> Job:
    deadline = time.monotonic() + seconds
    while (job := latest(job)).is_live and time.monotonic() < deadline:
        close_old_connections()  # hands the connection back to the pool
        time.sleep(0.2)
    return job
