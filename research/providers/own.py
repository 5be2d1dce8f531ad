"""Our own engine, as three providers. `research.worker` runs their jobs."""

from dataclasses import replace

from language.translation import gettext_noop
from research.providers.description import Feature, Kind, Provider, Vendor
from research.providers.filters import Filter, Filters


def _enforces_all(filters: Filters) -> tuple[Filter, ...]:
    return filters.in_use


# Who receives notes depends on the site's model. See `research.engine_settings.recipient`.
VENDOR = Vendor(id="engine", name=gettext_noop("Nightbrief's engine"))

STANDARD = Provider(
    id="engine",
    label="Nightbrief",
    summary=gettext_noop(
        "Our own engine reads up to 50 pages, and shows the quotes behind what it finds."
    ),
    vendor=VENDOR,
    kind=Kind.BACKGROUND,
    connect=None,
    price=0,
    plan_price=0,
    answer_price=0,
    features=frozenset({Feature.PLANS, Feature.THOUGHTS, Feature.ATTACHMENTS}),
    enforced=_enforces_all,
    has_max=True,
)
QUICK = replace(
    STANDARD,
    id="engine-quick",
    label="Nightbrief Quick",
    summary=gettext_noop("A short answer from up to 15 pages."),
    kind=Kind.QUICK,
    has_max=False,
)
MAX = replace(
    STANDARD,
    id="engine-max",
    label="Nightbrief Max",
    summary=gettext_noop("Up to 150 pages, for a long brief."),
    is_max=True,
    has_max=False,
)
