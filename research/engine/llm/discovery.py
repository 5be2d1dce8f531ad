"""Which server this is, which models it has, and with what context length it runs ours."""

import re
from enum import Enum, auto
from urllib.parse import urlencode, urlsplit

from research.engine.llm.failures import error_in
from research.engine.llm.transport import Client, Reply
from research.providers.contract import Json
from research.providers.replies import count, mapping, objects, text

ASK_SECONDS = 5
LOAD_SECONDS = 45
USUAL_CONTEXT = 4096
# These state no context length. A model of theirs that has less refuses the prompt, and names it.
HOSTED_CONTEXTS = {"api.openai.com": 128_000, "generativelanguage.googleapis.com": 128_000}


class Software(Enum):
    OLLAMA = auto()
    LLAMA_CPP = auto()
    VLLM = auto()
    LM_STUDIO = auto()
    OPENROUTER = auto()
    OTHER = auto()


def list_models(client: Client) -> list[str]:
    reply = client.list_models(ASK_SECONDS)
    if error := error_in(reply):
        raise error.failure()
    return [name for each in objects(mapping(reply.data).get("data")) if (name := _id(each))]


def knock(client: Client) -> None:
    """Raises if the server is down or refuses the key. It costs nothing."""
    error = error_in(client.list_models(ASK_SECONDS))
    if error and error.status != 404:  # a server need not list its models
        raise error.failure()


def identify(client: Client) -> Software:
    """OpenRouter is known by its address, so that no failed request can cost a note its privacy."""
    if f".{_host(client.base)}".endswith(".openrouter.ai"):
        return Software.OPENROUTER
    listed = _listing(client)
    if any("top_provider" in model for model in listed):
        return Software.OPENROUTER
    if any("max_model_len" in model for model in listed):
        return Software.VLLM
    if "default_generation_settings" in _ask(client, f"{client.root}/props"):
        return Software.LLAMA_CPP
    if "version" in _ask(client, f"{client.root}/api/version"):
        return Software.OLLAMA
    if "models" in _ask(client, f"{client.root}/api/v1/models"):
        return Software.LM_STUDIO
    return Software.OTHER


def find_context(client: Client, software: Software, model: str) -> int | None:
    ask = {
        Software.OLLAMA: _ollama_context,
        Software.LLAMA_CPP: _llama_cpp_context,
        Software.LM_STUDIO: _lm_studio_context,
    }.get(software, _listed_context)
    return ask(client, model) or None


def assumed_context(base_url: str) -> int:
    return HOSTED_CONTEXTS.get(_host(base_url), USUAL_CONTEXT)


def _ollama_context(client: Client, model: str) -> int:
    shown = _ask(client, f"{client.root}/api/show", {"model": model})
    facts = mapping(shown.get("model_info"))
    trained = count(facts.get(f"{facts.get('general.architecture')}.context_length"))
    if shown.get("remote_host"):  # a cloud model, which runs at its full length
        return trained
    if chosen := re.search(r"^num_ctx\s+(\d{1,9})$", text(shown.get("parameters")), re.MULTILINE):
        return _smallest(int(chosen[1]), trained)
    # This loads the model as our prompts will. Another client may have loaded it at another length.
    _ask(client, f"{client.root}/api/generate", {"model": model, "stream": False}, LOAD_SECONDS)
    names = (model.lower(), f"{model.lower()}:latest")
    loaded = objects(_ask(client, f"{client.root}/api/ps").get("models"))
    return _smallest(*(m.get("context_length") for m in loaded if _id(m).lower() in names))


def _llama_cpp_context(client: Client, model: str) -> int:
    """The query matters to a server that routes between several models."""
    properties = _ask(client, f"{client.root}/props?{urlencode({'model': model})}")
    return count(mapping(properties.get("default_generation_settings")).get("n_ctx"))


def _lm_studio_context(client: Client, model: str) -> int:
    """Only a loaded model has one. `max_context_length` is what it was trained for."""
    return _smallest(
        *(
            mapping(instance.get("config")).get("context_length")
            for listed in objects(_ask(client, f"{client.root}/api/v1/models").get("models"))
            for instance in objects(listed.get("loaded_instances"))
            if model in (listed.get("key"), instance.get("id"))
        )
    )


def _listed_context(client: Client, model: str) -> int:
    """OpenRouter does not list variants such as `:nitro`, which only choose among hosts."""
    listed = {_id(each): each for each in _listing(client)}
    found = listed.get(model) or listed.get(model.rpartition(":")[0]) or {}
    return _smallest(
        found.get("max_model_len"),
        found.get("context_length"),
        found.get("max_input_tokens"),
        mapping(found.get("top_provider")).get("context_length"),
    )


def _listing(client: Client) -> list[Json]:
    return objects(_facts(client.list_models(ASK_SECONDS)).get("data"))


def _ask(client: Client, url: str, body: Json | None = None, seconds: float = ASK_SECONDS) -> Json:
    return _facts(client.send(url, body, seconds))


def _facts(reply: Reply) -> Json:
    """Empty if the server has no such route. It raises if the server may know more later."""
    error = error_in(reply)
    if error and reply.status in (429, 502, 503, 504):
        raise error.failure()
    return {} if error else mapping(reply.data)


def _host(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""


def _id(model: Json) -> str:
    return text(model.get("id") or model.get("name"))


def _smallest(*lengths: object) -> int:
    return min(filter(None, map(count, lengths)), default=0)
