"""The engine, a check, a tracked table, a link and an assistant, crashed at each commit in turn."""

from contextlib import suppress
from datetime import timedelta
from functools import partial

import pytest
from django.test import Client as Browser
from django.utils import timezone

from accounts.callers import find_assistant
from assistants import connections, research_tools
from assistants.models import Client
from missions import editing
from missions.models import Observation, Run
from plumbing.errors import Refusal
from research.jobs import reconciliation
from research.models import Job, ProviderSettings, Report
from research.providers import own
from sharing.models import Link
from tests.research.engine.conftest import plan_of
from tests.sharing.visiting import link
from tests.support import Person, saved_database

from . import search
from .process import Crash, Process

TABLE = {"rows": ["Aira"], "columns": [{"name": "Price", "type": "number", "unit": "EUR"}]}


@pytest.fixture
def crash_everywhere(work):
    """`story(ada)` prepares a site, and gives the action to crash and a check of what follows."""

    def crash_everywhere(story, stride=search.CRASH_STRIDE):
        action, check = story(Person("ada"))
        restore, began = saved_database(), timezone.now()
        for at in range(0, 1000, stride):
            restore()
            work.clock.move_to(began)
            process = Process(work.clock, None)
            process.expect(Crash(at))
            with process.watching():
                lived = process.run(action)
            work.clock.shift(timedelta(seconds=30))  # past any lease
            work.once()
            check()
            assert reconciliation.differences() == [], at
            if lived:
                return len(process.boundaries)
        raise AssertionError("the action never ends")

    return crash_everywhere


def test_a_run_of_the_engine_gives_one_report_one_value_and_one_change(
    crash_everywhere, work, web, model
):
    def story(ada):
        ProviderSettings.of(own.QUICK)
        ProviderSettings.objects.update(price=7)
        url = web.publish("Aira", "Aira price: 22,900 EUR")
        body = {
            "objective": "What is the price of Aira?",
            "depth": "quick",
            "provider": own.QUICK.id,
        }
        id = ada.api("POST", "/missions", body | {"table": TABLE, "pages": [url]}).json()["id"]
        ada.api("POST", f"/missions/{id}/run")
        work.once()
        calls, _ = len(model.calls), model.calls.clear()
        web.publish("Aira", "Aira price: 19,900 EUR")
        ada.api("POST", f"/missions/{id}/run")

        def check():
            changes = Run.objects.latest("created_at").findings.changes
            assert [(each.old, each.new) for each in changes] == [("22,900 EUR", "19,900 EUR")]
            assert [bool(each.sighting.quote) for each in Observation.objects.all()] == [True] * 2
            assert (ada.credits()[1:], len(model.calls) <= calls + 1) == ((0, 14), True)
            model.calls.clear()

        return work.once, check

    assert crash_everywhere(story, search.every(10)) > 40


def test_a_steered_revision_survives_and_is_paid_once(crash_everywhere, work, web, model, settings):
    settings.LLM_DRIVES = "always"
    web.publish("Aira", "The Aira costs 22,900 EUR.")
    model.script["plan"] = plan_of(("The price", "Aira"))

    def story(ada):
        ProviderSettings.of(own.STANDARD)
        ProviderSettings.objects.update(price=7)
        old = ada.ask("What does the Aira cost?", provider="engine")
        work.once()
        body = {"section": 0, "instruction": "More on the Aira"}
        new = ada.api("POST", f"/research/async/{old}/revise", body).json()["taskId"]
        ada.api("POST", f"/research/async/{new}/steer", {"message": "Be brief"})
        model.calls.clear()

        def check():
            answer = ada.job(new)["result"]["answer"]["answer"]
            assert ("22,900 EUR" in answer, answer.count("Be brief")) == (True, 1)
            assert (ada.credits()[1:], len(model.calls) <= 4) == ((0, 14), True)
            model.calls.clear()

        return work.once, check

    assert crash_everywhere(story, search.every(6)) > 10


def test_a_check_ends_once_with_its_verdict(crash_everywhere, work, web):
    text = f"The plan costs [490 EUR]({web.publish('Prices', 'The plan costs 49 EUR.')})."

    def story(ada):
        id = ada.api("POST", "/checks", {"text": text}).json()["id"]

        def check():
            (claim,) = ada.api("GET", f"/checks/{id}").json()["claims"]
            assert (claim["verdict"], Report.objects.count()) == ("differs", 1)

        return work.once, check

    assert crash_everywhere(story) > 10


def test_an_assistant_never_passes_its_limit(crash_everywhere):
    def story(ada):
        connections.register("helper", {})
        code = connections.allow(
            ada.user, Client.objects.get(), {}, daily_limit=650, reads_private=False
        )
        caller = find_assistant(connections.redeem(code).access)

        def buy(*queries):
            for query in queries:
                with suppress(Refusal):
                    research_tools.start_research(caller, research_tools.DeepResearch(query=query))

        def check():
            buy("four", "five", "six")
            assert Job.objects.count() == 2

        return partial(buy, "one", "two", "three"), check

    assert crash_everywhere(story) >= 4


def test_a_link_never_outlives_its_report(crash_everywhere, work, web):
    web.publish("Ferries", "The ferry sails at noon.")

    def story(ada):
        job = Job.objects.get(pk=ada.ask("When does the ferry sail?", provider="engine-quick"))
        work.once()
        url = link(ada, job.pk)

        def check():
            assert (Browser().get(url).status_code == 200) == Report.objects.exists()
            assert Link.objects.exists() == Report.objects.exists(), "it holds the report's words"

        return lambda: editing.delete_report(Job.objects.get(pk=job.pk)), check

    assert crash_everywhere(story) >= 2
