"""Accepting a job: every check, then the job and its hold in one transaction."""

import logging
import textwrap
from dataclasses import dataclass, replace
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Site, User
from credits import ledger
from language.translation import grouped, speaking
from plumbing.errors import Conflict, Forbidden, NotFound, Paused, Refusal
from research import leases
from research.jobs import caps, catalogue, daily_limits, prices, provenance
from research.models import Attachment, Job, Kind, Order, ProviderSettings
from research.providers.contract import NO_TOOLS, Task
from research.providers.description import Feature, Provider
from vault import consents, keyring
from vault.models import Consent

logger = logging.getLogger(__name__)

MAX_BRIEF = 20_000


@dataclass(frozen=True)
class Draft:
    """A job to be. With a `consent` it is private, and `reads_notes` gives it the records too."""

    provider: Provider
    order: Order
    kind: Kind = Kind.RESEARCH
    title: str = ""
    parent: Job | None = None
    mission_id: UUID | None = None
    run_id: UUID | None = None
    comparison_id: UUID | None = None
    consent: Consent | None = None
    reads_notes: bool = False
    auto_routed: bool = False
    at_most: int | None = None  # the price that the person was shown


@dataclass(frozen=True)
class Intent:
    """Why a job is wanted. The same `key` gives the same job, provided that `asked` is the same."""

    key: str = ""
    asked: tuple[object, ...] = ()

    def fingerprints(self, owner: User) -> tuple[str, str]:
        secret = keyring.user_key(owner.pk)
        key = keyring.fingerprint(secret, "intent", self.key) if self.key else ""
        return key, keyring.fingerprint(secret, "asked", *self.asked)

    def job(self, owner: User) -> Job | None:
        key, asked = self.fingerprints(owner)
        # `exclude` repeats the unique index's condition, or SQLite would not use the index.
        job = (
            Job.objects.exclude(intent="").filter(owner=owner, intent=key).first() if key else None
        )
        if job and job.asked != asked:
            raise Conflict(
                _("This Idempotency-Key was used for a different request. Use a new one.")
            )
        return job


ANY_NEW_JOB = Intent()


def storable(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\0", "").encode(errors="replace").decode().strip()


def clean_brief(text: str) -> str:
    """What a person typed, as it is counted and sent."""
    if not (text := storable(text)):
        raise Refusal(_("The brief is empty. Say what you want to find out."))
    if len(text) > MAX_BRIEF:
        raise Refusal(
            _("The brief has %(count)s characters. Shorten it to %(most)s.")
            % {"count": grouped(len(text)), "most": grouped(MAX_BRIEF)}
        )
    return text


def title_from(brief: str) -> str:
    line = brief.strip().partition("\n")[0].strip()
    shortened = textwrap.shorten(line[:200], 90, placeholder="…")
    return shortened if len(shortened) > 40 or len(line) <= 90 else f"{line[:89]}…"


def quote(owner: User, draft: Draft) -> Job:
    """The unsaved job that `draft` would become, with its price."""
    job = Job(
        owner=owner,
        kind=draft.kind,
        provider_id=draft.provider.id,
        parent=draft.parent,
        mission_id=draft.mission_id,
        run_id=draft.run_id,
        comparison_id=draft.comparison_id,
        consent=draft.consent,
        auto_routed=draft.auto_routed,
        reading_language=owner.reading_language,
        due_at=timezone.now(),
    )
    if draft.reads_notes:
        searches_itself = catalogue.context_url(draft.provider) and draft.kind != Kind.QUESTION
        is_inline = draft.order.read_everything or not searches_itself
        job.reads_notes = Job.Reads.INLINE if is_inline else Job.Reads.MCP
    stored = ProviderSettings.of(draft.provider)
    job.model = stored.answer_model if job.task == Task.ANSWER else stored.model
    job.price = 0 if job.traits.is_free else catalogue.price(draft.provider, job.task)
    if draft.order.read_everything:
        job.price = catalogue.price_of_reading_everything(draft.provider)
    job.is_deep = draft.provider.is_background and job.task != Task.ANSWER
    return job


@transaction.atomic
def accept(owner: User, draft: Draft, intent: Intent = ANY_NEW_JOB) -> Job:
    site = Site.lock()
    if earlier := intent.job(owner):
        return earlier
    job = quote(owner, draft)
    order = draft.order
    if draft.auto_routed and order.dearest is None:
        quick = [draft.provider, *catalogue.automatic(draft.provider.kind)]
        order = replace(order, dearest=max(catalogue.price(each) for each in quick))
    if job.task == Task.ANSWER or (job.is_private and not _may_use_the_web(job)):
        order = replace(order, tools=replace(NO_TOOLS, charts=order.tools.charts))
    _check_request(job, order)
    job.order = order
    provenance.require_may_send(job)
    check_switches(site, job)
    prices.require_at_most(draft.at_most, job.price)
    if job.kind == Kind.PLAN:
        ledger.require(owner, price_with_its_research(job), is_plan=True)
    with speaking("en"):  # the ledger translates it for each reader
        step = "" if job.kind == Kind.RESEARCH else f": {job.get_kind_display().lower()}"
    ledger.hold(owner, job.price, job_id=job.pk, note=draft.provider.label + step)
    caps.make_room(site, job.price)
    daily_limits.admit(job)

    job.intent, job.asked = intent.fingerprints(owner)
    job.title = draft.title or title_from(order.brief)
    if job.kind == Kind.CHECK:  # it is shown on its report's page, and is no news of its own
        job.read_at = timezone.now()
    job.save(force_insert=True)
    logger.info("job %s accepted for %s", job.pk, job.provider_id)
    leases.wake("engine" if job.provider.runs_here else "sweep")
    return job


def price_with_its_research(job: Job) -> int:
    """A plan is of use only to someone who can also pay to have it carried out."""
    return job.price + (catalogue.price(job.provider) if job.kind == Kind.PLAN else 0)


def check_switches(site: Site, job: Job) -> None:
    if site.paused:
        raise Paused(_("An operator has paused this site. Nothing was held. Try again later."))
    if job.is_deep and not site.deep_research_on:
        raise Paused(_("Deep research is switched off on this site. Nothing was held."))
    if ProviderSettings.of(job.provider).is_paused:
        raise Paused(
            _("%(provider)s is paused for a few minutes after repeated failures. Nothing was held.")
            % {"provider": job.provider.shown_label}
        )
    if not is_allowed(site, job):
        raise Forbidden(
            _("%(provider)s is not open to your account. Ask an operator.")
            % {"provider": job.provider.shown_label}
        )


def is_allowed(site: Site, job: Job) -> bool:
    needs_permission = job.is_deep and job.provider.needs_permission
    return job.owner.is_active and (not needs_permission or site.allows_max(job.owner))


def _may_use_the_web(job: Job) -> bool:
    """Only a mission's own run, under a consent that accepted the risk."""
    together = job.consent is not None and job.consent.mode == Consent.Mode.TOGETHER
    return together and job.kind == Kind.RESEARCH and job.reads_notes == Job.Reads.MCP


def _check_request(job: Job, order: Order) -> None:
    provider = job.provider
    if job.consent and job.consent.owner_id != job.owner_id:
        raise NotFound
    if job.is_private or job.reads_notes or (job.parent and job.parent.is_private):
        consents.require(job.consent, recipient=catalogue.recipient(provider).id)
    if job.kind == Kind.PLAN:
        catalogue.require(provider, Feature.PLANS)
    if order.attachment_ids:
        catalogue.require(provider, Feature.ATTACHMENTS)
        catalogue.require_room(provider, Attachment.objects.filter(pk__in=order.attachment_ids))
    if order.tools.file_stores:
        catalogue.require(provider, Feature.FILE_STORES)
    if job.is_deep and not order.tools.any and not job.reads_notes:
        raise Refusal(_("Choose at least one tool. Given none, the agent would search the web."))
