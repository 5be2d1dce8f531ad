from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming as Params
from pydantic import TypeAdapter

from research.engine.llm.contract import Completion, ModelFailed
from tests.research.engine.llm.model_server import PROMPT, SCHEMA, completion, error

STRUCTURED = replace(PROMPT, schema=SCHEMA)
PRIVATE = replace(STRUCTURED, is_private=True)


@pytest.mark.parametrize("software", ["ollama", "llama.cpp", "vllm", "lm studio", "other"])
def test_a_request_holds_only_what_the_openai_sdk_knows(llm, software):
    llm.act_as(software)

    assert llm.chat(key="secret").complete(PRIVATE) == Completion("Copenhagen", 20, 5)

    (body,) = llm.bodies
    adapter = TypeAdapter(Params)
    valid = adapter.validate_python(body)
    assert valid | {"messages": list(valid["messages"])} == body
    assert [each["content"] for each in body["messages"]] == [PROMPT.instructions, PROMPT.material]
    assert body["response_format"]["json_schema"]["schema"] == SCHEMA
    assert (body["model"], body["max_tokens"], llm.keys) == ("small", 100, {"Bearer secret"})


def test_the_key_and_the_proxy_s_password_are_never_shown(llm):
    assert "secret" not in repr(llm.chat(key="secret", proxy="http://a:secret@127.0.0.1").server)


def test_broken_characters_do_not_stop_a_prompt(llm):
    llm.chat().complete(replace(PROMPT, material="København \ud83d"))

    assert llm.bodies[0]["messages"][1]["content"] == "København ?"


def test_threads_can_share_a_chat(llm):
    llm.act_as("ollama")
    chat = llm.chat()

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: chat.complete(PROMPT).text, range(8)))

    assert (answers, len(llm.bodies)) == (["Copenhagen"] * 8, 8)


@pytest.mark.parametrize(
    ("field", "refusal"),
    [
        ("response_format", error(400, "This response_format type is unavailable now")),
        ("response_format", (422, {"detail": [{"loc": ["body", "response_format"]}]})),
        ("temperature", error(400, "Unsupported value", param="temperature")),
        ("temperature", error(400, "Provider returned error", metadata={"raw": "No temperature"})),
        ("max_tokens", error(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")),
    ],
)
def test_a_refused_field_is_left_out_from_then_on(llm, field, refusal):
    llm.replies = [refusal, completion()]
    chat = llm.chat()

    assert chat.complete(STRUCTURED).text == chat.complete(STRUCTURED).text == "Copenhagen"

    assert [field in body for body in llm.bodies] == [True, False, False]
    assert llm.bodies[-1].get("max_tokens", llm.bodies[-1].get("max_completion_tokens")) == 100


def test_a_server_s_limit_on_answers_is_kept_to(llm):
    llm.replies = [error(400, "the valid range of max_tokens is [1, 8192]"), completion()]

    llm.chat().complete(replace(PROMPT, max_tokens=9000))

    assert [body["max_tokens"] for body in llm.bodies] == [9000, 8192]


def test_a_field_that_was_blamed_wrongly_is_sent_again_next_time(llm):
    llm.replies = [error(400, "Bad request: temperature, schema, max_tokens")]
    chat = llm.chat()

    with pytest.raises(ModelFailed, match="refused"):
        chat.complete(STRUCTURED)
    llm.replies = [completion()]
    chat.complete(STRUCTURED)

    assert len(llm.bodies) == 5
    assert llm.bodies[-1] == llm.bodies[0]


def test_openrouter_is_told_what_is_private_and_what_needs_a_schema(llm):
    llm.act_as("openrouter")

    for prompt in (PROMPT, STRUCTURED, replace(PROMPT, is_private=True)):
        llm.chat().complete(prompt)

    told = [body.get("provider") for body in llm.bodies]
    assert told == [None, {"require_parameters": True}, {"data_collection": "deny"}]


def test_openrouter_is_known_by_its_address_alone(llm):
    """The server on loopback is the proxy, so the address is never looked up."""
    llm.chat(base_url="http://openrouter.ai/api/v1", proxy=llm.root).complete(PRIVATE)

    assert llm.paths == ["/api/v1/chat/completions"]
    assert llm.bodies[0]["provider"]["data_collection"] == "deny"


def test_without_a_host_the_schema_gives_way_but_privacy_never_does(llm):
    llm.act_as("openrouter")
    llm.replies = [error(404, "No endpoints found matching your data policy")]

    with pytest.raises(ModelFailed, match="promises not to keep"):
        llm.chat().complete(PRIVATE)

    assert [body["provider"] for body in llm.bodies] == [
        {"data_collection": "deny", "require_parameters": True},
        {"data_collection": "deny"},
    ]


def test_a_model_whose_hosts_lack_schemas_still_answers(llm):
    llm.act_as("openrouter")
    llm.replies = [error(404, "No endpoints found that can handle the parameters"), completion()]

    assert llm.chat().complete(STRUCTURED).text == "Copenhagen"


def test_only_a_private_prompt_waits_until_the_server_is_known(llm):
    llm.routes["/v1/models"] = error(503, "Busy")

    with pytest.raises(ModelFailed) as failed:
        llm.chat().complete(PRIVATE)

    assert (failed.value.may_pass, llm.bodies) == (True, [])
    assert llm.chat().complete(PROMPT).text == "Copenhagen"
