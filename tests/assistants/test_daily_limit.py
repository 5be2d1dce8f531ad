"""An assistant has a daily limit however it connects. test_oauth.py has the one that OAuth sets."""

import asyncio
import sys

import pytest
from mcp import Client, StdioServerParameters

from accounts import tokens
from accounts.callers import Caller
from assistants import connections, research_tools
from research.models import Job
from tests.mcp_clients import call


def buy(caller, query):
    return research_tools.start_research(caller, research_tools.DeepResearch(query=query))


def test_over_stdio_the_limit_is_on_by_default_and_frees_up_after_a_day(ada, ben, work):
    for n in range(6):
        buy(Caller(ada.user), f"Question {n}")
    work.until_idle()
    ada.submit(f"/research/{Job.objects.first().pk}/delete/")
    assert Job.objects.exclude(erased_at=None).count() == 1

    with pytest.raises(connections.OverLimit, match=r"limit of 2,000 leaves 200.*--daily-limit"):
        buy(Caller(ada.user), "One more")
    assert ada.credits() == (3200, 0, 1800)

    buy(Caller(ben.user), "Somebody else's")
    ada.ask("Her own")
    work.wait(hours=24)
    buy(Caller(ada.user), "One more")


def test_an_api_token_has_the_limit_on_the_research_server(ada, server, settings):
    settings.DAILY_CREDITS_PER_ASSISTANT = 300
    url, other = f"{server}/mcp/research", tokens.issue_api_token(ada.user, name="other")

    assert "interaction_id" in call(url, ada.token, "deep_research", query="One")
    assert "limit of 300 leaves 0" in call(url, ada.token, "deep_research", query="Two")
    assert call(url, other, "deep_research", query="Two")["status"] == "in_progress"


@pytest.mark.processes
def test_starting_the_command_again_does_not_renew_its_limit(site):
    async def ask(query):
        arguments = ["-m", "config", "mcp", "--daily-limit", "400"]
        program = StdioServerParameters(command=sys.executable, args=arguments, env=site.env)
        async with Client(program) as client:
            return (await client.call_tool("deep_research", {"query": query})).content[0].text

    assert "in_progress" in asyncio.run(ask("Heat pumps"))
    assert "limit of 400 leaves 100" in asyncio.run(ask("Tidal power"))
