from dataclasses import replace

import pytest

from research.engine.llm.contract import ModelFailed, PromptTooLong
from tests.research.engine.llm.model_server import PROMPT, completion, error

SENTENCE = "Copenhagen is the capital of Denmark. "  # six words, and about eight tokens


def long_prompt(sentences):
    return replace(PROMPT, material=SENTENCE * sentences)


def test_the_only_listed_model_is_used(llm):
    llm.routes["/v1/models"] = {"data": [{"id": "only"}]}
    chat = llm.chat(model="")

    chat.complete(PROMPT)

    assert chat.name() == llm.bodies[0]["model"] == "only"


@pytest.mark.parametrize(
    ("listing", "setting"),
    [
        ({"data": None}, "LLM_MODEL"),
        ({"data": [{"id": "one"}, {"id": "two"}]}, "LLM_MODEL"),
        (error(401, "No"), "LLM_API_KEY"),
    ],
)
def test_a_model_is_never_guessed(llm, listing, setting):
    llm.routes["/v1/models"] = listing

    with pytest.raises(ModelFailed) as failed:
        llm.chat(model="").name()

    assert setting in failed.value.cure


@pytest.mark.parametrize("software", ["ollama", "llama.cpp", "vllm", "lm studio", "openrouter"])
def test_the_running_context_is_found_and_remembered(llm, software):
    llm.act_as(software, context=6000)
    chat = llm.chat()

    assert chat.context_tokens() == 6000
    llm.paths.clear()
    assert (chat.context_tokens(), llm.paths) == (6000, [])


def test_the_setting_wins_but_the_server_can_still_be_asked(llm):
    llm.act_as("vllm", context=6000)
    chat = llm.chat(context_tokens=3000)

    assert (chat.context_tokens(), llm.paths) == (3000, [])
    assert chat.stated_context() == 6000


@pytest.mark.parametrize(
    ("shown", "context"),
    [
        ({"parameters": 'stop    "x"\nnum_ctx    16384'}, 16384),
        ({"parameters": "num_ctx    999999"}, 131072),
        ({"remote_host": "https://cloud.example"}, 131072),
    ],
)
def test_ollama_need_not_load_a_model_that_has_its_own_length(llm, shown, context):
    llm.act_as("ollama")
    llm.routes["/api/show"] |= shown

    assert llm.chat().context_tokens() == context
    assert "/api/generate" not in llm.paths


def test_an_openrouter_variant_has_its_model_s_context(llm):
    llm.act_as("openrouter")

    assert llm.chat(model="small:nitro").context_tokens() == 8192


def test_a_model_that_is_not_loaded_yet_is_asked_about_again(llm):
    chat = llm.chat()
    llm.routes["/v1/models"] = error(503, "Loading model")
    assert chat.context_tokens() == 4096
    llm.act_as("lm studio", context=None)
    assert chat.context_tokens() == 4096
    llm.act_as("lm studio", context=6000)
    assert chat.context_tokens() == 6000


@pytest.mark.parametrize(
    ("software", "sentences", "counted", "limit"),
    [
        ("ollama", 400, 3000, 3000),
        ("ollama", 400, 1502, 3000),
        ("lm studio", 1000, 2700, 3000),
        ("other", 1000, 4096, 4096),
    ],
)
def test_a_prompt_that_was_cut_in_silence_fails(llm, software, sentences, counted, limit):
    llm.act_as(software, context=3000)
    llm.replies = [completion(tokens=(counted, 5))]

    with pytest.raises(PromptTooLong) as failed:
        llm.chat(context_tokens=32000).complete(long_prompt(sentences))

    assert failed.value.context_tokens == limit


def test_a_server_that_was_restarted_with_less_context_is_noticed(llm):
    llm.act_as("ollama", context=8192)
    chat = llm.chat()
    assert chat.context_tokens() == 8192
    llm.act_as("ollama", context=2048)
    llm.replies = [completion(tokens=(2048, 5))]

    with pytest.raises(PromptTooLong):
        chat.complete(long_prompt(280))

    assert chat.context_tokens() == 2048


@pytest.mark.parametrize("software", ["ollama", "other"])
@pytest.mark.parametrize("counted", [None, 0, 1, 100, 500, 1000, 2048])
def test_odd_counts_for_a_prompt_that_fits_are_no_cut(llm, software, counted):
    llm.act_as(software, context=32000)
    llm.replies = [completion(tokens=(counted, 5))]

    assert llm.chat(context_tokens=32000).complete(long_prompt(280)).text == "Copenhagen"


def test_a_thrifty_tokenizer_is_no_cut(llm):
    llm.act_as("ollama", context=3000)
    llm.replies = [completion(tokens=(1400, 5))]
    russian = replace(PROMPT, material="Копенгаген является столицей Дании. " * 200)

    assert llm.chat().complete(russian).text == "Copenhagen"
