from dataclasses import replace

import pytest

from research.engine.llm import tokens
from research.engine.llm.chat import THINKING_TOKENS
from research.engine.llm.contract import Completion, ModelFailed
from tests.research.engine.llm.model_server import PROMPT, SCHEMA, completion, error

ONLY_THINKING = completion("", "length", (20, 100), reasoning="Let me see")


@pytest.mark.parametrize(
    "reply",
    [
        completion(reasoning="Oslo?"),
        completion(reasoning_content="Oslo?"),
        completion("<think>\nOslo?\n</think>\n\nCopenhagen"),
        completion("<think></think><thinking>Oslo?</thinking>Copenhagen"),
        completion("[THINK]Oslo?[/THINK]Copenhagen"),
        completion("Oslo? No.\n</think>\nCopenhagen"),
        completion("Copenhagen\n<think>Or is it"),
        completion([{"type": "thinking", "text": "Oslo?"}, {"type": "text", "text": "Copenhagen"}]),
    ],
)
def test_thinking_is_left_out(llm, reply):
    llm.replies = [reply]

    assert llm.chat().complete(PROMPT).text == "Copenhagen"


@pytest.mark.parametrize(
    "text",
    ["R1 writes between <think> and </think>.", "It ends at `</think>`.", '{"a": "b </think> c"}'],
)
def test_an_answer_about_such_tags_is_kept(llm, text):
    llm.replies = [completion(text)]

    assert llm.chat().complete(PROMPT).text == text


@pytest.mark.parametrize(
    ("software", "switch"),
    [
        ("ollama", {"reasoning_effort": "none"}),
        ("lm studio", {"reasoning_effort": "none"}),
        ("llama.cpp", {"chat_template_kwargs": {"enable_thinking": False}}),
        ("vllm", {"chat_template_kwargs": {"enable_thinking": False}}),
        ("openrouter", {"reasoning": {"enabled": False}}),
    ],
)
def test_a_model_that_only_thought_is_asked_again_with_thinking_off(llm, software, switch):
    llm.act_as(software, context=2000)
    llm.replies = [ONLY_THINKING, completion()]
    chat = llm.chat()

    assert chat.complete(PROMPT) == Completion("Copenhagen", 40, 105)
    assert chat.complete(PROMPT) == Completion("Copenhagen", 20, 5)

    first, second, later = llm.bodies
    assert second == later == first | switch | {"max_tokens": 2000 - tokens.size(PROMPT)}


def test_a_model_that_must_think_gets_bounded_room_for_it(llm):
    llm.act_as("openrouter", context=100_000)
    mandatory = error(400, "Reasoning is mandatory for this endpoint and cannot be disabled.")
    llm.replies = [completion("<think>Let me see", "length"), mandatory, completion()]

    assert llm.chat().complete(PROMPT).text == "Copenhagen"
    assert llm.bodies[2] == llm.bodies[0] | {"max_tokens": 100 + THINKING_TOKENS}


def test_thinking_that_shows_only_in_the_usage_counts_too(llm):
    hidden = completion(None, "length")
    hidden["usage"]["completion_tokens_details"] = {"reasoning_tokens": 100}
    llm.replies = [hidden, error(400, "Unsupported value", param="reasoning_effort"), completion()]

    assert llm.chat().complete(PROMPT).text == "Copenhagen"


def test_a_model_that_never_stops_thinking_is_asked_again_only_once(llm):
    llm.replies = [ONLY_THINKING]

    with pytest.raises(ModelFailed, match="thinking") as failed:
        llm.chat().complete(PROMPT)

    assert (len(llm.bodies), failed.value.may_pass) == (2, False)


@pytest.mark.parametrize(
    "written",
    ["Copenhagen has been the capital since 1443, when", '{"city": ' + " " * 90],
    ids=["prose", "endless spaces"],
)
def test_a_cut_answer_without_thinking_is_kept_and_gets_no_more_room(llm, written):
    llm.act_as("ollama")
    llm.replies = [completion(written, "length", (20, 16))]
    chat = llm.chat()

    for _ in range(2):
        assert chat.complete(PROMPT) == Completion(written.strip(), 20, 16, is_cut=True)
    assert [body["max_tokens"] for body in llm.bodies] == [100, 100]


def like_gemini(text):
    reply = completion(text, "length", (20, len(text or "")))
    reply["usage"]["total_tokens"] = 120
    return reply


EXHAUSTED = error(
    400, "Could not finish the message because max_tokens or model output limit was reached."
)


@pytest.mark.parametrize(
    "starved",
    [
        like_gemini(None),
        like_gemini("Cop"),
        completion("", "length", (20, 100)),
        completion("Cop", "length", (20, 100)),
        EXHAUSTED,
    ],
    ids=["gemini", "gemini cut", "claude", "claude cut", "openai"],
)
def test_hidden_thinking_gets_room_even_if_the_prompt_fills_the_assumed_context(llm, starved):
    llm.replies = [starved, completion()]
    chat = llm.chat(context_tokens=tokens.size(PROMPT) + 100)

    first, later = chat.complete(PROMPT), chat.complete(PROMPT)

    assert (first.text, first.output_tokens, later.output_tokens) == ("Copenhagen", 105, 5)
    assert [body["max_tokens"] - 100 for body in llm.bodies] == [0, *[THINKING_TOKENS] * 2]


def test_a_model_that_cannot_stop_thinking_is_asked_to_think_little(llm):
    refusal = error(400, "Unsupported value: 'none'", param="reasoning_effort")
    llm.replies = [EXHAUSTED, refusal, completion()]
    chat = llm.chat()

    assert chat.complete(PROMPT).text == chat.complete(PROMPT).text == "Copenhagen"
    assert [body.get("reasoning_effort") for body in llm.bodies] == [None, "none", "low", "low"]


def test_room_that_the_context_lacks_is_given_up(llm):
    llm.replies = [ONLY_THINKING, error(400, "The maximum context length is 3000."), completion()]

    assert llm.chat().complete(PROMPT).text == "Copenhagen"
    assert llm.bodies[-1]["max_tokens"] == 3000 - tokens.size(PROMPT)


def test_a_cut_object_from_an_unknown_server_is_asked_for_again(llm):
    llm.replies = [completion('{"city": "Copen', "length"), completion('{"city": "Copenhagen"}')]

    assert llm.chat().complete(replace(PROMPT, schema=SCHEMA)).text == '{"city": "Copenhagen"}'
