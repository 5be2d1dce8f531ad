"""What stands in the way of a mission's next run, told before anything is pressed."""

from collections.abc import Callable

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.models import Site
from credits import ledger
from language.translation import grouped
from missions import editing, routing, sharing
from missions.models import Mission
from plumbing.errors import Refusal
from research.jobs import caps, daily_limits, intake
from research.jobs.intake import Draft
from research.models import Job, Kind, Order
from vault import consents
from vault.models import Consent

CONTEXT_IS_OFF = gettext_lazy(
    "An operator has switched off private context, so no notes are read for now."
)


def of(mission: Mission, mode: str | None) -> list[str]:
    """Asks the checks that saving and starting would make, and changes nothing."""
    site, total = Site.get(), routing.price(mission, mode)
    first = _first_job(mission, mode)
    checks: list[Callable[[], None]] = [
        lambda: editing.validate(mission),
        lambda: _check_sharing(site, mission, mode),
        lambda: intake.check_switches(site, first),
        lambda: _check_budget(mission, total),
        lambda: ledger.require(mission.owner, total),
        lambda: _check_caps(site, first.price),
        lambda: daily_limits.require_room(first),
    ]
    found = []
    for check in checks:
        try:
            check()
        except Refusal as refusal:
            found.append(str(refusal).replace(" " + _("Nothing was held."), ""))
    return list(dict.fromkeys(found))


def _first_job(mission: Mission, mode: str | None) -> Job:
    if mode == Consent.Mode.NOTES_ONLY:
        order = Order(read_everything=mission.brief.read_everything)
        draft = Draft(routing.notes_reader(mission), order, Kind.NOTES, reads_notes=True)
    else:
        kind = Kind.PLAN if mission.plan_first else Kind.RESEARCH
        draft = Draft(routing.researcher(mission), Order(), kind)
    return intake.quote(mission.owner, draft)


def _check_sharing(site: Site, mission: Mission, mode: str | None) -> None:
    if mode is None:
        return
    sharing.check_mode(mission, mode)
    if not site.context_access_enabled:
        raise Refusal(str(CONTEXT_IS_OFF))
    recipient = routing.recipient_id(mission)
    if not mission._state.adding:
        consents.require(consents.current(mission.pk), recipient=recipient)


def _check_budget(mission: Mission, total: int) -> None:
    if (budget := mission.monthly_budget) is not None and total > budget:
        raise Refusal(
            _("No run fits a monthly budget of %(budget)s: one needs %(total)s credits.")
            % {"budget": grouped(budget), "total": grouped(total)}
        )
    routing.require_budget(mission, total)


def _check_caps(site: Site, price: int) -> None:
    for cap in caps.current(site) if price else []:
        if price > cap.left:
            raise Refusal(
                _("This needs %(price)s credits, and the site's %(cap)s leaves %(left)s.")
                % {"price": grouped(price), "cap": cap.label, "left": grouped(cap.left)}
            )
