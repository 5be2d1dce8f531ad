"""OpenAI's Responses API. A citation is an inline link, and its offsets are characters."""

import json
import re

from simulator import mcp_client, responses
from simulator.faults import Fault
from simulator.runs import McpServer, Run
from simulator.vendor import Vendor
from simulator.wire import (
    Answer,
    Json,
    Refusal,
    Reply,
    Request,
    objects,
    require,
    require_known,
    section,
    string,
    strings,
)
from simulator.writing.compose import compose
from simulator.writing.draft import claims_of
from simulator.writing.topics import thoughts_so_far

MODELS = ("gpt-6.2-sol", "gpt-5.6-sol")
RETIRED = ("o3", "o3-deep-research", "o4-mini-deep-research", "gpt-5", "gpt-5-mini")
PARAMETERS = {
    *("model", "input", "instructions", "background", "background_options", "store", "stream"),
    *("tools", "tool_choice", "parallel_tool_calls", "max_tool_calls", "max_output_tokens"),
    *("reasoning", "text", "include", "metadata", "previous_response_id", "service_tier"),
    *("temperature", "top_p", "truncation", "user", "safety_identifier", "prompt_cache_key"),
}
WEB_TOOLS = ("web_search", "web_search_preview")
TOOLS = (*WEB_TOOLS, "mcp", "code_interpreter", "file_search")
CODES = {"authentication": "invalid_api_key", "parameter_unknown": "unknown_parameter"}


class OpenAI(Vendor):
    name = "openai"
    prefix = "/openai/v1"
    collection = "responses"

    def error(self, refusal: Refusal) -> Json:
        kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
        code = CODES.get(refusal.code, refusal.code)
        return {"error": {"message": refusal.message, "type": kind, "param": None, "code": code}}

    def models(self) -> Json:
        listed = [{"id": m, "object": "model", "created": 0, "owned_by": "system"} for m in MODELS]
        return {"object": "list", "data": listed}

    def route(self, request: Request, path: list[str]) -> Answer:
        match request.method, path:
            case "GET", [self.collection, run_id, "input_items"]:
                self.check_headers(request)
                return Reply(_input_items(self.backend.find(self.name, run_id)))
        return super().route(request, path)

    def read(self, body: Json) -> Run:
        require_known(body, PARAMETERS)
        model = string(body, "model")
        require(model, "'model' is required.")
        if model in RETIRED or not re.match(r"gpt-|o\d", model):
            raise Refusal(404, "model_not_found", f"The model '{model}' does not exist.")
        tools = objects(body.get("tools"), "tools")
        run = responses.read(body, self.name, model, has_tools=bool(tools))
        run.thinks_aloud = bool(section(body, "reasoning").get("summary"))
        if run.thinks_aloud and self.backend.take(self.name, Fault.UNVERIFIED_ORGANISATION):
            raise Refusal(400, "unsupported_value", "Only verified organisations get summaries.")
        for tool in tools:
            kind = string(tool, "type")
            require(kind in TOOLS, f"The tool type '{kind}' is not supported.")
            if kind in WEB_TOOLS:
                _check_filters(section(tool, "filters"))
                run.web_enabled = True
            elif kind == "code_interpreter":
                require(tool.get("container"), "code_interpreter needs a 'container'.")
            elif kind == "file_search":
                require(tool.get("vector_store_ids"), "file_search needs 'vector_store_ids'.")
            else:
                server = _mcp_server(tool)
                run.mcp_server = None if _awaiting_approval(body) else server
        return run

    def describe(self, run: Run, status: str) -> Json:
        reply: Json = responses.outline(run, status) | {
            "background": run.background,
            "parallel_tool_calls": True,
            "tool_choice": run.body.get("tool_choice", "auto"),
            "tools": run.body.get("tools") or [],
            "metadata": run.body.get("metadata") or {},
            "previous_response_id": run.parent_id or None,
        }
        if status == "queued":
            return reply
        reply["output"] = _working_items(run)
        if run.shows_text(status):
            if label := _awaiting_approval(run.body):
                asked = {"server_label": label, "name": "search_notes", "arguments": "{}"}
                reply["output"].append({"type": "mcp_approval_request", "id": "mcpr_0", **asked})
            else:
                responses.add_message(reply, run, _cited_text(run))
        if run.shows_usage(status):
            read, written = run.tokens
            reply["usage"] = {
                "input_tokens": read,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": written,
                "output_tokens_details": {"reasoning_tokens": written // 2},
                "total_tokens": read + written,
            }
        return reply


def _input_items(run: Run) -> Json:
    given = run.body.get("input", run.text)
    turns = [{"role": "user", "content": given}] if isinstance(given, str) else given
    items = []
    for number, turn in enumerate(turns):
        content = turn.get("content")
        parts = [{"type": "input_text", "text": content}] if isinstance(content, str) else content
        items.append(turn | {"type": "message", "id": f"msg_in_{number}", "content": parts})
    ends = {"first_id": items[-1]["id"], "last_id": items[0]["id"], "has_more": False}
    return {"object": "list", "data": items[::-1], **ends}


def _check_filters(filters: Json) -> None:
    require_known(filters, {"allowed_domains"}, "filters.")
    domains = strings(filters.get("allowed_domains") or [], "allowed_domains")
    require(len(domains) <= 100, "'allowed_domains' holds at most 100 domains.")


def _cited_text(run: Run) -> Json:
    text, annotations = "", []
    for claim in claims_of(compose(run)):
        text += claim.text
        for source in claim.sources:
            start = len(text) + 1
            text += f" ([{source.domain}]({source.url}))"
            span = {"type": "url_citation", "start_index": start, "end_index": len(text)}
            annotations.append(span | {"url": source.url, "title": source.title})
    return {"text": text, "annotations": annotations}


def _working_items(run: Run) -> list[Json]:
    if Fault.NO_PROGRESS in run.faults:
        return []
    summary = [{"type": "summary_text", "text": thought} for thought in thoughts_so_far(run)]
    items: list[Json] = [{"type": "reasoning", "id": "rs_0", "summary": summary}]
    if run.web_enabled:
        search = {"type": "web_search_call", "id": "ws_0", "status": "completed"}
        items.append(search | {"action": {"type": "search", "queries": [run.topic]}})
    if server := run.mcp_server:
        items += [
            {
                "type": "mcp_call",
                "id": f"mcp_{number}",
                "server_label": server.name,
                "name": call.tool,
                "arguments": json.dumps(call.arguments),
                "status": "failed" if call.is_error else "completed",
                "output": call.text,
            }
            for number, call in enumerate(run.mcp_calls)
        ]
    return items


def _awaiting_approval(body: Json) -> str:
    """The label of an MCP server whose calls someone would have to approve."""
    for tool in body.get("tools") or []:
        if tool.get("type") == "mcp" and tool.get("require_approval") != "never":
            return string(tool, "server_label")
    return ""


def _mcp_server(tool: Json) -> McpServer:
    label = string(tool, "server_label")
    require(re.fullmatch(r"[A-Za-z][\w-]*", label), "'server_label' is missing or not valid.")
    names = tool.get("allowed_tools")
    if isinstance(names, dict):
        names = names.get("tool_names")
    allowed = None if names is None else frozenset(strings(names, "allowed_tools"))
    headers = section(tool, "headers")
    if token := string(tool, "authorization"):
        headers = headers | {"Authorization": f"Bearer {token}"}
    return mcp_client.attach(label, string(tool, "server_url"), headers, allowed)
