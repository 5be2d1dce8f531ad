"""The providers that need no key."""

from dataclasses import replace

from language.translation import gettext_noop
from research.providers import gemini
from research.providers.contract import Client
from research.providers.description import Connection, Feature, Kind, Provider, Vendor
from research.providers.feeds import FeedClient
from research.providers.filters import Filter

DEMO_SECONDS = 9  # just under the default time between polls


def _demo(connection: Connection) -> Client:
    from simulator import Simulator

    # Each process has a simulator of its own. Portable ids let any of them finish any run.
    simulator = Simulator(run_seconds=DEMO_SECONDS, portable=True).start()
    local = replace(connection, base_url=simulator.gemini_url, key="demo", proxy="")
    return gemini.DeepResearch(local)


DEMO = Provider(
    id="demo",
    label=gettext_noop("Demo (simulated)"),
    summary=gettext_noop(
        "A made-up report in seconds, to show how everything works. Nothing is researched."
    ),
    vendor=Vendor(
        id="demo",
        name=gettext_noop("the simulator on this server"),
        answer_model=gemini.VENDOR.answer_model,
        retention=gettext_noop("It stores nothing, and nothing leaves this server."),
    ),
    kind=Kind.BACKGROUND,
    connect=_demo,
    price=300,
    model=gemini.DEEP_RESEARCH.model,
    features=frozenset(Feature),
    is_simulated=True,
)
FEEDS = Provider(
    id="feeds",
    label=gettext_noop("Feed scan"),
    summary=gettext_noop(
        "Changes to the pages that you name, or a cited digest of your news feeds."
    ),
    vendor=Vendor(id="feeds", name=gettext_noop("the feeds' publishers")),
    kind=Kind.FEEDS,
    connect=FeedClient,
    enforced=lambda filters: tuple(each for each in filters.in_use if each != Filter.SCHOLARLY),
    price=0,
)
