import json

import pytest

from research.engine.llm.contract import Completion, ModelFailed, PromptTooLong
from tests.research.engine.llm.model_server import PROMPT
from tests.support import SAMPLES, needs_samples

pytestmark = needs_samples


def recorded(name):
    return (SAMPLES / "chat" / name).read_bytes()


@pytest.mark.parametrize(
    ("name", "thought", "usage"),
    [
        ("deepseek-r1-inline-think.json", "Okay, the user asked", (10, 995)),
        ("deepseek-reasoning-content.json", "Did I miss anything?", (12, 789)),
        ("ollama-reasoning.json", "putting it all together", (54, 1575)),
        ("ollama-reasoning-json-schema.json", "Let me think", (136, 15)),
    ],
)
def test_real_answers_come_without_their_thinking(llm, name, thought, usage):
    llm.replies = [recorded(name)]
    content = json.loads(recorded(name))["choices"][0]["message"]["content"]

    answer = llm.chat().complete(PROMPT)

    assert answer == Completion(content.split("</think>")[-1].strip(), *usage)
    assert thought in recorded(name).decode()
    assert thought not in answer.text


def test_unclosed_thinking_is_asked_again(llm):
    llm.replies = [
        recorded("deepseek-r1-unclosed-think.json"),
        recorded("openrouter-json-schema.json"),
    ]

    assert llm.chat().complete(PROMPT) == Completion('{"name":"John","age":30}', 185, 112)


@pytest.mark.parametrize(
    ("name", "limit"), [("llamacpp-400-context.json", 512), ("openrouter-400-context.json", 200000)]
)
def test_real_refusals_give_their_limit(llm, name, limit):
    llm.replies = [(400, recorded(name))]

    with pytest.raises(PromptTooLong) as failed:
        llm.chat().complete(PROMPT)

    assert failed.value.context_tokens == limit


def test_openrouter_s_error_with_200_is_a_failure(llm):
    """The recording is a stream. Its last event has the shape of a whole reply."""
    events = recorded("openrouter-200-error.sse").split(b"data: ")
    llm.replies = [next(event for event in events if b'"error"' in event)]

    with pytest.raises(ModelFailed, match="HTTP 400"):
        llm.chat().complete(PROMPT)


def test_llama_cpp_s_properties_give_its_context(llm):
    llm.routes["/props"] = recorded("llamacpp-props.json")

    assert llm.chat().stated_context() == 4096
