"""Lists ask the database no more often when there is more to list."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from missions.running.tick import tick
from simulator import Fault
from tests.world import research_with_the_engine

PAGES = [
    "/",
    "/missions/",
    "/library/",
    "/library/?q=topic",
    "/credits/",
    "/notes/",
    "/receipts/",
    "/admin/research/job/",
    "/admin/missions/mission/",
    "/admin/missions/run/",
    "/admin/credits/entry/",
    "/admin/vault/auditrow/",
    "/admin/attention/",
]


def test_query_counts_do_not_grow(operator, sim, work):
    def add_one_of_each(n):
        operator.note(f"Topic {n}", "A note", collection=f"Collection {n}")
        operator.start_mission(
            f"Topic {n}",
            repeat="daily",
            at="06:00",
            run_now="on",
            **operator.sharing(collection=f"Collection {n}"),
        )
        operator.ask(f"Topic {n}", planOnly=True)
        work.until_idle()
        sim.fail(Fault.CREATE_500)
        operator.start_mission(f"Lost topic {n}")
        work.until_idle()
        operator.ask(f"Topic {n}")
        work.until_idle()
        research_with_the_engine(operator, work)

    def counts():
        actions = {path: lambda path=path: operator.read(path) for path in PAGES}
        actions |= {"tick": tick, "missions over REST": lambda: operator.api("GET", "/missions")}
        found = {}
        for name, action in actions.items():
            action()
            with CaptureQueriesContext(connection) as queries:
                action()
            found[name] = len([each for each in queries if "vault_userkey" not in each["sql"]])
        return found

    add_one_of_each(0)
    few = counts()
    for n in range(1, 4):
        add_one_of_each(n)

    assert counts() == few


def test_an_engine_report_takes_no_more_queries_for_having_more_sources(ada, work, web):
    def research():
        job = ada.ask("How much do heat pumps cost?", provider="engine")
        work.until_idle()
        counts = []
        for page in ("", "evidence/", "sources/1/", "export/md", "export/bib"):
            ada.read(f"/research/{job}/{page}")
            with CaptureQueriesContext(connection) as queries:
                ada.read(f"/research/{job}/{page}")
            counts.append(len([each for each in queries if "vault_userkey" not in each["sql"]]))
        return len(ada.job(job)["result"]["answer"]["citations"]), counts

    web.publish("Borealis", "The Borealis heat pump costs 9,400 EUR with installation.")
    sources, counts = research()
    web.publish("Cirrus", "At 7,900 EUR, no heat pump costs less than a Cirrus.", host=1)
    web.publish("Delta", "Installers say that Delta's heat pumps cost 12,100 EUR.", host=2)

    assert (sources, research()) == (1, (3, counts))
