import re

import anthropic
import openai
import perplexity
import pytest
from openai.types.responses import Response

from simulator import Fault
from tests.simulator.callers import BRIEF, NO_CERTIFICATES

WEB = [{"type": "web_search"}]
QUESTION = {
    "model": "claude-sonnet-5-6",
    "max_tokens": 1000,
    "messages": [{"role": "user", "content": BRIEF}],
    "tools": [{"type": "web_search_20250305", "name": "web_search"}],
}


def options(sdk, url):
    return {
        "api_key": "key",
        "base_url": url,
        "max_retries": 0,
        "http_client": sdk.DefaultHttpxClient(verify=NO_CERTIFICATES, trust_env=False),
        "_strict_response_validation": True,
    }


@pytest.fixture
def gpt(sim):
    with openai.OpenAI(**options(openai, sim.openai_url)) as client:
        yield client


@pytest.fixture
def claude(sim):
    with anthropic.Anthropic(**options(anthropic, sim.anthropic_url[:-3])) as client:
        yield client


@pytest.fixture
def sonar(sim):
    with perplexity.Perplexity(**options(perplexity, sim.perplexity_url[:-3])) as client:
        yield client


def test_openai_runs_in_the_background_and_cites_by_character(sim, gpt, notes):
    created = gpt.responses.create(
        model="gpt-6.2-sol",
        input=BRIEF,
        background=True,
        reasoning={"summary": "auto"},
        tools=[*WEB, notes.for_openai | {"allowed_tools": ["search_notes"]}],
    )
    done = gpt.responses.retrieve(created.id)

    assert (created.status, done.status) == ("queued", "completed")
    assert [item.type for item in done.output] == [
        "reasoning",
        "web_search_call",
        "mcp_call",
        "message",
    ]
    part = done.output[-1].content[0]
    assert "Mühle visit" in part.text
    assert part.annotations
    for cite in part.annotations:
        link = part.text[cite.start_index : cite.end_index]
        assert link == f"([{cite.url.split('/')[2]}]({cite.url}))"


def test_openai_answers_at_once_and_keeps_nothing_when_told_not_to(gpt):
    answer = gpt.responses.create(model="gpt-6.2-sol", input=BRIEF, tools=WEB, store=False)
    assert "simulated" in answer.output_text
    with pytest.raises(openai.NotFoundError):
        gpt.responses.retrieve(answer.id)


def test_openai_cancels_and_deletes(sim, gpt):
    sim.hold()
    run_id = gpt.responses.create(model="gpt-6.2-sol", input=BRIEF, background=True).id
    assert gpt.responses.cancel(run_id).status == "cancelled"
    gpt.responses.delete(run_id)
    assert sim.runs[0].deleted


@pytest.mark.parametrize("fault", [Fault.RUN_FAILS, Fault.INCOMPLETE, Fault.BUDGET_EXCEEDED])
def test_openai_gives_a_reason_for_a_bad_ending(sim, openai, fault):
    sim.fail(fault)
    reply = Response.model_validate(openai.result())
    assert reply.error or reply.incomplete_details


def test_openai_stops_for_approval_unless_it_is_waived(openai, notes):
    reply = openai.result(tools=[notes.for_openai | {"require_approval": "always"}])
    assert Response.model_validate(reply).output[-1].type == "mcp_approval_request"
    assert notes.methods == []


def test_perplexity_markers_match_its_search_results(sim, sonar):
    found, message = sonar.responses.create(effort="fast", input=BRIEF).output
    markers = re.findall(r"\[(\d+)\]", message.content[0].text)
    assert list(map(int, markers)) == [result.id for result in found.results] == [1, 2]
    assert sim.runs[0].web_enabled


def test_perplexity_does_not_search_for_a_bare_model(sim, sonar):
    reply = sonar.responses.create(model="perplexity/sonar", input=BRIEF)
    assert [item.type for item in reply.output] == ["message"]
    assert not sim.runs[0].web_enabled


def test_claude_cites_whole_blocks(claude):
    reply = claude.messages.create(**QUESTION)
    found = [result.url for result in reply.content[1].content]
    cited = [cite.url for block in reply.content[2:] for cite in block.citations or []]
    assert reply.stop_reason == "end_turn"
    assert len(cited) == 2
    assert cited == found


def test_claude_continues_a_paused_turn_as_one_run(sim, claude):
    sim.fail(Fault.PAUSE_TURN, times=2)
    messages, reasons = list(QUESTION["messages"]), []
    for _ in range(3):
        reply = claude.messages.create(**QUESTION | {"messages": messages})
        messages.append({"role": "assistant", "content": reply.content})
        reasons.append(reply.stop_reason)

    assert reasons == ["pause_turn", "pause_turn", "end_turn"]
    assert (sim.billed_runs, len(sim.creates)) == (1, 3)


def test_claude_reports_a_failed_search_inside_a_good_reply(sim, claude):
    sim.fail(Fault.SEARCH_ERROR)
    reply = claude.messages.create(**QUESTION)
    assert reply.content[1].content.error_code == "unavailable"
    assert not any(block.citations for block in reply.content[2:])


@pytest.mark.parametrize(
    "change",
    [
        {"extra_body": {"temperature": 0}},
        {"extra_headers": {"anthropic-version": "1999-01-01"}},
        {"messages": [*QUESTION["messages"], {"role": "assistant", "content": "Well,"}]},
    ],
)
def test_claude_refuses_what_it_no_longer_takes(sim, claude, change):
    with pytest.raises(anthropic.BadRequestError):
        claude.messages.create(**QUESTION | change)
    assert sim.billed_runs == 0


def test_each_sdk_recognises_a_bad_key(gpt, claude, sonar):
    with pytest.raises(openai.AuthenticationError):
        gpt.with_options(api_key="bad-key").models.list()
    with pytest.raises(anthropic.AuthenticationError):
        claude.with_options(api_key="bad-key").messages.create(**QUESTION)
    with pytest.raises(perplexity.AuthenticationError):
        sonar.with_options(api_key="bad-key").responses.create(effort="fast", input=BRIEF)
