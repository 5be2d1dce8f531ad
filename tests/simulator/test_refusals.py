import pytest

from simulator import Fault
from tests.simulator.callers import MODEL, PLANNING, Gemini


@pytest.mark.parametrize(
    ("change", "status", "mention"),
    [
        ({"agent": "deep-research-pro-preview-12-2025"}, 404, "shut down"),
        ({"agent": "deep-thought"}, 404, "deep-thought"),
        ({"model": MODEL}, 400, "not both"),
        ({"system_instruction": "Be brief."}, 400, "system_instruction"),
        ({"background": None}, 400, "background"),
        ({"store": False}, 400, "stored"),
        ({"budget": 3}, 400, "parameter_unknown"),
        ({"input": ""}, 400, "input"),
        ({"input": 7}, 400, "input"),
        ({"agent_config": {"visualization": "off"}}, 400, "agent_config.type"),
        ({"agent_config": {"type": "deep-research", "visualization": "on"}}, 400, "visualization"),
        ({"previous_interaction_id": "v1_nothing"}, 404, "not_found"),
        ({"tools": [{"type": "function"}]}, 400, "function"),
        ({"tools": [{"type": "file_search"}]}, 400, "store name"),
        (
            {"input": [{"type": "document", "mime_type": "text/plain", "data": "YQ=="}]},
            400,
            "plain",
        ),
        ({"input": [{"type": "image", "mime_type": "image/png", "data": "?"}]}, 400, "base64"),
    ],
)
def test_gemini_refuses_without_billing(sim, gemini, change, status, mention):
    refused = gemini.create(**change)

    assert refused.status_code == status
    assert mention in refused.text
    assert gemini.create().status_code == 200
    assert (sim.billed_runs, len(sim.creates)) == (1, 2)


@pytest.mark.parametrize(
    "change",
    [
        {"name": "my-notes"},
        {"allowed_tools": ["search_notes"]},
        {"url": "not a url"},
        {"headers": {"Authorization": 1}},
    ],
)
def test_gemini_refuses_a_malformed_mcp_server(gemini, notes, change):
    assert gemini.create(tools=[notes.for_gemini | change]).status_code == 400
    assert notes.methods == []
    assert gemini.create(tools=[notes.for_gemini]).status_code == 200


def test_an_mcp_server_must_have_a_loopback_address(gemini, notes):
    # Were the check to fail, this address would still lead to the test's own server.
    url = notes.for_gemini["url"].replace("127.0.0.1", "0.0.0.0")
    assert "loopback" in gemini.create(tools=[notes.for_gemini | {"url": url}]).text
    assert notes.methods == []


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"model": "o3-deep-research"}, 404),
        ({"agent": "x"}, 400),
        ({"store": False}, 400),
        ({"tools": [{"type": "code_interpreter"}]}, 400),
    ],
)
def test_openai_refuses_without_billing(sim, openai, change, status):
    assert openai.create(**change).status_code == status
    assert sim.billed_runs == 0


def test_a_bad_gemini_key_gets_the_error_in_an_array(sim):
    with Gemini(sim, key="bad-key") as caller:
        for response in (caller.create(), caller.get("/models")):
            assert response.status_code == 400
            assert response.json()[0]["error"]["details"][0]["reason"] == "API_KEY_INVALID"


def test_a_missing_key_is_refused(sim):
    with Gemini(sim, key="") as caller:
        assert caller.create().status_code == 401


def test_a_body_that_is_not_a_json_object_is_refused(vendor):
    assert vendor.post(vendor.path, content=b"{").status_code == 400
    assert vendor.post(vendor.path, json=[]).status_code == 400


def test_a_parent_must_have_ended_and_still_be_kept(sim, gemini):
    sim.hold()
    deleted, forgotten = gemini.start(), gemini.start()
    assert gemini.ask(previous_interaction_id=deleted).status_code == 400
    sim.finish()
    assert gemini.ask(previous_interaction_id=deleted).status_code == 200

    gemini.erase(deleted)
    sim.forget(sim.runs[1])

    for parent in (deleted, forgotten):
        assert gemini.ask(previous_interaction_id=parent).status_code == 404
        assert gemini.poll(parent).status_code == 404


def test_the_follow_up_fault_spares_approvals_and_models(sim, gemini):
    sim.fail(Fault.AGENT_FOLLOW_UP_400, times=None)
    report = gemini.start(previous_interaction_id=gemini.start(agent_config=PLANNING))
    assert gemini.ask(previous_interaction_id=report).status_code == 200
    assert gemini.create(previous_interaction_id=report).status_code == 400


def test_an_ordered_refusal_is_sent_as_given(sim, vendor):
    sim.refuse(429, {"wait": True}, headers={"Retry-After": "7"})
    sim.refuse(502, "Bad gateway")
    sim.refuse(503)

    first, second, third = (vendor.create() for _ in range(3))

    assert (first.json(), first.headers["retry-after"]) == ({"wait": True}, "7")
    assert (second.status_code, second.text) == (502, "Bad gateway")
    assert third.json()["error"]["code"] == "service_unavailable"
    assert sim.billed_runs == 0
    assert vendor.create().status_code == 200


def test_a_finished_run_cannot_be_cancelled(vendor):
    assert vendor.cancel(vendor.start()).status_code == 400


def test_one_vendor_knows_nothing_of_the_runs_of_another(gemini, openai):
    assert openai.poll(gemini.start()).status_code == 404
