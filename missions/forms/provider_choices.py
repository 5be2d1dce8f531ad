"""The ways to research that the form offers, and which of them a mission has."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.models import Site, User
from language.translation import grouped
from missions import routing
from missions.models import Depth, Mission
from plumbing.errors import Refusal
from research.jobs import catalogue
from research.providers import builtin
from research.providers.description import Kind, Provider
from research.providers.registry import PROVIDERS

Option = tuple[str, str, str, str]

DEPTHS = {
    Depth.QUICK: gettext_lazy("Quick"),
    Depth.STANDARD: gettext_lazy("Standard"),
    Depth.MAX: gettext_lazy("Deepest"),
    Depth.FEEDS: gettext_lazy("Watch"),
}


def depth_of(provider: Provider) -> Depth:
    deep = Depth.MAX if provider.is_max else Depth.STANDARD
    return {Kind.QUICK: Depth.QUICK, Kind.FEEDS: Depth.FEEDS}.get(provider.kind, deep)


def options(owner: User, present: str = "") -> list[Option]:
    """Value, label, price and summary of each. Vendors with a key come first, then the engine."""
    providers = sorted(
        catalogue.configured(), key=lambda p: (not p.vendor.key_names, not p.runs_here)
    )
    if present == builtin.DEMO.id and builtin.DEMO not in providers:
        providers.append(builtin.DEMO)  # a mission that began with it may keep it
    if not Site.get().allows_max(owner):
        providers = [each for each in providers if not each.needs_permission]
    prices = {each: catalogue.price(each) for each in providers}
    found = [
        (p.id, p.shown_label, grouped(price) if price else "", p.shown_summary)
        for p, price in prices.items()
    ]
    if quick := [n for p, n in prices.items() if p.kind == Kind.QUICK and not p.runs_here]:
        low, high = grouped(min(quick)), grouped(max(quick))
        span = low if low == high else _("%(low)s to %(high)s") % {"low": low, "high": high}
        tries = _("Moves on when a provider fails, but not when its answer is lost on the way.")
        found.append((Depth.QUICK, _("Any quick answer"), span, tries))
    summary = _(
        "Max if the brief asks for “deep research” or a “deep dive”. Otherwise a feed scan, or "
        "a quick search if there is no feed."
    )
    return [*found, (Depth.AUTO, _("Auto"), "", summary)]


def by_depth(offered: list[Option]) -> tuple[list[tuple[Depth, str, Option]], list[Option]]:
    """The first provider of each depth, after the depth and its name, and the others."""
    named = [(PROVIDERS[each[0]], each) for each in offered if each[0] in PROVIDERS]
    firsts = {depth_of(provider): each for provider, each in reversed(named)}
    depths = [(d, str(name), firsts[d]) for d, name in DEPTHS.items() if d in firsts]
    return depths, [each for each in offered if each not in firsts.values()]


def choice_of(mission: Mission) -> str:
    """Empty where its provider is no longer offered."""
    if mission.depth == Depth.AUTO:
        return mission.depth
    if mission.depth == Depth.FEEDS:
        return builtin.FEEDS.id
    if routing.is_auto_routed(mission):
        return next((p.id for p in catalogue.automatic(Kind.QUICK) if p.runs_here), mission.depth)
    try:
        return routing.researcher(mission).id
    except Refusal:
        return ""
