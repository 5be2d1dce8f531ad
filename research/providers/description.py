"""How a provider module describes itself to the registry."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from language.translation import gettext as _
from language.translation import gettext_noop
from research.providers.contract import CREATE_SECONDS, Client, Meter
from research.providers.filters import Filter, Filters


@dataclass(frozen=True)
class Connection:
    """The site's settings, as far as a client needs them."""

    base_url: str = ""
    key: str = field(default="", repr=False)
    proxy: str = ""
    create_seconds: float = CREATE_SECONDS
    default_feeds: tuple[str, ...] = ()
    allow_private_urls: bool = False


@dataclass(frozen=True)
class Vendor:
    """A company that receives requests, and the recipient that a consent names."""

    id: str
    name: str
    key_names: tuple[str, ...] = ()
    base_url: str = ""
    answer_model: str = ""  # an ordinary model, for work that needs no tools
    retention: str = ""  # without one, the vendor is never sent private text
    receives_text: bool = True
    is_grounded: bool = False  # in Google Search, whose terms keep results with whoever asked

    @property
    def shown_name(self) -> str:
        return _(self.name)

    @property
    def shown_retention(self) -> str:
        return self.retention and _(self.retention)


class Kind(StrEnum):
    BACKGROUND = "background"
    QUICK = "quick"
    FEEDS = "feeds"


class Feature(StrEnum):
    PLANS = gettext_noop("plan review")
    ATTACHMENTS = gettext_noop("attachments")
    FILE_STORES = gettext_noop("File Search stores")
    TOOL_CHOICE = gettext_noop("a choice of tools")
    THOUGHTS = gettext_noop("live thinking")


def enforces_none(filters: Filters) -> tuple[Filter, ...]:
    return ()


@dataclass(frozen=True)
class Provider:
    id: str
    label: str
    summary: str
    vendor: Vendor
    kind: Kind
    connect: Callable[[Connection], Client] | None  # None for our own engine
    price: int
    model: str = ""
    features: frozenset[Feature] = frozenset()
    # US cents per million tokens and per thousand searches. Operators edit them as prices change.
    rates: Meter = field(default_factory=Meter)
    later_rates: tuple[tuple[date, Meter], ...] = ()  # announced ones, by their first day, in order
    # Which of these filters it is bound by. The others reach it only as words in the brief.
    enforced: Callable[[Filters], tuple[Filter, ...]] = enforces_none
    plan_price: int = 25
    answer_price: int = 10
    is_max: bool = False
    has_max: bool = False  # its vendor has a deeper provider, which the depth "max" means
    needs_permission: bool = False  # an operator can keep it for chosen people
    is_simulated: bool = False  # its reports are made up, on this server
    max_image_bytes: int | None = None
    has_trial: bool = False  # its deep research can be capped at the cost of a quick answer

    def rates_on(self, day: date) -> Meter:
        begun = [rates for first_day, rates in self.later_rates if first_day <= day]
        return begun[-1] if begun else self.rates

    @property
    def shown_label(self) -> str:
        return _(self.label)

    @property
    def shown_summary(self) -> str:
        return _(self.summary)

    @property
    def is_background(self) -> bool:
        return self.kind == Kind.BACKGROUND

    @property
    def scans_feeds(self) -> bool:
        """It lists news items. It has no model, so it neither plans nor reads notes."""
        return self.kind == Kind.FEEDS

    @property
    def may_bill(self) -> bool:
        """Whether sending a request twice could cost money, whatever its price in credits."""
        return bool(self.vendor.key_names)

    @property
    def runs_here(self) -> bool:
        """Our workers do its research step by step, so no request of it can be lost."""
        return self.connect is None
