"""The part of the Responses format that OpenAI and Perplexity have in common."""

from simulator.faults import Fault
from simulator.runs import FAILURE, Run, RunKind
from simulator.turns import texts_in
from simulator.wire import Json, require, string


def read(body: Json, vendor: str, model: str, *, has_tools: bool) -> Run:
    require(body.get("input"), "'input' is required.")
    require(not body.get("stream"), "The simulator does not stream this API.")
    background, stored = body.get("background") is True, body.get("store") is not False
    require(stored or not background, "A background response must be stored.")
    texts = texts_in(body["input"], "input", ("input_file", "input_image"))
    with_tools = RunKind.RESEARCH if background else RunKind.SEARCH
    return Run(
        vendor=vendor,
        kind=with_tools if has_tools else RunKind.ANSWER,
        model=model,
        body=body,
        text="\n".join(filter(None, [*texts, string(body, "instructions")])),
        background=background,
        stored=stored,
        parent_id=string(body, "previous_response_id"),
    )


def outline(run: Run, status: str) -> Json:
    cut_short = status in ("incomplete", "budget_exceeded")
    return {
        "id": run.id,
        "object": "response",
        "created_at": int(run.started_at),
        "model": run.model,
        "status": "incomplete" if cut_short else status,
        "error": {"code": "server_error", "message": FAILURE} if status == "failed" else None,
        "incomplete_details": {"reason": "max_output_tokens"} if cut_short else None,
        "output": [],
        "usage": None,
    }


def add_message(reply: Json, run: Run, part: Json) -> None:
    if Fault.UNKNOWN_SHAPE in run.faults:
        del reply["output"]
        reply["result"] = {"document": part["text"]}
        return
    message = {"type": "message", "id": "msg_0", "role": "assistant", "status": reply["status"]}
    reply["output"].append(message | {"content": [{"type": "output_text", **part}]})
