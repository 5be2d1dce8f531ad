"""Reads a chat completion, and takes the model's thinking out of it."""

import re
from dataclasses import dataclass, field
from typing import Any

from language.translation import gettext as _
from research.engine.llm import tokens
from research.engine.llm.contract import ModelFailed
from research.engine.llm.failures import CHECK_ADDRESS
from research.providers.http import load_json
from research.providers.replies import count, mapping, objects, text

_OPEN = r"(?:<think(?:ing)?>|\[THINK\])"
_CLOSE = r"(?:</think(?:ing)?>|\[/THINK\])"
# A tag within a line is left alone, since a report may be about such tags.
_THOUGHT = re.compile(rf"^(?:[ \t]*{_OPEN}.*?(?:{_CLOSE}|\Z))+", re.DOTALL | re.MULTILINE)
_TAG = re.compile(rf"{_OPEN}|(?P<close>{_CLOSE})(?!`)")


@dataclass(frozen=True)
class Answer:
    text: str = field(repr=False)
    input_tokens: int
    output_tokens: int
    is_cut: bool
    has_thought: bool


def read(data: Any) -> Answer:
    choices = objects(mapping(data).get("choices"))
    if not choices:
        cause = _("The model server's reply could not be read.")
        raise ModelFailed(cause, _(CHECK_ADDRESS), may_pass=True)
    message, ending = mapping(choices[0].get("message")), choices[0].get("finish_reason")
    if ending == "content_filter" or (message.get("refusal") and not message.get("content")):
        raise ModelFailed(_("The model declined to answer."), _("Set LLM_MODEL to another model."))
    content = message.get("content")
    written = text(content) or "".join(text(part.get("text")) for part in objects(content, "text"))
    answer = _without_thinking(written.strip())
    usage = mapping(data.get("usage"))
    prompt_tokens, shown = count(usage.get("prompt_tokens")), count(usage.get("completion_tokens"))
    # Gemini counts thinking only in the total, and Claude as if it were a part of the answer.
    hidden = max(0, count(usage.get("total_tokens")) - prompt_tokens - shown)
    visible = tokens.estimate(answer) + len(written) - len(written.strip())
    thoughts = (
        hidden,
        ending == "length" and visible <= shown / 2,
        answer != written.strip(),
        message.get("reasoning"),
        message.get("reasoning_content"),
        objects(content, "thinking"),
        count(mapping(usage.get("completion_tokens_details")).get("reasoning_tokens")),
    )
    return Answer(
        text=answer,
        input_tokens=prompt_tokens,
        output_tokens=shown + hidden,
        is_cut=ending == "length",
        has_thought=any(thoughts),
    )


def _without_thinking(written: str) -> str:
    if load_json(written) is not None:
        return written
    first = _TAG.search(written)
    if first and first["close"]:  # the chat template wrote the opening tag into the prompt
        written = written[first.end() :]
    return _THOUGHT.sub("", written).strip()
