import json
from dataclasses import replace

import pytest

from research.engine.llm import tokens
from research.engine.llm.chat import Chat, Server
from research.engine.llm.contract import Prompt, PromptTooLong
from tests.environment import require
from tests.servers import ollama

CITIES = ["Paris", "Rome"]
SCHEMA = {"type": "object", "properties": {"city": {"enum": CITIES}}, "required": ["city"]}


def test_a_real_model_answers_what_fits_and_fails_what_does_not():
    require(ollama.is_installed(), "Ollama")
    prompt = Prompt("Name the city in JSON.", "Paris is the capital of France. " * 30, 40, SCHEMA)

    with ollama.Ollama(context=384) as server:
        chat = Chat(Server(server.url))
        assert (chat.name(), chat.context_tokens()) == (server.model, 384)

        first, cached = chat.complete(prompt), chat.complete(prompt)
        with pytest.raises(PromptTooLong) as failed:
            chat.complete(replace(prompt, material=prompt.material * 2, max_tokens=1))

    assert json.loads(first.text)["city"] in CITIES
    assert 200 < first.input_tokens == cached.input_tokens <= tokens.size(prompt)
    assert failed.value.context_tokens == 384
