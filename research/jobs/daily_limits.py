"""Limits on what can bill the operator whatever its price in credits, over the last 24 hours."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import QuerySet, Sum
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from accounts.models import User
from language.translation import grouped
from notices import outbox
from plumbing.errors import TooMany
from research import engine_settings
from research.engine.steps import Step, StepKind
from research.jobs import catalogue
from research.jobs.caps import WARNING_SHARE
from research.models import Job, ProviderSettings, Usage
from research.providers.description import Feature, Provider

Meter = Usage.Meter

WINDOW = timedelta(hours=24)


class LimitReached(TooMany):
    code = "daily_limit_reached"


@dataclass(frozen=True)
class Limit:
    """A person's, or without an `owner_id` the site's."""

    meter: Meter
    owner_id: int | None
    most: int
    used: int

    @property
    def is_reached(self) -> bool:
        return self.used >= self.most

    @property
    def is_near(self) -> bool:
        return self.used >= WARNING_SHARE * self.most

    def frees_at(self) -> datetime | None:
        """The next full minute at which enough of its usage is a day old. None for a limit of 0."""
        left, rows = self.used, _recent(self.meter, self.owner_id).order_by("created_at")
        for at, amount in rows.values_list("created_at", "amount"):
            if (left := left - amount) < self.most:
                return at.replace(second=0, microsecond=0) + WINDOW + timedelta(minutes=1)
        return timezone.now() if self.most else None


def limit(meter: Meter, owner_id: int | None = None) -> Limit:
    per_user, per_site = {
        Meter.TOKENS: (settings.DAILY_TOKENS_PER_USER, settings.DAILY_TOKENS_PER_SITE),
        Meter.SEARCHES: (settings.DAILY_SEARCHES_PER_USER, settings.DAILY_SEARCHES_PER_SITE),
        Meter.FREE_JOBS: (settings.DAILY_FREE_JOBS_PER_USER, settings.DAILY_FREE_JOBS_PER_SITE),
    }[meter]
    used = _recent(meter, owner_id).aggregate(total=Sum("amount", default=0))["total"]
    return Limit(meter, owner_id, per_site if owner_id is None else per_user, used)


def require_room(job: Job) -> None:
    """Raise if a limit that the job would draw on is reached, and say when it can run."""
    limits = [limit(meter, whose) for meter in _meters_of(job) for whose in (job.owner_id, None)]
    reached = [(each, each.frees_at()) for each in limits if each.is_reached]
    if not reached:
        return
    last, at = max(reached, key=lambda pair: pair[1].timestamp() if pair[1] else math.inf)
    cause = _("Your daily limit of %(most)s %(what)s is reached.")
    if last.owner_id is None:
        cause = _("The site's daily limit of %(most)s %(what)s is reached.")
    cause %= {"most": grouped(last.most), "what": last.meter.label}
    if at is None:
        raise LimitReached(f"{cause} " + _("Only an operator can raise it."))
    local = at.astimezone(ZoneInfo(job.owner.time_zone))
    when = date_format(local, _(r"j F \a\t H:i T"))
    refusal = LimitReached(f"{cause} " + _("This can run again from %(when)s.") % {"when": when})
    refusal.retry_after = max(1, math.ceil((at - timezone.now()).total_seconds()))
    raise refusal


def admit(job: Job) -> None:
    """As a job is accepted, with the site locked. The engine's are counted step by step."""
    require_room(job)
    if Meter.FREE_JOBS in _meters_of(job):
        take(job.owner_id, Meter.FREE_JOBS, 1)


def cost_of(step: Step[Any]) -> tuple[Meter, int] | None:
    """What to count before this step leaves, if it can bill."""
    if step.kind == StepKind.MODEL and engine_settings.has_hosted_model():
        assert step.tokens, "a model call must say how many tokens it may take"
        return Meter.TOKENS, step.tokens
    if step.kind == StepKind.SEARCH and step.source_id in engine_settings.paid_sources():
        return Meter.SEARCHES, 1
    return None


def take(owner_id: int, meter: Meter, amount: int) -> Usage | None:
    """Count this before it is sent, or return None. Call with the site locked.

    What a model call takes is known only afterwards, so the call that reaches a limit may pass it.
    """
    site = limit(meter)
    if site.is_reached or limit(meter, owner_id).is_reached:
        return None
    if not site.is_near and site.used + amount >= WARNING_SHARE * site.most:
        outbox.notify_operators(
            key=f"limit:{meter}:{timezone.now():%F}",
            text=lambda: (
                _("The site has used %(share)s of its daily limit on %(what)s.")
                % {"share": f"{WARNING_SHARE:.0%}", "what": meter.label}
            ),
        )
    return Usage.objects.create(owner_id=owner_id, meter=meter, amount=amount)


def correct(usage: Usage, amount: int) -> None:
    Usage.objects.filter(pk=usage.pk).update(amount=amount)


def in_force(owner_id: int | None = None) -> list[Limit]:
    """The limits on what this site is set up to pay for."""
    rows = ProviderSettings.of_all()
    applies = {
        Meter.TOKENS: engine_settings.has_hosted_model(),
        Meter.SEARCHES: bool(engine_settings.paid_sources()),
        Meter.FREE_JOBS: any(
            _has_a_free_job(each, rows[each.id]) for each in catalogue.configured()
        ),
    }
    return [limit(meter, owner_id) for meter in Meter if applies[meter]]


def shown_to(owner_id: int | None) -> list[Limit]:
    """Their own, and those of the site that stand in their way."""
    return [*in_force(owner_id), *(each for each in in_force() if each.is_reached)]


def by_person() -> list[tuple[str, list[Limit]]]:
    """For those who have used anything, by username."""
    recent = Usage.objects.filter(created_at__gt=timezone.now() - WINDOW)
    people = User.objects.filter(pk__in=recent.values("owner")).order_by("username")
    meters = [each.meter for each in in_force()]
    return [(user.username, [limit(meter, user.pk) for meter in meters]) for user in people]


def disown(user: User, sign_in: str = "") -> None:
    """A deleted account's usage still counts for the site, and for whoever has its `sign_in`."""
    digest = _digest(sign_in) if sign_in else ""
    Usage.objects.filter(owner=user).update(owner=None, sign_in_digest=digest)


def inherit(user: User, sign_in: str) -> None:
    Usage.objects.filter(sign_in_digest=_digest(sign_in)).update(owner=user, sign_in_digest="")


def expired() -> QuerySet[Usage]:
    return Usage.objects.filter(created_at__lte=timezone.now() - WINDOW)


def _meters_of(job: Job) -> list[Meter]:
    if not job.provider.runs_here:  # one with a price is held to the caps in credits
        return [Meter.FREE_JOBS] if job.provider.may_bill and not job.price else []
    meters = []
    if not job.traits.is_free and engine_settings.has_hosted_model():
        meters.append(Meter.TOKENS)
    if job.traits.searches and not job.is_private and engine_settings.paid_sources():
        meters.append(Meter.SEARCHES)
    return meters


def _has_a_free_job(provider: Provider, row: ProviderSettings) -> bool:
    plans_are_free = Feature.PLANS in provider.features and not row.plan_price
    return provider.may_bill and (plans_are_free or not row.price or not row.answer_price)


def _recent(meter: Meter, owner_id: int | None) -> QuerySet[Usage]:
    rows = Usage.objects.filter(meter=meter, created_at__gt=timezone.now() - WINDOW)
    return rows if owner_id is None else rows.filter(owner_id=owner_id)


def _digest(sign_in: str) -> str:
    return salted_hmac("usage", sign_in, algorithm="sha256").hexdigest()
