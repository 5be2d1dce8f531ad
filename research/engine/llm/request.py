"""The body of a chat request, and how it changes when a server refuses a part of it."""

import re
from dataclasses import dataclass, replace

from research.engine.llm.contract import Prompt
from research.engine.llm.discovery import Software
from research.engine.llm.failures import Error
from research.providers.contract import Json
from research.providers.replies import count, mapping

TEMPERATURE = 0.2
MIN_OUTPUT_LIMIT = 1000  # a smaller number in an error is a status or the start of a range

_THINKING_OFF: dict[Software, Json] = {
    Software.LLAMA_CPP: {"chat_template_kwargs": {"enable_thinking": False}},
    Software.VLLM: {"chat_template_kwargs": {"enable_thinking": False}},
    Software.OPENROUTER: {"reasoning": {"enabled": False}},
}
# The fields that a request can do without, and the words with which servers refuse them.
_OPTIONAL = {
    "response_format": r"response.?format|schema|structured.output|grammar",
    "temperature": "temperature",
    "reasoning_effort": "reasoning|think",
    "reasoning": "reasoning|think",
    "chat_template_kwargs": "chat_template_kwargs",
}


@dataclass(frozen=True)
class Quirks:
    """What earlier replies taught us about the server and its model."""

    refused: frozenset[str] = frozenset()
    output_limit: int | None = None

    def refusing(self, field: str) -> "Quirks":
        return replace(self, refused=self.refused | {field})


def build(
    prompt: Prompt, model: str, software: Software, quirks: Quirks, *, thinking_off: bool
) -> Json:
    limit = "max_completion_tokens" if "max_tokens" in quirks.refused else "max_tokens"
    body: Json = {
        "model": model,
        "messages": [
            {"role": "system", "content": prompt.instructions},
            {"role": "user", "content": prompt.material},
        ],
        "stream": False,
        "temperature": TEMPERATURE,
        limit: min(prompt.max_tokens, quirks.output_limit or prompt.max_tokens),
    }
    if prompt.schema:
        named = {"name": "answer", "schema": prompt.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": named}
    if thinking_off:
        body |= _THINKING_OFF.get(software, {"reasoning_effort": "none"})
    if "reasoning_effort" in body and "no thinking" in quirks.refused:
        body["reasoning_effort"] = "low"
    body = {field: value for field, value in body.items() if field not in quirks.refused}
    if software == Software.OPENROUTER:
        if prompt.is_private:
            body["provider"] = {"data_collection": "deny"}
        if "response_format" in body and "require_parameters" not in quirks.refused:
            body.setdefault("provider", {})["require_parameters"] = True
    return body


def cap(body: Json) -> int:
    return count(body.get("max_tokens") or body.get("max_completion_tokens"))


def adapt(quirks: Quirks, body: Json, error: Error) -> Quirks | None:
    """The quirks with which a refused request may pass, or None if no field was at fault.

    Each answer takes something out of the request, so asking again cannot go on for ever.
    """
    has_no_host = error.status in (404, 503) and error.says("no endpoints|routing requirements")
    if has_no_host and "require_parameters" in mapping(body.get("provider")):
        return quirks.refusing("require_parameters")
    if error.status not in (400, 422) or error.is_about_context():
        return None
    for field, words in _OPTIONAL.items():
        if field in body and error.says(words):
            return quirks.refusing("no thinking" if body[field] == "none" else field)
    if not error.says("max_tokens|max_completion_tokens"):
        return None
    numbers = map(int, re.findall(r"(?<![\w-])\d{1,7}(?![\w-])", error.words))
    limit = max((n for n in numbers if MIN_OUTPUT_LIMIT <= n < cap(body)), default=0)
    if limit and not quirks.output_limit:
        return replace(quirks, output_limit=limit)
    # Ollama ignores `max_completion_tokens`, so it is only ever the second choice.
    return quirks.refusing("max_tokens") if "max_tokens" in body else None
