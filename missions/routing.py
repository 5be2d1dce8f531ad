"""Which providers a mission's run goes to, and what it costs."""

from dataclasses import dataclass, replace
from datetime import datetime, time
from zoneinfo import ZoneInfo

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Site
from language.translation import grouped
from missions.models import Depth, Mission
from plumbing.errors import Refusal
from research import engine_settings
from research.jobs import catalogue, checking, prices
from research.models import Job, Kind
from research.providers import builtin, own
from research.providers.contract import Task
from research.providers.description import Kind as ProviderKind
from research.providers.description import Provider
from vault import consents
from vault.models import Consent

Mode = Consent.Mode


class OverBudget(Refusal):
    status = 402
    code = "over_budget"


@dataclass(frozen=True)
class Step:
    label: str
    price: int
    follows: bool = False  # it starts by itself, after the research


def researcher(mission: Mission) -> Provider:
    find = catalogue.named if mission._state.adding else catalogue.continuing
    chosen = find(mission.provider_id) if mission.provider_id else None
    wanted = {Depth.FEEDS: ProviderKind.FEEDS, Depth.QUICK: ProviderKind.QUICK}.get(
        Depth(mission.depth), ProviderKind.BACKGROUND
    )
    if chosen and (chosen.kind != wanted or (mission.depth == Depth.MAX and chosen.has_max)):
        raise Refusal(
            _("The depth “%(depth)s” cannot be used with %(provider)s.")
            % {"depth": mission.depth, "provider": chosen.id}
        )
    if mission.depth == Depth.QUICK:
        return chosen or catalogue.first_quick()
    if mission.depth == Depth.STANDARD:
        return chosen or catalogue.default_deep()
    if not only_scans(mission):
        return chosen or catalogue.deepest()
    if mission.depth == Depth.FEEDS and (mission.brief.pages or mission._state.adding):
        return builtin.FEEDS
    return scanner(mission)


def only_scans(mission: Mission) -> bool:
    """Whether its runs look for news, with no plan, attachment or note."""
    if mission.depth == Depth.AUTO:
        return not (mission.brief.asks_for_depth and Site.get().deep_research_on)
    return mission.depth == Depth.FEEDS


def has_feeds(mission: Mission) -> bool:
    return bool(mission.brief.feeds or settings.DEFAULT_FEEDS)


def scanner(mission: Mission) -> Provider:
    """Who looks for news, also in place of research that cannot be had."""
    if has_feeds(mission):
        return builtin.FEEDS
    if not (engine_settings.listings() or mission.brief.urls):
        raise Refusal(
            _(
                "This mission has no feed to scan, and the site has no search source. Add a feed "
                "to it, or choose another depth."
            )
        )
    return own.QUICK


def has_nothing_to_watch(mission: Mission) -> bool:
    return mission.depth == Depth.FEEDS and not (mission.brief.pages or has_feeds(mission))


def only_watches(mission: Mission) -> bool:
    """A feed scan with pages and no feeds of its own has nothing to scan."""
    brief = mission.brief
    return mission.depth == Depth.FEEDS and bool(brief.pages) and not brief.feeds


def waits_for_a_change(mission: Mission) -> bool:
    """Whether its scheduled runs research only once a watched page or a feed has changed."""
    brief = mission.brief
    return (
        mission.only_on_change and mission.depth != Depth.FEEDS and bool(brief.pages or brief.feeds)
    )


def watches_feeds(mission: Mission) -> bool:
    """Whether it looks for new items beside its research, whose table would not show them."""
    beside_a_table = bool(mission.brief.table) and not only_scans(mission)
    return bool(mission.brief.feeds) and (beside_a_table or waits_for_a_change(mission))


def is_auto_routed(mission: Mission) -> bool:
    return mission.depth == Depth.QUICK and not mission.provider_id


def notes_reader(mission: Mission) -> Provider:
    """The provider that may be given notes."""
    candidates = (
        catalogue.automatic(ProviderKind.QUICK)
        if is_auto_routed(mission)
        else [researcher(mission)]
    )
    for provider in candidates:
        if catalogue.recipient(provider).retention and not only_scans(mission):
            return provider
    raise Refusal(_("Notes cannot be shared with this kind of research. Choose another depth."))


def recipient_id(mission: Mission) -> str:
    """Whom a consent for this mission must name."""
    return catalogue.recipient(notes_reader(mission)).id


def modes(reader: Provider) -> list[Mode]:
    """Without a context server there are no calls to make, so nothing to do together."""
    return [mode for mode in Mode if mode != Mode.TOGETHER or catalogue.context_url(reader)]


def wants_review(mission: Mission, provider: Provider, *, is_first: bool) -> bool:
    reviewer = catalogue.answerer(provider) if provider.scans_feeds else provider
    if only_watches(mission) or (reviewer.runs_here and not catalogue.has_model(reviewer)):
        return False
    if mission.review != Mission.Review.REPEATS:
        return mission.review == Mission.Review.ALWAYS
    if mission.brief.table:  # the table says what has changed
        return False
    return not provider.scans_feeds and (mission.schedule.repeats or not is_first)


def wants_check(mission: Mission, provider: Provider, mode: str | None) -> bool:
    """A report that draws on notes is private, and its links are never opened."""
    is_a_vendors = not (provider.runs_here or provider.scans_feeds or provider.is_simulated)
    return mission.check_sources and is_a_vendors and mode is None


def sequence(mission: Mission, provider: Provider, mode: str | None) -> list[Kind]:
    """The jobs that lead to a run's report, under a consent in this mode or under none.

    Its price, its first job and each later one all follow from this. A review may come after it.
    """
    if mode == Mode.NOTES_ONLY:
        return [Kind.NOTES]
    if provider.scans_feeds or only_scans(mission):
        return [Kind.RESEARCH]
    if mode == Mode.TOGETHER:
        return [Kind.RESEARCH if mode in modes(provider) else Kind.NOTES]
    plan = [Kind.PLAN] if mission.plan_first else []
    return [*plan, Kind.RESEARCH, *([Kind.NOTES] if mode == Mode.WEB_THEN_NOTES else [])]


def steps(mission: Mission, mode: str | None) -> list[Step]:
    """The jobs of the mission's next run, with their prices."""
    last = researcher(mission)
    if only_watches(mission):
        return [Step(_("Watching the pages"), 0)]
    found = []
    for kind in sequence(mission, last, mode):
        if kind == Kind.PLAN:
            found.append(Step(_("Plan"), catalogue.price(last, Task.PLAN)))
        elif kind == Kind.RESEARCH and is_auto_routed(mission):  # any of them may end up answering
            dearest = max(catalogue.price(each) for each in catalogue.automatic(ProviderKind.QUICK))
            found.append(Step(_("A quick answer, at most"), dearest))
        elif kind == Kind.RESEARCH:
            found.append(Step(last.shown_label, catalogue.price(last)))
        elif not only_scans(mission):
            last = notes_reader(mission)
            found.append(replace(_notes_step(mission, last), follows=bool(found)))
    if wants_check(mission, last, mode):
        found.append(Step(_("Check of the sources"), checking.price(), follows=True))
    is_first = mission._state.adding or not mission.runs.exclude(report_job=None).exists()
    if wants_review(mission, last, is_first=is_first):
        found.append(
            Step(_("Review"), catalogue.price(catalogue.answerer(last), Task.ANSWER), follows=True)
        )
    return found


def _notes_step(mission: Mission, reader: Provider) -> Step:
    if mission.brief.read_everything:
        return Step(_("Reading every document"), catalogue.price_of_reading_everything(reader))
    task = Task.RESEARCH if catalogue.context_url(reader) else Task.ANSWER
    return Step(_("Pass over your notes"), catalogue.price(reader, task))


def price(mission: Mission, mode: str | None) -> int:
    return sum(step.price for step in steps(mission, mode))


def present_mode(mission: Mission) -> str | None:
    """The mode of its next run. One that reads only notes never runs in another."""
    if mission.notes_only:
        return Mode.NOTES_ONLY
    consent = consents.current(mission.pk)
    return consent.mode if consent and consent.is_live else None


def require_price(mission: Mission, at_most: int | None) -> None:
    """Call last in a transaction that starts a schedule or may raise the price of its runs."""
    if at_most is not None:
        prices.require_at_most(at_most, price(mission, present_mode(mission)))


def spent_this_month(mission: Mission) -> int:
    zone = ZoneInfo(mission.time_zone)
    first = datetime.combine(timezone.localdate(timezone=zone).replace(day=1), time.min, zone)
    jobs = Job.objects.filter(mission_id=mission.pk, created_at__gte=first, price__gt=0)
    return sum(job.cost for job in jobs.defer("sealed_order", "sealed_thoughts"))


def require_budget(mission: Mission, needed: int) -> None:
    if mission.monthly_budget is None or not needed:
        return
    left = max(0, mission.monthly_budget - spent_this_month(mission))
    if needed > left:
        raise OverBudget(
            _("This needs %(needed)s credits, and the mission's monthly budget leaves %(left)s.")
            % {"needed": grouped(needed), "left": grouped(left)}
        )
