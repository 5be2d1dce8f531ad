from simulator import Fault
from tests.simulator.notes_server import TITLES


def test_the_server_is_searched_before_the_create_is_answered(sim, gemini, notes):
    gemini.start(input="What about the tide mills?", tools=[notes.for_gemini])

    assert notes.methods[:3] == ["initialize", "notifications/initialized", "tools/list"]
    assert [(call.tool, call.arguments) for call in sim.runs[0].mcp_calls] == [
        ("search_notes", {"query": "tide mills"}),
        ("search_journal", {}),
        ("search_kontext", {"scope": "all"}),
    ]


def test_notes_are_quoted_and_cited_by_title_alone(gemini, notes):
    reply = gemini.result(tools=[notes.for_gemini])
    annotations = gemini.parts(reply)[0]["annotations"]

    assert "“The sluice leaks.” [cite: 1]" in gemini.text(reply)
    assert [each["title"] for each in annotations] == list(TITLES.values())
    assert not any("url" in each for each in annotations)


def test_replies_give_away_the_token_and_the_results(gemini, notes):
    reply = gemini.result(tools=[notes.for_gemini])
    assert reply["tools"] == [notes.for_gemini]
    assert "sluice" in next(step["result"] for step in reply["steps"] if "call_id" in step)


def test_a_later_call_uses_the_token_of_the_run(sim, gemini, notes):
    gemini.start(tools=[notes.for_gemini])
    run = sim.runs[0]
    assert not sim.call_mcp(run, "search_notes", {"query": "mill"}).is_error
    assert sim.call_mcp(run, "shred_notes", {}).is_error

    notes.token = "rotated"

    assert sim.call_mcp(run, "search_notes", {"query": "mill"}).http_status == 401


def test_a_refused_handshake_is_recorded_and_the_run_goes_on(sim, gemini, notes):
    notes.token = "rotated"
    reply = gemini.result(tools=[notes.for_gemini])
    assert [(c.tool, c.http_status) for c in sim.runs[0].mcp_calls] == [("initialize", 401)]
    assert "From your notes" not in gemini.text(reply)


def test_failing_after_mcp_waits_for_a_run_that_uses_it(sim, gemini, notes):
    sim.fail(Fault.FAILS_AFTER_MCP)
    assert gemini.result()["status"] == "completed"
    assert gemini.result(tools=[notes.for_gemini])["status"] == "failed"
    assert sim.runs[1].mcp_calls


def test_a_server_can_be_silently_ignored(sim, gemini, notes):
    sim.fail(Fault.MCP_IGNORED)
    assert gemini.result(tools=[notes.for_gemini])["status"] == "completed"
    assert notes.methods == []
