"""The tools that read the library, over HTTP and over stdio."""

import asyncio
import json
import sys

import pytest
from mcp import Client, StdioServerParameters

from accounts import tokens
from assistants import research_tools
from research.engine.llm.tokens import estimate
from research.models import Job
from tests import world
from tests.library.conftest import QUESTION, reports, write  # noqa: F401
from tests.mcp_clients import call, rpc, with_client
from tests.missions.markers import SECRET
from tests.small_web import SmallWeb


@pytest.fixture
def url(server):
    return f"{server}/mcp/research"


def test_what_did_we_find_and_what_changed_this_week(ada, work, url, reports):  # noqa: F811
    world.watch_a_page(ada, work)

    found = call(url, ada.token, "search_reports", query=QUESTION)["items"]
    news = call(url, ada.token, "whats_new")["items"]

    assert {each["interaction_id"] for each in found} >= set(reports[:2])
    assert (news[0]["changes"][0]["old"], news[0]["changes"][0]["new"]) == (
        "9,400 EUR",
        "8,900 EUR",
    )
    assert [each["interaction_id"] for each in news if "report" in each] == reports[::-1]
    assert "8,900" in call(url, ada.token, "list_missions")["items"][0]["latest_finding"]
    assert call(url, ada.token, "whats_new", since="2030-01-01")["items"] == []
    assert "ISO date" in call(url, ada.token, "whats_new", since="last week")


def test_chatgpt_searches_and_fetches_reports_and_tracked_values(ada, ben, work, url, reports):  # noqa: F811
    world.watch_a_page(ada, work)

    def result_of(name, **arguments):
        result = rpc(url, ada.token, "tools/call", name=name, arguments=arguments).json()["result"]
        [content] = result["content"]
        assert json.loads(content["text"]) == result["structuredContent"]
        return result["structuredContent"]

    found = result_of("search", query=QUESTION)["results"]
    found += result_of("search", query="heat pump price")["results"]
    documents = {each["id"]: result_of("fetch", id=each["id"]) for each in found}

    assert all(each["title"] and each["url"].startswith("http") for each in found)
    assert {tuple(each) for each in documents.values()} == {
        ("id", "title", "text", "url", "metadata")
    }
    assert "[cite: 1] Trade paper https://" in documents[reports[0]]["text"]
    [table] = (id for id in documents if id.startswith("table:"))
    assert all(each in documents[table]["text"] for each in ("8,900", "9,400"))
    for id in (*documents, "", "table:x", f"{reports[0]}/0"):
        assert "nothing with this id" in call(url, ben.token, "fetch", id=id)


def test_a_fetched_table_names_its_empty_cells(ada, url):
    table = {"rows": ["Aira"], "columns": [{"name": "Price", "type": "number"}]}
    mission = ada.api(
        "POST", "/missions", {"objective": "Rivals", "depth": "quick", "table": table}
    ).json()

    text = call(url, ada.token, "fetch", id=f"table:{mission['id']}")["text"]

    assert text == "Price of Aira: no value was found."


def test_a_valid_token_is_accepted_from_claudes_origin_and_no_other(ada, url):
    def status(token, origin):
        return rpc(url, token, headers={"Origin": origin}).status_code

    assert [status(each, "https://claude.ai") for each in (ada.token, "wrong")] == [200, 401]
    assert status(ada.token, "https://claude.ai.example") == 403


def test_nothing_private_comes_without_the_scope(ada, sim, work, url):
    ada.note("Aira", f"Aira cut the price for {SECRET}.")
    sim.say(f"# {SECRET}\n\nAira cut the price for {SECRET}, and will deliver in the spring.")
    ada.start_mission("Aira price", **ada.sharing("notes_only"))
    work.until_idle()
    id, plain = str(Job.objects.get().pk), tokens.issue_api_token(ada.user, name="plain")
    calls = {
        "search_reports": {"query": QUESTION},
        "read_report": {"interaction_id": id},
        "deep_research_result": {"interaction_id": id, "page": 1},
        "search": {"query": QUESTION},
        "fetch": {"id": id},
        "list_missions": {},
        "whats_new": {},
    }

    for name, arguments in calls.items():
        seen = [SECRET in str(call(url, each, name, **arguments)) for each in (plain, ada.token)]
        assert seen == [False, True], name


@pytest.mark.parametrize("sentence", ["Heat pumps work in frost. ", "热泵在严寒中也能工作。"])
def test_a_long_report_comes_once_in_pages_that_fit_and_join(ada, url, write, sentence):  # noqa: F811
    id = write("Long", "\n\n".join(f"{sentence * 30}{n} [cite: 1]" for n in range(150)))
    whole = research_tools.describe(Job.objects.get(pk=id))[0]["report"]

    def page(number):
        arguments = {"interaction_id": id, "page": number}
        return rpc(url, ada.token, "tools/call", name="read_report", arguments=arguments).json()[
            "result"
        ]

    count = json.loads(page(1)["content"][0]["text"])["pages"]
    results = [page(number) for number in range(1, count + 1)]
    pages = [json.loads(each["content"][0]["text"]) for each in results]

    assert max(estimate(json.dumps(each, ensure_ascii=False)) for each in results) < 15_000
    assert "".join(each["report"] for each in pages) == whole
    assert ["page 2" in pages[0]["next"], "next" in pages[-1]] == [True, False]
    assert pages[0]["sources"][0]["title"] == "Trade paper"
    assert page(count + 1)["isError"]
    first = call(url, ada.token, "deep_research_result", interaction_id=id)
    assert (first["report"], first["pages"]) == (pages[0]["report"], count)
    second = call(
        url, ada.token, "fetch", id=call(url, ada.token, "fetch", id=id)["metadata"]["next_id"]
    )
    assert pages[1]["report"] in second["text"]


def test_a_text_is_checked_once_however_often_it_is_sent(ada, work, web, url):
    from mcp_tokens.endpoint import with_database

    text = f"The plan costs [490 EUR]({web.publish('Prices', 'The plan costs 49 EUR.')})."

    async def use(client):
        checking = asyncio.create_task(client.call_tool("check_text", {"text": text}))
        while not checking.done():
            await with_database(work.once)
        return json.loads(checking.result().content[0].text)

    (claim,) = with_client(url, ada.token, use)["claims"]

    assert (claim["verdict"], claim["quote"]) == ("differs", "The plan costs 49 EUR.")
    assert (call(url, ada.token, "check_text", text=text)["claims"], Job.objects.count()) == (
        [claim],
        1,
    )


@pytest.mark.processes
def test_over_stdio_it_researches_and_finds_its_report_with_no_site_running(site):
    async def use(env):
        program = StdioServerParameters(
            command=sys.executable, args=["-m", "config", "mcp"], env=env
        )
        async with Client(program) as client:
            started = await client.call_tool(
                "deep_research", {"query": "When does the ferry sail?"}
            )
            id = started.structured_content["interaction_id"]
            arguments = {"interaction_id": id, "wait_seconds": 55, "page": 1}
            report = await client.call_tool("deep_research_result", arguments)
            found = await client.call_tool("search_reports", {"query": "ferry"})
            return id, json.loads(report.content[0].text), found.structured_content["items"]

    with SmallWeb(hosts=1) as web:
        web.publish("Ferries", "The ferry sails at noon.")
        engine = {"SEARXNG_URL": web.url, "SEARCH_SOURCES": "searxng", "ALLOW_PRIVATE_URLS": "true"}
        id, report, found = asyncio.run(use(site.env | engine | {"GEMINI_API_KEY": ""}))

    assert "The ferry sails at noon." in report["report"]
    assert found[0]["interaction_id"] == id
