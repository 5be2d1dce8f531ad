"""The engine as an assistant and a comparison use it."""

import asyncio
import uuid

import pytest

from mcp_tokens.endpoint import with_database
from research.models import Job
from tests.mcp_clients import call, rpc, with_client

QUESTION = "How much does the Borealis heat pump cost?"
FACT = "The Borealis heat pump costs 9,400 EUR with installation."


@pytest.fixture
def url(server, ada, web, settings):
    """Of the research server, on a site with a search and no vendor."""
    settings.VENDOR_KEYS = dict.fromkeys(settings.VENDOR_KEYS, "")
    web.publish("Borealis heat pump", FACT)
    return f"{server}/mcp/research"


def descriptions(url, person):
    tools = rpc(url, person.token).json()["result"]["tools"]
    return {tool["name"]: tool["description"] for tool in tools}


def test_an_assistant_plans_approves_and_gets_the_quotes(ada, work, url):
    def research(**arguments):
        id = call(url, ada.token, "deep_research", **arguments)["interaction_id"]
        work.until_idle()
        return call(url, ada.token, "deep_research_result", interaction_id=id)

    plan = research(query=QUESTION, plan_only=True)
    report = research(query="Go ahead", previous_interaction_id=plan["interaction_id"])
    deepest = research(query=QUESTION, agent="deep-research-max-preview-04-2026")

    assert "Borealis" in plan["plan"]
    assert report["sources"][0]["quote"] == deepest["sources"][0]["quote"] == FACT
    providers = Job.objects.order_by("created_at").values_list("provider_id", flat=True)
    assert list(providers) == ["engine", "engine", "engine-max"]


def test_an_assistant_chooses_the_engine_over_a_vendor_and_steers_and_revises(
    ada, work, url, settings
):
    settings.VENDOR_KEYS = settings.VENDOR_KEYS | {"gemini": "test-key"}
    id = call(url, ada.token, "deep_research", query=QUESTION, agent="engine")["interaction_id"]
    call(url, ada.token, "steer_research", interaction_id=id, finish=True)
    work.until_idle()
    change = {"interaction_id": id, "section": "opening", "instruction": "More on the cost"}
    new = call(url, ada.token, "revise_report", **change)["interaction_id"]
    work.until_idle()

    first = call(url, ada.token, "deep_research_result", interaction_id=id)
    assert "before the research had ended" in first["notices"][0]
    assert FACT in call(url, ada.token, "deep_research_result", interaction_id=new)["report"]
    assert call(url, ada.token, "revise_report", **change)["interaction_id"] == new


def test_the_quick_tool_that_assistants_are_sent_to_works_and_says_whose_search_it_is(
    ada, work, url, settings
):
    async def use(client):
        search = asyncio.create_task(client.call_tool("google_search", {"query": QUESTION}))
        while not search.done():
            await with_database(work.once)
        return search.result().structured_content

    assert with_client(url, ada.token, use)["sources"][0]["quotes"] == [FACT]
    told = descriptions(url, ada)
    assert "not Google's" in told["google_search"]
    assert not [words for words in ("real money", "55 days") if words in told["deep_research"]]

    settings.VENDOR_KEYS = settings.VENDOR_KEYS | {"gemini": "test-key"}
    assert "from Google Search" in descriptions(url, ada)["google_search"]


def test_an_assistant_is_told_why_nothing_was_found(ada, work, web, url):
    web.search_status = 403
    id = call(url, ada.token, "deep_research", query=QUESTION)["interaction_id"]
    work.until_idle()

    said = call(url, ada.token, "deep_research_result", interaction_id=id)

    assert ("SearXNG" in said, "Trying again is safe" in said) == (True, True)


def test_the_engines_three_depths_are_compared_with_no_vendor(ada, work, url):
    depths = ["engine-quick", "engine", "engine-max"]
    form = ada.read("/compare/")
    assert [depth for depth in depths if f'value="{depth}"' not in form] == []

    started = ada.submit("/compare/", text=QUESTION, providers=depths, key=uuid.uuid4())
    work.until_idle()

    page = ada.read(started.redirect_chain[-1][0])
    assert page.count("9,400 EUR") >= 3
    assert [job for job in Job.objects.all() if f"/research/{job.pk}/sources/1/" not in page] == []
    assert ada.credits() == (5000, 0, 0)
