"""The research server, as an assistant uses it."""

import asyncio
from datetime import timedelta

import pytest

from accounts import tokens
from mcp_tokens.endpoint import with_database
from research.models import Job
from simulator import Fault
from tests.mcp_clients import call, rpc, with_client


@pytest.fixture
def url(server):
    return f"{server}/mcp/research"


@pytest.fixture
def tool(ada, url):
    return lambda name="deep_research", **arguments: call(url, ada.token, name, **arguments)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_official_client_plans_approves_and_reads_with_one_billed_run(
    ada, sim, work, url, mode
):
    async def use(client):
        async def research(**arguments):
            first, again = [await client.call_tool("deep_research", arguments) for _ in range(2)]
            assert first.structured_content == again.structured_content
            assert first.structured_content["status"] == "in_progress"
            await with_database(work.until_idle)
            id = first.structured_content["interaction_id"]
            return await client.call_tool("deep_research_result", {"interaction_id": id})

        plan = (await research(query="Danish grants", plan_only=True)).structured_content
        return plan, await research(query="Go", previous_interaction_id=plan["interaction_id"])

    plan, report = with_client(url, ada.token, use, mode)

    assert ("plan" in plan, "report" in plan) == (True, False)
    assert report.structured_content["sources"][0]["number"] == 1
    assert [block.type for block in report.content] == ["text", "image"]
    assert [run.body["agent_config"]["collaborative_planning"] for run in sim.runs] == [True, False]
    assert ada.credits()[2] == 325


def test_the_same_question_is_one_job_until_ten_minutes_after_it_finished(ben, url, tool, work):
    first = tool(query="Danish grants")
    assert set(first) == {"interaction_id", "status"}
    assert call(url, ben.token, "deep_research", query="Danish grants") != first
    work.until_idle()

    work.clock.shift(timedelta(minutes=9))
    assert tool(query=" danish  GRANTS ") == first | {"status": "completed"}
    work.clock.shift(timedelta(minutes=2))
    assert tool(query="Danish grants")["interaction_id"] != first["interaction_id"]


def test_racing_repeats_start_one_job(ada, url):
    async def use(client):
        return await asyncio.gather(
            *(client.call_tool("deep_research", {"query": "Q"}) for _ in range(8))
        )

    results = with_client(url, ada.token, use)

    assert (
        len({each.structured_content["interaction_id"] for each in results}),
        Job.objects.count(),
    ) == (1, 1)


def test_the_agent_or_else_the_setting_decides(tool, settings):
    settings.DAILY_CREDITS_PER_ASSISTANT = 5000

    def provider(**arguments):
        return Job.objects.get(pk=tool(**arguments)["interaction_id"]).provider_id

    assert provider(query="a") == "gemini-deep-research"
    settings.GEMINI_DEEP_RESEARCH_AGENT = "deep-research-max-preview-04-2026"
    assert provider(query="b") == "gemini-deep-research-max"
    assert provider(query="c", agent="deep-research-preview-04-2026") == "gemini-deep-research"


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        ({}, "Invalid arguments for deep_research: "),
        ({"query": "q", "depth": 3}, "Invalid arguments for deep_research: "),
        ({"query": "q", "agent": "other"}, "Invalid arguments for deep_research: "),
        ({"query": "q", "plan_only": "no"}, "Invalid arguments for deep_research: "),
        ({"query": "  "}, "research query cannot be empty"),
        ({"query": "q", "previous_interaction_id": "v1_upstream"}, "deep research failed: "),
    ],
)
def test_errors_have_a_fixed_start_and_say_that_trying_again_is_safe(tool, arguments, start):
    error = tool(**arguments)

    assert (error.startswith(start), "trying again is safe" in error, Job.objects.count()) == (
        True,
        True,
        0,
    )


def test_a_lost_run_is_not_started_again_by_a_repeat(sim, work, tool):
    sim.fail(Fault.CREATE_500)
    id = tool(query="Q")["interaction_id"]
    work.until_idle()

    errors = [tool("deep_research_result", interaction_id=id), tool(query="Q")]

    assert all(
        each.startswith("deep research failed: ") and "Do not try again" in each for each in errors
    )
    assert Job.objects.count() == 1


def test_the_result_gives_progress_after_a_bounded_wait(sim, work, tool):
    sim.hold()
    id = tool(query="Q")["interaction_id"]
    work.once()

    progress = tool("deep_research_result", interaction_id=id, wait_seconds=0.3)

    assert (progress["status"], "elapsed_seconds" in progress) == ("in_progress", True)


def test_google_search_waits_for_a_grounded_answer(ada, url, work):
    async def use(client):
        search = asyncio.create_task(client.call_tool("google_search", {"query": "Danish grants"}))
        while not search.done():
            await with_database(work.once)
        return search.result().structured_content

    answer = with_client(url, ada.token, use)

    assert (answer["status"], bool(answer["sources"]), ada.credits()[2]) == ("completed", True, 100)


def test_the_descriptions_teach_good_use_and_allow_no_extra_properties(ada, url):
    deep = rpc(url, ada.token).json()["result"]["tools"][0]

    assert deep["inputSchema"]["additionalProperties"] is False
    assert set(deep["inputSchema"]["properties"]) == {
        "query",
        "plan_only",
        "previous_interaction_id",
        "agent",
    }
    for advice in (
        "one call per question",
        "keep the interaction_id",
        "300 credits",
        "google_search",
        "55 days",
    ):
        assert advice in deep["description"]


def test_a_private_report_needs_a_token_with_that_scope(ada, url, work, tool):
    ada.note("Heat pump", "ZEBRAPLUM")
    ada.start_mission(**ada.sharing("notes_only"))
    work.until_idle()
    id, plain = str(Job.objects.get().pk), tokens.issue_api_token(ada.user, name="plain")

    assert "private notes" in call(url, plain, "deep_research_result", interaction_id=id)
    assert "private notes" in call(
        url, plain, "deep_research", query="On", previous_interaction_id=id
    )
    assert tool("deep_research_result", interaction_id=id)["status"] == "completed"
