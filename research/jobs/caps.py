"""The operator's limits on what the whole site may commit."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from django.conf import settings
from django.db.models import QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Site
from language.translation import grouped
from notices import outbox
from plumbing.errors import TooMany
from research.models import Job, State

WARNING_SHARE = 0.8


class CapReached(TooMany):
    code = "spend_cap_reached"


@dataclass(frozen=True)
class Cap:
    name: str
    limit: int
    used: int

    @property
    def label(self) -> str:
        # Translators: these follow "the site's" and "of its".
        return _("daily cap") if self.name == "daily" else _("monthly cap")

    @property
    def left(self) -> int:
        return max(0, self.limit - self.used)

    @property
    def is_near(self) -> bool:
        return self.used >= WARNING_SHARE * self.limit


def month_start() -> datetime:
    now = timezone.localtime(timezone=timezone.get_default_timezone())
    return now.replace(day=1, hour=0, minute=0, second=0, microsecond=0)


def current(site: Site, *, with_queued: bool = True) -> list[Cap]:
    """A refunded job counts too if it was submitted, since the provider may have billed it."""
    queued = _total(Job.objects.filter(state=State.QUEUED)) if with_queued else 0
    periods = [("daily", settings.DAILY_SPEND_CAP, timezone.now() - timedelta(hours=24))]
    if site.monthly_spend_cap is not None:
        periods.append(("monthly", site.monthly_spend_cap, month_start()))
    return [
        Cap(name, limit, queued + _total(Job.objects.filter(submitted_at__gte=since)))
        for name, limit, since in periods
    ]


def make_room(site: Site, price: int) -> None:
    """Raise unless the site may commit `price` more. Call with the site locked."""
    for cap in current(site) if price else []:
        if price > cap.left:
            raise CapReached(
                _(
                    "This needs %(price)s credits, and the site's %(cap)s leaves %(left)s. "
                    "Nothing was held. Try again later, or ask an operator to raise the cap."
                )
                % {"price": grouped(price), "cap": cap.label, "left": grouped(cap.left)}
            )
        if not cap.is_near and cap.used + price >= WARNING_SHARE * cap.limit:
            outbox.notify_operators(
                key=f"cap:{cap.name}:{timezone.now():%F}",
                text=partial(_nearly_reached, cap),
            )


def _nearly_reached(cap: Cap) -> str:
    return _("The site has used %(share)s of its %(cap)s.") % {
        "share": f"{WARNING_SHARE:.0%}",
        "cap": cap.label,
    }


def _total(jobs: QuerySet[Job]) -> int:
    return jobs.aggregate(total=Sum("price"))["total"] or 0
