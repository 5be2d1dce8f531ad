"""A run as an Interaction."""

from datetime import UTC, datetime

from simulator.faults import Fault
from simulator.gemini.content import content_of
from simulator.runs import FAILURE, Run, RunKind
from simulator.wire import Json
from simulator.writing.topics import thoughts_so_far

SUGGESTIONS = (
    '<div class="container"><a class="chip" href="https://example.com/simulated/search">'
    "simulated search</a></div>"
)


def outline(run: Run, status: str) -> Json:
    # Google stamps both fields alike, so neither says how long a run took.
    stamp = datetime.fromtimestamp(run.finished_at or run.started_at, UTC)
    return {
        "id": run.id,
        "object": "interaction",
        "status": status,
        "agent" if run.kind in (RunKind.RESEARCH, RunKind.PLAN) else "model": run.model,
        "service_tier": "standard",
        "created": f"{stamp:%Y-%m-%dT%H:%M:%SZ}",
        "updated": f"{stamp:%Y-%m-%dT%H:%M:%SZ}",
    }


def receipt(run: Run, status: str = "in_progress") -> Json:
    echoed = ("tools", "previous_interaction_id", "labels")
    return outline(run, status) | {name: run.body[name] for name in echoed if name in run.body}


def interaction(run: Run, status: str) -> Json:
    reply = receipt(run, status)
    if status == "in_progress" and Fault.NO_PROGRESS in run.faults:
        return reply
    content = content_of(run) if run.shows_text(status) else []
    if content and Fault.UNKNOWN_SHAPE in run.faults:
        reply["result"] = {"document": "".join(part.get("text", "") for part in content)}
    elif Fault.LEGACY_OUTPUTS in run.faults:
        reply["outputs"] = _thought_steps(run) + content
    else:
        reply["steps"] = _steps(run, status, content)
    if status == "failed" and Fault.RUN_FAILS_IN_STEP not in run.faults:
        reply["errors"] = [{"code": "api_error", "message": FAILURE}]
    elif status == "cancelled":
        reply["errors"] = [{"code": "cancelled", "message": "The run was cancelled."}]
    if run.shows_usage(status):
        reply["usage"] = _usage(run)
    return reply


def _steps(run: Run, status: str, content: list[Json]) -> list[Json]:
    steps: list[Json] = [{"type": "user_input", "content": [{"type": "text", "text": run.text}]}]
    steps += _thought_steps(run) + _mcp_steps(run)
    steps += [{"type": "model_output", "content": [part]} for part in content]
    if content and run.kind is RunKind.SEARCH and run.web_enabled:
        steps += _search_steps(run)
    if status == "cancelled":
        steps.append({"type": "model_output", "error": {"code": 1, "message": "Cancelled."}})
    elif status == "failed" and Fault.RUN_FAILS_IN_STEP in run.faults:
        steps.append({"type": "model_output", "error": {"code": 13, "message": FAILURE}})
    return steps


def _thought_steps(run: Run) -> list[Json]:
    summary = [{"type": "text", "text": thought} for thought in thoughts_so_far(run)]
    return [{"type": "thought", "signature": "", "summary": summary}] if summary else []


def _mcp_steps(run: Run) -> list[Json]:
    if run.mcp_server is None:
        return []
    steps: list[Json] = []
    for number, call in enumerate(run.mcp_calls):
        named, call_id = {"name": call.tool, "server_name": run.mcp_server.name}, f"mcp_{number}"
        steps += [
            {"type": "mcp_server_tool_call", "id": call_id, "arguments": call.arguments, **named},
            {"type": "mcp_server_tool_result", "call_id": call_id, "result": call.text, **named},
        ]
    return steps


def _search_steps(run: Run) -> list[Json]:
    result = [{"search_suggestions": SUGGESTIONS}]
    return [
        {"type": "google_search_call", "id": "search_0", "arguments": {"queries": [run.topic]}},
        {"type": "google_search_result", "call_id": "search_0", "result": result},
    ]


def _usage(run: Run) -> Json:
    read, written = run.tokens
    usage: Json = {
        "total_input_tokens": read,
        "total_cached_tokens": read // 2,
        "total_output_tokens": written,
        "total_thought_tokens": written * 2,
        "total_tool_use_tokens": 0,
        "total_tokens": read + written * 3,
        "input_tokens_by_modality": [{"modality": "text", "tokens": read}],
    }
    if run.web_enabled:
        searches = 36 if run.kind is RunKind.RESEARCH else 1
        usage["grounding_tool_count"] = [{"type": "google_search", "count": searches}]
    return usage
