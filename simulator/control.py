"""The simulator's controls as JSON over HTTP, for callers in another process.

Each POST is named after a method of `Simulator` and takes its arguments, with ids for runs.
"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from simulator.runs import Run
from simulator.wire import Json, Refusal, Reply, Request

if TYPE_CHECKING:
    from simulator.simulator import Simulator

PREFIX = "/control/"
ACTIONS = (
    *("hold", "finish", "fail", "refuse", "heal", "reset"),
    *("replay", "say", "replay_stream", "forget", "call_mcp"),
)
SETTINGS = ("run_seconds", "latency")
RUN_FIELDS = (
    *("id", "vendor", "kind", "text", "background", "web_enabled", "started_at", "finished_at"),
    *("status", "cancelled", "deleted", "polls"),
)


def answer(simulator: "Simulator", request: Request) -> Reply:
    # Any web page can post to a loopback port.
    host = request.headers.get("host", "").partition(":")[0]
    if "origin" in request.headers or host not in ("127.0.0.1", "localhost"):
        return Reply({"error": "The controls are not for browsers."}, 403)
    try:
        return Reply(_route(simulator, request))
    except LookupError as error:
        return Reply({"error": str(error)}, 404)
    except (Refusal, TypeError, ValueError) as error:
        return Reply({"error": str(error)}, 400)


def _route(simulator: "Simulator", request: Request) -> Any:
    arguments = request.json() if request.body else {}
    match request.method, request.path.removeprefix(PREFIX):
        case "GET", "runs":
            return [_describe(run) for run in simulator.runs]
        case "GET", "creates":
            return simulator.creates
        case "GET", "state":
            return _state(simulator)
        case "POST", "settings":
            if unknown := arguments.keys() - SETTINGS:
                raise ValueError(f"Unknown settings: {', '.join(sorted(unknown))}.")
            for name, value in arguments.items():
                setattr(simulator, name, float(value))
            return _state(simulator)
        case "POST", action if action in ACTIONS:
            if arguments.get("run") is not None:
                arguments["run"] = simulator.run(str(arguments["run"]))
            elif action in ("forget", "call_mcp"):
                raise ValueError("Give the id of a run.")
            result = getattr(simulator, action)(**arguments)
            return asdict(result) if result else {}
    raise LookupError("There is no such control.")


def _state(simulator: "Simulator") -> Json:
    return {name: getattr(simulator, name) for name in ("billed_runs", *SETTINGS)}


def _describe(run: Run) -> Json:
    fields = {name: getattr(run, name) for name in RUN_FIELDS}
    return fields | {"mcp_calls": [asdict(call) for call in run.mcp_calls]}
