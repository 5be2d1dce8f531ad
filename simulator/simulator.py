"""The handle that tests, benchmarks and the demo hold."""

from collections.abc import Mapping
from typing import Any, Self

from simulator import control, mcp_client
from simulator.anthropic import Anthropic
from simulator.backend import Backend, Recording
from simulator.faults import Fault
from simulator.gemini.api import Gemini
from simulator.openai import OpenAI
from simulator.perplexity import Perplexity
from simulator.runs import McpCall, Run
from simulator.server import HOST, Server
from simulator.wire import Answer, Json, Reply, Request


class Simulator:
    """Gemini, OpenAI, Perplexity and Claude on one loopback port.

    `run_seconds` is how long a background run takes, and is fixed for each run as it starts.
    `latency` delays every answer, after the request has had its effect. With `portable`, any
    other portable simulator can answer for this one's ids, only recent runs are remembered, and
    there are no controls over HTTP.
    """

    def __init__(
        self, port: int = 0, run_seconds: float = 0.0, latency: float = 0.0, portable: bool = False
    ) -> None:
        self.port = port
        self.latency = latency
        self._backend = backend = Backend(run_seconds, portable)
        self._vendors = [Gemini(backend), OpenAI(backend), Perplexity(backend), Anthropic(backend)]
        self._server: Server | None = None

    def start(self) -> Self:
        if self._server is None:
            self._server = Server(self.port, self._answer)
            self.port = self._server.server_port
        return self

    def stop(self) -> None:
        if self._server is not None:
            self._server.stop()
            self._server = None
            self._backend.release()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @property
    def url(self) -> str:
        if not self.port:
            raise RuntimeError("Start the simulator first: it has no port yet.")
        return f"http://{HOST}:{self.port}"

    @property
    def gemini_url(self) -> str:
        return self.url + Gemini.prefix

    @property
    def openai_url(self) -> str:
        return self.url + OpenAI.prefix

    @property
    def perplexity_url(self) -> str:
        return self.url + Perplexity.prefix

    @property
    def anthropic_url(self) -> str:
        return self.url + Anthropic.prefix

    @property
    def run_seconds(self) -> float:
        return self._backend.run_seconds

    @run_seconds.setter
    def run_seconds(self, seconds: float) -> None:
        self._backend.run_seconds = seconds

    @property
    def runs(self) -> list[Run]:
        with self._backend.lock:
            return list(self._backend.runs)

    @property
    def billed_runs(self) -> int:
        return self._backend.billed

    @property
    def creates(self) -> list[Json]:
        """The body of every create request, refused ones too."""
        with self._backend.lock:
            return list(self._backend.creates)

    def run(self, run_id: str) -> Run:
        if run := self._backend.lookup(run_id):
            return run
        raise LookupError(f"No run has the id {run_id!r}.")

    def hold(self) -> None:
        """Keep background runs in progress, those under way and those to come."""
        self._backend.hold()

    def finish(self, run: Run | None = None) -> None:
        """End that run now. Without one, end them all and lift the hold."""
        if run is None:
            self._backend.finish_all()
        else:
            self._backend.end(run)

    def fail(self, fault: Fault, times: int | None = 1, vendor: str | None = None) -> None:
        """Apply to the next requests or new runs that it concerns; with None, until `heal`."""
        self._backend.faults.add(Fault(fault), times, vendor)

    def refuse(
        self,
        status: int,
        body: Any = None,
        times: int | None = 1,
        headers: Mapping[str, str] | None = None,
        vendor: str | None = None,
    ) -> None:
        """Give the next creates this answer, unbilled. The default body is the vendor's own."""
        self._backend.refusals.add(Reply(body, status, dict(headers or {})), times, vendor)

    def heal(self) -> None:
        """Withdraw faults and refusals. A run that has already taken a fault keeps it."""
        self._backend.faults.clear()
        self._backend.refusals.clear()

    def reset(self) -> None:
        """Forget runs, faults, scripts and holds. `run_seconds` and `latency` stay."""
        self._backend.reset()

    def replay(self, body: Json) -> None:
        """Make this the next run's final reply. Calls of `replay` and `say` queue up."""
        self._backend.scripts.add(dict(body))

    def say(self, text: str) -> None:
        """Make this the next run's whole text, without sources or charts."""
        self._backend.scripts.add(str(text))

    def replay_stream(self, events: list[Json], cut_after: int | None = None) -> None:
        """Serve these events on every stream. The first connection is lost after `cut_after`."""
        self._backend.recording = Recording([dict(event) for event in events], cut_after)

    def forget(self, run: Run) -> None:
        """End the provider's retention of the run."""
        run.forgotten = True

    def call_mcp(self, run: Run, tool: str, arguments: Json) -> McpCall:
        """Call any tool with the run's token, whatever the run's state or allowed tools."""
        if run.mcp_server is None:
            raise ValueError("This run was given no MCP server.")
        call = mcp_client.call(run.mcp_server, tool, arguments)
        run.mcp_calls.append(call)
        return call

    def _answer(self, request: Request) -> Answer:
        # The demo's briefs are real ones, and any local user can reach a loopback port.
        if request.path.startswith(control.PREFIX) and not self._backend.portable:
            return control.answer(self, request)
        for vendor in self._vendors:
            if request.path.startswith(vendor.prefix + "/"):
                answer = vendor.answer(request)
                if self.latency > 0:
                    self._backend.pause(self.latency)
                return answer
        return Reply({"error": {"code": "not_found", "message": "No vendor lives here."}}, 404)
