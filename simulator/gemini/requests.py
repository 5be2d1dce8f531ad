"""Reads a create request of the Interactions API, and refuses what Google refuses."""

import base64
import re
from typing import Any

from simulator import mcp_client
from simulator.runs import McpServer, Run, RunKind
from simulator.wire import (
    Json,
    Refusal,
    invalid,
    objects,
    require,
    require_known,
    section,
    string,
    strings,
)

AGENTS = ("deep-research-preview-04-2026", "deep-research-max-preview-04-2026")
RETIRED_AGENTS = ("deep-research-pro-preview-12-2025",)
PARAMETERS = {
    *("input", "background", "store", "stream", "tools", "previous_interaction_id", "labels"),
    *("service_tier", "webhook_config", "safety_settings", "system_instruction"),
    *("response_format", "response_mime_type", "response_modalities"),
}
AGENT_OPTIONS: dict[str, tuple[object, ...]] = {
    "type": ("deep-research",),
    "thinking_summaries": ("auto", "none"),
    "visualization": ("auto", "off"),
    "collaborative_planning": (True, False),
    "enable_bigquery_tool": (True, False),
}
TOOL_OPTIONS = {
    "google_search": ("search_types",),
    "url_context": (),
    "code_execution": (),
    "file_search": ("file_search_store_names", "top_k", "metadata_filter"),
    "mcp_server": ("name", "url", "headers", "allowed_tools", "defer_loading"),
}
ATTACHMENT_TYPES = {
    "image": r"image/(png|jpeg|webp|heic|heif|gif|bmp|tiff)",
    "document": r"application/(pdf|msword|vnd\..+)|text/csv",
}


def read(body: Json) -> Run:
    require(("agent" in body) != ("model" in body), "Give either 'agent' or 'model', not both.")
    run = _agent_run(body) if "agent" in body else _model_run(body)
    run.body = body
    run.background = body.get("background") is True
    run.stored = body.get("store") is not False
    require(run.stored or not run.background, "A background interaction must be stored.")
    run.parent_id = string(body, "previous_interaction_id")
    require(body.get("input"), "'input' is required.")
    texts = [*_texts(body["input"]), string(body, "system_instruction")]
    run.text = "\n".join(filter(None, texts))
    for tool in objects(body.get("tools"), "tools"):
        kind = string(tool, "type")
        require(kind in TOOL_OPTIONS, f"The tool type '{kind}' is not supported.")
        require_known(tool, ("type", *TOOL_OPTIONS[kind]), "tools.")
        if kind in ("google_search", "url_context"):
            run.web_enabled = True
        elif kind == "file_search":
            require(tool.get("file_search_store_names"), "file_search needs a store name.")
        elif kind == "mcp_server":
            run.mcp_server = _mcp_server(tool)
    return run


def _agent_run(body: Json) -> Run:
    require_known(body, {*PARAMETERS, "agent", "agent_config"})
    agent = string(body, "agent")
    if agent not in AGENTS:
        state = "has been shut down" if agent in RETIRED_AGENTS else "was not found"
        raise Refusal(404, "model_not_found", f"The agent '{agent}' {state}.")
    require(body.get("background") is True, "This agent requires background=true.")
    for name in ("system_instruction", "response_format"):
        require(name not in body, f"'{name}' is not supported by this agent.")
    config = section(body, "agent_config")
    require_known(config, AGENT_OPTIONS, "agent_config.")
    require("agent_config" not in body or "type" in config, "'agent_config.type' is required.")
    for name, value in config.items():
        require(value in AGENT_OPTIONS[name], f"'agent_config.{name}' has an invalid value.")
    return Run(
        vendor="gemini",
        kind=RunKind.PLAN if config.get("collaborative_planning") else RunKind.RESEARCH,
        model=agent,
        web_enabled=not body.get("tools"),
        charts=config.get("visualization") != "off",
        thinks_aloud=config.get("thinking_summaries") == "auto",
    )


def _model_run(body: Json) -> Run:
    require_known(body, {*PARAMETERS, "model", "generation_config", "cached_content"})
    model = string(body, "model")
    require(model not in AGENTS, f"'{model}' is an agent: name it in 'agent'.")
    if not model.removeprefix("models/").startswith("gemini-"):
        raise Refusal(404, "model_not_found", f"The model '{model}' was not found.")
    return Run(
        vendor="gemini", kind=RunKind.SEARCH if body.get("tools") else RunKind.ANSWER, model=model
    )


def _texts(given: Any) -> list[str]:
    if isinstance(given, str):
        return [given]
    texts = []
    for item in objects([given] if isinstance(given, dict) else given, "input"):
        kind = string(item, "type")
        if kind == "text":
            require_known(item, ("type", "text", "annotations"), "input.")
            texts.append(string(item, "text"))
        elif kind in ("user_input", "model_output"):
            texts += _texts(item.get("content"))
        elif kind in ATTACHMENT_TYPES:
            _check_attachment(item, kind)
        else:
            # Google accepts turns of the old {"role", "content"} shape, and reads none of them.
            require("role" in item, f"The input type '{kind}' is not supported.")
    return texts


def _check_attachment(item: Json, kind: str) -> None:
    require_known(item, ("type", "data", "uri", "mime_type", "resolution", "processing"), "input.")
    require(bool(item.get("data")) != bool(item.get("uri")), "Give either 'data' or 'uri'.")
    mime = string(item, "mime_type")
    if mime or item.get("data"):
        require(re.fullmatch(ATTACHMENT_TYPES[kind], mime), f"Unsupported {kind} type '{mime}'.")
    try:
        base64.b64decode(string(item, "data"), altchars=b"-_", validate=True)
    except ValueError:
        raise invalid("'data' is not valid base64.") from None


def _mcp_server(tool: Json) -> McpServer:
    name = string(tool, "name")
    require(name and "-" not in name, "An MCP server needs a name, without hyphens.")
    allowed = None
    if entries := objects(tool.get("allowed_tools"), "allowed_tools"):
        allowed = frozenset(
            tool_name
            for entry in entries
            if entry.get("mode") != "none"
            for tool_name in strings(entry.get("tools"), "allowed_tools.tools")
        )
    return mcp_client.attach(name, string(tool, "url"), section(tool, "headers"), allowed)
