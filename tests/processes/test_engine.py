"""The engine's own process: how it starts, dies and stops under a real server."""

import threading
from collections import Counter
from contextlib import suppress

import psutil
import pytest

from tests.model_server import ModelServer, faithful
from tests.processes.support import credits, ended, engine_of, job, refusal, start
from tests.real_site import eventually
from tests.small_web import SmallWeb

pytestmark = pytest.mark.processes

QUESTION = "How much does the Borealis heat pump cost?"
FACT = "The Borealis heat pump costs 9,400 EUR with installation."


@pytest.fixture
def web(site):
    with SmallWeb() as web:
        web.publish("Borealis heat pump", FACT)
        web.publish("Cirrus heat pump", "The Cirrus heat pump costs 7,900 EUR.", host=1)
        site.env |= {"SEARXNG_URL": web.url, "SEARCH_SOURCES": "searxng"}
        site.env |= {"ALLOW_PRIVATE_URLS": "true"}
        yield web


@pytest.fixture
def slow_model(site):
    """It plans at once, and writes only when `released` is set."""
    with ModelServer() as model:
        model.released = threading.Event()
        model.script["write"] = lambda call: model.released.wait(600) and faithful(call)
        site.env |= {"LLM_BASE_URL": model.url, "LLM_MODEL": "scripted"}
        yield model
        model.released.set()


def start_writing(site, ada, model):
    job_id = start(site, ada, QUESTION, provider="engine-quick")
    eventually(lambda: model.asked_to("write"))
    return job_id


def repeated(web, model):
    calls = Counter([*web.queries, *web.fetched, *model.calls])
    return [getattr(call, "purpose", call) for call, n in calls.items() for _ in range(n - 1)]


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.database
def test_kill_9_of_the_engine_repeats_one_step_and_gives_the_report(site, ada, web, slow_model):
    site.serve()
    job_id = start_writing(site, ada, slow_model)
    engine = engine_of(site)
    parsers = engine.children(recursive=True)

    engine.kill()
    slow_model.released.set()

    answer = ended(site, ada, job_id)["result"]["answer"]
    assert ("9,400 EUR" in answer["answer"], answer["citations"][0]["quotes"]) == (True, [FACT])
    assert repeated(web, slow_model) == ["write"]
    assert parsers
    eventually(lambda: all(map(is_gone, parsers)))
    assert "agrees" in site.run("reconcile").stdout


@pytest.mark.database
def test_a_slow_model_stalls_no_vendors_poll_and_no_request(site, ada, sim, web, slow_model):
    site.serve()
    slow = [start(site, ada, f"{QUESTION} ({n})", provider="engine") for n in range(5)]
    eventually(lambda: slow_model.asked_to("write"))  # there are more such jobs than workers

    vendors = ended(site, ada, start(site, ada))
    assert site.api(ada, "POST", f"/research/async/{slow.pop()}/cancel").is_success

    assert (vendors["status"], site.http.get("/healthz").status_code) == ("completed", 200)
    assert {job(site, ada, each)["status"] for each in slow} == {"running"}
    slow_model.released.set()
    assert {ended(site, ada, each)["status"] for each in slow} == {"completed"}


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_the_engine_ends_with_its_server_and_the_next_cluster_goes_on(
    site, ada, web, slow_model, ending
):
    server = site.serve()
    job_id = start_writing(site, ada, slow_model)

    getattr(server, ending)()
    server.wait(180)
    eventually(lambda: not site.processes())
    slow_model.released.set()
    site.serve("--no-workers")
    site.start("workers")  # as compose.yaml runs them

    assert ended(site, ada, job_id)["status"] == "completed"
    assert repeated(web, slow_model) == ["write"]
    assert "Traceback" not in site.output()


def test_the_engine_gives_its_memory_back_and_returns_for_the_next_job(site, ada, web):
    site.serve()
    ended(site, ada, start(site, ada, QUESTION, provider="engine-quick"))
    engine = engine_of(site)
    family = [engine, *engine.children(recursive=True)]

    eventually(lambda: all(map(is_gone, family)))

    assert ended(site, ada, start(site, ada, QUESTION, provider="engine"))["status"] == "completed"
    assert credits(site, ada) == (1000, 0, 0)


def test_ask_needs_no_key_model_or_server_and_says_why_it_found_nothing(site, web):
    said = site.run("ask", QUESTION, GEMINI_API_KEY="")

    assert FACT in said.stdout
    assert web.fetched[0] in said.stdout
    assert "Searching" in said.stderr
    assert site.processes() == []

    web.search_status = 403
    assert "SearXNG" in refusal(site, "ask", QUESTION, GEMINI_API_KEY="")


@pytest.mark.database
def test_ask_beside_a_server_takes_each_step_once(site, ada, web, slow_model):
    site.serve()
    slow_model.released.set()

    said = site.run("ask", QUESTION, "--provider", "engine-quick")

    assert ("9,400 EUR" in said.stdout, repeated(web, slow_model)) == (True, [])
